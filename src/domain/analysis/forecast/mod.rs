//! When a series will reach a threshold, with a range, and only where the data supports a date.

mod growth;
mod steps;

use schemars::JsonSchema;
use serde::Serialize;

use self::growth::Growth;
use crate::domain::{
    series::Point,
    stats::median,
    time::{DAY, Time},
};

/// Less than a week cannot tell growth from the weekly cycle.
const FEWEST_DAYS: f64 = 7.0;
const STALE_DAYS: f64 = 3.0;
/// No date is given beyond this many times the data it rests on.
const HORIZON: f64 = 12.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Growing,
    Shrinking,
    Flat,
    Cyclic,
    InsufficientData,
}

/// Days from now.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Crossing {
    pub likely: f64,
    pub earliest: f64,
    /// None if the slowest growth that fits the data never gets there.
    pub latest: Option<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Forecast {
    pub verdict: Verdict,
    pub change_per_day: Option<f64>,
    pub crossing: Option<Crossing>,
    /// The start of the data that the forecast rests on.
    pub since: Option<Time>,
    pub notes: Vec<String>,
}

/// An hourly mean, at days from now (so, negative).
type Level = (f64, f64);

/// `hours` are hourly points in order of time.
pub fn forecast(hours: &[Point], threshold: Option<f64>, now: Time) -> Forecast {
    let day_of = |point: &Point| (point.time - now) as f64 / DAY as f64 + 1.0 / 48.0;
    let current = median(hours.iter().rev().take(3).map(|point| point.avg.as_f64())).unwrap_or(0.0);
    // Mirror a series that must fall to its threshold, so that the rest can think of filling up.
    let sign = if threshold.is_some_and(|threshold| current > threshold) { -1.0 } else { 1.0 };
    let levels: Vec<Level> = hours.iter().map(|point| (day_of(point), sign * point.avg.as_f64())).collect();

    let mut result = Forecast {
        verdict: Verdict::InsufficientData,
        change_per_day: None,
        crossing: None,
        since: None,
        notes: vec![],
    };
    let growth = fit(&levels, &mut result);
    let Some((growth, used)) = growth else { return result };
    result.since = hours.get(hours.len() - used.len()).map(|point| point.time);
    result.change_per_day = Some(sign * growth.slope);
    if growth.is_significant {
        result.verdict = if sign * growth.slope > 0.0 { Verdict::Growing } else { Verdict::Shrinking };
    }
    let Some(target) = threshold.map(|threshold| sign * threshold) else { return result };
    let side = if sign > 0.0 { "below" } else { "above" };
    let moving_away = growth.is_significant && growth.slope < 0.0;
    if sign * current == target || (moving_away && used[0].1 > target) {
        result.notes.push("It has already reached the threshold.".to_owned());
        result.crossing = Some(Crossing { likely: 0.0, earliest: 0.0, latest: Some(0.0) });
    } else if moving_away {
        result.notes.push(format!("It is {side} the threshold and moving away from it."));
    } else if !growth.is_significant {
        result.notes.push(format!("It is {side} the threshold, with no trend that the data supports."));
    } else {
        let (crossing, horizon) = (growth.crossing(target), HORIZON * days(used));
        result.crossing = (crossing.likely <= horizon).then_some(crossing);
        if result.crossing.is_none() {
            result
                .notes
                .push(format!("No date: it is over {horizon:.0} days away, too far to tell from this much data."));
        }
    }
    result
}

/// The growth, and the levels that it rests on. Sets the verdict that holds if the growth is not significant.
fn fit<'a>(levels: &'a [Level], result: &mut Forecast) -> Option<(Growth, &'a [Level])> {
    if levels.last().is_none_or(|last| -last.0 > STALE_DAYS) {
        result.notes.push(format!("There is no data from the last {STALE_DAYS} days."));
        return None;
    }
    let steps = steps::find(levels);
    if let Some(sawtooth) = steps::sawtooth(levels, &steps) {
        result.verdict = Verdict::Cyclic;
        result
            .notes
            .push(format!("It is emptied about every {:.1} days, so its peaks were forecast.", sawtooth.period));
        return Some((Growth::of_peaks(&sawtooth.peaks, sawtooth.period)?, levels));
    }
    let start = steps::fresh_start(levels, &steps);
    if start > 0 {
        let ago = -levels[start].0;
        result.notes.push(format!(
            "The level jumped {ago:.1} days ago, as after a clean-up or a resize; only the data since counts."
        ));
    }
    let used = &levels[start..];
    let growth = Growth::of_levels(used).filter(|_| days(used) >= FEWEST_DAYS - 0.1);
    match &growth {
        Some(growth) => result.verdict = if growth.is_cyclic { Verdict::Cyclic } else { Verdict::Flat },
        None => result.notes.push(format!("A forecast needs {FEWEST_DAYS} days of data.")),
    }
    Some((growth?, used))
}

fn days(levels: &[Level]) -> f64 {
    levels.first().zip(levels.last()).map_or(0.0, |(first, last)| last.0 - first.0)
}
