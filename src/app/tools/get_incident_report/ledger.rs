//! Every problem that bears on a report, read once and kept small.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use super::{events, period::Period, suppressions};
use crate::{
    app::{
        read::{recoveries::date_recoveries, retention::known_since},
        scope::{Among, Firing},
        tools::prelude::*,
    },
    domain::{
        episode::Episode,
        event::{Event, Recovery},
        host::Host,
        maintenance::Calendar,
        severity::Severity,
        tag::Tag,
        time::{DAY, Stretches},
    },
    ports::{ProblemFilter, RecoveryQuery, TriggerParts},
};

/// So that the triggers of a large site are not all in memory at once.
const TRIGGERS_AT_ONCE: usize = 2000;

/// What a report needs of a trigger that Zabbix evaluates.
struct Source {
    hosts: Vec<HostId>,
    event_tags: Vec<Tag>,
}

pub struct Entry {
    pub trigger: TriggerId,
    /// Those that the report covers.
    pub hosts: Arc<[HostId]>,
    pub severity: Severity,
    pub episode: Episode,
    /// Its time in the two periods that was neither maintenance nor suppressed.
    pub lost: Stretches,
}

impl Entry {
    /// Whether it began in the window, or lost time in it.
    pub fn counts_in(&self, window: Span) -> bool {
        window.contains(self.episode.started) || !self.lost.within(window).is_empty()
    }
}

#[derive(Default)]
pub struct Ledger {
    pub hosts: Vec<Allowed<Host>>,
    /// From the period before and the window, with those that were open when the window began.
    pub entries: Vec<Entry>,
    /// None for a role that may not see planned maintenance.
    pub calendar: Option<Calendar>,
    /// The time for which each trigger's problems were suppressed.
    pub suppressed_time: HashMap<TriggerId, Vec<Span>>,
    /// Of the problems that were open at any time in the window.
    pub suppressed_count: usize,
    pub disabled_count: usize,
    pub hidden_count: usize,
    /// From when on Zabbix still has its events; none if it has none.
    pub known_since: Option<Time>,
    /// Whether some recovery could not be dated.
    pub has_undated: bool,
}

impl Ledger {
    /// The part of `span` for which Zabbix has events.
    pub fn known(&self, span: Span) -> Span {
        Span::new(self.known_since.unwrap_or(span.to).max(span.from), span.to)
    }

    pub fn knows(&self, span: Span) -> bool {
        self.known(span) == span
    }

    pub fn maintenance(&self, host: HostId, tags: &[Tag]) -> Stretches {
        let calendar = self.calendar.as_ref();
        calendar
            .map(|calendar| calendar.time_of(host, tags))
            .unwrap_or_default()
    }

    fn enter_all(&mut self, mut events: Vec<Event>, details: &Details, period: &Period, now: Time) {
        let covered: HashSet<_> = self.hosts.iter().map(|host| host.id()).collect();
        self.entries.reserve_exact(events.len());
        events.sort_unstable_by_key(|event| event.trigger_id);
        for events in events.chunk_by(|a, b| a.trigger_id == b.trigger_id) {
            let trigger = events[0].trigger_id;
            let Some(source) = details.sources.get(&trigger) else {
                let touching = |event: &&Event| event.episode().touches(period.window);
                self.disabled_count += events.iter().filter(touching).count();
                continue;
            };
            let own = source.hosts.iter().copied();
            let hosts: Arc<[_]> = own.filter(|id| covered.contains(id)).collect();
            let mut planned = Stretches::default();
            for host in hosts.iter() {
                planned = planned.plus(&self.maintenance(*host, &source.event_tags));
            }
            for event in events {
                // One of no length is judged by its first second.
                let end = event.episode().recovered.unwrap_or(now);
                let life = Span::new(event.started, end.max(event.started + 1));
                let mut unexcused = Stretches::from(life).minus(&planned);
                if let Some(since) = details.suppressed_since.get(&event.id) {
                    unexcused = unexcused.within(Span::new(life.from, *since));
                    let time = event.episode().within(Span::new(*since, period.window.to));
                    self.suppressed_time.entry(trigger).or_default().push(time);
                }
                self.enter(event, Arc::clone(&hosts), &unexcused, period);
            }
        }
    }

    fn enter(
        &mut self,
        event: &Event,
        hosts: Arc<[HostId]>,
        unexcused: &Stretches,
        period: &Period,
    ) {
        let window = period.window;
        let episode = event.episode();
        self.has_undated |= !event.is_open() && event.recovered.is_none();
        let entry = Entry {
            trigger: event.trigger_id,
            severity: event.severity,
            lost: unexcused.within(episode.within(period.both())),
            hosts,
            episode,
        };
        if episode.touches(window) && (unexcused.is_empty() || !entry.counts_in(window)) {
            self.suppressed_count += 1;
        }
        if !unexcused.is_empty() {
            self.entries.push(entry);
        }
    }
}

pub async fn read(
    scope: &Scope<'_>,
    among: Among,
    min_severity: Option<Severity>,
    period: &Period,
) -> Result<Noted<Ledger>> {
    let mut notes = Notes::default();
    let mut found = find(scope, among, min_severity, period).await?;
    let details = notes.keep(follow_up(scope, &mut found, period).await?);
    let mut ledger = Ledger {
        hosts: found.hosts,
        calendar: found.calendar,
        known_since: details.known_since,
        hidden_count: details.hidden_count,
        ..Ledger::default()
    };
    ledger.enter_all(found.events, &details, period, scope.now);
    Ok(notes.on(ledger))
}

