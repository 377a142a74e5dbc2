mod cause;
mod elsewhere;
mod notifications;
mod related;
mod storm;
mod story;
mod subject;
mod suspects;
mod timeline;

use std::num::NonZeroU32;

use self::{
    cause::Cause, elsewhere::Elsewhere, notifications::Notifications, storm::Symptoms,
    story::Story, suspects::Suspects, timeline::Entry,
};
use super::prelude::*;
use crate::{
    app::read::changes::Scanned,
    domain::{
        event::{Closer, EventRecord},
        severity::Severity,
        text::if_set,
        trigger::Trigger,
    },
};

const COMMENT_CHARACTERS: usize = 500;

pub struct InvestigateEvent;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// A problem's or its recovery's, as from get_problems
    event_id: EventId,
    /// How far before the event the timeline starts. Default: 3
    hours_before: Option<NonZeroU32>,
    #[serde(flatten)]
    groups: GroupArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    host_id: HostId,
    host: String,
    event: Subject,
    trigger: Option<TriggerView>,
    /// What Zabbix holds as its cause, or a problem that its trigger depends on.
    cause: Option<Cause>,
    /// The reverse.
    symptoms: Symptoms,
    #[serde(flatten)]
    suspects: Suspects,
    #[serde(flatten)]
    window: WindowView,
    timeline: Vec<Entry>,
    partial: bool,
    #[serde(flatten)]
    scanned: Scanned,
    /// Problems that began on other allowed hosts within ten minutes of this one, folded.
    elsewhere: Vec<Elsewhere>,
    #[serde(skip_serializing_if = "is_zero")]
    elsewhere_count: usize,
    notifications: Notifications,
}

#[derive(Serialize, JsonSchema)]
struct Subject {
    event_id: EventId,
    name: HostText,
    severity: Severity,
    started_at: Time,
    recovered_at: Option<Time>,
    closed_by: Option<Closer>,
    duration_seconds: Option<i64>,
    #[serde(skip_serializing_if = "is_false")]
    suppressed: bool,
    evidence_id: String,
}

#[derive(Serialize, JsonSchema)]
struct TriggerView {
    trigger_id: TriggerId,
    expression: CodeText,
    #[serde(skip_serializing_if = "Option::is_none")]
    comments: Option<String>,
    /// In the 30 days up to this event, counting it.
    fired_in_30_days: usize,
    evidence_id: String,
}

impl Tool for InvestigateEvent {
    const NAME: &str = "investigate_event";
    const DESCRIPTION: &str = "The whole story of one problem event in one call: a timeline of \
        what changed across all the host's items and logs, its other problems, acknowledgements \
        and recovery, the trigger, who was notified, its cause or symptoms, and suspects: related \
        hosts that moved with it, which groups adds to. Order alone proves no cause. Use it to \
        explain an alert or outage.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Historical;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request, notes: &mut Notes) -> Result<Answer> {
        let id = request.event_id;
        let read = |scene| story::read(scope, scene, request.hours_before, &request.groups);
        let (subject, story) = scope
            .with_scene(id, subject::scene(scope, id), read)
            .await?;
        let subject = notes.keep(subject);
        let story = notes.keep(story);
        Ok(Answer::new(scope, subject, story, notes))
    }
}

impl Answer {
    fn new(scope: &Scope<'_>, subject: EventRecord, story: Story, notes: &mut Notes) -> Self {
        let Story {
            host,
            span,
            findings,
            storm,
            on_host,
            behind,
        } = story;
        let suspects = Suspects::of(scope, behind.search, &storm.symptoms.all_hosts, notes);
        let mut problems = on_host.problems.events;
        if problems.iter().all(|it| it.event.id != subject.event.id) {
            problems.push(subject.clone());
        }
        let scan_is_partial = findings.is_partial() || suspects.is_partial;
        let configured = on_host.configured;
        let timeline = timeline::of(scope, findings.changed, &problems, configured.entries, span);
        if timeline.has_more_changes {
            notes.add(
                "The timeline holds the strongest changes only. find_changes pages through all of \
                 them.",
            );
        }
        explain(&subject, on_host.sees_all_alerts, notes);
        let has_all_problems = !on_host.problems.has_more;
        let lists_are_cut =
            timeline.has_more_changes || !has_all_problems || storm.is_cut || configured.is_cut;
        let has_all_alerts = on_host.sees_all_alerts && has_all_problems;
        let trigger = behind.trigger.as_deref();
        Self {
            host_id: host.host_id,
            host: host.host,
            event: Subject::new(subject, scope.now),
            trigger: trigger.map(|trigger| TriggerView::new(trigger, on_host.fired)),
            cause: behind.cause,
            symptoms: storm.symptoms,
            suspects,
            window: WindowView::new(scope, span),
            timeline: timeline.entries,
            partial: lists_are_cut || scan_is_partial,
            scanned: findings.scanned,
            elsewhere: storm.nearby.gravest,
            elsewhere_count: storm.nearby.count,
            notifications: notifications::of(&problems, has_all_alerts, notes),
        }
    }
}

fn explain(subject: &EventRecord, sees_all_alerts: bool, notes: &mut Notes) {
    if subject.hosts.len() > 1 {
        notes.add(
            "The trigger spans several hosts, and only this one was scanned. Use find_changes on \
             the others.",
        );
    }
    if !sees_all_alerts {
        notes.add("The Zabbix token may not see all alerts: others may have been told too.");
    }
}

impl Subject {
    fn new(EventRecord { event, name, .. }: EventRecord, now: Time) -> Self {
        Self {
            event_id: event.id,
            name,
            severity: event.severity,
            started_at: event.started,
            recovered_at: event.recovered,
            closed_by: event.closed_by,
            duration_seconds: event.duration(now),
            suppressed: event.suppressed,
            evidence_id: event.evidence_id(),
        }
    }
}

impl TriggerView {
    fn new(trigger: &Trigger, fired_in_30_days: usize) -> Self {
        Self {
            trigger_id: trigger.id,
            expression: trigger.text.expression.clone(),
            comments: if_set(trigger.timeless.comments.clipped(COMMENT_CHARACTERS)),
            fired_in_30_days,
            evidence_id: trigger.evidence_id(),
        }
    }
}
