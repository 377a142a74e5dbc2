//! The present values of a host's vital signs.

use std::collections::HashMap;

use crate::{
    app::{read::carried::older_values, tools::prelude::*},
    domain::{
        analysis::{
            health::is_stale,
            vitals::{Sign, vital_signs},
        },
        item::Item,
        number::Num,
        schedule::Pace,
    },
};

#[derive(Serialize, JsonSchema)]
pub struct Vital {
    sign: Sign,
    pub value: Option<Num>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value_text: Option<HostText>,
    age_seconds: Option<i64>,
    /// Whether the item has stopped reporting, so that the value says nothing of the present.
    #[serde(skip_serializing_if = "is_false")]
    stale: bool,
    #[serde(flatten)]
    item: ItemLink,
}

/// `is_dark` says that the host sends nothing, so that no value can be trusted to hold.
pub async fn vitals(
    scope: &Scope<'_>,
    items: &[Allowed<Item>],
    paced: &[(&Item, Pace)],
    is_dark: bool,
    notes: &mut Notes,
) -> Result<Vec<Vital>> {
    let signs = vital_signs(items.iter().map(|item| &**item));
    let paces: HashMap<_, _> = paced.iter().map(|(item, pace)| (item.id, *pace)).collect();
    let held = items.iter().filter(|item| {
        paces[&item.id].hold.is_some() && signs.iter().any(|(_, sign)| sign.id == item.id)
    });
    let held = held.cloned().collect_vec();
    let older = older_values(scope, &held, items).await?;

    let mut vitals = Vec::new();
    for (sign, item) in signs {
        if sign == Sign::CpuUtilization && item.key.shown().contains('[') {
            notes.add("cpu_utilization is the busiest CPU item, which may be one core or module.");
        }
        let pace = paces[&item.id];
        let latest = item.latest_number().or(older.get(&item.id).copied());
        let age = latest.map(|latest| (scope.now - latest.time).max(0));
        let is_unsure = is_dark && pace.hold.is_some();
        vitals.push(Vital {
            sign,
            value: latest.map(|latest| latest.value),
            value_text: latest.and_then(|latest| item.in_words(latest.value)),
            age_seconds: age,
            stale: is_unsure || age.is_none_or(|age| is_stale(item, pace, age)),
            item: ItemLink::new(scope, item),
        });
    }
    Ok(vitals)
}
