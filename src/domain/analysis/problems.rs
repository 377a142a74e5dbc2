//! Folds problem events into one entry a trigger.

use std::{cmp::Reverse, collections::HashMap};

use itertools::Itertools;

use crate::domain::{
    event::{Event, Severity},
    ids::TriggerId,
    time::Time,
    trigger::Trigger,
};

#[derive(Debug, Clone)]
pub struct Problem {
    pub trigger: Trigger,
    pub latest: Event,
    /// The highest among the occurrences.
    pub severity: Severity,
    pub first_started: Time,
    pub occurrences: usize,
}

#[derive(Debug, Default)]
pub struct Problems {
    /// Most severe first, then newest.
    pub active: Vec<Problem>,
    pub suppressed: Vec<Problem>,
    /// Those of disabled hosts or triggers, which the frontend hides.
    pub disabled_count: usize,
}

impl Problems {
    pub fn fold(events: Vec<Event>, triggers: &HashMap<TriggerId, Trigger>) -> Self {
        let by_trigger = events.into_iter().into_group_map_by(|event| (event.trigger_id, event.suppressed));
        let problems = by_trigger.into_iter().filter_map(|((trigger, _), events)| {
            Some(Problem {
                trigger: triggers.get(&trigger)?.clone(),
                severity: events.iter().map(|event| event.severity).max()?,
                first_started: events.iter().map(|event| event.started).min()?,
                occurrences: events.len(),
                // One that is still open says more than a later one that has recovered.
                latest: events
                    .into_iter()
                    .max_by_key(|event| (event.recovery_id.is_none(), event.started, event.id))?,
            })
        });
        let sorted =
            problems.sorted_by_key(|problem| Reverse((problem.severity, problem.latest.started, problem.latest.id)));
        let (watched, disabled): (Vec<_>, Vec<_>) = sorted.partition(|problem| problem.trigger.is_monitored());
        let (suppressed, active) = watched.into_iter().partition(|problem| problem.latest.suppressed);
        Self { active, suppressed, disabled_count: disabled.iter().unique_by(|problem| problem.trigger.id).count() }
    }
}
