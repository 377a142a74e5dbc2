mod caveats;
mod gaps;
mod vitals;

use self::{
    gaps::{Silent, UnknownTrigger, Unsupported},
    vitals::{Vital, vitals},
};
use super::prelude::*;
use crate::{
    app::read::problems::{ProblemView, note_hidden, views},
    domain::{
        analysis::{
            health::{Pulse, pulse, silent_items},
            problems::{Problem, Problems},
            storm::Cluster,
        },
        host::{Availability, Group, HostName, HostStatus, Interface, Maintenance, Template},
        item::Item,
        tag::Tag,
        trigger::Trigger,
    },
    ports::{
        HostDetail, ItemMatch, ItemParts, ItemQuery, Origin, ProblemFilter, TriggerParts,
        TriggerQuery, TriggerState,
    },
};

const MOST_LISTED: usize = 10;

pub struct GetHostOverview;

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    names: HostName,
    url: String,
    now: Time,
    status: HostStatus,
    /// Of everything, listed or not.
    counts: Counts,
    groups: Vec<Group>,
    templates: Vec<Template>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<Tag>,
    interfaces: Vec<Interface>,
    #[serde(skip_serializing_if = "Option::is_none")]
    active_agent: Option<Availability>,
    /// Absent where the Zabbix server collects the data itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    proxy: Option<ProxyView>,
    maintenance: Option<Maintenance>,
    problems: Vec<ProblemView>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    suppressed: Vec<ProblemView>,
    vital_signs: Vec<Vital>,
    unsupported_items: Vec<Unsupported>,
    /// Of those that store a value several times a day: silence says nothing of the others.
    silent_items: Vec<Silent>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown_triggers: Vec<UnknownTrigger>,
    partial: bool,
}

#[derive(Serialize, JsonSchema)]
struct Counts {
    enabled_items: usize,
    problems: usize,
    #[serde(skip_serializing_if = "is_zero")]
    suppressed: usize,
    #[serde(skip_serializing_if = "is_zero")]
    disabled_problems: usize,
    unsupported_items: usize,
    silent_items: usize,
    #[serde(skip_serializing_if = "is_zero")]
    unknown_triggers: usize,
}

impl Tool for GetHostOverview {
    const NAME: &str = "get_host_overview";
    const DESCRIPTION: &str = "Is this host healthy now, and is it really being watched? Open \
        problems, CPU, memory, disks, maintenance, interfaces, templates, and items that are \
        unsupported or silent.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::CurrentOnly;
    type Request = HostArgs;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: HostArgs, notes: &mut Notes) -> Result<Answer> {
        let (mut host, state) = scope
            .with_host(&request, HostDetail::Full, |host| read(scope, host))
            .await?;
        let State {
            items,
            unknown,
            problems,
        } = state;
        let served = host.clone();
        let (proxy, paces, (), active, suppressed) = futures::try_join!(
            scope.proxy_of(&served),
            scope.paces(&items, &[]),
            scope.name_maintenance(&mut host),
            views(scope, first_few(&problems.active)),
            views(scope, first_few(&problems.suppressed)),
        )?;
        let active = notes.keep(active);
        let suppressed = notes.keep(suppressed);
        let paced = items.iter().map(|item| &**item).zip(paces).collect_vec();
        let mut silent = Vec::new();
        let mut has_stopped = false;
        if host.monitored {
            silent = silent_items(&paced, scope.now);
            has_stopped = matches!(pulse(&paced, scope.now), Some(Pulse::Stopped(_)));
        }
        let unsupported = items
            .iter()
            .filter_map(|item| Unsupported::new(scope, item));
        let mut unsupported = unsupported.collect_vec();
        let counts = Counts {
            enabled_items: items.len(),
            problems: problems.active.len(),
            suppressed: problems.suppressed.len(),
            disabled_problems: problems.disabled_count,
            unsupported_items: unsupported.len(),
            silent_items: silent.len(),
            unknown_triggers: unknown.len(),
        };
        silent.truncate(MOST_LISTED);
        unsupported.truncate(MOST_LISTED);
        let is_dark = has_stopped || !host.monitored;
        let vitals = vitals(scope, &items, &paced, is_dark, notes).await?;
        if has_stopped {
            notes.add(caveats::HAS_STOPPED);
        }
        note_hidden(problems.hidden_count, notes);
        caveats::of_host(&host, &counts, &vitals, notes);
        let proxy = proxy.map(|proxy| ProxyView::new(&proxy, scope.now));
        caveats::of_proxy(&host, proxy.as_ref(), notes);

        let host = host.into_inner();
        Ok(Answer {
            url: scope.site.links.host_problems(host.id()),
            now: scope.now,
            status: host.status(),
            names: host.names,
            groups: host.groups,
            templates: host.templates,
            tags: host.tags,
            interfaces: host.interfaces,
            active_agent: Some(host.active_agent).filter(|state| *state != Availability::Unknown),
            proxy,
            maintenance: host.maintenance,
            problems: active,
            vital_signs: vitals,
            unsupported_items: unsupported,
            silent_items: silent.iter().map(|item| Silent::new(scope, item)).collect(),
            unknown_triggers: unknown
                .iter()
                .take(MOST_LISTED)
                .map(UnknownTrigger::new)
                .collect(),
            partial: counts.cuts_a_list() || problems.hidden_count > 0,
            suppressed,
            counts,
        })
    }
}

struct State {
    items: Vec<Allowed<Item>>,
    unknown: Vec<Allowed<Trigger>>,
    problems: Problems,
}

async fn read(scope: &Scope<'_>, host: HostId) -> Result<State> {
    let with = ItemParts {
        throttle: true,
        latest: true,
        value_map: true,
        ..ItemParts::default()
    };
    let unknown = TriggerQuery {
        hosts: Some(vec![host]),
        state: Some(TriggerState::Unknown),
        with: TriggerParts::NAMED,
        ..TriggerQuery::default()
    };
    let (items, mut unknown, problems) = futures::try_join!(
        scope.items(ItemQuery::of_host(host, ItemMatch::Enabled, with)),
        scope.triggers(unknown),
        scope.problems_now(ProblemFilter::of(Origin::host(host))),
    )?;
    unknown.retain(|trigger| trigger.is_monitored());
    Ok(State {
        items,
        unknown,
        problems,
    })
}

impl Counts {
    fn cuts_a_list(&self) -> bool {
        let lengths = [
            self.problems,
            self.suppressed,
            self.unsupported_items,
            self.silent_items,
            self.unknown_triggers,
        ];
        lengths.iter().any(|length| *length > MOST_LISTED)
    }
}

fn first_few(problems: &[Problem]) -> Vec<Cluster<'_>> {
    problems
        .iter()
        .take(MOST_LISTED)
        .map(Cluster::alone)
        .collect()
}
