//! Changes of values and of the configuration, problems, acknowledgements and recoveries in order
//! of time.

use crate::{
    app::{
        read::configuration::{ConfigurationChange, Deed},
        tools::prelude::*,
    },
    domain::{
        analysis::change::Change,
        event::{Closer, EventRecord},
        item::Item,
        severity::Severity,
    },
};

const MOST_CHANGED_ITEMS: usize = 15;
const MOST_CHANGES_AN_ITEM: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct Entry {
    time: Time,
    #[serde(flatten)]
    what: What,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
enum What {
    Change(ChangeView<UndatedChange>),
    Problem {
        name: HostText,
        severity: Severity,
        #[serde(skip_serializing_if = "is_false")]
        open: bool,
        evidence_id: String,
        url: String,
    },
    Acknowledgement {
        event_id: EventId,
        #[serde(flatten)]
        update: UpdateView,
    },
    Configuration(Deed),
    Recovery {
        name: HostText,
        after_seconds: i64,
        /// If present, the fault itself may not have ended.
        #[serde(skip_serializing_if = "Option::is_none")]
        closed_by: Option<Closer>,
    },
}

pub struct Timeline {
    pub entries: Vec<Entry>,
    pub has_more_changes: bool,
}

/// `changed` is strongest first.
pub fn of(
    scope: &Scope<'_>,
    changed: Vec<(Allowed<Item>, Vec<Change>)>,
    problems: &[EventRecord],
    configured: Vec<ConfigurationChange>,
    span: Span,
) -> Timeline {
    let mut has_more_changes = changed.len() > MOST_CHANGED_ITEMS;
    let mut entries = Vec::new();
    for (item, changes) in changed.into_iter().take(MOST_CHANGED_ITEMS) {
        has_more_changes |= changes.len() > MOST_CHANGES_AN_ITEM;
        for change in changes.into_iter().take(MOST_CHANGES_AN_ITEM) {
            entries.push(Entry {
                time: change.onset_at,
                what: What::Change(ChangeView::new(scope, &item, change, span)),
            });
        }
    }
    entries.extend(problems.iter().flat_map(|problem| life_of(scope, problem)));
    entries.extend(configured.into_iter().map(|change| Entry {
        time: change.time,
        what: What::Configuration(change.deed),
    }));
    entries.sort_by_key(|entry| entry.time);
    Timeline {
        entries,
        has_more_changes,
    }
}

fn life_of(scope: &Scope<'_>, problem: &EventRecord) -> Vec<Entry> {
    let event = problem.event;
    let start = What::Problem {
        name: problem.name.clone(),
        severity: event.severity,
        open: event.is_open(),
        evidence_id: event.evidence_id(),
        url: scope.site.links.event(event.trigger_id, event.id),
    };
    let mut entries = vec![Entry {
        time: event.started,
        what: start,
    }];
    for update in &problem.acknowledgements {
        let what = What::Acknowledgement {
            event_id: event.id,
            update: update.into(),
        };
        entries.push(Entry {
            time: update.time,
            what,
        });
    }
    if let Some(time) = event.recovered {
        let what = What::Recovery {
            name: problem.name.clone(),
            after_seconds: (time - event.started).max(0),
            closed_by: event.closed_by,
        };
        entries.push(Entry { time, what });
    }
    entries
}
