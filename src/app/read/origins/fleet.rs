//! The hosts of a scan, in batches that fit in memory.

use itertools::Itertools;

use crate::{
    app::scope::{Allowed, Scope},
    domain::{
        error::{Code, Result},
        host::HostName,
        item::Item,
    },
    ports::ItemQuery,
};

const ITEMS_A_BATCH: usize = 3000;
/// Their items are likely to fit one batch.
const FEW_HOSTS: usize = 12;
/// A scan may have one item for this many of the rows that a series may have.
const SOURCE_POINTS_AN_ITEM: usize = 4;

pub struct Fleet<'a> {
    pub(super) hosts: &'a [&'a HostName],
    pub(super) batches: Vec<Batch<'a>>,
    pub(super) item_count: usize,
}

pub(super) struct Batch<'a> {
    pub hosts: &'a [&'a HostName],
    /// None until they are read.
    items: Option<Vec<Allowed<Item>>>,
}

impl<'a> Fleet<'a> {
    /// `item_count` is that of the enabled items on all of `hosts`. Fails if they are too many.
    pub fn new(scope: &Scope<'_>, hosts: &'a [&'a HostName], item_count: usize) -> Result<Self> {
        let most = most_items(scope);
        if item_count > most {
            return Err(Code::ScanLimitExceeded.error(format!(
                "These {} hosts have {item_count} enabled items, and a scan reads at most {most}. \
                 Narrow it with groups or host_tags.",
                hosts.len()
            )));
        }
        let batch_count = item_count.div_ceil(ITEMS_A_BATCH).max(1);
        let batches = hosts.chunks(hosts.len().div_ceil(batch_count).max(1));
        let batches = batches.map(|hosts| Batch { hosts, items: None });
        Ok(Self {
            batches: batches.collect_vec(),
            hosts,
            item_count,
        })
    }

    /// For so few hosts that their items need not be counted first. None if they are more after all.
    pub async fn of_few(scope: &Scope<'_>, hosts: &'a [&'a HostName]) -> Result<Option<Self>> {
        if hosts.len() > FEW_HOSTS {
            return Ok(None);
        }
        let limit = ITEMS_A_BATCH.min(most_items(scope));
        let query = ItemQuery {
            limit: Some(limit),
            ..enabled_on(hosts)
        };
        let items = scope.items(query).await?;
        let item_count = items.len();
        let items = Some(items);
        Ok((item_count < limit).then(|| Self {
            batches: vec![Batch { hosts, items }],
            hosts,
            item_count,
        }))
    }
}

fn most_items(scope: &Scope<'_>) -> usize {
    scope.site.limits.source_points / SOURCE_POINTS_AN_ITEM
}

pub fn enabled_on(hosts: &[&HostName]) -> ItemQuery {
    ItemQuery::enabled_on(Some(hosts.iter().map(|host| host.host_id).collect()))
}

impl Batch<'_> {
    pub async fn take_items(&mut self, scope: &Scope<'_>) -> Result<Vec<Allowed<Item>>> {
        if let Some(items) = self.items.take() {
            return Ok(items);
        }
        scope.items(enabled_on(self.hosts)).await
    }
}
