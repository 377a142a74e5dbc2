use std::num::NonZeroU32;

use super::prelude::*;
use crate::{
    app::read::series::fold_series,
    domain::{
        analysis::forecast::{Threshold, Verdict, days_after, forecast, to_a_tenth},
        item::Item,
        number::{Num, significant},
        series::{Aggregation, Plan, Series},
        time::{DAY, Policy},
    },
};

const USUAL_HISTORY: i64 = 90 * DAY;

pub struct ForecastMetric;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    #[serde(flatten)]
    host: HostArgs,
    #[serde(flatten)]
    items: ItemsArgs,
    /// In the item's unit, from above or below. Default: 100 for %
    threshold: Option<f64>,
    /// Days of history to learn from. Default: 90
    history_days: Option<NonZeroU32>,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    #[serde(flatten)]
    host: HostView,
    #[serde(flatten)]
    window: WindowView,
    forecasts: Vec<ForecastView>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct ForecastView {
    item: ItemLink,
    verdict: Verdict,
    /// Of the last hour that has data.
    last_hour_avg: Option<Num>,
    /// The highest value in the window.
    peak: Option<Num>,
    /// From the item's value map.
    #[serde(skip_serializing_if = "Option::is_none")]
    peak_text: Option<HostText>,
    threshold: Option<f64>,
    change_per_day: Option<f64>,
    days_until: Option<f64>,
    days_earliest: Option<f64>,
    days_latest: Option<f64>,
    /// Local dates.
    #[serde(skip_serializing_if = "Option::is_none")]
    date: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_earliest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_latest: Option<String>,
    /// Where the data that the forecast rests on begins, if that is after the window does.
    #[serde(skip_serializing_if = "Option::is_none")]
    data_starts_at: Option<Time>,
    evidence_id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

impl Tool for ForecastMetric {
    const NAME: &str = "forecast_metric";
    const DESCRIPTION: &str = "When will these items of a host reach a threshold? Gives the date \
        with a range, or none if the data is flat or cyclic, as with log rotation. Use it for \
        capacity: disks, memory, databases. * in items matches any text.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Any;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request, _: &mut Notes) -> Result<Answer> {
        let seconds = match request.history_days {
            Some(days) => i64::from(days.get()) * DAY,
            None => USUAL_HISTORY.min(Policy::LongTermCapacity.longest(&scope.site.limits)),
        };
        let window = Longest::Long.accept(scope, (scope.now - seconds).ceil_hour(), None)?;
        let plan = Plan::for_forecast(window);
        let refs = request.items.refs(&scope.site.limits)?;
        let fold = |series| view(scope, &series, request.threshold);
        let read =
            |items: Vec<_>| async move { fold_series(scope, &items, plan, usize::MAX, fold).await };
        let (host, forecasts) = scope.with_items_fitting(&request.host, &refs, read).await?;
        Ok(Answer {
            host: HostView::from(&host),
            window: WindowView::new(scope, window.span()),
            forecasts,
        })
    }
}

fn threshold(item: &Item, given: Option<f64>) -> Option<Threshold> {
    match given {
        Some(value) => Some(Threshold {
            value,
            is_floor: item.measures_what_is_left(),
        }),
        None if item.unit == "%" => Some(Threshold {
            value: 100.0,
            is_floor: false,
        }),
        None => None,
    }
}

fn view(scope: &Scope<'_>, series: &Series, given: Option<f64>) -> ForecastView {
    let threshold = threshold(&series.item, given);
    let found = forecast(&series.points, threshold, scope.now);
    let mut notes = found.notes;
    if series.item.measures_what_is_left() && given.is_none() {
        let note = "This item seems to measure what is left. For when it runs out, give \
                    threshold 0.";
        notes.push(note.to_owned());
    }
    if threshold.is_none() {
        notes.push("Give threshold for a date: only an item in % has a default.".to_owned());
    }
    if found
        .crossing
        .is_some_and(|crossing| crossing.latest.is_none())
    {
        notes.push("There is no latest date: the growth may have stopped.".to_owned());
    }
    notes.extend(caveats(scope, series));

    let days = found.crossing;
    // A threshold that is reached already has no date.
    let ahead = days.filter(|days| days.latest.map(to_a_tenth) != Some(0.0));
    let date_in = |days| scope.site.zone.date(days_after(scope.now, days));
    ForecastView {
        item: ItemLink::with_error(scope, &series.item),
        verdict: found.verdict,
        last_hour_avg: series
            .points
            .last()
            .map(|point| Num::computed(point.avg.as_f64())),
        peak: series.total.map(|total| total.max.value.shortened()),
        peak_text: series
            .total
            .and_then(|total| series.item.in_words(total.max.value)),
        threshold: threshold.map(|threshold| threshold.value),
        change_per_day: found.change_per_day.map(|change| significant(change, 6)),
        days_until: days.map(|days| to_a_tenth(days.likely)),
        days_earliest: days.map(|days| to_a_tenth(days.earliest)),
        days_latest: days.and_then(|days| days.latest).map(to_a_tenth),
        date: ahead.map(|days| date_in(days.likely)),
        date_earliest: ahead.map(|days| date_in(days.earliest)),
        date_latest: ahead.and_then(|days| days.latest).map(date_in),
        data_starts_at: found.since.filter(|since| *since > series.plan.span.from),
        evidence_id: metric_evidence(series.item.id, series.plan.span, Aggregation::Day),
        notes,
    }
}
