//! Which way a series is going, unmoved by noise, a spike or a cycle that comes full circle.

use schemars::JsonSchema;
use serde::Serialize;

use super::tally::Part;
use crate::domain::stats::{Line, median, monotony, spread};

const SLICES: usize = 32;
const FEWEST: usize = 4;
/// Noise rises this steadily in about one window of two thousand.
const SURE: f64 = 3.5;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Increasing,
    Decreasing,
    Stable,
    InsufficientData,
}

impl Direction {
    /// With how far the fitted line rises from the first data to the last.
    pub(super) fn of(parts: &[Part]) -> Option<(Self, f64)> {
        let origin = parts.first()?.row();
        let medians = parts.chunks(parts.len().div_ceil(SLICES)).filter_map(|slice| {
            let level = median(slice.iter().map(|part| part.row().avg.minus(origin.avg)))?;
            Some(((slice[slice.len() / 2].time() - origin.start) as f64, level))
        });
        let points: Vec<_> = medians.collect();
        let line = Line::fit(&points).filter(|_| points.len() >= FEWEST)?;

        let rise = line.slope * (points[points.len() - 1].0 - points[0].0);
        let noise = spread(&line.residuals(&points));
        let level = |points: &[(f64, f64)]| median(points.iter().map(|point| point.1)).unwrap_or(0.0);
        let end = points.len().div_ceil(10);
        let ends_apart = (level(&points[points.len() - end..]) - level(&points[..end])) / rise > 0.5;
        // Too few points can never be sure by their order, so they must lie on a line.
        let in_line = points.windows(2).all(|pair| (pair[1].1 - pair[0].1) * rise > 0.0) && rise.abs() > 12.0 * noise;
        // Sampled, since a dense item has a hundred thousand steps.
        let steps =
            parts.windows(2).step_by(parts.len().div_ceil(500)).map(|pair| pair[1].row().avg.minus(pair[0].row().avg));
        let jitter = spread(&steps.collect::<Vec<_>>());
        let steady = monotony(&points).abs() > SURE && rise.abs() > (2.0 * noise).max(jitter);
        let direction = match (steady || in_line) && ends_apart {
            true if rise > 0.0 => Self::Increasing,
            true if rise < 0.0 => Self::Decreasing,
            _ => Self::Stable,
        };
        Some((direction, line.slope * (parts.last()?.time() - origin.start) as f64))
    }
}
