//! Hosts, items, triggers and graphs.

use itertools::Itertools;
use zabbix_investigation_mcp::{
    adapters::memory::Estate,
    domain::{host::Host, item::Item, trigger::Trigger},
    ports::*,
};

use super::{Pair, group_filters, host_filters, subsets, tag_filters};

pub async fn compare(pair: &mut Pair<'_>, estate: &Estate) {
    hosts(pair, estate).await;
    items(pair, estate).await;
    triggers(pair, estate).await;
    graphs(pair, estate).await;
}

fn loud_part(text: &str) -> String {
    text.chars()
        .skip(1)
        .collect::<String>()
        .to_ascii_uppercase()
}

/// Which rows a limit keeps depends on how the database sorts names, so only their number counts.
fn counted<T>(rows: Vec<T>, limit: Option<usize>) -> (usize, Vec<T>) {
    match limit {
        Some(_) => (rows.len(), Vec::new()),
        None => (rows.len(), rows),
    }
}

async fn hosts(pair: &mut Pair<'_>, estate: &Estate) {
    let names = &estate.hosts[0].names;
    let matches = [
        HostMatch::Exactly(names.host.clone()),
        HostMatch::Exactly(names.name.unmasked().to_owned()),
        HostMatch::Exactly(loud_part(&names.host)),
        HostMatch::Containing(loud_part(&names.host)),
        HostMatch::Containing(loud_part(names.name.unmasked())),
        HostMatch::Containing("%".to_owned()),
    ];
    let own = estate.hosts.iter().flat_map(|host| &host.tags);
    let inherited = estate.hosts.iter();
    let inherited = inherited.flat_map(|host| &estate.inherited_tags[&host.id()]);
    let tags = [tag_filters(own), tag_filters(inherited)].concat();
    let all = HostQuery::by_id(estate.hosts.iter().map(Host::id).collect());
    let queries = vary!(all => HostQuery {
        ids: host_filters(estate),
        groups: group_filters(estate),
        name: matches.map(Some),
        tag: tags.into_iter().flatten().flatten().unique().map(Some),
        only_monitored: [true],
        limit: [Some(1)],
        detail: [HostDetail::Groups, HostDetail::Full],
    });
    let ask = async |zabbix: &dyn ZabbixPort, query: HostQuery| {
        let mut hosts = zabbix.hosts(query.clone()).await.unwrap();
        hosts.sort_by_key(Host::id);
        let mut ids = zabbix.host_ids(query.clone()).await.unwrap();
        ids.sort();
        (counted(hosts, query.limit), counted(ids, query.limit))
    };
    pair.compare(&queries, ask).await;
}

/// A live item may take a new value between two reads.
fn steady(mut item: Item) -> (bool, Item) {
    (item.latest.take().is_some(), item)
}

async fn items(pair: &mut Pair<'_>, estate: &Estate) {
    let ids = estate.items.iter().map(|(item, _)| item.id).collect_vec();
    let key = estate.items[0].0.key.unmasked();
    let name = estate.items[ids.len() - 1].0.name.unmasked();
    let matches = [
        ItemMatch::Enabled,
        ItemMatch::EnabledNumeric,
        ItemMatch::Called(vec![key.to_owned(), name.to_owned()]),
        ItemMatch::Called(vec![loud_part(key)]),
        ItemMatch::Called(Vec::new()),
        ItemMatch::Like(format!("*{}", loud_part(key))),
        ItemMatch::Like(loud_part(key)),
        ItemMatch::Containing(vec![loud_part(key), loud_part(name)]),
    ];
    let parts = vary!(ItemParts::default() => ItemParts {
        tags: [true],
        throttle: [true],
        latest: [true],
        value_map: [true],
    });
    let all = ItemQuery::by_id(ids.clone(), parts.base);
    let queries = vary!(all.clone() => ItemQuery {
        ids: subsets(ids),
        hosts: host_filters(estate),
        host_name: [Some(estate.hosts[0].names.host.clone())],
        groups: group_filters(estate),
        matching: matches,
        limit: [Some(2)],
        with: parts.values(),
    });
    let ask = async |zabbix: &dyn ZabbixPort, query: ItemQuery| {
        let items = zabbix.items(query.clone()).await.unwrap();
        counted(items.into_iter().map(steady).collect(), query.limit)
    };
    pair.compare(&queries, ask).await;
    let count = async |zabbix: &dyn ZabbixPort, query| zabbix.count_items(query).await.unwrap();
    pair.compare(&queries, count).await;
    pair.compare(&parts, async |zabbix, with| {
        ask(
            zabbix,
            ItemQuery {
                with,
                ..all.clone()
            },
        )
        .await
    })
    .await;
}

/// Without what a live trigger may expand to differently between two reads.
fn steady_trigger(mut trigger: Trigger) -> Trigger {
    if let Some(text) = &mut trigger.expanded {
        text.comments = Default::default();
    }
    for item in &mut trigger.items {
        item.latest = None;
    }
    trigger
}

async fn triggers(pair: &mut Pair<'_>, estate: &Estate) {
    let ids = estate
        .triggers
        .iter()
        .map(|trigger| trigger.id)
        .collect_vec();
    let parts = vary!(TriggerParts::BRIEF => TriggerParts {
        tags: [true],
        expanded: [true],
        definition: [true],
        inherited_tags: [true],
    });
    let all = TriggerQuery::by_id(ids.clone(), parts.base);
    let queries = vary!(all.clone() => TriggerQuery {
        ids: subsets(ids),
        hosts: host_filters(estate),
        groups: group_filters(estate),
        state: [TriggerState::Problem, TriggerState::Firing, TriggerState::Unknown].map(Some),
        tags: tag_filters(estate.triggers.iter().flat_map(|trigger| &trigger.tags)),
        limit: [Some(1)],
        with: [TriggerParts::NAMED, TriggerParts::FULL, TriggerParts::TAG_SOURCES],
    });
    let ask = async |zabbix: &dyn ZabbixPort, query| {
        let ids = zabbix
            .trigger_ids(TriggerQuery::clone(&query))
            .await
            .unwrap();
        let triggers = zabbix.triggers(query).await.unwrap();
        (ids, triggers.into_iter().map(steady_trigger).collect_vec())
    };
    pair.compare(&queries, ask).await;
    pair.agree(async |zabbix| zabbix.trigger_outlines(all.clone()).await.unwrap())
        .await;
    pair.compare(&parts, async |zabbix, with| {
        ask(
            zabbix,
            TriggerQuery {
                with,
                ..all.clone()
            },
        )
        .await
    })
    .await;
}

async fn graphs(pair: &mut Pair<'_>, estate: &Estate) {
    let ids = estate.graphs.iter().map(|graph| graph.id).collect_vec();
    let queries = vary!(GraphQuery { ids: ids.clone(), groups: None } => GraphQuery {
        ids: subsets(ids).into_iter().flatten(),
        groups: group_filters(estate),
    });
    let ask = async |zabbix: &dyn ZabbixPort, query| {
        let mut graphs = zabbix.graphs(query).await.unwrap();
        graphs.sort_by_key(|graph| graph.id);
        graphs
    };
    pair.compare(&queries, ask).await;
}
