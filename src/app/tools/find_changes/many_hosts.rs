//! The hosts of some groups or tags, the likeliest origin first.

use std::future::ready;

use super::common::{MOST_LISTED, NAME, NOTHING_CHANGED, Request, Rest, USUAL_FILL, WITHIN_RANGE};
use crate::{
    app::{
        read::{
            changes::Interest,
            configuration::configuration_changes,
            origins::{self, Fleet, HostFindings, OriginView, Origins, symptom_item},
        },
        scope::Among,
        tools::prelude::*,
    },
    domain::{analysis::origin::Symptom, host::Host},
    ports::{HostQuery, ItemQuery},
};

const USUAL_LIMIT: usize = 6;
const RUNNERS_UP_A_HOST: usize = 8;
const MOST_NAMED_WITHOUT_DATA: usize = 10;

#[derive(Serialize, JsonSchema)]
pub struct ManyHosts {
    hosts_scanned: usize,
    /// The likeliest origin first, each with its strongest three items.
    hosts: Vec<OriginView>,
    /// The first ten where most items have no data in the window.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hosts_without_data: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    excluded_group_ids: Vec<GroupId>,
}

type Entry = (HostFindings, Vec<HostFindings>);

pub async fn answer(
    scope: &Scope<'_>,
    request: Request,
    notes: &mut Notes,
) -> Result<(ManyHosts, Rest)> {
    let mut pager = request.page.pager(USUAL_LIMIT, MOST_LISTED)?;
    let mut later = Notes::default();
    let span = pager
        .window(scope, &request.window, Longest::Short, &mut later)?
        .span();
    let read = |among| hosts_and_item_count(scope, among);
    let ((chosen, (hosts, item_count)), symptom) = futures::try_join!(
        scope.among_groups(&request.groups, &mut later, read),
        symptom(scope, request.like_item_id, span),
    )?;
    // The limit decides which hosts are worth listing, and so what a cursor points into.
    let asked = (&chosen.among, request.like_item_id, request.page.limit);
    let pages = pager.bind((NAME, asked))?;
    let interest = Interest {
        runners_up: RUNNERS_UP_A_HOST * pager.limit,
        symptom: symptom.as_ref(),
    };
    let names = hosts.iter().map(|host| &host.names).collect_vec();
    let ids = hosts.iter().map(|host| host.id()).collect_vec();
    let fleet = Fleet::new(scope, &names, item_count)?;
    let (mut origins, configured) = futures::try_join!(
        origins::scan(scope, fleet, interest, ready(Ok(symptom.clone())), span),
        configuration_changes(scope, &ids, span)
    )?;
    let configured = later.keep(configured);
    explain(&origins, hosts.len(), notes);
    origins.scanned.explain(notes);
    notes.append(later);
    if request.like_item_id.is_some() && symptom.is_none() {
        notes.add(
            "The item of like_item_id did not move in this window, or cannot be judged, so hosts \
             are ranked without it.",
        );
    }

    let fill = request.page.limit.map_or(USUAL_FILL, |_| pager.limit);
    let (shown, page) = pages.cut(worth_listing(origins.ranked, fill));
    let mut listed = Vec::new();
    for entry in shown {
        if entry.0.strongest.iter().any(|one| one.change.is_none()) {
            notes.add(WITHIN_RANGE);
        }
        listed.push(OriginView::new(scope, entry, span, notes));
    }
    origins.without_data.truncate(MOST_NAMED_WITHOUT_DATA);
    let window = WindowView::new(scope, span);
    let lacks_data = !origins.without_data.is_empty();
    let rest = Rest::new(window, page, origins.scanned, lacks_data, configured);
    let hosts = ManyHosts {
        hosts_scanned: hosts.len(),
        hosts: listed,
        hosts_without_data: origins.without_data,
        excluded_group_ids: chosen.excluded_group_ids,
    };
    Ok((hosts, rest))
}

async fn hosts_and_item_count(
    scope: &Scope<'_>,
    among: Among,
) -> Result<(Vec<Allowed<Host>>, usize)> {
    let hosts = HostQuery {
        only_monitored: true,
        ..among.host_query()
    };
    let items = ItemQuery {
        groups: among.groups,
        ..ItemQuery::enabled_on(among.hosts)
    };
    futures::try_join!(scope.hosts(hosts), scope.count_items(items))
}

async fn symptom(scope: &Scope<'_>, item: Option<ItemId>, span: Span) -> Result<Option<Symptom>> {
    match item {
        Some(item) => symptom_item(scope, item, span).await,
        None => Ok(None),
    }
}

/// The first few, all with a change, and the best of the rest up to `fill`, in their order.
fn worth_listing(ranked: Vec<Entry>, fill: usize) -> Vec<Entry> {
    let is_sure = |place: usize, (host, _): &Entry| place < USUAL_FILL || host.change_count > 0;
    let places = ranked.iter().enumerate();
    let sure = places.filter(|(place, entry)| is_sure(*place, entry));
    let mut room = fill.saturating_sub(sure.count());
    let mut listed = Vec::new();
    for (place, entry) in ranked.into_iter().enumerate() {
        if is_sure(place, &entry) {
            listed.push(entry);
        } else if room > 0 {
            room -= 1;
            listed.push(entry);
        }
    }
    listed
}

fn explain(origins: &Origins, host_count: usize, notes: &mut Notes) {
    if !origins.without_data.is_empty() {
        notes.add(format!(
            "{} of the {host_count} hosts have no data in this window for most items, so a lack \
             of changes there proves nothing. find_changes on one says since when.",
            origins.without_data.len()
        ));
    }
    if host_count == 0 {
        notes.add("There is no enabled host here to scan.");
    } else if origins.scanned.judged_none() {
        notes.add("No item could be judged, so this says nothing about the hosts.");
    } else if origins
        .ranked
        .iter()
        .all(|(host, _)| host.change_count == 0)
    {
        notes.add(NOTHING_CHANGED);
    }
}
