mod ledger;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use self::ledger::{Entry, Ledger};
use super::prelude::*;
use crate::{
    domain::{
        analysis::downtime::{free_percent, mttr_seconds, problem_seconds},
        event::{Severity, TagFilter},
        host::Host,
        trigger::Trigger,
    },
    ports::{TriggerDetail, TriggerQuery},
};

const NOISIEST: usize = 5;
const MOST_TRIGGERS_NAMED: usize = 5;

pub struct GetIncidentReport;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    #[serde(flatten)]
    host: HostArgs,
    #[serde(flatten)]
    groups: GroupArgs,
    #[serde(flatten)]
    window: WindowArgs,
    /// Leave out lesser problems
    min_severity: Option<Severity>,
    /// Triggers with any of these tags are outages. Default: severity average or more whose only scope tag is availability
    availability_tags: Option<Vec<TagFilter>>,
    #[serde(flatten)]
    page: PageArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    window: WindowView,
    /// Present if Zabbix has no events for the start of the window: the figures cover only the time since.
    #[serde(skip_serializing_if = "Option::is_none")]
    events_begin_at: Option<Time>,
    totals: Totals,
    previous_period: Previous,
    /// Worst first.
    hosts: Vec<HostRow>,
    #[serde(flatten)]
    page: Page,
    /// Whether the list of hosts is cut. The totals cover them all.
    truncated: bool,
    noisiest_triggers: Vec<Noisy>,
    /// Whether the totals are incomplete.
    partial: bool,
    excluded_group_ids: Vec<GroupId>,
}

#[derive(Serialize, JsonSchema)]
struct Totals {
    incident_count: usize,
    still_open_count: usize,
    mttr_seconds: Option<i64>,
    by_severity: BTreeMap<Severity, usize>,
    /// Without the days before the oldest event kept.
    by_day: BTreeMap<String, usize>,
    already_open_count: usize,
    hosts_affected: usize,
    suppressed_count: usize,
    disabled_count: usize,
    disabled_hosts: usize,
}

/// As long as the window, and just before it. Null where Zabbix's events do not reach back that far.
#[derive(Serialize, JsonSchema)]
struct Previous {
    window_local: String,
    incident_count: Option<usize>,
    mttr_seconds: Option<i64>,
    by_severity: Option<BTreeMap<Severity, usize>>,
}

#[derive(Serialize, JsonSchema)]
struct HostRow {
    #[serde(flatten)]
    host: HostView,
    incident_count: usize,
    mttr_seconds: Option<i64>,
    problem_seconds: i64,
    problem_free_percent: Option<f64>,
    availability_percent: Option<f64>,
    outage_seconds: Option<i64>,
    availability_triggers: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Noisy {
    trigger_id: TriggerId,
    host: String,
    name: String,
    incident_count: usize,
    problem_seconds: i64,
}

impl Tool for GetIncidentReport {
    const NAME: &str = "get_incident_report";
    const DESCRIPTION: &str = "Exact incident statistics for a host, groups or everything allowed, over up to 400 days: \
        counts, MTTR, the period before, hosts by time in problems with their availability, noisiest triggers. Use it for weekly and \
        monthly reports and for uptime.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Historical;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request) -> Result<Answer> {
        let mut pager = request.page.pager(10, 100)?;
        let span = pager.window(scope, &request.window, Limit::Long)?.span();
        let before = scope.site.zone.period_before(span);
        let read = |among| ledger::read(scope, among, request.min_severity, span, before);
        let (chosen, ledger) = scope.among(&request.host, &request.groups, read).await?;
        pager.bind((Self::NAME, &chosen.among, request.min_severity))?;

        let known = Span::new(ledger.known_since.unwrap_or(span.to).max(span.from), span.to);
        let relevant = ledger
            .entries
            .iter()
            .filter(|entry| span.contains(entry.episode.started) || !entry.episode.within(span).is_empty());
        let by_host =
            relevant.clone().flat_map(|entry| entry.hosts.iter().map(move |host| (*host, entry))).into_group_map();
        let by_trigger = relevant.into_group_map_by(|entry| entry.trigger);
        let seconds = |entries: &[&Entry]| problem_seconds(entries.iter().map(|entry| entry.episode), span);
        let of_host = |host: &Host| by_host.get(&host.id()).map_or(&[][..], Vec::as_slice);

