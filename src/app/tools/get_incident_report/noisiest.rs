//! The triggers that fired most often.

use std::cmp::Reverse;

use super::{
    ledger::{Ledger, begun, lost},
    period::Period,
};
use crate::{
    app::{scope::SPANNING, tools::prelude::*},
    ports::TriggerParts,
};

const NOISIEST: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct Noisy {
    trigger_id: TriggerId,
    host: String,
    /// Absent if it is `noisiest_name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    incident_count: usize,
    problem_seconds: i64,
    evidence_id: String,
}

pub async fn noisiest(
    scope: &Scope<'_>,
    ledger: &Ledger,
    period: &Period,
) -> Result<Noted<Vec<Noisy>>> {
    let counts = begun(&ledger.entries, period.window).counts_by(|entry| entry.trigger);
    let top = counts
        .keys()
        .copied()
        .k_largest_by_key(NOISIEST, |id| (counts[id], Reverse(*id)));
    let mut triggers = scope
        .triggers_by_id(top.collect(), TriggerParts::NAMED)
        .await?;
    triggers.sort_by_key(|trigger| Reverse(counts[&trigger.id]));
    let mut notes = Notes::default();
    let mut noisiest = Vec::new();
    for trigger in triggers {
        if trigger.spans_ceiling {
            notes.add(SPANNING);
        }
        let own = ledger
            .entries
            .iter()
            .filter(|entry| entry.trigger == trigger.id);
        noisiest.push(Noisy {
            trigger_id: trigger.id,
            host: trigger.hosts.iter().map(|host| &host.names.host).join(", "),
            name: Some(trigger.timeless.description.shown().into_owned()),
            incident_count: counts[&trigger.id],
            problem_seconds: period.seconds_of(&lost(own)),
            evidence_id: trigger.evidence_id(),
        });
    }
    Ok(notes.on(noisiest))
}
