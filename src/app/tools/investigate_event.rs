use std::num::NonZeroU32;

use super::prelude::*;
use crate::{
    app::{
        read::{
            changes::{Findings, Scanned, enabled_items, find},
            events::{date_recoveries, open_during},
        },
        scope::Among,
    },
    domain::{
        analysis::change::Change,
        event::{Alert, Event, Severity},
        text::clip,
        time::{DAY, HOUR, MINUTE, Policy},
    },
    ports::{EventDetail, EventFilter, EventOrder, EventQuery, TriggerDetail, When},
};

const MOST_CHANGED_ITEMS: usize = 15;
const MOST_CHANGES_AN_ITEM: usize = 5;
const MOST_PROBLEMS: usize = 20;
const MOST_ELSEWHERE: usize = 8;
const MOST_DELIVERIES: usize = 20;
const SAME_TIME: i64 = 10 * MINUTE;

pub struct InvestigateEvent;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// A problem's or its recovery's, as from get_problems
    event_id: EventId,
    /// How far before the event the timeline starts. Default: 3
    hours_before: Option<NonZeroU32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    host_id: HostId,
    host: String,
    event: Subject,
    trigger: Option<TriggerView>,
    #[serde(flatten)]
    window: WindowView,
    timeline: Vec<Entry>,
    partial: bool,
    #[serde(flatten)]
    scanned: Scanned,
    /// Problems that began on other allowed hosts within ten minutes of this one.
    elsewhere: Vec<Elsewhere>,
    elsewhere_count: usize,
    notifications: Notifications,
}

#[derive(Serialize, JsonSchema)]
struct Subject {
    event_id: EventId,
    name: String,
    severity: Severity,
    started_at: Time,
    recovered_at: Option<Time>,
    duration_seconds: i64,
    suppressed: bool,
}

