//! What can be asked about items and their values.

use super::query::is_empty;
use crate::domain::{
    ids::{GroupId, HostId, ItemId},
    item::ValueType,
    time::Span,
};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct ItemQuery {
    pub ids: Option<Vec<ItemId>>,
    pub hosts: Option<Vec<HostId>>,
    /// The technical name of the host, for when its id is not known yet.
    pub host_name: Option<String>,
    pub groups: Option<Vec<GroupId>>,
    pub matching: ItemMatch,
    /// Takes the first by name.
    pub limit: Option<usize>,
    pub with: ItemParts,
}

/// One condition only: Zabbix would join a second to it with "or".
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum ItemMatch {
    #[default]
    Any,
    Enabled,
    EnabledNumeric,
    /// The key or the name is exactly one of these.
    Called(Vec<String>),
    /// The key or the name fits this, in any case, with `*` for any text.
    Like(String),
    /// The key or the name contains one of these, in any case.
    Containing(Vec<String>),
}

/// The parts of an item that cost Zabbix further queries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ItemParts {
    pub tags: bool,
    pub throttle: bool,
    pub latest: bool,
    pub value_map: bool,
}

impl ItemParts {
    /// What a scan for changes needs to know of each item.
    pub const FOR_A_SCAN: Self = Self {
        tags: false,
        throttle: true,
        latest: false,
        value_map: true,
    };
}

impl ItemQuery {
    pub fn enabled_on(hosts: Option<Vec<HostId>>) -> Self {
        Self {
            hosts,
            matching: ItemMatch::Enabled,
            with: ItemParts::FOR_A_SCAN,
            ..Self::default()
        }
    }

    pub fn by_id(ids: Vec<ItemId>, with: ItemParts) -> Self {
        Self {
            ids: Some(ids),
            with,
            ..Self::default()
        }
    }

    pub fn of_host(host: HostId, matching: ItemMatch, with: ItemParts) -> Self {
        Self {
            hosts: Some(vec![host]),
            matching,
            with,
            ..Self::default()
        }
    }

    pub fn matches_nothing(&self) -> bool {
        let names_nothing = match &self.matching {
            ItemMatch::Called(texts) | ItemMatch::Containing(texts) => texts.is_empty(),
            _ => false,
        };
        names_nothing || is_empty(&self.ids) || is_empty(&self.hosts) || is_empty(&self.groups)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct HistoryQuery {
    pub items: Vec<ItemId>,
    pub value_type: ValueType,
    pub span: Span,
    /// Text that a line, or the source of a log line, contains in any case.
    pub containing: Option<String>,
    /// Over all the items.
    pub limit: usize,
    /// Takes the last rows instead of the first. They still come in order of time.
    pub from_end: bool,
}

impl HistoryQuery {
    pub fn matches_nothing(&self) -> bool {
        self.items.is_empty() || self.span.is_empty() || self.limit == 0
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct TrendQuery {
    pub items: Vec<ItemId>,
    pub value_type: ValueType,
    /// The hours that start in it.
    pub span: Span,
}

impl TrendQuery {
    pub fn matches_nothing(&self) -> bool {
        self.items.is_empty() || self.span.is_empty()
    }
}
