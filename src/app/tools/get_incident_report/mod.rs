mod events;
mod host_row;
mod ledger;
mod noisiest;
mod outages;
mod period;
mod silence;
mod suppressions;
mod survey;
mod totals;
mod worst;

use futures::{FutureExt, future::OptionFuture};

use self::{
    host_row::HostRow,
    ledger::Ledger,
    noisiest::{Noisy, noisiest},
    outages::Rule,
    period::Period,
    survey::{Survey, survey},
    totals::{Previous, Totals},
};
use super::prelude::*;
use crate::{
    app::{
        read::{problems::note_hidden, retention::note_unknown_past},
        scope::Among,
    },
    domain::{severity::Severity, tag::TagFilter},
};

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
    /// Problems with any of these tags are outages. Default: severity average or more whose only
    /// scope tag is availability
    availability_tags: Option<Vec<TagFilter>>,
    /// Only these local hours count as time: 1-5,09:00-18:00
    business_hours: Option<String>,
    #[serde(flatten)]
    page: PageArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    window: WindowView,
    /// Present if Zabbix has no events for the start of the window: the figures cover only the time
    /// since.
    #[serde(skip_serializing_if = "Option::is_none")]
    events_begin_at: Option<Time>,
    totals: Totals,
    previous_period: Previous,
    /// Worst first.
    hosts: Vec<HostRow>,
    /// Those of every host listed, if they are named alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    availability_triggers: Option<Vec<String>>,
    #[serde(flatten)]
    page: ShortPage,
    /// Whether the list of hosts is cut. The totals cover them all.
    truncated: bool,
    /// Of all the noisiest triggers, if they are named alike.
    #[serde(skip_serializing_if = "Option::is_none")]
    noisiest_name: Option<String>,
    noisiest_triggers: Vec<Noisy>,
    /// Whether the totals are incomplete.
    partial: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    excluded_group_ids: Vec<GroupId>,
}

impl Tool for GetIncidentReport {
    const NAME: &str = "get_incident_report";
    const DESCRIPTION: &str = "Exact incident statistics for a host, groups or everything \
        allowed, over up to 400 days: counts, MTTR, the period before, hosts by time in problems \
        with their availability, noisiest triggers. Use it for weekly and monthly reports and for \
        uptime.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Historical;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request, notes: &mut Notes) -> Result<Answer> {
        let mut pager = request.page.pager(10, 100)?;
        let span = pager
            .window(scope, &request.window, Longest::Long, notes)?
            .span();
        let business_hours = request.business_hours.as_deref();
        let period = &Period::new(span, business_hours, &scope.site.zone)?;
        let is_one_host = request.host.is_given();
        let rule = &Rule {
            tags: request.availability_tags,
            min_severity: request.min_severity.unwrap_or_default(),
        };
        let read = |among| {
            read(
                scope,
                among,
                is_one_host,
                request.min_severity,
                rule,
                period,
            )
        };
        let (chosen, found) = scope
            .among(&request.host, &request.groups, notes, read)
            .await?;
        let ledger = notes.keep(found.ledger);
        let question = (
            Self::NAME,
            &chosen.among,
            request.min_severity,
            business_hours,
        );
        let (shown, page) = pager.bind(question)?.cut(worst::rank(&ledger, period));
        let listed = shown.iter().map(|record| record.host.id()).collect();
        let (surveyed, noisiest) = futures::try_join!(
            or_read(
                found.survey,
                survey(scope, listed, rule, period, Some(&ledger))
            ),
            or_read(found.noisiest, noisiest(scope, &ledger, period)),
        )?;
        let mut hosts = worst::rows(&shown, &ledger, &surveyed, period, notes);
        let mut noisiest_triggers = notes.keep(noisiest);
        explain(scope, &ledger, span, notes);
        explain_hosts(business_hours, &page, notes);
        Ok(Answer {
            window: WindowView::new(scope, span),
            events_begin_at: ledger.known_since.filter(|since| *since > span.from),
            totals: totals::totals(scope, &ledger, span),
            previous_period: totals::previous(scope, &ledger, period.before, notes),
            truncated: page.is_cut(),
            partial: !ledger.knows(span) || ledger.has_undated || ledger.hidden_count > 0,
            excluded_group_ids: chosen.excluded_group_ids,
            availability_triggers: take_shared(&mut hosts, |row| &mut row.availability_triggers),
            hosts,
            page: page.into(),
            noisiest_name: take_shared(&mut noisiest_triggers, |row| &mut row.name),
            noisiest_triggers,
        })
    }
}

struct Found {
    ledger: Noted<Ledger>,
    /// These two are read with the ledger only for a named host.
    survey: Option<Survey>,
    noisiest: Option<Noted<Vec<Noisy>>>,
}

async fn or_read<T>(known: Option<T>, read: impl Future<Output = Result<T>>) -> Result<T> {
    match known {
        Some(known) => Ok(known),
        None => read.await,
    }
}

/// A named host is listed whatever its events, so its survey need not wait for them.
async fn read(
    scope: &Scope<'_>,
    among: Among,
    is_one_host: bool,
    min_severity: Option<Severity>,
    rule: &Rule,
    period: &Period,
) -> Result<Found> {
    let named = among.hosts.clone().filter(|_| is_one_host);
    let events = async {
        let ledger = ledger::read(scope, among, min_severity, period).await?;
        let noisy = is_one_host.then(|| noisiest(scope, ledger.value(), period));
        let noisy = OptionFuture::from(noisy).await.transpose()?;
        Ok((ledger, noisy))
    };
    let surveyed = named.map(|hosts| survey(scope, hosts, rule, period, None));
    let surveyed = OptionFuture::from(surveyed).map(Option::transpose);
    let ((ledger, noisiest), survey) = futures::try_join!(events, surveyed)?;
    Ok(Found {
        ledger,
        survey,
        noisiest,
    })
}

fn explain_hosts(business_hours: Option<&str>, page: &Page, notes: &mut Notes) {
    if business_hours.is_some() {
        notes.add(
            "Percentages, and seconds other than mttr_seconds, cover only business_hours. \
             Problems are counted at any hour.",
        );
    }
    if page.is_cut() {
        notes.add(
            "hosts are ordered by problem_seconds. Those that are not listed may have outages \
             too, or have sent no data.",
        );
    }
}

fn explain(scope: &Scope<'_>, ledger: &Ledger, span: Span, notes: &mut Notes) {
    note_unknown_past(scope, ledger.known_since, span, notes);
    if !ledger.knows(span) {
        notes.add("The totals and hosts cover only the time for which Zabbix has events.");
    }
    note_hidden(ledger.hidden_count, notes);
    if ledger.calendar.is_none() {
        notes.add(
            "The Zabbix token may not call maintenance.get, so past maintenance counts as outage.",
        );
    }
    if ledger.suppressed_count > 0 {
        notes.add("Problems wholly in maintenance or suppressed count only in suppressed_count.");
    }
    if ledger.hosts.iter().any(|host| !host.monitored) {
        notes.add(
            "Disabled hosts and their problems are counted only in disabled_hosts and \
             disabled_count.",
        );
    }
    if ledger.hosts.is_empty() {
        notes.add("These groups hold no host that the Zabbix token can see.");
    }
}
