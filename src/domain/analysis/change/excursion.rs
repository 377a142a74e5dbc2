//! Decides whether an item went so far from its usual level that it is listed as changed.

use super::{
    baseline::{Baseline, RECENT, Reach},
    kind::{Change, Shown, UNUSUAL, Words},
    loss,
    probe::{Measure, Probe},
    score, shape, silence,
};
use crate::domain::{
    item::{Sample, within},
    number::{Num, significant},
    stats::{largest, median},
    time::{HOUR, Span},
};

/// With this score, any new record is a change, if it is far beyond a typical day too.
const STRIKING: f64 = 0.8;
/// Of the farthest move the other way.
const SLIGHT: f64 = 0.25;
/// The score of a few samples is unsure: with this many, twice as much is asked.
const DOUBTFUL_SAMPLES: f64 = 2.0;
/// An item that striking has about this promise or more in its hourly figures.
const PROMISING: f64 = 1.3;
/// Hourly figures can understate a change, so screening lets more through than is listed.
const LEEWAY: f64 = 0.8;
/// A counter has changed only if it outran its fastest hour this many times over, throughout.
const COUNTER_SLACK: f64 = 2.0;
const SHOWN_DIGITS: usize = 6;

/// The window, as each measure sees it.
pub(super) struct Curves<'a> {
    pub samples: &'a [Sample],
    pub means: Vec<Sample>,
}

impl<'a> Curves<'a> {
    pub fn of_samples(samples: &'a [Sample]) -> Self {
        let means = sliding_means(samples);
        Self { samples, means }
    }

    fn seen_by(&self, probe: Probe) -> &[Sample] {
        match probe.measure {
            Measure::Extreme => self.samples,
            Measure::Mean => &self.means,
        }
    }
}

/// What an item did in the window, beside its past.
pub(super) struct Excursion<'a> {
    /// Where the item stood just before the window.
    pub level: f64,
    pub score: f64,
    baseline: &'a Baseline<'a>,
    before: &'a [Sample],
    curves: Curves<'a>,
    window: Span,
}

/// A probe that found the window unusual.
struct Finding {
    probe: Probe,
    peak: f64,
    /// How far comparable times of the past went.
    reach: f64,
}

impl Finding {
    fn times_as_far(&self) -> f64 {
        self.peak / self.reach
    }
}

impl<'a> Excursion<'a> {
    /// `before` leads up to the window.
    pub fn new(
        baseline: &'a Baseline,
        before: &'a [Sample],
        curves: Curves<'a>,
        window: Span,
    ) -> Self {
        let last_hour = within(before, Span::new(window.from - HOUR, window.from));
        let level = median(last_hour.iter().map(|sample| sample.value.as_f64()));
        let level = level.unwrap_or(baseline.usual);
        Self {
            score: score::of_samples(baseline, level, curves.samples, window),
            level,
            baseline,
            before,
            curves,
            window,
        }
    }

    pub fn change(&self, counter_pace: Option<f64>) -> Option<Change> {
        let hours = (self.window.seconds() + RECENT) as f64 / HOUR as f64;
        let growth = COUNTER_SLACK * counter_pace.unwrap_or(0.0) * hours;
        let findings: Vec<_> = Probe::ALL
            .into_iter()
            .filter_map(|probe| self.examine(probe, growth))
            .collect();
        let strongest = findings
            .iter()
            .max_by(|a, b| a.times_as_far().total_cmp(&b.times_as_far()))?;
        // Single samples date a change best, and they come first if they show it at all.
        let sharpest = findings
            .iter()
            .find(|finding| finding.probe.sign == strongest.probe.sign)?;
        self.describe(sharpest)
    }

    /// `growth` is how far a counter may go in any case.
    fn examine(&self, probe: Probe, growth: f64) -> Option<Finding> {
        let baseline = self.baseline;
        let curve = self.curves.seen_by(probe);
        let peak = self.peak(probe)?;
        if peak <= 0.0 {
            return None;
        }
        let past = baseline.reach(probe);
        let record = (past.doubt * past.record).max(growth);
        // The next record of an item that spikes most hours is likely to be a multiple of the last.
        let is_spiky = baseline.is_spiky(probe);
        let margin = if is_spiky { UNUSUAL.powi(2) } else { UNUSUAL };
        let is_far = peak > margin * record;
        let is_striking = self.is_striking(probe) && peak > record.max(margin * past.typical);
        let is_lost = probe == Probe::LOWEST && loss::shows(baseline.hours, self.before, curve);
        (is_far || is_striking || is_lost).then_some(Finding {
            probe,
            peak,
            reach: past.doubt * past.record,
        })
    }

    fn peak(&self, probe: Probe) -> Option<f64> {
        let curve = self.curves.seen_by(probe).iter();
        largest(curve.map(|sample| probe.beyond(sample.value.as_f64(), self.baseline.usual)))
    }

    /// A score that was earned one way, as by a nightly job, says nothing for a slight move the
    /// other way.
    fn is_striking(&self, probe: Probe) -> bool {
        let doubt = 1.0 + DOUBTFUL_SAMPLES / self.curves.samples.len() as f64;
        let slight = self.peak(probe.opposite()).map(|peak| SLIGHT * peak);
        self.score > doubt * STRIKING && self.peak(probe) > slight
    }

    fn describe(&self, finding: &Finding) -> Option<Change> {
        let probe = finding.probe;
        let curve = self.curves.seen_by(probe);
        let shape = shape::describe(curve, probe, self.level, self.baseline, finding.reach)?;
        let observed = match probe.measure {
            Measure::Extreme => shape.peak.shortened(),
            Measure::Mean => rounded(shape.peak.as_f64()),
        };
        Some(Change {
            kind: shape.kind,
            onset_at: shape.onset,
            ended_at: shape.end,
            usual: Some(Shown::Number(rounded(self.baseline.usual))),
            observed: Some(Shown::Number(observed)),
            words: Words {
                seconds_away: shape.bursts.map(|bursts| bursts.seconds),
                ..Words::default()
            },
            count: shape.bursts.map(|bursts| bursts.count),
            score: self.score,
        })
    }
}

/// For screening, which may have seen only a part of the past.
pub(super) fn may_be_listed(peak: f64, past: Reach, promise: f64) -> bool {
    let far = LEEWAY * UNUSUAL;
    let may_be_striking = promise > PROMISING && peak > past.record.max(far * past.typical);
    peak > far * past.record || may_be_striking
}

fn rounded(value: f64) -> Num {
    Num::computed(significant(value, SHOWN_DIGITS))
}

/// The mean of each whole hour that starts at a sample, dated by its middle.
fn sliding_means(samples: &[Sample]) -> Vec<Sample> {
    let Some(spacing) = median(silence::spacings(samples)) else {
        return Vec::new();
    };
    let width = ((HOUR as f64 / spacing.max(1.0)).round() as usize).max(1);
    // Summed from the first value, so that a large counter keeps its last digits.
    let origin = samples[0].value;
    let mut sum = 0.0;
    let mut sums = vec![sum];
    for sample in samples {
        sum += sample.value.minus(origin);
        sums.push(sum);
    }
    let mut means = Vec::with_capacity(samples.len());
    for start in 0..sums.len().saturating_sub(width) {
        let mean = origin.as_f64() + (sums[start + width] - sums[start]) / width as f64;
        means.push(Sample {
            time: samples[start + width / 2].time,
            value: Num::Float(mean),
        });
    }
    means
}
