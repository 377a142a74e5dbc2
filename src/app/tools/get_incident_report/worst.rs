//! The hosts, worst first, with their availability.

use std::cmp::Reverse;

use super::{
    host_row::{HostRow, Record},
    ledger::{Ledger, lost},
    outages::Watch,
    period::Period,
    survey::Survey,
};
use crate::app::{scope::SPANNING, tools::prelude::*};

/// Each monitored host with its problems, the most time in problems first.
pub fn rank<'a>(ledger: &'a Ledger, period: &Period) -> Vec<Record<'a>> {
    let entries = ledger.entries.iter();
    let of_hosts = entries.flat_map(|entry| entry.hosts.iter().map(move |host| (*host, entry)));
    let mut by_host = of_hosts.into_group_map();
    let mut records = Vec::new();
    for host in ledger.hosts.iter().filter(|host| host.monitored) {
        let entries = by_host.remove(&host.id()).unwrap_or_default();
        records.push(Record { host, entries });
    }
    records.sort_by_cached_key(|record| Reverse(period.seconds_of(&lost(record.entries.clone()))));
    records
}

pub fn rows(
    records: &[Record],
    ledger: &Ledger,
    survey: &Survey,
    period: &Period,
    notes: &mut Notes,
) -> Vec<HostRow> {
    let row = |record: &Record| record.row(ledger, survey, period, notes);
    let rows = records.iter().map(row).collect();
    explain(&survey.watch, notes);
    rows
}

fn explain(watch: &Watch, notes: &mut Notes) {
    if watch.picked.iter().any(|trigger| trigger.spans_ceiling) {
        notes.add(SPANNING);
    }
    if watch.all.iter().any(|trigger| trigger.is_discovered) {
        notes.add(
            "Zabbix drops the events of a discovered trigger once its disk, port or service is \
             gone, so those are not counted.",
        );
    }
}
