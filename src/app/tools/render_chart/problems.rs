//! The problems that a chart shades.

use std::{cmp::Reverse, collections::BTreeSet};

use crate::{
    app::{
        read::recoveries::{Newest, open_during},
        scope::SPANNING,
        tools::prelude::*,
    },
    domain::{
        chart::Shade, event::EventRecord, host::Host, item::Item, severity::Severity,
        trigger::Trigger,
    },
    ports::{EventParts, Origin, TriggerParts, TriggerQuery},
};

const MOST_PROBLEMS: usize = 2000;
const MOST_LISTED: usize = 20;

#[derive(Serialize, JsonSchema)]
pub struct ShadedProblem {
    /// If the chart has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<String>,
    event_id: EventId,
    name: HostText,
    severity: Severity,
    started_at: Time,
    recovery_event_id: Option<EventId>,
    recovered_at: Option<Time>,
}

/// None unless there are several `hosts`.
fn host_of<'a>(problem: &EventRecord, hosts: &'a [Allowed<Host>]) -> Option<&'a Allowed<Host>> {
    if hosts.len() < 2 {
        return None;
    }
    let has_it = |host: &&Allowed<Host>| problem.hosts.iter().any(|it| it.host_id == host.id());
    hosts.iter().find(has_it)
}

pub fn shade(problem: &EventRecord, hosts: &[Allowed<Host>], span: Span) -> Shade {
    Shade {
        host: host_of(problem, hosts).map(|host| host.names.name.shown().into_owned()),
        name: problem.name.clone(),
        severity: problem.event.severity,
        started: problem.event.started,
        recovered: problem.event.recovered,
        span: problem.event.episode().within(span),
    }
}

/// The gravest, and among equals the newest.
pub fn listed(
    problems: &[EventRecord],
    hosts: &[Allowed<Host>],
    notes: &mut Notes,
) -> Vec<ShadedProblem> {
    if problems.len() > MOST_LISTED {
        notes.add(format!(
            "problems lists the {MOST_LISTED} gravest of those shaded: see get_incident_events."
        ));
    }
    if problems.iter().any(|problem| problem.spans_ceiling) {
        notes.add(SPANNING);
    }
    problems
        .iter()
        .sorted_by_key(|problem| Reverse((problem.event.severity, problem.event.started)))
        .take(MOST_LISTED)
        .map(|problem| ShadedProblem {
            host: host_of(problem, hosts).map(|host| host.names.host.clone()),
            event_id: problem.event.id,
            name: problem.name.clone(),
            severity: problem.event.severity,
            started_at: problem.event.started,
            recovery_event_id: problem.event.recovery_id,
            recovered_at: problem.event.recovered,
        })
        .collect()
}

/// Those of the triggers that read a drawn item, and the outages of their hosts.
pub async fn read(
    scope: &Scope<'_>,
    drawn: &[Allowed<Item>],
    span: Span,
) -> Result<Noted<Vec<EventRecord>>> {
    let hosts = drawn.iter().map(|item| item.host_id).unique().collect_vec();
    let mut origin = Origin {
        hosts: Some(hosts.clone()),
        ..Origin::default()
    };
    let mut notes = Notes::default();
    let of_hosts = TriggerQuery {
        hosts: Some(hosts),
        with: TriggerParts::TAGGED,
        ..TriggerQuery::default()
    };
    let (problems, mut triggers) = futures::try_join!(
        newest(scope, origin.clone(), span),
        scope.triggers(of_hosts)
    )?;
    let mut problems = notes.keep(problems);
    if !problems.has_more {
        let fired: BTreeSet<_> = problems
            .events
            .iter()
            .map(|problem| problem.event.trigger_id)
            .collect();
        triggers.retain(|trigger| fired.contains(&trigger.id));
    }
    let concerned = concerned(scope, triggers, drawn).await?;
    let count = problems.events.len();
    let events = &mut problems.events;
    events.retain(|problem| concerned.contains(&problem.event.trigger_id));
    let has_others = events.len() < count;
    // The other problems must not crowd these out.
    if problems.has_more {
        origin.triggers = Some(concerned);
        problems = notes.keep(newest(scope, origin, span).await?);
    }
    if problems.has_more {
        notes.add("There were too many problems in this window, so only the newest are shaded.");
    }
    if has_others {
        notes.add("Other problems are not shaded: see get_problems.");
    }
    Ok(notes.on(problems.events))
}

async fn concerned(
    scope: &Scope<'_>,
    triggers: Vec<Allowed<Trigger>>,
    drawn: &[Allowed<Item>],
) -> Result<Vec<TriggerId>> {
    let mut concerned = Vec::new();
    let mut maybe_parts = Vec::new();
    for trigger in triggers {
        if drawn.iter().any(|item| trigger.reads(item.id)) {
            concerned.push(trigger.id);
        } else if trigger.is_about_availability() && trigger.is_discovered {
            maybe_parts.push(trigger.id);
        } else if trigger.is_about_availability() {
            concerned.push(trigger.id);
        }
    }
    let mut whole = scope
        .triggers_by_id(maybe_parts, TriggerParts::FULL)
        .await?;
    whole.retain(|trigger| !trigger.is_about_a_part(&trigger.items));
    concerned.extend(whole.iter().map(|trigger| trigger.id));
    Ok(concerned)
}

async fn newest(
    scope: &Scope<'_>,
    origin: Origin,
    span: Span,
) -> Result<Noted<Newest<EventRecord>>> {
    let records = |query| async {
        let records = scope.event_records(query, EventParts::default()).await?;
        // Their note may be about a problem that is not shown.
        Ok(Notes::default().on(records.without_notes()))
    };
    open_during(scope, origin, span, MOST_PROBLEMS, records).await
}
