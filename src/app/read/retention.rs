//! From when on Zabbix still has its events. The time before is unknown, not quiet.

use crate::{
    app::{
        notes::{Noted, Notes},
        scope::Scope,
    },
    domain::{
        error::Result,
        time::{DAY, HOUR, Span, Time},
    },
    ports::{EventOrder, Origin, ProblemFilter, RecoveryQuery, When},
};

/// Zabbix keeps events for a day at the least.
const SURELY_KEPT: i64 = DAY + 2 * HOUR;
/// Among this many of the oldest problems, one has probably recovered.
const OLDEST_PROBLEMS: usize = 20;

/// The starts of the oldest problems before some time.
#[derive(Clone, Copy)]
pub struct Oldest {
    pub recovered: Option<Time>,
    any: Option<Time>,
}

impl Oldest {
    /// Housekeeping spares open problems, so they prove nothing unless there are no others.
    pub fn known_since(self) -> Option<Time> {
        self.recovered.or(self.any)
    }
}

/// Zabbix sorts every event before `end`, so `keeps_events_from` comes first.
pub async fn oldest(scope: &Scope<'_>, end: Time) -> Result<Oldest> {
    let before = Span::new(Time(0), end);
    let all = ProblemFilter::default().when(When::During(before));
    let first_recovery = RecoveryQuery::new(Origin::default(), Some(before), 1);
    let (problems, recoveries) = futures::try_join!(
        scope.events(all.first(OLDEST_PROBLEMS, EventOrder::Time)),
        scope.recoveries(first_recovery),
    )?;
    let recovered = problems.iter().find(|problem| !problem.is_open());
    let start = recovered.map(|problem| problem.started);
    Ok(Oldest {
        recovered: start.or(recoveries.first().map(|recovery| recovery.time)),
        any: problems.first().map(|problem| problem.started),
    })
}

/// Whether Zabbix may have dropped events of `span`.
pub async fn has_expired(scope: &Scope<'_>, span: Span) -> Result<Noted<bool>> {
    let mut notes = Notes::default();
    if span.from >= scope.now - SURELY_KEPT || scope.keeps_events_from(span.from).await? {
        return Ok(notes.on(false));
    }
    let since = oldest(scope, span.to).await?.known_since();
    note_unknown_past(scope, since, span, &mut notes);
    Ok(notes.on(since.is_none_or(|since| since > span.from)))
}

pub fn note_unknown_past(
    scope: &Scope<'_>,
    known_since: Option<Time>,
    span: Span,
    notes: &mut Notes,
) {
    match known_since {
        Some(since) if since <= span.from => {}
        Some(since) => notes.add(format!(
            "The oldest event that Zabbix keeps is from {}. The time before is unknown, not quiet.",
            scope.site.zone.local(since)
        )),
        None => notes.add(
            "Zabbix keeps no events from this period or before it, so it is unknown, not quiet.",
        ),
    }
}
