//! Sudden lasting jumps: clean-ups, resizes, rotations and growth that comes in steps.

use itertools::Itertools;

use super::Level;
use crate::domain::stats::{largest, median, quantile, spread};

/// Hours on each side of a jump that must agree on their level.
const SIDE: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    /// The first level after the jump.
    at: usize,
    size: f64,
}

pub(super) struct Sawtooth {
    pub period: f64,
    pub peaks: Vec<Level>,
}

fn middle(levels: &[Level]) -> f64 {
    median(levels.iter().map(|level| level.1)).unwrap_or(0.0)
}

/// Jumps far beyond the usual move of an hour, less those that the next day undoes: a backup's scratch files.
pub(super) fn find(levels: &[Level]) -> Vec<Step> {
    let moves = levels.windows(2).map(|pair| pair[1].1 - pair[0].1).collect_vec();
    let at_share = |share| quantile(levels.iter().map(|level| level.1), share).unwrap_or(0.0);
    let least = (5.0 * spread(&moves)).max((at_share(0.99) - at_share(0.01)) / 25.0);
    let pace = median(moves.iter().copied()).unwrap_or(0.0);
    let jump = |at: usize| {
        let (before, after) = (&levels[at.saturating_sub(SIDE)..at], &levels[at..levels.len().min(at + SIDE)]);
        let unseen_growth = pace * 24.0 * (levels[at].0 - levels[at - 1].0);
        Step { at, size: middle(after) - middle(before) - unseen_growth }
    };
    // A jump in the middle of an hour is spread over two hourly means.
    let candidates = (1..levels.len()).filter(|at| moves[at - 1].abs() > least / 2.0).map(jump);
    let jumps = candidates.filter(|step| step.size.abs() > least).coalesce(|a, b| {
        let same = b.at - a.at <= SIDE && a.size * b.size > 0.0;
        let sharper = if moves[b.at - 1].abs() > moves[a.at - 1].abs() / 4.0 { b.at } else { a.at };
        let size = if a.size.abs() > b.size.abs() { a.size } else { b.size };
        if same { Ok(Step { at: sharper, size }) } else { Err((a, b)) }
    });
    let mut lasting: Vec<Step> = Vec::new();
    for step in jumps {
        let undoes = |last: &Step| {
            levels[step.at].0 - levels[last.at].0 < 3.0 && (step.size + last.size).abs() < step.size.abs() / 2.0
        };
        if lasting.pop_if(|last| undoes(last)).is_none() {
            lasting.push(step);
        }
    }
    lasting
}

/// Falls that recur up to the present, each followed by a refill.
pub(super) fn sawtooth(levels: &[Level], steps: &[Step]) -> Option<Sawtooth> {
    let typical = median(steps.iter().filter(|step| step.size < 0.0).map(|step| -step.size))?;
    // A fall much larger than the others is a clean-up: the cycle starts afresh there.
    let falls = steps.iter().filter(|step| step.size < -typical / 3.0).collect_vec();
    let fresh = falls.iter().rposition(|step| step.size < -2.5 * typical).map_or(0, |place| place + 1);
    let falls = &falls[fresh..];
    let period = median(falls.windows(2).map(|pair| levels[pair[1].at].0 - levels[pair[0].at].0))?;
    let refills = falls
        .windows(2)
        .map(|pair| middle(&levels[pair[1].at.saturating_sub(2 * SIDE)..pair[1].at]) - levels[pair[0].at].1);
    let is_current = -levels[falls.last()?.at].0 < 1.5 * period;
    let is_regular = falls.len() >= 3 || levels[falls[0].at].0 - levels[0].0 < 1.2 * period && period < 32.0;
    let peak = |step: &&Step| {
        let top = largest(levels[step.at.saturating_sub(SIDE)..step.at].iter().map(|level| level.1))?;
        Some((levels[step.at].0, top))
    };
    (is_current && is_regular && median(refills)? > typical / 2.0)
        .then(|| Sawtooth { period, peaks: falls.iter().filter_map(peak).collect() })
}

/// Where the data that still holds begins. Jumps that recur the same way are the growth itself.
pub(super) fn fresh_start(levels: &[Level], steps: &[Step]) -> usize {
    let is_growth = |step: &&Step| {
        let alike = |other: &&Step| (0.25..4.0).contains(&(other.size / step.size));
        steps.iter().filter(alike).count() >= 3
    };
    let rare = steps.iter().rev().find(|step| !is_growth(step));
    rare.map_or(0, |step| (step.at + 1).min(levels.len() - 1))
}
