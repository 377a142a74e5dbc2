//! Items, and what changed in them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    app::scope::Scope,
    domain::{
        analysis::change::Change,
        ids::{HostId, ItemId},
        item::{Item, Status, ValueType},
        secret::{CodeText, HostText},
        series::Aggregation,
        tag::Tag,
        text::if_set,
        time::{Span, Time},
    },
};

const ERROR_CHARACTERS: usize = 300;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ItemView {
    item_id: ItemId,
    host_id: HostId,
    name: HostText,
    key: CodeText,
    value_type: ValueType,
    unit: String,
    status: Status,
    supported: bool,
    /// Why it is not supported: text from the host.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    delay: String,
    tags: Vec<Tag>,
}

impl From<&Item> for ItemView {
    fn from(item: &Item) -> Self {
        Self {
            item_id: item.id,
            host_id: item.host_id,
            name: item.name.clone(),
            key: item.key.clone(),
            value_type: item.value_type,
            unit: item.unit.clone(),
            status: Status::of(item.enabled),
            supported: item.error.is_none(),
            error: error_of(item),
            delay: item.schedule.delay.clone(),
            tags: item.tags.clone(),
        }
    }
}

/// Without its settings.
#[serde_with::skip_serializing_none]
#[derive(Debug, Serialize, JsonSchema)]
pub struct BriefItem {
    item_id: ItemId,
    host_id: HostId,
    name: HostText,
    key: CodeText,
    unit: Option<String>,
    /// Why it is not supported.
    error: Option<String>,
}

impl From<ItemView> for BriefItem {
    fn from(item: ItemView) -> Self {
        Self {
            item_id: item.item_id,
            host_id: item.host_id,
            name: item.name,
            key: item.key,
            unit: if_set(item.unit),
            error: item.error,
        }
    }
}

pub fn error_of(item: &Item) -> Option<String> {
    Some(item.error.as_ref()?.clipped(ERROR_CHARACTERS))
}

/// An item in few characters.
#[serde_with::skip_serializing_none]
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ItemLink {
    item_id: ItemId,
    name: HostText,
    key: CodeText,
    unit: Option<String>,
    /// Why it is not supported, in answers about this item.
    error: Option<String>,
    url: String,
}

impl ItemLink {
    pub fn new(scope: &Scope, item: &Item) -> Self {
        Self {
            item_id: item.id,
            name: item.name.clone(),
            key: item.key.clone(),
            unit: if_set(item.unit.clone()),
            error: None,
            url: scope.site.links.item(item.id, item.value_type.is_numeric()),
        }
    }

    pub fn with_error(scope: &Scope, item: &Item) -> Self {
        Self {
            error: error_of(item),
            ..Self::new(scope, item)
        }
    }
}

pub fn metric_evidence(item: ItemId, span: Span, aggregation: Aggregation) -> String {
    format!(
        "zbx:metric:{item}:{}-{}-{aggregation}",
        span.from.0, span.to.0
    )
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UndatedChange {
    #[serde(flatten)]
    change: Change,
    /// From its onset. Absent if it lasted to the end of the window.
    #[serde(skip_serializing_if = "Option::is_none")]
    ended_after_seconds: Option<i64>,
}

impl From<Change> for UndatedChange {
    fn from(change: Change) -> Self {
        Self {
            ended_after_seconds: change.ended_at.map(|end| end - change.onset_at),
            change,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DatedChange {
    onset_at: Time,
    #[serde(flatten)]
    change: UndatedChange,
}

impl From<Change> for DatedChange {
    fn from(change: Change) -> Self {
        Self {
            onset_at: change.onset_at,
            change: change.into(),
        }
    }
}

/// It holds an `UndatedChange` where the entry around it has the time.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangeView<C = DatedChange> {
    item: ItemLink,
    #[serde(flatten)]
    change: Box<C>,
    evidence_id: String,
}

impl<C: From<Change>> ChangeView<C> {
    pub fn new(scope: &Scope, item: &Item, change: Change, window: Span) -> Self {
        let aggregation = if item.value_type.is_numeric() {
            Aggregation::FiveMinutes
        } else {
            Aggregation::Raw
        };
        Self {
            item: ItemLink::new(scope, item),
            change: Box::new(change.into()),
            evidence_id: metric_evidence(item.id, window, aggregation),
        }
    }
}

/// An item that moved, but within its past range: it is no change.
#[derive(Debug, Serialize, JsonSchema)]
pub struct RunnerUp {
    item: ItemLink,
    score: f64,
}

impl RunnerUp {
    pub fn new(scope: &Scope, item: &Item, score: f64) -> Self {
        let item = ItemLink::new(scope, item);
        Self { item, score }
    }
}