/// What can be asked for before anything is known.
struct Found {
    hosts: Vec<Allowed<Host>>,
    events: Vec<Event>,
    likely_recoveries: Vec<Recovery>,
    calendar: Option<Calendar>,
    firing: Firing,
    kept_from: Option<Time>,
}

async fn find(
    scope: &Scope<'_>,
    among: Among,
    min_severity: Option<Severity>,
    period: &Period,
) -> Result<Found> {
    let filter = ProblemFilter {
        severities: min_severity.map(Severity::and_above),
        ..ProblemFilter::of(among.origin())
    };
    let ever_since = Span::new(period.before.from, scope.now + DAY);
    let likely = RecoveryQuery::new(filter.origin.clone(), Some(ever_since), usize::MAX);
    let (hosts, events, likely_recoveries, calendar, firing, kept_from) = futures::try_join!(
        scope.hosts(among.host_query()),
        events::read(scope, &filter, period),
        scope.recoveries(likely),
        scope.maintenance(among.host_query(), ever_since),
        scope.firing(&filter.origin),
        kept_from(scope, period),
    )?;
    Ok(Found {
        hosts,
        events,
        likely_recoveries,
        calendar,
        firing,
        kept_from,
    })
}

/// What the events call for.
struct Details {
    sources: HashMap<TriggerId, Source>,
    suppressed_since: HashMap<EventId, Time>,
    known_since: Option<Time>,
    hidden_count: usize,
}

/// It also dates the recoveries of the events.
async fn follow_up(
    scope: &Scope<'_>,
    found: &mut Found,
    period: &Period,
) -> Result<Noted<Details>> {
    let mut triggers = BTreeSet::new();
    let mut seen_open = Vec::new();
    let mut suppressed = Vec::new();
    for event in &found.events {
        triggers.insert(event.trigger_id);
        if event.is_open() {
            seen_open.push(event.trigger_id);
        }
        if event.suppressed {
            suppressed.push(event.id);
        }
    }
    let parts = match &found.calendar {
        Some(calendar) if calendar.depends_on_tags() => TriggerParts::TAG_SOURCES,
        _ => TriggerParts::BRIEF,
    };
    let likely = std::mem::take(&mut found.likely_recoveries);
    let first_recovery = likely.iter().map(|recovery| recovery.time).min();
    let (sources, notes, known_since, suppressed_since, hidden_count) = futures::try_join!(
        sources(scope, triggers.into_iter().collect(), parts),
        date_recoveries(scope, found.events.iter_mut().collect(), likely),
        events_begin(scope, found.kept_from, first_recovery, period),
        suppressions::beginnings(scope, suppressed),
        scope.count_hidden(&found.firing, seen_open),
    )?;
    Ok(notes.on(Details {
        sources,
        suppressed_since,
        known_since,
        hidden_count,
    }))
}

/// From when on Zabbix has events. It need not be asked if it has `kept` those of both periods.
async fn events_begin(
    scope: &Scope<'_>,
    kept: Option<Time>,
    first_recovery: Option<Time>,
    period: &Period,
) -> Result<Option<Time>> {
    let end = match kept {
        Some(kept) if kept == period.before.from => return Ok(Some(kept)),
        // Only an event from before both periods could tell more.
        Some(_) => period.before.from + 1,
        None => first_recovery.map_or(period.window.to, |time| period.window.to.min(time + 1)),
    };
    let found = known_since(scope, end).await?;
    Ok(found.into_iter().chain(kept).min())
}

/// The earlier start of the two periods from which Zabbix surely has its events.
async fn kept_from(scope: &Scope<'_>, period: &Period) -> Result<Option<Time>> {
    let Period { window, before, .. } = period;
    let (keeps_before, keeps_window) = futures::try_join!(
        scope.keeps_events_from(before.from),
        scope.keeps_events_from(window.from),
    )?;
    if keeps_before {
        return Ok(Some(before.from));
    }
    Ok(keeps_window.then_some(window.from))
}

async fn sources(
    scope: &Scope<'_>,
    ids: Vec<TriggerId>,
    parts: TriggerParts,
) -> Result<HashMap<TriggerId, Source>> {
    let mut sources = HashMap::new();
    for ids in ids.chunks(TRIGGERS_AT_ONCE) {
        let triggers = scope.triggers_by_id(ids.to_vec(), parts).await?;
        for trigger in triggers.iter().filter(|trigger| trigger.is_monitored()) {
            let source = Source {
                hosts: trigger.hosts.iter().map(Host::id).collect(),
                event_tags: trigger.event_tags(),
            };
            sources.insert(trigger.id, source);
        }
    }
    Ok(sources)
}

pub fn begun<'a>(
    entries: impl IntoIterator<Item = &'a Entry>,
    span: Span,
) -> impl Iterator<Item = &'a Entry> {
    entries
        .into_iter()
        .filter(move |entry| span.contains(entry.episode.started))
}

pub fn episodes<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> impl Iterator<Item = Episode> {
    entries.into_iter().map(|entry| entry.episode)
}

/// The time in which at least one was open and not excused.
pub fn lost<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> Stretches {
    entries
        .into_iter()
        .flat_map(|entry| entry.lost.spans())
        .collect()
}
