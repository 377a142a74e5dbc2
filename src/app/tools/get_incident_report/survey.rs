//! What is known of some hosts apart from their events: what watches them, and when they were
//! heard.

use std::collections::HashMap;

use futures::future::try_join_all;

use super::{
    ledger::Ledger,
    outages::{Rule, Watch, watch},
    period::Period,
    silence::{Silence, silence},
    suppressions::maintenance_starts,
};
use crate::{app::tools::prelude::*, domain::maintenance::Calendar};

/// So that a long window's trends are not all in memory at once.
const HOSTS_AT_ONCE: usize = 10;

pub struct Survey {
    pub watch: Watch,
    pub silences: HashMap<HostId, Silences>,
    /// Since when hosts have been in maintenance. Read where Zabbix may not show its plans.
    pub in_maintenance: HashMap<HostId, Time>,
}

pub struct Silences {
    pub window: Silence,
    pub before: Silence,
}

/// With the `ledger` at hand, it reads only what that calls for.
pub async fn survey(
    scope: &Scope<'_>,
    hosts: Vec<HostId>,
    rule: &Rule,
    period: &Period,
    ledger: Option<&Ledger>,
) -> Result<Survey> {
    let calendar = ledger.and_then(|ledger| ledger.calendar.as_ref());
    let by_tags = ledger.is_none() || calendar.is_some_and(Calendar::depends_on_tags);
    let unplanned = if calendar.is_none() {
        hosts.clone()
    } else {
        Vec::new()
    };
    let (watch, in_maintenance) = futures::try_join!(
        watch(scope, hosts.clone(), rule, period.both(), by_tags),
        maintenance_starts(scope, unplanned),
    )?;
    let compares = ledger.is_none_or(|ledger| ledger.knows(period.before));
    let before = compares.then_some(period.before);
    let silences = silences(scope, &hosts, &watch, period.window, before).await?;
    Ok(Survey {
        watch,
        silences,
        in_maintenance,
    })
}

async fn silences(
    scope: &Scope<'_>,
    hosts: &[HostId],
    watch: &Watch,
    window: Span,
    before: Option<Span>,
) -> Result<HashMap<HostId, Silences>> {
    let witnesses = hosts.iter().flat_map(|host| watch.witnesses(*host));
    let items = witnesses.cloned().collect_vec();
    let cadences = scope.cadences(&items).await?;
    let steps: HashMap<_, _> = items.iter().map(|item| item.id).zip(cadences).collect();
    let mut silences = HashMap::new();
    for hosts in hosts.chunks(HOSTS_AT_ONCE) {
        let mut reads = Vec::new();
        for host in hosts {
            let own = watch.witnesses(*host).into_iter();
            let paced = own
                .map(|item| (item, steps[&item.id].seconds()))
                .collect_vec();
            reads.push(async move {
                let earlier = async {
                    match before {
                        Some(before) => silence(scope, &paced, before).await,
                        None => Ok(Silence::default()),
                    }
                };
                let (window, before) = futures::try_join!(silence(scope, &paced, window), earlier)?;
                Ok::<_, Error>((*host, Silences { window, before }))
            });
        }
        silences.extend(try_join_all(reads).await?);
    }
    Ok(silences)
}
