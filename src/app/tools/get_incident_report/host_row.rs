//! One host's figures.

use super::{
    ledger::{Entry, Ledger, begun, episodes, lost},
    outages::{Watch, of_host},
    period::Period,
    silence::Silence,
    survey::Survey,
};
use crate::{
    app::tools::prelude::*,
    domain::{
        analysis::downtime::{Uptime, mttr_seconds},
        host::Host,
        time::Stretches,
        trigger::Trigger,
    },
};

const MOST_TRIGGERS_NAMED: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct HostRow {
    host: String,
    incident_count: usize,
    mttr_seconds: Option<i64>,
    problem_seconds: i64,
    problem_free_percent: Option<f64>,
    availability_percent: Option<f64>,
    previous_availability_percent: Option<f64>,
    /// Absent for a host with no availability trigger.
    #[serde(skip_serializing_if = "Option::is_none")]
    outage_seconds: Option<i64>,
    maintenance_seconds: i64,
    /// With no data from the items of the availability triggers.
    unknown_seconds: i64,
    /// Present if Zabbix has no data of those items from before this time.
    #[serde(skip_serializing_if = "Option::is_none")]
    no_data_before: Option<Time>,
    /// Present if their history from this time on was too long to read.
    #[serde(skip_serializing_if = "Option::is_none")]
    unread_from: Option<Time>,
    /// Absent if there are none, or the report names them once for all its hosts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub availability_triggers: Option<Vec<String>>,
    /// Those of them that Zabbix cannot evaluate now.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    blind_triggers: Vec<String>,
}

pub struct Record<'a> {
    pub host: &'a Allowed<Host>,
    /// Of both periods.
    pub entries: Vec<&'a Entry>,
}

