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
/// The time of the first problem counts as known, if it is no longer than this.
const BRIEF_PROBLEM: i64 = DAY;
/// Among this many of the oldest problems, one has probably recovered.
const OLDEST_PROBLEMS: usize = 20;

/// From when on Zabbix has its events, by those before `end`. Zabbix sorts them all, so
/// `keeps_events_from` comes first.
pub async fn known_since(scope: &Scope<'_>, end: Time) -> Result<Option<Time>> {
    let before = Span::new(Time(0), end);
    let oldest = ProblemFilter::default().when(When::During(before));
    let first_recovery = RecoveryQuery::new(Origin::default(), Some(before), 1);
    let (problems, mut recoveries) = futures::try_join!(
        scope.events(oldest.first(OLDEST_PROBLEMS, EventOrder::Time)),
        scope.recoveries(first_recovery),
    )?;
    if recoveries.is_empty() {
        let later = problems.iter().filter_map(|problem| problem.recovery_id);
        recoveries = scope.recoveries_by_id(later.collect()).await?;
    }
    // Housekeeping spares a problem while it is open, so only a recovery shows how far it has got.
    let Some(recovered) = recoveries.iter().map(|recovery| recovery.time).min() else {
        let start = problems.first().map(|problem| problem.started);
        return Ok(start.map(|start| start.max(scope.now - SURELY_KEPT)));
    };
    let first_ended = problems.iter().find(|problem| !problem.is_open());
    let start = first_ended.map_or(recovered, |problem| problem.started);
    Ok(Some(start.clamp(recovered - BRIEF_PROBLEM, recovered)))
}

/// Whether Zabbix may have dropped events of `span`.
pub async fn has_expired(scope: &Scope<'_>, span: Span) -> Result<Noted<bool>> {
    let mut notes = Notes::default();
    if span.from >= scope.now - SURELY_KEPT || scope.keeps_events_from(span.from).await? {
        return Ok(notes.on(false));
    }
    let since = known_since(scope, span.to).await?;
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
            "Zabbix's oldest events reach back only to {}. The time before is unknown, not quiet.",
            scope.site.zone.local(since)
        )),
        None => notes.add(
            "Zabbix keeps no events from this period or before it, so it is unknown, not quiet.",
        ),
    }
}
