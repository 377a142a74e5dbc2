//! The totals of the window, and of the period before.

use std::collections::BTreeMap;

use super::ledger::{Ledger, begun, episodes};
use crate::{
    app::tools::prelude::*,
    domain::{analysis::downtime::mttr_seconds, severity::Severity},
};

type ByDay = BTreeMap<String, BTreeMap<String, usize>>;

#[derive(Serialize, JsonSchema)]
pub struct Totals {
    incident_count: usize,
    still_open_count: usize,
    mttr_seconds: Option<i64>,
    by_severity: BTreeMap<Severity, usize>,
    /// By month, and then by its day. Without the days before the oldest event kept.
    by_day: ByDay,
    #[serde(skip_serializing_if = "is_zero")]
    already_open_count: usize,
    hosts_affected: usize,
    suppressed_count: usize,
    disabled_count: usize,
    #[serde(skip_serializing_if = "is_zero")]
    disabled_hosts: usize,
}

/// Null where Zabbix's events do not reach back that far.
#[derive(Serialize, JsonSchema)]
pub struct Previous {
    window_local: String,
    incident_count: Option<usize>,
    mttr_seconds: Option<i64>,
    by_severity: Option<BTreeMap<Severity, usize>>,
}

fn by_severity(ledger: &Ledger, span: Span) -> BTreeMap<Severity, usize> {
    begun(&ledger.entries, span)
        .counts_by(|entry| entry.severity)
        .into_iter()
        .collect()
}

fn by_day(scope: &Scope<'_>, ledger: &Ledger, span: Span) -> ByDay {
    let zone = &scope.site.zone;
    let days = zone.days(span);
    let mut counts = vec![0; days.len()];
    for entry in begun(&ledger.entries, span) {
        counts[days.partition_point(|day| day.to <= entry.episode.started)] += 1;
    }
    let mut by_day = ByDay::new();
    for (day, count) in days.into_iter().zip(counts) {
        if (count > 0 || day.overlaps(ledger.known(span)))
            && let Some((month, day)) = zone.date(day.from).rsplit_once('-')
        {
            let days = by_day.entry(month.to_owned()).or_default();
            days.insert(day.to_owned(), count);
        }
    }
    by_day
}

pub fn totals(scope: &Scope<'_>, ledger: &Ledger, span: Span) -> Totals {
    let touching = ledger
        .entries
        .iter()
        .filter(|entry| entry.counts_in(span))
        .collect_vec();
    let begun = begun(&ledger.entries, span).collect_vec();
    Totals {
        incident_count: begun.len(),
        still_open_count: begun
            .iter()
            .filter(|entry| entry.episode.recovered.is_none())
            .count(),
        mttr_seconds: mttr_seconds(episodes(&ledger.entries), span),
        by_severity: by_severity(ledger, span),
        by_day: by_day(scope, ledger, span),
        already_open_count: touching.len() - begun.len(),
        hosts_affected: touching
            .iter()
            .flat_map(|entry| entry.hosts.iter())
            .unique()
            .count(),
        suppressed_count: ledger.suppressed_count,
        disabled_count: ledger.disabled_count,
        disabled_hosts: ledger.hosts.iter().filter(|host| !host.monitored).count(),
    }
}

pub fn previous(scope: &Scope<'_>, ledger: &Ledger, span: Span, notes: &mut Notes) -> Previous {
    let window_local = scope.site.zone.local_span(span);
    if !ledger.knows(span) {
        notes.add("The period before is unknown: Zabbix may lack its events.");
        return Previous {
            window_local,
            incident_count: None,
            mttr_seconds: None,
            by_severity: None,
        };
    }
    Previous {
        window_local,
        incident_count: Some(begun(&ledger.entries, span).count()),
        mttr_seconds: mttr_seconds(episodes(&ledger.entries), span),
        by_severity: Some(by_severity(ledger, span)),
    }
}