#[derive(Serialize, JsonSchema)]
struct TriggerView {
    trigger_id: TriggerId,
    expression: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    comments: Option<String>,
    /// In the 30 days up to this event, counting it.
    fired_in_30_days: usize,
    evidence_id: String,
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    time: Time,
    #[serde(flatten)]
    what: What,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum What {
    Change(ChangeView),
    Problem { name: String, severity: Severity, open: bool, evidence_id: String, url: String },
    Acknowledgement { event_id: EventId, actions: Vec<&'static str>, message: String },
    Recovery { event_id: EventId, name: String, after_seconds: i64 },
}

#[derive(Serialize, JsonSchema)]
struct Elsewhere {
    time: Time,
    host: String,
    name: String,
    severity: Severity,
    event_id: EventId,
}

#[derive(Serialize, JsonSchema)]
struct Notifications {
    /// False unless the token sees every user's alerts, and all are listed.
    complete: bool,
    deliveries: Vec<Delivery>,
}

#[derive(Serialize, JsonSchema)]
struct Delivery {
    event_id: EventId,
    #[serde(flatten)]
    alert: Alert,
}

impl Tool for InvestigateEvent {
    const NAME: &str = "investigate_event";
    const DESCRIPTION: &str = "The whole story of one problem event in one call: a timeline of what changed across all \
        the host's items and logs, its other problems, acknowledgements and recovery, the trigger, and who was \
        notified. Use it to explain an alert or outage. It gives facts in order, not a cause.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Historical;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request) -> Result<Answer> {
        let mut event = subject(scope, request.event_id).await?;
        let host = event.hosts.first().cloned().ok_or_else(not_found)?;
        let (started, trigger_id) = (event.started, event.trigger_id);
        let month = When::During(Span::new(started - 30 * DAY, started + 1));
        let (items, mut triggers, fired, sees_all, (elsewhere, elsewhere_count), ()) = futures::try_join!(
            enabled_items(scope, host.host_id),
            scope.triggers_by_id(vec![trigger_id], TriggerDetail::Full),
            scope.count_events(EventFilter { triggers: Some(vec![trigger_id]), when: month, ..EventFilter::default() }),
            scope.sees_all_alerts(),
            elsewhere(scope, host.host_id, started),
            date_recoveries(scope, vec![&mut event], Vec::new()),
        )?;
        let span = span(scope, &event, request.hours_before.map_or(3, |hours| hours.get().into()))?;
        let problems = open_during(scope, Among::host(host.host_id).events(), span, MOST_PROBLEMS, EventDetail::Alerts);
        let (findings, (mut problems, more_problems)) = futures::try_join!(find(scope, items, span), problems)?;
        if problems.iter().all(|problem| problem.id != event.id) {
            problems.push(event.clone());
        }

        let Findings { changed, scanned } = findings;
        let more_changes = changed.len() > MOST_CHANGED_ITEMS
            || changed.iter().any(|(_, changes)| changes.len() > MOST_CHANGES_AN_ITEM);
        let changes = changed.into_iter().take(MOST_CHANGED_ITEMS).flat_map(|(item, changes)| {
            let entry = move |change: Change| Entry {
                time: change.onset_at,
                what: What::Change(ChangeView::new(scope, &item, change, span)),
            };
            changes.into_iter().take(MOST_CHANGES_AN_ITEM).map(entry)
        });
        let timeline = changes
            .chain(problems.iter().flat_map(|problem| entries(scope, problem)))
            .sorted_by_key(|entry| entry.time);
        let notes = [
            (more_changes, "The timeline holds the strongest changes only. find_changes pages through all of them."),
            (
                more_problems,
                "The timeline holds the host's newest problems only. get_incident_events lists all of them.",
            ),
            (
                event.hosts.len() > 1,
                "The trigger spans several hosts, and only this one was scanned. Use find_changes on the others.",
            ),
            (
                !sees_all,
                "The Zabbix token sees only its own user groups' alerts: an empty list does not mean that nobody was told.",
            ),
            (true, "The timeline gives facts in order; order alone does not prove a cause."),
        ];
        scope.note_all(notes);
        Ok(Answer {
            host_id: host.host_id,
            host: host.host,
            trigger: triggers.pop().map(|trigger| TriggerView {
                trigger_id,
                evidence_id: trigger.evidence_id(),
                expression: trigger.text.expression,
                comments: Some(clip(&trigger.text.comments, 500)).filter(|comments| !comments.is_empty()),
                fired_in_30_days: fired,
            }),
            window: WindowView::new(scope, span),
            timeline: timeline.collect(),
            partial: more_changes || more_problems || elsewhere.len() < elsewhere_count,
            notifications: notifications(scope, &problems, sees_all && !more_problems),
            event: Subject {
                event_id: event.id,
                severity: event.severity,
                started_at: started,
                recovered_at: event.recovered,
                duration_seconds: (event.recovered.unwrap_or(scope.now) - started).max(0),
                suppressed: event.suppressed,
                name: event.name,
            },
            scanned,
            elsewhere,
            elsewhere_count,
        })
    }
}

fn not_found() -> Error {
    Code::EventNotFound
        .error("No visible trigger event has this id; Zabbix drops old ones. get_problems gives event ids.")
}

/// The problem that `id` is, or is the recovery of.
async fn subject(scope: &Scope<'_>, id: EventId) -> Result<Event> {
    let by_id = EventFilter { ids: Some(vec![id]), ..EventFilter::default() };
    let newest = |filter, limit| {
        scope.events(EventQuery { filter, order: EventOrder::NewestFirst, limit, detail: EventDetail::Alerts })
    };
    let (mut problems, mut recoveries) = futures::try_join!(newest(by_id.clone(), 1), scope.recoveries(by_id, 1))?;
    if let Some(recovery) = recoveries.pop() {
        let of_trigger =
            |when| EventFilter { triggers: Some(vec![recovery.trigger_id]), when, ..EventFilter::default() };
        let just_before = recovery.time - 1;
        let (earlier, instant) = futures::try_join!(
            newest(of_trigger(When::OpenAt(just_before)), 100),
            newest(of_trigger(When::During(Span::new(just_before, recovery.time + 1))), 100),
        )?;
        problems.extend(instant.into_iter().chain(earlier).filter(|problem| problem.recovery_id == Some(id)));
        return problems.pop().ok_or_else(not_found);
    }
    match problems.pop() {
        Some(problem) => Ok(problem),
        None if scope.is_outside_event(id).await? => {
            Err(Code::HostNotAllowed.error("This event belongs to no host of the allowed groups."))
        }
        None => Err(not_found()),
    }
}

fn span(scope: &Scope<'_>, event: &Event, hours_before: i64) -> Result<Span> {
    let longest = Policy::Standard.longest(&scope.site.limits);
    if hours_before * HOUR >= longest && hours_before > 3 {
        return Err(Code::TimeRangeLimitExceeded.error(format!("hours_before must be under {}.", longest / HOUR)));
    }
    let from = event.started - (hours_before * HOUR).min(longest - MINUTE);
    let end = event.recovered.map_or(scope.now, |recovered| (recovered + 1).min(scope.now)).max(event.started + 1);
    if end - from > longest {
        scope.note("The problem outlasts the longest window, so the timeline covers only its beginning: see window.");
    }
    Ok(Span::new(from, end.min(from + longest)))
}

fn entries(scope: &Scope<'_>, problem: &Event) -> Vec<Entry> {
    let (event_id, name) = (problem.id, || problem.name.clone());
    let start = What::Problem {
        name: name(),
        severity: problem.severity,
        open: problem.recovery_id.is_none(),
        evidence_id: problem.evidence_id(),
        url: scope.site.links.event(problem.trigger_id, event_id),
    };
    let updates = problem.acknowledgements.iter().map(|update| Entry {
        time: update.time,
        what: What::Acknowledgement { event_id, actions: update.actions(), message: clip(&update.message, 500) },
    });
    let recovery = problem.recovered.map(|time| Entry {
        time,
        what: What::Recovery { event_id, name: name(), after_seconds: time - problem.started },
    });
    std::iter::once(Entry { time: problem.started, what: start }).chain(updates).chain(recovery).collect()
}

async fn elsewhere(scope: &Scope<'_>, host: HostId, time: Time) -> Result<(Vec<Elsewhere>, usize)> {
    let around =
        EventFilter { when: When::During(Span::new(time - SAME_TIME, time + SAME_TIME)), ..EventFilter::default() };
    let limit = scope.site.limits.events;
    let mut events = scope
        .events(EventQuery { filter: around.clone(), order: EventOrder::Time, limit, detail: EventDetail::Named })
        .await?;
    let is_cut = events.len() == limit;
    events.retain(|event| event.hosts.iter().all(|other| other.host_id != host));
    let mut count = events.len();
    if is_cut {
        let own = EventFilter { hosts: Some(vec![host]), ..around.clone() };
        let (all, own) = futures::try_join!(scope.count_events(around), scope.count_events(own))?;
        count = all.saturating_sub(own);
    }
    let gravest = events.into_iter().sorted_by_key(|event| std::cmp::Reverse(event.severity)).take(MOST_ELSEWHERE);
    let view = |event: Event| Elsewhere {
        time: event.started,
        host: event.hosts.iter().map(|host| &host.host).join(", "),
        name: event.name,
        severity: event.severity,
        event_id: event.id,
    };
    Ok((gravest.sorted_by_key(|event| event.started).map(view).collect(), count))
}

fn notifications(scope: &Scope<'_>, problems: &[Event], sees_all: bool) -> Notifications {
    let all = problems
        .iter()
        .flat_map(|problem| problem.alerts.iter().map(|alert| Delivery { event_id: problem.id, alert: alert.clone() }));
    let mut deliveries =
        all.sorted_by_key(|delivery| (delivery.alert.error.is_none(), delivery.alert.time)).collect_vec();
    let is_cut = deliveries.len() > MOST_DELIVERIES;
    if is_cut {
        scope.note(format!(
            "notifications lists {MOST_DELIVERIES} of {} deliveries, the failed ones before all others.",
            deliveries.len()
        ));
    }
    deliveries.truncate(MOST_DELIVERIES);
    deliveries.sort_by_key(|delivery| delivery.alert.time);
    Notifications { complete: sees_all && !is_cut, deliveries }
}