impl Record<'_> {
    fn own<'t>(&self, triggers: &'t [Allowed<Trigger>]) -> Vec<&'t Allowed<Trigger>> {
        of_host(triggers, self.host.id())
    }

    /// The windows that cover an outage, and the time for which one was suppressed.
    fn maintenance(
        &self,
        ledger: &Ledger,
        in_force: Option<Span>,
        outages: &[&Allowed<Trigger>],
    ) -> Stretches {
        let host = self.host.id();
        let mut spans = ledger.maintenance(host, &[]).spans().collect_vec();
        if ledger.calendar.is_none() {
            spans.extend(in_force);
        }
        for trigger in outages {
            spans.extend(ledger.maintenance(host, &trigger.event_tags()).spans());
            spans.extend(
                ledger
                    .suppressed_time
                    .get(&trigger.id)
                    .into_iter()
                    .flatten(),
            );
        }
        spans.into_iter().collect()
    }

    /// Those that fired come first.
    fn counted<'w>(
        &self,
        watch: &'w Watch,
        span: Span,
        notes: &mut Notes,
    ) -> Vec<&'w Allowed<Trigger>> {
        let mut counted = self.own(&watch.picked);
        let picked = counted.len();
        counted.retain(|trigger| trigger.severity >= watch.min_severity);
        counted.sort_by_cached_key(|trigger| {
            let mut own = self
                .entries
                .iter()
                .filter(|entry| entry.trigger == trigger.id);
            !own.any(|entry| entry.counts_in(span))
        });
        if counted.len() < picked {
            notes.add(
                "min_severity leaves out lesser availability triggers, and their outages with \
                 them. Omit it for a host's true availability.",
            );
        } else if picked == 0 {
            notes.add(
                "availability_percent is null with no availability trigger: see availability_tags.",
            );
        }
        if counted.len() > MOST_TRIGGERS_NAMED {
            notes.add(
                "availability_triggers names five a host, those that fired first; all were \
                 counted.",
            );
        }
        counted
    }

    pub fn row(
        &self,
        ledger: &Ledger,
        survey: &Survey,
        period: &Period,
        notes: &mut Notes,
    ) -> HostRow {
        let span = period.window;
        let watch = &survey.watch;
        let silences = &survey.silences[&self.host.id()];
        let entries = || self.entries.iter().copied();
        let counted = self.counted(watch, span, notes);
        let in_problems = lost(entries());
        let down =
            lost(entries().filter(|entry| counted.iter().any(|own| own.id == entry.trigger)));
        let since = survey.in_maintenance.get(&self.host.id());
        let in_force = since.map(|since| Span::new(*since, span.to));
        let maintenance = self.maintenance(ledger, in_force, &counted);
        let measure = |span: Span, lost: &Stretches, silence: &Silence| {
            let known = period.hours.within(ledger.known(span));
            Uptime::new(&known, lost, &maintenance, &silence.time)
        };
        let uptime = measure(span, &down, &silences.window);
        let blind = counted
            .iter()
            .copied()
            .filter(|trigger| trigger.error.is_some());
        let mut row = HostRow {
            host: self.host.names.host.clone(),
            incident_count: begun(entries(), span).count(),
            mttr_seconds: mttr_seconds(episodes(entries()), span),
            problem_seconds: period.seconds_of(&in_problems),
            problem_free_percent: None,
            availability_percent: None,
            previous_availability_percent: None,
            outage_seconds: None,
            maintenance_seconds: uptime.maintenance,
            unknown_seconds: uptime.unknown,
            no_data_before: silences.window.blank_until,
            unread_from: silences.window.unread_from,
            availability_triggers: (!counted.is_empty()).then(|| names(counted.iter().copied())),
            blind_triggers: names(blind),
        };
        if self.own(&watch.all).is_empty() {
            notes.add("A host with no enabled trigger has no percentages: nothing watches it.");
            return row;
        }
        let percent = |span: Span, lost: &Stretches, silence: &Silence| {
            let percent = measure(span, lost, silence).percent(&period.hours.within(span))?;
            // A silence in history that was not read would lower any but a perfect figure.
            (silence.unread_from.is_none() || percent == 100.0).then_some(percent)
        };
        row.problem_free_percent = percent(span, &in_problems, &silences.window);
        if !counted.is_empty() {
            row.availability_percent = percent(span, &down, &silences.window);
            row.outage_seconds = Some(period.seconds_of(&down));
            // A host that was not monitored yet has nothing to compare with.
            let was_watched = silences.before.blank_until != Some(period.before.to)
                || !down.within(period.before).is_empty();
            if ledger.knows(period.before) && was_watched {
                row.previous_availability_percent = percent(period.before, &down, &silences.before);
            }
        }
        row.explain(notes);
        row
    }
}

fn names<'a>(triggers: impl Iterator<Item = &'a Allowed<Trigger>>) -> Vec<String> {
    let first = triggers.take(MOST_TRIGGERS_NAMED);
    first
        .map(|trigger| trigger.timeless.description.shown().into_owned())
        .collect()
}

impl HostRow {
    fn explain(&self, notes: &mut Notes) {
        if self.maintenance_seconds + self.unknown_seconds > 0 {
            notes.add(
                "Percentages leave out maintenance_seconds, and unknown_seconds, in which the \
                 host sent no data.",
            );
        }
        if self.unread_from.is_some() {
            notes.add(
                "History from unread_from on was too long to read, so unknown_seconds may be too \
                 low, and a percentage that this could change is null. Ask for shorter windows.",
            );
        } else if self.problem_free_percent.is_none() {
            notes.add(
                "A percentage is null where too little of the window is left to speak for it.",
            );
        }
        if self.no_data_before.is_some() {
            notes.add(
                "Before no_data_before the host was not monitored yet, or its data has expired. \
                 That time counts as up unless an outage is on record.",
            );
        }
        if !self.blind_triggers.is_empty() {
            notes.add("Zabbix cannot evaluate blind_triggers now, so they report no outage.");
        }
    }
}
