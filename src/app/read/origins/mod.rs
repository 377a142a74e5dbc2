//! Scans many hosts for changes, and ranks them by how likely the trouble began there.

mod fleet;
mod host;
mod symptom;
mod view;

use std::collections::{HashMap, HashSet};

use futures::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;

use self::fleet::Batch;
pub use self::{
    fleet::{Fleet, enabled_on},
    host::HostFindings,
    symptom::{symptom_among, symptom_item},
    view::OriginView,
};
use super::changes::{Findings, Interest, Scanned, judge_items};
use crate::{
    app::scope::Scope,
    domain::{
        analysis::origin::{Reliance, Symptom, alike_hosts, fold_alike, hand_on, rivals},
        error::Result,
        host::Host,
        ids::HostId,
        time::Span,
    },
    ports::{TriggerParts, TriggerQuery},
};

const BATCHES_AT_ONCE: usize = 2;
/// Their triggers are read during the scan, which is quicker than after it, for those that matter.
const FEW_HOSTS: usize = 6;

pub struct Origins {
    /// The likeliest first, each with the hosts that changed in the same way.
    pub ranked: Vec<(HostFindings, Vec<HostFindings>)>,
    pub scanned: Scanned,
    /// The names of the hosts where most items have no data in the window.
    pub without_data: Vec<String>,
}

impl Origins {
    pub fn is_partial(&self) -> bool {
        self.scanned.is_partial() || !self.without_data.is_empty()
    }
}

/// The symptom to rank by. It is awaited only once a batch is judged, so it may be read meanwhile.
pub trait LateSymptom: Future<Output = Result<Option<Symptom>>> + Clone {}

impl<F: Future<Output = Result<Option<Symptom>>> + Clone> LateSymptom for F {}

pub async fn scan(
    scope: &Scope<'_>,
    fleet: Fleet<'_>,
    interest: Interest<'_>,
    symptom: impl LateSymptom,
    window: Span,
) -> Result<Origins> {
    let are_few = fleet.hosts.len() <= FEW_HOSTS;
    let mut few = Vec::new();
    if are_few {
        few.extend(fleet.hosts.iter().map(|host| host.host_id));
    }
    let ((mut found, scanned), mut reliance) = futures::try_join!(
        scan_batches(scope, fleet, interest, symptom, window),
        reliance_among(scope, few)
    )?;
    let lacking = found.iter().filter(|host| host.lacks_data);
    let without_data = lacking.map(|host| host.names.host.clone()).collect();

    let mut rivals = rivals(found.iter_mut().map(|host| &mut host.standing));
    if !are_few {
        reliance = reliance_among(scope, alike_hosts(&rivals)).await?;
    }
    hand_on(&mut rivals, &reliance);
    found.retain(|host| !host.strongest.is_empty());
    found.sort_by(|a, b| b.standing.score.total_cmp(&a.standing.score));

    Ok(Origins {
        ranked: fold_alike(found, |host| &host.signatures),
        scanned,
        without_data,
    })
}

async fn scan_batches(
    scope: &Scope<'_>,
    fleet: Fleet<'_>,
    interest: Interest<'_>,
    symptom: impl LateSymptom,
    window: Span,
) -> Result<(Vec<HostFindings>, Scanned)> {
    (scope.progress)(0, fleet.item_count);
    let batches = fleet
        .batches
        .into_iter()
        .map(|batch| scan_batch(scope, batch, interest, symptom.clone(), window))
        .collect_vec();
    let mut batches = stream::iter(batches).buffered(BATCHES_AT_ONCE);
    let mut found = Vec::new();
    let mut scanned = Scanned::default();
    while let Some((of_hosts, of_items)) = batches.try_next().await? {
        found.extend(of_hosts);
        scanned.absorb(of_items);
        (scope.progress)(scanned.items_scanned, fleet.item_count);
    }
    Ok((found, scanned))
}

async fn scan_batch(
    scope: &Scope<'_>,
    mut batch: Batch<'_>,
    interest: Interest<'_>,
    symptom: impl LateSymptom,
    window: Span,
) -> Result<(Vec<HostFindings>, Scanned)> {
    let items = batch.take_items(scope).await?;
    let judged = judge_items(scope, items, interest, window).await?;
    let symptom = symptom.await?;
    let mut by_host = judged.into_iter().into_group_map_by(|one| one.item.host_id);
    let mut found = Vec::new();
    let mut scanned = Scanned::default();
    for host in batch.hosts {
        let judged = by_host.remove(&host.host_id).unwrap_or_default();
        let mut findings = Findings::of(scope, judged, window);
        scanned.absorb(std::mem::take(&mut findings.scanned));
        found.push(HostFindings::new(host, findings, symptom.as_ref()));
    }
    Ok((found, scanned))
}

/// Which of `hosts` rely on which, by the dependencies of their triggers.
async fn reliance_among(scope: &Scope<'_>, hosts: Vec<HostId>) -> Result<HashSet<Reliance>> {
    let query = TriggerQuery {
        hosts: Some(hosts),
        with: TriggerParts::BRIEF,
        ..TriggerQuery::default()
    };
    let triggers = scope.triggers(query).await?;
    let by_id: HashMap<_, _> = triggers.iter().map(|it| (it.id, it)).collect();
    let mut reliance = HashSet::new();
    for trigger in &triggers {
        let relied_on = trigger.depends_on.iter().filter_map(|it| by_id.get(&it.id));
        let servers = relied_on.flat_map(|trigger| &trigger.hosts).map(Host::id);
        reliance.extend(
            servers
                .cartesian_product(&trigger.hosts)
                .map(|(server, user)| (user.id(), server)),
        );
    }
    Ok(reliance)
}
