//! Every problem that bears on a report, read once and kept small.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::{
    app::{
        Scope,
        read::events::{known_since, likely_recoveries, recovery_times},
        scope::Among,
    },
    domain::{
        analysis::downtime::Episode,
        error::Result,
        event::{Event, Severity},
        host::Host,
        ids::{EventId, HostId, TriggerId},
        time::{Span, Time},
    },
    ports::{EventFilter, HostQuery, When},
};

pub struct Entry {
    pub trigger: TriggerId,
    /// Those that the report covers and that are monitored.
    pub hosts: Box<[HostId]>,
    pub severity: Severity,
    pub episode: Episode,
    suppressed: bool,
    recovery: Option<EventId>,
}

pub struct Ledger {
    pub hosts: Vec<Host>,
    /// From the period before and the window, with those that were open when the window began.
    pub entries: Vec<Entry>,
    /// Among the problems that began in the window.
    pub suppressed_count: usize,
    pub disabled_count: usize,
    /// From when on Zabbix still has its events; none if it has none.
    pub known_since: Option<Time>,
    /// Whether some recovery could not be dated.
    pub has_undated: bool,
}

impl Entry {
    fn of(event: Event) -> Self {
        Self {
            trigger: event.trigger_id,
            hosts: event.hosts.iter().map(|host| host.host_id).collect(),
            severity: event.severity,
            episode: Episode { started: event.started, recovered: None },
            suppressed: event.suppressed,
            recovery: event.recovery_id,
        }
    }
}

pub async fn read(
    scope: &Scope<'_>,
    among: Among,
    min_severity: Option<Severity>,
    window: Span,
    before: Span,
) -> Result<Ledger> {
    let filter = EventFilter { severities: min_severity.map(Severity::and_above), ..among.events() };
    let all = |when| scope.all_events(EventFilter { when, ..filter.clone() }, Entry::of);
    let (hosts, mut entries, previous, open, known, known_since) = futures::try_join!(
        scope.hosts(HostQuery { ids: among.hosts.clone(), groups: among.groups.clone(), ..HostQuery::default() }),
        all(When::During(window)),
        all(When::During(before)),
        all(When::OpenAt(before.from)),
        likely_recoveries(scope, &filter, before.from, usize::MAX),
        known_since(scope),
    )?;
    entries.extend(previous.into_iter().chain(open));

    let monitored: HashSet<_> = hosts.iter().filter(|host| host.monitored).map(Host::id).collect();
    let (mut suppressed_count, mut disabled_count) = (0, 0);
    entries.retain_mut(|entry| {
        entry.hosts = entry.hosts.iter().copied().filter(|host| monitored.contains(host)).collect();
        let counts = usize::from(window.contains(entry.episode.started));
        match (entry.hosts.is_empty(), entry.suppressed) {
            (true, _) => disabled_count += counts,
            (false, true) => suppressed_count += counts,
            (false, false) => return true,
        }
        false
    });

    let times: HashMap<_, _> =
        recovery_times(scope, entries.iter().filter_map(|entry| entry.recovery).collect_vec(), known).await?;
    let mut has_undated = false;
    for entry in &mut entries {
        // A problem whose end is unknown must not count as still open.
        entry.episode.recovered = entry.recovery.map(|id| times.get(&id).copied().unwrap_or(entry.episode.started));
        has_undated |= entry.recovery.is_some_and(|id| !times.contains_key(&id));
    }
    Ok(Ledger { hosts, entries, suppressed_count, disabled_count, known_since, has_undated })
}