        let monitored = ledger.hosts.iter().filter(|host| host.monitored);
        let (worst, page) = pager.cut(monitored.sorted_by_cached_key(|host| Reverse(seconds(of_host(host)))).collect());
        let noisy = by_trigger
            .iter()
            .map(|(id, entries)| (begun(entries.iter().copied(), span).count(), seconds(entries), *id));
        let noisiest = noisy.filter(|(count, ..)| *count > 0).k_largest(NOISIEST).collect_vec();
        let (outage_triggers, named) = futures::try_join!(
            availability_triggers(scope, &worst, request.availability_tags),
            scope.triggers_by_id(noisiest.iter().map(|(.., id)| *id).collect(), TriggerDetail::Named),
        )?;
        scope.note_withheld(outage_triggers.iter().chain(&named));
        explain(scope, &ledger, span, before);

        let noisy = |&(incident_count, problem_seconds, trigger_id): &(usize, i64, TriggerId)| {
            let trigger = named.iter().find(|trigger| trigger.id == trigger_id)?;
            let (host, name) =
                (trigger.hosts.iter().map(|host| &host.names.host).join(", "), trigger.text.description.clone());
            Some(Noisy { trigger_id, host, name, incident_count, problem_seconds })
        };
        let is_known = ledger.known_since.is_some_and(|since| since <= before.from);
        Ok(Answer {
            window: WindowView::new(scope, span),
            events_begin_at: ledger.known_since.filter(|since| *since > span.from),
            totals: totals(scope, &ledger, span, known, by_host.len()),
            previous_period: Previous {
                window_local: scope.site.zone.local_span(before),
                incident_count: is_known.then(|| begun(&ledger.entries, before).count()),
                mttr_seconds: mttr_seconds(ledger.entries.iter().map(|entry| entry.episode), before)
                    .filter(|_| is_known),
                by_severity: is_known.then(|| by_severity(&ledger, before)),
            },
            hosts: worst
                .iter()
                .map(|host| host_row(scope, host, of_host(host), &outage_triggers, span, known))
                .collect(),
            truncated: page.is_cut(),
            noisiest_triggers: noisiest.iter().filter_map(noisy).collect(),
            partial: known != span || ledger.has_undated,
            excluded_group_ids: chosen.excluded_group_ids,
            page,
        })
    }
}

fn begun<'a>(entries: impl IntoIterator<Item = &'a Entry>, span: Span) -> impl Iterator<Item = &'a Entry> {
    entries.into_iter().filter(move |entry| span.contains(entry.episode.started))
}

fn by_severity(ledger: &Ledger, span: Span) -> BTreeMap<Severity, usize> {
    begun(&ledger.entries, span).counts_by(|entry| entry.severity).into_iter().collect()
}

fn totals(scope: &Scope<'_>, ledger: &Ledger, span: Span, known: Span, hosts_affected: usize) -> Totals {
    let days = scope.site.zone.days(span);
    let per_day: HashMap<_, _> =
        begun(&ledger.entries, span).counts_by(|entry| days.partition_point(|day| day.to <= entry.episode.started));
    let count_of = |place, day: &Span| per_day.get(&place).copied().or(day.overlaps(known).then_some(0));
    let was_open = |entry: &&Entry| entry.episode.started < span.from && !entry.episode.within(span).is_empty();
    Totals {
        incident_count: begun(&ledger.entries, span).count(),
        still_open_count: begun(&ledger.entries, span).filter(|entry| entry.episode.recovered.is_none()).count(),
        mttr_seconds: mttr_seconds(ledger.entries.iter().map(|entry| entry.episode), span),
        by_severity: by_severity(ledger, span),
        by_day: days
            .iter()
            .enumerate()
            .filter_map(|(place, day)| Some((scope.site.zone.date(day.from), count_of(place, day)?)))
            .collect(),
        already_open_count: ledger.entries.iter().filter(was_open).count(),
        suppressed_count: ledger.suppressed_count,
        disabled_count: ledger.disabled_count,
        disabled_hosts: ledger.hosts.iter().filter(|host| !host.monitored).count(),
        hosts_affected,
    }
}

