//! What limits an overview.

use super::{Counts, vitals::Vital};
use crate::{
    app::tools::prelude::*,
    domain::host::{Collector, Host},
};

pub const HAS_STOPPED: &str = "Most items have stopped reporting: the host is not really being \
    watched, and its values are old.";

pub fn of_proxy(host: &Host, proxy: Option<&ProxyView>, notes: &mut Notes) {
    match (host.collector, proxy) {
        (Collector::Unassigned, _) if host.monitored => {
            notes.add("Its proxy group has given it no proxy, so nothing collects its data.");
        }
        (Collector::Proxy(_), None) => {
            notes.add(
                "A proxy collects its data. Whether that is online is unknown without proxy.get.",
            );
        }
        (_, Some(proxy)) if !proxy.online => {
            notes.add("Its proxy is offline, so its problems and interfaces may be out of date.");
        }
        _ => {}
    }
}

pub(super) fn of_host(host: &Host, counts: &Counts, vitals: &[Vital], notes: &mut Notes) {
    if !host.monitored {
        notes.add("This host is disabled in Zabbix: nothing is watching it.");
    }
    if counts.enabled_items == 0 {
        notes.add("This host has no enabled items, so having no problems proves nothing.");
    }
    if host.templates.is_empty() {
        notes.add("It has no templates, or none that the Zabbix token may see.");
    }
    if vitals.is_empty() && counts.enabled_items > 0 {
        notes.add("No item has the key of a stock vital sign. Try list_relevant_metrics.");
    }
    if vitals.iter().any(|vital| vital.value.is_none()) {
        notes.add("A null vital sign has had no value in the last day.");
    }
    if counts.cuts_a_list() {
        notes.add(
            "Each list shows its first ten; counts has the totals. get_problems and query_zabbix \
             list the rest.",
        );
    }
}
