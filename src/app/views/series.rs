//! A series with its summary and its quality.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    item::{BriefItem, ItemView, metric_evidence},
    series_notes::notes,
};
use crate::{
    app::scope::Scope,
    domain::{
        item::Item,
        number::Num,
        secret::HostText,
        series::{Direction, Point, Series, Source, Tally},
        time::Time,
    },
};

#[derive(Debug, Serialize, JsonSchema)]
pub struct SeriesView {
    evidence_id: String,
    item: ItemView,
    summary: Summary,
    points: Vec<PointView>,
    data_quality: DataQuality,
    extremes: Extremes,
    notes: Vec<String>,
}

/// Beside a picture, which stands for its points.
#[derive(Debug, Serialize, JsonSchema)]
pub struct BriefSeries {
    evidence_id: String,
    item: BriefItem,
    summary: Summary,
    data_quality: Coverage,
    extremes: Extremes,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl From<SeriesView> for BriefSeries {
    fn from(series: SeriesView) -> Self {
        Self {
            evidence_id: series.evidence_id,
            item: series.item.into(),
            summary: series.summary,
            data_quality: series.data_quality.coverage,
            extremes: series.extremes,
            notes: series.notes,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
struct Summary {
    min: Option<Num>,
    max: Option<Num>,
    avg: Option<Num>,
    first: Option<Num>,
    last: Option<Num>,
    change_percent: Option<f64>,
    trend: Direction,
    /// If one was asked for. Where it is null, a note says why.
    #[serde(skip_serializing_if = "Option::is_none")]
    percentile: Option<Option<Num>>,
    #[serde(flatten)]
    words: Words,
}

/// From the item's value map. An average is no code, and has none.
#[serde_with::skip_serializing_none]
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Words {
    min_text: Option<HostText>,
    max_text: Option<HostText>,
    first_text: Option<HostText>,
    last_text: Option<HostText>,
}

impl Words {
    pub fn of_extremes(item: &Item, total: &Tally) -> Self {
        Self {
            min_text: item.in_words(total.min.value),
            max_text: item.in_words(total.max.value),
            ..Self::default()
        }
    }

    fn of(item: &Item, total: &Tally) -> Self {
        let mut words = Self::of_extremes(item, total);
        if !total.first_is_mean {
            words.first_text = item.in_words(total.first.value);
        }
        if !total.last_is_mean {
            words.last_text = item.in_words(total.last.value);
        }
        words
    }
}

#[derive(Debug, Serialize, JsonSchema)]
struct PointView {
    #[serde(flatten)]
    point: Point,
    /// Of a point that has a single value.
    #[serde(skip_serializing_if = "Option::is_none")]
    value_text: Option<HostText>,
    #[serde(flatten)]
    words: Words,
}

impl PointView {
    fn new(item: &Item, point: Point) -> Self {
        let mut value_text = None;
        let mut words = Words::default();
        if point.min == point.max {
            value_text = item.in_words(point.min);
        } else {
            words.min_text = item.in_words(point.min);
            words.max_text = item.in_words(point.max);
        }
        Self {
            point,
            value_text,
            words,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
struct DataQuality {
    #[serde(flatten)]
    coverage: Coverage,
    returned_points: usize,
    expected_buckets: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Coverage {
    data_source: Source,
    sample_count: u64,
    coverage_ratio: Option<f64>,
    partial: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
struct Extremes {
    min_at: Option<Time>,
    max_at: Option<Time>,
}

impl SeriesView {
    pub fn new(scope: &Scope, series: Series) -> Self {
        let total = series.total.as_ref();
        Self {
            evidence_id: metric_evidence(series.item.id, series.plan.span, series.plan.aggregation),
            item: ItemView::from(&series.item),
            summary: Summary {
                min: total.map(|total| total.min.value),
                max: total.map(|total| total.max.value),
                avg: total.map(Tally::avg),
                first: total.map(|total| total.first.value),
                last: total.map(|total| total.last.value),
                change_percent: total.and_then(Tally::change_percent),
                trend: series.direction,
                percentile: series.percentile.map(Result::ok),
                words: total
                    .map(|total| Words::of(&series.item, total))
                    .unwrap_or_default(),
            },
            data_quality: DataQuality {
                coverage: Coverage {
                    data_source: series.source,
                    sample_count: total.map_or(0, |total| total.count),
                    coverage_ratio: series.coverage.ratio,
                    partial: series.is_partial(scope.site.limits.min_coverage),
                },
                returned_points: series.points.len(),
                expected_buckets: series.expected_buckets,
            },
            extremes: Extremes {
                min_at: total.map(|total| total.min.time),
                max_at: total.map(|total| total.max.time),
            },
            notes: notes(scope, &series),
            points: series
                .points
                .iter()
                .map(|point| PointView::new(&series.item, *point))
                .collect(),
        }
    }
}
