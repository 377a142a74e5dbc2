//! What can be asked of Zabbix.

use crate::domain::{
    event::{Severity, TagFilter},
    ids::{EventId, GroupId, HostId, ItemId, TriggerId},
    item::ValueType,
    time::{Span, Time},
};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct HostQuery {
    pub ids: Option<Vec<HostId>>,
    pub groups: Option<Vec<GroupId>>,
    /// Exactly the technical or the visible name.
    pub called: Option<String>,
    /// Part of either name, in any case.
    pub containing: Option<String>,
    pub limit: Option<usize>,
    pub detail: HostDetail,
}

/// Each level includes those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum HostDetail {
    /// Names and status.
    #[default]
    Names,
    Groups,
    Full,
}

#[derive(Debug, Clone, PartialEq)]
pub enum MacroQuery {
    Hosts(Vec<HostId>),
    Templates(Vec<HostId>),
    Global,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ItemQuery {
    pub ids: Option<Vec<ItemId>>,
    pub hosts: Option<Vec<HostId>>,
    /// The technical name of the host, for when its id is not known yet.
    pub host_name: Option<String>,
    pub groups: Option<Vec<GroupId>>,
    /// The key or the name is exactly one of these.
    pub called: Option<Vec<String>>,
    /// The key or the name fits this, in any case, with `*` for any text.
    pub like: Option<String>,
    /// The key or the name contains one of these, in any case.
    pub containing: Option<Vec<String>>,
    pub enabled_only: bool,
    pub limit: Option<usize>,
    pub with: ItemParts,
}

/// The parts of an item that cost Zabbix further queries.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ItemParts {
    pub tags: bool,
    pub throttle: bool,
    pub latest: bool,
    pub value_map: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TriggerQuery {
    pub ids: Option<Vec<TriggerId>>,
    pub hosts: Option<Vec<HostId>>,
    pub groups: Option<Vec<GroupId>>,
    pub state: Option<TriggerState>,
    /// Any of these.
    pub tags: Option<Vec<TagFilter>>,
    pub detail: TriggerDetail,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum TriggerState {
    Problem,
    Unknown,
}

/// Each level includes those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum TriggerDetail {
    /// The description as configured, the state, the hosts and the dependencies.
    #[default]
    Brief,
    /// Tags, and the description expanded.
    Named,
    /// All text, the functions and the items. Needs `ids`.
    Full,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct EventFilter {
    pub ids: Option<Vec<EventId>>,
    pub hosts: Option<Vec<HostId>>,
    pub groups: Option<Vec<GroupId>>,
    pub triggers: Option<Vec<TriggerId>>,
    pub severities: Option<Vec<Severity>>,
    /// Any of these.
    pub tags: Option<Vec<TagFilter>>,
    pub when: When,
    pub after_id: Option<EventId>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum When {
    #[default]
    Ever,
    During(Span),
    /// Problems that began before this time and recovered after it, or never.
    OpenAt(Time),
}

#[derive(Debug, Clone, PartialEq)]
pub struct EventQuery {
    pub filter: EventFilter,
    pub order: EventOrder,
    pub limit: usize,
    pub detail: EventDetail,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EventOrder {
    Id,
    /// A proxy that delivers late makes this differ from the order of ids.
    Time,
    NewestFirst,
}

/// Each level includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventDetail {
    /// Ids, times, severity, flags and the ids of the hosts: no text.
    Facts,
    /// The name and the hosts' names.
    Named,
    /// Tags, acknowledgements and suppressions.
    Full,
    Alerts,
}

#[derive(Debug, Clone, PartialEq)]
pub struct HistoryQuery {
    pub items: Vec<ItemId>,
    pub value_type: ValueType,
    pub span: Span,
    /// Text that a line contains, in any case.
    pub containing: Option<String>,
    /// Over all the items.
    pub limit: usize,
    /// Takes the last rows instead of the first. They still come in order of time.
    pub from_end: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct TrendQuery {
    pub items: Vec<ItemId>,
    pub value_type: ValueType,
    /// The hours that start in it.
    pub span: Span,
}

fn is_empty<T>(list: &Option<Vec<T>>) -> bool {
    list.as_ref().is_some_and(Vec::is_empty)
}

/// `matches_nothing` holds for a query with an empty list, which then need not be sent.
macro_rules! matches_nothing {
    ($($query:ty: $($list:ident)*;)*) => {$(
        impl $query {
            pub fn matches_nothing(&self) -> bool {
                $(is_empty(&self.$list))||*
            }
        }
    )*};
}

matches_nothing! {
    HostQuery: ids groups;
    ItemQuery: ids hosts groups called containing;
    TriggerQuery: ids hosts groups tags;
    EventFilter: ids hosts groups triggers severities tags;
}

impl HistoryQuery {
    pub fn matches_nothing(&self) -> bool {
        self.items.is_empty() || self.span.is_empty() || self.limit == 0
    }
}
