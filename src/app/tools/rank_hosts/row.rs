//! The rows of a ranking. They leave out what is the same in all, and what is as it should be.

use super::{
    figure::{By, Filling},
    ranking::Ranked,
};
use crate::{
    app::tools::prelude::*,
    domain::{
        analysis::forecast::{days_after, to_a_tenth},
        host::Host,
        number::{Num, significant},
        series::Aggregation,
    },
};

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Rows {
    /// Of every item here, if they have one name.
    item_name: Option<String>,
    /// Likewise.
    item_key: Option<String>,
    /// A row's link into Zabbix, with its id in place of `{item_id}`.
    item_url: Option<String>,
    /// One row an item.
    ranking: Vec<Row>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Row {
    host: String,
    host_disabled: Option<bool>,
    item: RankedItem,
    /// The figure that is ranked.
    value: Num,
    /// From the item's value map.
    value_text: Option<HostText>,
    /// Of a last value that may be old.
    value_at: Option<Time>,
    #[serde(flatten)]
    filling: Option<FillingView>,
    min: Num,
    max: Num,
    avg: Num,
    #[serde(flatten)]
    words: Words,
    /// The rise of a robust line over the data, in the item's unit.
    growth: Option<f64>,
    /// This and `partial` are there only if the data covers too little of the window.
    coverage_ratio: Option<f64>,
    partial: Option<bool>,
    evidence_id: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct RankedItem {
    item_id: ItemId,
    /// Absent if it is `item_name`.
    name: Option<String>,
    /// Absent if it is `item_key`.
    key: Option<String>,
    /// Why it is not supported.
    error: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct FillingView {
    /// Local.
    date: String,
    days_earliest: f64,
    /// Null if the growth may have stopped.
    days_latest: Option<f64>,
    last: Num,
    change_per_day: Option<f64>,
}

impl Rows {
    pub fn new(scope: &Scope<'_>, mut ranking: Vec<Row>) -> Self {
        Self {
            item_name: take_shared(&mut ranking, |row| &mut row.item.name),
            item_key: take_shared(&mut ranking, |row| &mut row.item.key),
            item_url: (!ranking.is_empty()).then(|| scope.site.links.item_template()),
            ranking,
        }
    }
}

impl Row {
    pub fn new(
        scope: &Scope<'_>,
        ranked: &Ranked,
        host: &Allowed<Host>,
        by: By,
        span: Span,
    ) -> Self {
        let Ranked { item, measured } = ranked;
        let total = &measured.total;
        let is_a_sample = match by {
            By::Max | By::Min | By::P95 => true,
            By::Last => !total.last_is_mean,
            By::Avg => total.min.value == total.max.value,
            By::Growth | By::DaysUntilFull => false,
        };
        let may_be_old = by == By::Last && measured.is_partial && !measured.is_held;
        let filling = |filling| FillingView::new(scope, filling, total.last.value);
        let mut row = Self {
            host: host.names.host.clone(),
            host_disabled: (!host.monitored).then_some(true),
            item: RankedItem {
                item_id: item.id,
                name: Some(item.name.shown().into_owned()),
                key: Some(item.key.shown().into_owned()),
                error: error_of(item),
            },
            value: measured.value,
            value_text: None,
            value_at: may_be_old.then_some(total.last.time),
            filling: measured.filling.map(filling),
            min: total.min.value,
            max: total.max.value,
            avg: total.avg(),
            words: Words::of_extremes(item, total),
            growth: None,
            coverage_ratio: None,
            partial: None,
            evidence_id: metric_evidence(item.id, span, Aggregation::Day),
        };
        if is_a_sample {
            row.value_text = item.in_words(measured.value);
        }
        if measured.filling.is_none() {
            row.growth = measured.growth;
        }
        if measured.is_partial {
            row.coverage_ratio = measured.coverage_ratio;
            row.partial = Some(true);
        }
        row
    }
}

impl FillingView {
    fn new(scope: &Scope<'_>, filling: Filling, last: Num) -> Self {
        let days = filling.days;
        Self {
            date: scope.site.zone.date(days_after(scope.now, days.likely)),
            days_earliest: to_a_tenth(days.earliest),
            days_latest: days.latest.map(to_a_tenth),
            last: Num::computed(last.as_f64()),
            change_per_day: filling.change_per_day.map(|change| significant(change, 6)),
        }
    }
}
