//! Problems as the tools for the person on call show them.

use std::collections::HashMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::recoveries::date_recoveries;
use crate::{
    app::{
        notes::{Noted, Notes},
        scope::{KnownUpdates, SPANNING, Scope},
        views::UpdateView,
    },
    domain::{
        analysis::storm::{Cluster, Reason},
        error::Result,
        event::{Acknowledgement, Closer, Event},
        ids::{EventId, TriggerId},
        secret::HostText,
        severity::Severity,
        time::{Span, Time},
    },
    ports::TriggerParts,
};

const MOST_FOLDED_HOSTS: usize = 10;

#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize, JsonSchema)]
pub struct ProblemView {
    host: String,
    other_hosts: Option<Vec<String>>,
    trigger_id: TriggerId,
    event_id: EventId,
    name: HostText,
    severity: Severity,
    started_at: Time,
    /// Absent while it is open.
    recovered_at: Option<Time>,
    /// Absent from a list of what is open now.
    open: Option<bool>,
    #[serialize_always]
    closed_by: Option<Closer>,
    /// Of this occurrence.
    duration_seconds: Option<i64>,
    acknowledged: bool,
    last_update: Option<LastUpdate>,
    occurrences: usize,
    first_started_at: Option<Time>,
    /// Whether someone ranked it as a symptom of another problem.
    symptom: Option<bool>,
    /// Given where it is not folded under its cause.
    cause_event_id: Option<EventId>,
    #[serde(flatten)]
    folded: Folded,
    /// Triggers that it depends on and that are in the problem state now.
    depends_on_trigger_ids: Option<Vec<TriggerId>>,
    /// Whether it also involves a host outside the allowed groups.
    partly_withheld: Option<bool>,
    evidence_id: String,
    url: String,
}

#[derive(Debug, Serialize, JsonSchema)]
struct LastUpdate {
    time: Time,
    #[serde(flatten)]
    update: UpdateView,
}

#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize, JsonSchema)]
pub struct Folded {
    /// The other problems that it stands for.
    folded_count: Option<usize>,
    folded_because: Option<Reason>,
    /// The first ten.
    folded_hosts: Option<Vec<String>>,
}

impl From<&Cluster<'_>> for Folded {
    fn from(cluster: &Cluster) -> Self {
        let folds = !cluster.folded.is_empty();
        let hosts = cluster.folded.iter().flat_map(|other| &other.hosts);
        Self {
            folded_count: folds.then_some(cluster.folded.len()),
            folded_because: folds.then_some(cluster.reason),
            folded_hosts: if_any(hosts.unique().take(MOST_FOLDED_HOSTS).cloned().collect()),
        }
    }
}

/// What is read only for the problems that are shown.
struct Details {
    is_of_window: bool,
    /// Monitored triggers that they depend on, and that are in the problem state.
    firing: Vec<TriggerId>,
    /// Those of their causes that are allowed.
    causes: Vec<EventId>,
    last_updates: HashMap<EventId, Acknowledgement>,
}

pub fn note_hidden(count: usize, notes: &mut Notes) {
    if count > 0 {
        notes.add(format!(
            "{count} firing trigger(s) have no event that the Zabbix token may see, so problems \
             are missing here. A problem tag filter on its user group does that."
        ));
    }
}

/// Of problems that are open now.
pub async fn views(
    scope: &Scope<'_>,
    clusters: Vec<Cluster<'_>>,
) -> Result<Noted<Vec<ProblemView>>> {
    updated_views(scope, clusters, None, None).await
}

/// With `known`, each has its last update.
pub async fn updated_views(
    scope: &Scope<'_>,
    clusters: Vec<Cluster<'_>>,
    known: Option<KnownUpdates>,
    window: Option<Span>,
) -> Result<Noted<Vec<ProblemView>>> {
    let problems = clusters.iter().map(|cluster| cluster.lead).collect_vec();
    let mut notes = Notes::default();
    if problems.iter().any(|problem| problem.spans_ceiling) {
        notes.add(SPANNING);
    }
    if problems.iter().any(|problem| problem.occurrences > 1) {
        notes.add(
            "Totals count each trigger or name once. An entry shows one of its occurrences: an \
             open one, else the gravest and latest.",
        );
    }
    let dependencies = problems.iter().flat_map(|problem| &problem.depends_on);
    let in_problem = dependencies.filter(|dependency| dependency.in_problem);
    let ids = in_problem
        .map(|dependency| dependency.id)
        .unique()
        .collect();
    let mut events = problems.iter().map(|problem| problem.event).collect_vec();
    let unlisted = clusters.iter().filter(|cluster| cluster.cause.is_none());
    let causes = unlisted.filter_map(|cluster| cluster.lead.event.cause_id);
    let last_updates = async {
        match known {
            Some(known) => scope.last_updates(&problems, known).await,
            None => Ok(HashMap::new()),
        }
    };
    let (dependencies, causes, last_updates, undated) = futures::try_join!(
        scope.triggers_by_id(ids, TriggerParts::BRIEF),
        scope.allowed_events(causes.collect()),
        last_updates,
        date_recoveries(scope, events.iter_mut().collect(), Vec::new()),
    )?;
    notes.append(undated);
    let monitored = dependencies.iter().filter(|trigger| trigger.is_monitored());
    let details = Details {
        is_of_window: window.is_some(),
        firing: monitored.map(|trigger| trigger.id).collect(),
        causes,
        last_updates,
    };
    let views = clusters
        .iter()
        .zip(events)
        .map(|(cluster, event)| view(scope, cluster, event, &details));
    Ok(notes.on(views.collect()))
}

/// `event` is that of the lead, with its recovery.
fn view(scope: &Scope<'_>, cluster: &Cluster, event: Event, details: &Details) -> ProblemView {
    let problem = cluster.lead;
    let mut hosts = problem.hosts.iter().cloned();
    let dependencies = problem.depends_on.iter().map(|dependency| dependency.id);
    let firing = dependencies.filter(|id| details.firing.contains(id));
    let ranked_cause = event.cause_id.filter(|id| details.causes.contains(id));
    let last_update = details.last_updates.get(&event.id);
    ProblemView {
        host: hosts.next().unwrap_or_default(),
        other_hosts: if_any(hosts.collect()),
        cause_event_id: cluster.cause.or(ranked_cause),
        folded: cluster.into(),
        last_update: last_update.map(|update| LastUpdate {
            time: update.time,
            update: update.into(),
        }),
        trigger_id: event.trigger_id,
        event_id: event.id,
        severity: event.severity,
        started_at: event.started,
        recovered_at: event.recovered,
        open: details.is_of_window.then_some(event.is_open()),
        closed_by: event.closed_by,
        duration_seconds: event.duration(scope.now),
        acknowledged: event.acknowledged,
        occurrences: problem.occurrences,
        first_started_at: (problem.occurrences > 1).then_some(problem.first_started),
        symptom: event.cause_id.map(|_| true),
        depends_on_trigger_ids: if_any(firing.collect()),
        partly_withheld: problem.spans_ceiling.then_some(true),
        evidence_id: event.evidence_id(),
        url: scope.site.links.event(event.trigger_id, event.id),
        name: problem.name.clone(),
    }
}

fn if_any<T>(list: Vec<T>) -> Option<Vec<T>> {
    if list.is_empty() { None } else { Some(list) }
}