async fn availability_triggers(
    scope: &Scope<'_>,
    hosts: &[&Host],
    custom: Option<Vec<TagFilter>>,
) -> Result<Vec<Trigger>> {
    let stock = || vec![TagFilter { tag: "scope".to_owned(), value: Some("availability".to_owned()) }];
    let (hosts, tags) =
        (Some(hosts.iter().map(|host| host.id()).collect()), Some(custom.clone().unwrap_or_else(stock)));
    let mut triggers =
        scope.triggers(TriggerQuery { hosts, tags, detail: TriggerDetail::Named, ..TriggerQuery::default() }).await?;
    // Stock templates also tag a low disk with availability, beside a second scope.
    let only_scope =
        |trigger: &Trigger| trigger.tags.iter().all(|tag| tag.tag != "scope" || tag.value == "availability");
    triggers.retain(|trigger| custom.is_some() || (trigger.severity >= Severity::Average && only_scope(trigger)));
    Ok(triggers)
}

/// Shares are taken of `known`, the part of the window for which Zabbix has events.
fn host_row(
    scope: &Scope<'_>,
    host: &Host,
    entries: &[&Entry],
    outage_triggers: &[Trigger],
    span: Span,
    known: Span,
) -> HostRow {
    let has_fired = |trigger: &Trigger| entries.iter().any(|entry| entry.trigger == trigger.id);
    let own = outage_triggers.iter().filter(|trigger| trigger.hosts.iter().any(|other| other.id() == host.id()));
    let counted = own
        .filter(|trigger| trigger.enabled || has_fired(trigger))
        .sorted_by_key(|trigger| !has_fired(trigger))
        .collect_vec();
    let episodes = || entries.iter().map(|entry| entry.episode);
    let outages = || {
        entries
            .iter()
            .filter(|entry| counted.iter().any(|trigger| trigger.id == entry.trigger))
            .map(|entry| entry.episode)
    };
    scope.note_all([
        (
            counted.is_empty(),
            "availability_percent is null for a host with no availability trigger; availability_tags picks others.",
        ),
        (
            counted.len() > MOST_TRIGGERS_NAMED,
            "availability_triggers names five a host, those that fired first; all were counted.",
        ),
    ]);
    HostRow {
        host: HostView::from(host),
        incident_count: begun(entries.iter().copied(), span).count(),
        mttr_seconds: mttr_seconds(episodes(), span),
        problem_seconds: problem_seconds(episodes(), span),
        problem_free_percent: free_percent(episodes(), known),
        availability_percent: free_percent(outages(), known).filter(|_| !counted.is_empty()),
        outage_seconds: (!counted.is_empty()).then(|| problem_seconds(outages(), span)),
        availability_triggers: counted
            .iter()
            .take(MOST_TRIGGERS_NAMED)
            .map(|trigger| trigger.text.description.clone())
            .collect(),
    }
}

fn explain(scope: &Scope<'_>, ledger: &Ledger, span: Span, before: Span) {
    match ledger.known_since.map(|since| (since, scope.site.zone.local(since))) {
        None => scope.note("Zabbix keeps no events of the allowed hosts, so this period is unknown, not quiet."),
        Some((since, local)) if since > span.from => scope.note(format!(
            "The oldest event that Zabbix keeps is from {local}. The time before is unknown, not quiet: the totals \
             may be too low, and percentages cover only the time since."
        )),
        Some((since, local)) if since > before.from => {
            scope.note(format!("The previous period is unknown: the oldest event that Zabbix keeps is from {local}."));
        }
        Some(_) => {}
    }
    scope.note_all([
        (ledger.suppressed_count > 0, "Problems that are suppressed now are counted only in suppressed_count."),
        (
            ledger.hosts.iter().any(|host| !host.monitored),
            "Disabled hosts and their problems are counted only in disabled_hosts and disabled_count.",
        ),
        (ledger.hosts.is_empty(), "These groups hold no host that the Zabbix token can see."),
    ]);
}
