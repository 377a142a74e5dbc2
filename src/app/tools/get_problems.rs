use std::collections::BTreeMap;

use super::prelude::*;
use crate::{
    app::{
        read::{
            problems::{ProblemView, note_hidden, updated_views},
            retention::has_expired,
        },
        scope::{Among, KnownUpdates},
    },
    domain::{
        analysis::{
            problems::{Problem, Problems},
            storm::{self, Cluster},
        },
        host::Host,
        severity::Severity,
        tag::TagFilter,
    },
    ports::ProblemFilter,
};

const MOST_SUPPRESSED: usize = 10;

pub struct GetProblems;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    #[serde(flatten)]
    host: HostArgs,
    #[serde(flatten)]
    groups: GroupArgs,
    /// Omit for what is open now. RFC 3339 with offset, epoch, or relative: now-24h, now/d ("/"
    /// rounds time_from down, time_to up)
    time_from: Option<String>,
    /// Exclusive. Default: now
    time_to: Option<String>,
    #[serde(flatten)]
    policy: PolicyArg,
    min_severity: Option<Severity>,
    /// Exact; any of them
    tags: Option<Vec<TagFilter>>,
    acknowledged: Option<bool>,
    /// false lists each symptom and host. Default: true
    fold: Option<bool>,
    #[serde(flatten)]
    page: PageArgs,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Answer {
    window: Option<Span>,
    now: Time,
    problems: Vec<ProblemView>,
    #[serde(flatten)]
    page: ShortPage,
    partial: bool,
    /// Of all the problems, listed or not, but for the suppressed and the disabled.
    totals_by_severity: BTreeMap<Severity, usize>,
    suppressed: Vec<ProblemView>,
    suppressed_count: usize,
    disabled_count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    excluded_group_ids: Vec<GroupId>,
}

impl Tool for GetProblems {
    const NAME: &str = "get_problems";
    const DESCRIPTION: &str = "Start here. What is broken now or, with time_from, what was during \
        a window (needed to see outages that have recovered), on everything allowed, some groups \
        or one host. Most severe first; a storm is folded under its cause. A window includes \
        problems of past maintenance, which get_incident_report leaves out. Pass an event_id on to \
        investigate_event.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Any;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request, notes: &mut Notes) -> Result<Answer> {
        let mut pager = request.page.pager(20, scope.site.limits.events)?;
        let mut span = None;
        if let Some(window) = WindowArgs::optional(request.time_from, request.time_to)? {
            span = Some(pager.window(scope, &window, request.policy, notes)?.span());
        }
        let filter = ProblemFilter {
            severities: request.min_severity.map(Severity::and_above),
            tags: request.tags,
            acknowledged: request.acknowledged,
            ..ProblemFilter::default()
        };
        let read = |among| read(scope, among, &filter, span);
        let (chosen, found) = scope
            .among(&request.host, &request.groups, notes, read)
            .await?;
        let found = notes.keep(found);
        let folds = request.fold.unwrap_or(true);
        let pages = pager.bind((
            Self::NAME,
            folds,
            &chosen.among,
            span,
            &filter.severities,
            &filter.tags,
            filter.acknowledged,
        ))?;

        let all = &found.problems;
        let clusters = if folds {
            storm::folded(&all.active)
        } else {
            storm::unfolded(&all.active)
        };
        let (shown, page) = pages.cut(clusters);
        let most_suppressed = MOST_SUPPRESSED.max(pager.limit);
        let lists = list(
            scope,
            shown,
            &all.suppressed,
            most_suppressed,
            found.updates,
            span,
        )
        .await?;
        let lists = notes.keep(lists);
        let suppressed_count = all.suppressed.len();
        let is_empty = lists.active.is_empty() && suppressed_count == 0 && !found.misses_events;
        explain(chosen.host.as_deref(), span, is_empty, notes);
        let totals = all
            .active
            .iter()
            .counts_by(|problem| problem.event.severity);
        Ok(Answer {
            window: span,
            now: scope.now,
            partial: found.misses_events || page.is_cut() || suppressed_count > most_suppressed,
            totals_by_severity: totals.into_iter().collect(),
            disabled_count: all.disabled_count,
            excluded_group_ids: chosen.excluded_group_ids,
            problems: lists.active,
            page: page.into(),
            suppressed: lists.suppressed,
            suppressed_count,
        })
    }
}

struct Lists {
    active: Vec<ProblemView>,
    suppressed: Vec<ProblemView>,
}

/// One read serves both lists.
async fn list<'a>(
    scope: &Scope<'_>,
    mut shown: Vec<Cluster<'a>>,
    suppressed: &'a [Problem],
    most_suppressed: usize,
    updates: KnownUpdates,
    window: Option<Span>,
) -> Result<Noted<Lists>> {
    let mut notes = Notes::default();
    if shown.iter().any(|cluster| !cluster.folded.is_empty()) {
        notes.add(
            "An entry with folded_count stands for that many more problems, which \
             totals_by_severity counts. fold: false lists each.",
        );
    }
    let active_count = shown.len();
    shown.extend(suppressed.iter().take(most_suppressed).map(Cluster::alone));
    let mut active = notes.keep(updated_views(scope, shown, Some(updates), window).await?);
    if suppressed.len() > most_suppressed {
        notes.add(format!(
            "suppressed lists {most_suppressed} of {}. Raise limit, or narrow by host or group.",
            suppressed.len()
        ));
    }
    let suppressed = active.split_off(active_count);
    Ok(notes.on(Lists { active, suppressed }))
}

fn explain(host: Option<&Host>, span: Option<Span>, is_empty: bool, notes: &mut Notes) {
    match host {
        Some(host) if !host.monitored => {
            notes.add("This host is disabled in Zabbix: nothing is watching it.");
        }
        Some(_) if is_empty => notes
            .add("A host that sends no data raises no problem either: get_host_overview tells."),
        _ => {}
    }
    if !is_empty {
        return;
    }
    notes.add(match span {
        None => "For problems that have recovered, add time_from, such as now-24h.",
        Some(_) => "No matching problem. Check window_local, widen it, or try find_changes.",
    });
}

struct Found {
    problems: Problems,
    updates: KnownUpdates,
    /// Whether Zabbix has dropped or hides some.
    misses_events: bool,
}

async fn read(
    scope: &Scope<'_>,
    among: Among,
    filter: &ProblemFilter,
    span: Option<Span>,
) -> Result<Noted<Found>> {
    let filter = ProblemFilter {
        origin: among.origin(),
        ..filter.clone()
    };
    let present = Span::new(scope.now, scope.now);
    let updates = async {
        match span {
            // They travel with the recoveries.
            Some(_) => Ok(KnownUpdates::default()),
            None => scope.likely_updates(&among).await,
        }
    };
    let (problems, expired, updates) = futures::try_join!(
        scope.problems(filter, span),
        has_expired(scope, span.unwrap_or(present)),
        updates,
    )?;
    let mut notes = Notes::default();
    let expired = notes.keep(expired);
    note_hidden(problems.hidden_count, &mut notes);
    Ok(notes.on(Found {
        misses_events: expired || problems.hidden_count > 0,
        problems,
        updates,
    }))
}
