//! Text that changed and log lines of a kind not seen before.

use std::collections::HashSet;

use super::{Change, Kind, Shown, Unjudged, Verdict};
use crate::domain::{
    analysis::patterns::{Patterns, pattern_of},
    item::{Reading, ValueType},
    text::clip,
    time::{DAY, HOUR, Span, Time},
};

/// A day and a margin, so that a nightly job's lines are known.
pub const TEXT_LOOKBACK: i64 = DAY + HOUR;
const SHOWN_CHARACTERS: usize = 200;
/// A value that changed this often the day before changes by habit.
const HABIT: usize = 3;
/// Text has no distance to measure, so it ranks with a clear numeric change.
const SCORE: f64 = 5.0;
const MOST_KNOWN: usize = 20_000;

/// Takes an item's values in order of time, from `TEXT_LOOKBACK` before the window.
pub struct TextWatch {
    window: Span,
    is_log: bool,
    seen_before: bool,
    seen_in_window: bool,
    /// The patterns of a log, or the values of any other item.
    known: HashSet<String>,
    new_patterns: Patterns,
    current: Option<String>,
    changes_before: usize,
    first_change: Option<(Time, String, String)>,
    changes: usize,
}

impl TextWatch {
    pub fn new(value_type: ValueType, window: Span) -> Self {
        Self {
            window,
            is_log: value_type == ValueType::Log,
            seen_before: false,
            seen_in_window: false,
            known: HashSet::new(),
            new_patterns: Patterns::default(),
            current: None,
            changes_before: 0,
            first_change: None,
            changes: 0,
        }
    }

    pub fn see(&mut self, line: Reading<String>) {
        let in_window = line.time >= self.window.from;
        *(if in_window { &mut self.seen_in_window } else { &mut self.seen_before }) = true;
        if self.is_log || self.current.as_ref() != Some(&line.value) {
            let pattern = pattern_of(&line.value);
            let is_known = self.known.contains(&pattern);
            if !in_window && self.known.len() < MOST_KNOWN {
                self.known.insert(pattern);
            } else if self.is_log && in_window && !is_known {
                self.new_patterns.add_as(pattern, &line);
            }
            if !self.is_log {
                self.see_value(line, in_window, is_known);
            }
        }
    }

    fn see_value(&mut self, line: Reading<String>, in_window: bool, is_known: bool) {
        let Some(previous) = self.current.replace(line.value.clone()) else { return };
        if !in_window {
            self.changes_before += 1;
        } else if self.changes_before < HABIT || (!is_known && self.known.len() <= HABIT) {
            self.changes += 1;
            self.first_change.get_or_insert((line.time, previous, line.value));
        }
    }

    pub fn verdict(self) -> Verdict {
        let shown = |text: &str| Some(Shown::Text(clip(text, SHOWN_CHARACTERS)));
        let change = |kind, onset_at, usual, observed, count| Change {
            kind,
            onset_at,
            ended_at: None,
            usual,
            observed,
            count: Some(count),
            score: SCORE,
        };
        if self.known.len() >= MOST_KNOWN {
            return Verdict::Unjudged(Unjudged::TooManyRows);
        }
        match (self.first_change, self.seen_before, self.seen_in_window) {
            (Some((time, from, to)), ..) => {
                Verdict::of([change(Kind::TextValueChanged, time, shown(&from), shown(&to), self.changes)])
            }
            (None, false, false) => Verdict::Unjudged(Unjudged::NoData),
            (None, false, true) if !self.is_log => Verdict::Unjudged(Unjudged::TooLittlePast),
            _ => Verdict::of(self.new_patterns.rarest_first().into_iter().map(|pattern| {
                change(Kind::NewLogPattern, pattern.first_at, None, shown(&pattern.example), pattern.count)
            })),
        }
    }
}
