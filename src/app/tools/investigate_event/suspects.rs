//! Related hosts on which something moved with the problem, or just before it.

use futures::{FutureExt, TryFutureExt};

use super::related::{self, Nearest, Related, related_by};
use crate::{
    app::{
        read::{
            changes::Interest,
            origins::{self, Fleet, OriginView, Origins, enabled_on, symptom_among},
        },
        scope::Among,
        tools::prelude::*,
    },
    domain::{
        analysis::{change::Trace, origin::Symptom},
        host::HostName,
        item::Item,
        time::HOUR,
        trigger::Trigger,
    },
    ports::HostQuery,
};

const MOST_SUSPECTS: usize = 3;
/// What happens later than this into a problem did not begin it.
const AFTER_THE_START: i64 = HOUR;

#[derive(Default, Serialize, JsonSchema)]
pub struct Suspects {
    /// The likeliest first. Evidence, not a verdict.
    suspects: Vec<Suspect>,
    #[serde(skip_serializing_if = "is_zero")]
    related_hosts_scanned: usize,
    #[serde(skip)]
    pub is_partial: bool,
}

#[derive(Serialize, JsonSchema)]
struct Suspect {
    #[serde(flatten)]
    origin: OriginView,
    related_by: String,
}

pub struct Problem {
    host: HostId,
    life: Span,
    /// Those that its trigger reads.
    items: Vec<Allowed<Item>>,
}

impl Problem {
    /// `items` are all of the host's.
    pub fn new(
        host: HostId,
        life: Span,
        trigger: Option<&Trigger>,
        items: &[Allowed<Item>],
    ) -> Self {
        let is_read = |item: &&Allowed<Item>| trigger.is_some_and(|it| it.reads(item.id));
        let items = items.iter().filter(is_read).cloned().collect();
        Self { host, life, items }
    }
}

/// The related hosts, and then those of `groups`.
pub async fn candidates(
    scope: &Scope<'_>,
    host: HostId,
    groups: &GroupArgs,
) -> Result<Noted<Nearest>> {
    let mut notes = Notes::default();
    let (near, asked) = futures::try_join!(
        related::to(scope, host),
        asked_for(scope, groups, &mut notes)
    )?;
    let Nearest { mut hosts, is_cut } = notes.keep(near);
    hosts.extend(asked.into_iter().filter(|one| one.host.id() != host));
    let hosts = hosts.into_iter().unique_by(|one| one.host.id()).collect();
    Ok(notes.on(Nearest { hosts, is_cut }))
}

async fn asked_for(
    scope: &Scope<'_>,
    groups: &GroupArgs,
    notes: &mut Notes,
) -> Result<Vec<Related>> {
    if !groups.is_given() {
        return Ok(Vec::new());
    }
    let read = |among: Among| {
        scope.hosts(HostQuery {
            only_monitored: true,
            ..among.host_query()
        })
    };
    let (_, hosts) = scope.among_groups(groups, notes, read).await?;
    let hosts = hosts.into_iter().map(Allowed::into_inner);
    Ok(related_by("request", hosts))
}

/// What was found on the related hosts.
pub struct Search {
    related: Nearest,
    window: Span,
    /// None if they have too many items.
    origins: Option<Origins>,
}

pub async fn among(
    scope: &Scope<'_>,
    related: Nearest,
    problem: Problem,
    story: Span,
) -> Result<Noted<Option<Search>>> {
    let mut notes = Notes::default();
    if related.hosts.is_empty() {
        notes.add("No related host was found, so there are no suspects. groups adds some.");
        return Ok(notes.on(None));
    }
    let window = Span::new(
        story.from,
        story.to.min(problem.life.from + AFTER_THE_START),
    );
    let hosts = related.hosts.iter().map(|one| &one.host.names);
    let hosts = hosts.collect_vec();
    let symptom = symptom_of(scope, problem, window).map_ok(Some).shared();
    let scan = async {
        let Some(fleet) = notes.keep(fleet(scope, &hosts).await?) else {
            return Ok(None);
        };
        let origins = origins::scan(scope, fleet, Interest::default(), symptom.clone(), window);
        origins.await.map(Some)
    };
    let (origins, _) = futures::try_join!(scan, symptom.clone())?;
    Ok(notes.on(Some(Search {
        related,
        window,
        origins,
    })))
}

/// None if they have too many items.
async fn fleet<'a>(
    scope: &Scope<'_>,
    hosts: &'a [&'a HostName],
) -> Result<Noted<Option<Fleet<'a>>>> {
    let mut notes = Notes::default();
    if let Some(fleet) = Fleet::of_few(scope, hosts).await? {
        return Ok(notes.on(Some(fleet)));
    }
    let item_count = scope.count_items(enabled_on(hosts)).await?;
    match Fleet::new(scope, hosts, item_count) {
        Ok(fleet) => Ok(notes.on(Some(fleet))),
        Err(too_many) => {
            notes.add(format!("No suspects were looked for. {}", too_many.message));
            Ok(notes.on(None))
        }
    }
}

/// What the trigger's items did; if they show nothing, the problem itself.
async fn symptom_of(scope: &Scope<'_>, problem: Problem, window: Span) -> Result<Symptom> {
    let moved = symptom_among(scope, problem.items, window).await?;
    Ok(moved.unwrap_or_else(|| Symptom {
        host: problem.host,
        item: None,
        trace: Trace::of_state(problem.life, window),
    }))
}

impl Suspects {
    /// `victims` are the hosts whose problems are known to be symptoms of this one.
    pub fn of(
        scope: &Scope<'_>,
        search: Option<Search>,
        victims: &[String],
        notes: &mut Notes,
    ) -> Self {
        let Some(Search {
            related,
            window,
            origins,
        }) = search
        else {
            return Self::default();
        };
        let Some(origins) = origins else {
            return Self {
                is_partial: true,
                ..Self::default()
            };
        };
        let is_partial = related.is_cut || origins.is_partial();
        if origins.is_partial() {
            notes.add(
                "Some related hosts have no data in the window, or could not be judged in full, so \
                 a suspect may be missing.",
            );
        }
        let mut moved_with_it = origins.ranked;
        for (host, _) in &mut moved_with_it {
            let changes = &mut host.strongest;
            changes.retain(|one| one.change.is_some() && one.evidence.moved_with_it);
        }
        moved_with_it.retain(|(host, alike)| {
            let mut hosts = alike.iter().chain([host]);
            !host.strongest.is_empty() && !hosts.any(|one| victims.contains(&one.names.host))
        });
        if moved_with_it.len() > MOST_SUSPECTS {
            notes.add(format!(
                "suspects holds the first {MOST_SUSPECTS} of {}. find_changes with like_item_id \
                 ranks more.",
                moved_with_it.len()
            ));
        }
        let mut suspects = Vec::new();
        for entry in moved_with_it.into_iter().take(MOST_SUSPECTS) {
            let id = entry.0.names.host_id;
            let relation = related.hosts.iter().find(|one| one.host.id() == id);
            suspects.push(Suspect {
                related_by: relation.map(|one| one.by.clone()).unwrap_or_default(),
                origin: OriginView::new(scope, entry, window, notes),
            });
        }
        Self {
            related_hosts_scanned: related.hosts.len(),
            suspects,
            is_partial,
        }
    }
}
