use std::collections::HashMap;

use super::prelude::*;
use crate::{
    app::scope::{Among, NO_TAGGED_HOST},
    domain::{
        host::{Group, Host, HostName, HostStatus},
        names::suggest,
        tag::TagFilter,
    },
    ports::{HostDetail, HostMatch, HostQuery},
};

const MOST_LISTED: usize = 50;

pub struct FindHosts;

#[derive(Deserialize, JsonSchema)]
pub struct Request {
    /// Part of a name, IP address or DNS name, any case
    query: Option<String>,
    #[serde(flatten)]
    groups: GroupArgs,
    /// Exact name of a linked template
    template: Option<String>,
    #[serde(flatten)]
    page: PageArgs,
}

#[derive(Serialize, JsonSchema)]
pub struct Answer {
    query: Option<String>,
    group_ids: Option<Vec<GroupId>>,
    excluded_group_ids: Vec<GroupId>,
    hosts: Vec<FoundHost>,
    #[serde(flatten)]
    page: Page,
    truncated: bool,
}

#[derive(Serialize, JsonSchema)]
struct FoundHost {
    #[serde(flatten)]
    names: HostName,
    status: HostStatus,
    groups: Vec<Group>,
    /// Present if the query matched an address and no name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    addresses: Vec<String>,
}

impl Tool for FindHosts {
    const NAME: &str = "find_hosts";
    const DESCRIPTION: &str = "Find hosts by part of a name or address, or list those of \
        groups, tags or a template. Other tools take an exact name directly. Up to 50 a page.";
    const TEMPORAL_SCOPE: TemporalScope = TemporalScope::Any;
    type Request = Request;
    type Answer = Answer;

    async fn run(scope: &Scope<'_>, request: Request, notes: &mut Notes) -> Result<Answer> {
        let Request {
            query,
            groups,
            template,
            page,
        } = request;
        if query.is_none() && template.is_none() && !groups.is_given() {
            let message = "Give query (part of a host's name), groups, group_ids, host_tags or \
                           template.";
            return Err(Code::QueryOrGroupRequired.error(message));
        }
        let pager = page.pager(if query.is_some() { 10 } else { 20 }, MOST_LISTED)?;
        let wanted = Wanted {
            part: query.as_deref(),
            tags: groups.tags(),
            template: template.as_deref(),
        };
        let read = |among| search(scope, among, wanted, pager.limit);
        let (chosen, found) = scope.within_groups(&groups, notes, read).await?;
        let mut found = notes.keep(found);
        let pages = pager.bind((Self::NAME, &query, &chosen.among, wanted.tags, &template))?;

        if let Some(query) = &query {
            found
                .matches
                .sort_by_cached_key(|host| closeness(host, query));
        }
        let (shown, page) = pages.cut(found.matches);
        let hosts = describe(scope, &shown, found.likely_shown, query.as_deref()).await?;
        // Where the tags or the template left no host, a note says so already.
        if page.total_count == 0 && !found.among.is_empty() {
            notes.add(explain_empty(scope, query.as_deref(), &found.among).await?);
        }
        Ok(Answer {
            group_ids: chosen.among.groups,
            excluded_group_ids: chosen.excluded_group_ids,
            truncated: page.is_cut(),
            hosts,
            query,
            page,
        })
    }
}

#[derive(Clone, Copy)]
struct Wanted<'a> {
    part: Option<&'a str>,
    tags: &'a [TagFilter],
    template: Option<&'a str>,
}

struct Found {
    /// Every match, maybe by name alone.
    matches: Vec<Allowed<Host>>,
    /// The first few, with their groups.
    likely_shown: Vec<Allowed<Host>>,
    /// The hosts that were searched.
    among: Among,
}

async fn search(
    scope: &Scope<'_>,
    among: Among,
    wanted: Wanted<'_>,
    limit: usize,
) -> Result<Noted<Found>> {
    let mut notes = Notes::default();
    let mut among = scope.having_tags(among, wanted.tags).await?;
    if among.is_empty() {
        notes.add(NO_TAGGED_HOST);
    } else if let Some(name) = wanted.template {
        among = notes.keep(scope.having_template(among, name).await?);
    }
    let all = HostQuery {
        name: wanted
            .part
            .map(|part| HostMatch::Containing(part.to_owned())),
        ..among.host_query()
    };
    let first = |limit: usize| HostQuery {
        limit: Some(limit + 1),
        detail: HostDetail::Groups,
        ..all.clone()
    };
    let (matches, likely_shown) = if wanted.part.is_some() {
        // A search seldom finds more than a page, and costs Zabbix much more than a list.
        let few = scope.first_hosts(first(MOST_LISTED)).await?;
        if few.is_cut {
            (scope.hosts(all).await?, few.hosts)
        } else {
            (few.hosts.clone(), few.hosts)
        }
    } else {
        futures::try_join!(scope.hosts(all.clone()), scope.hosts(first(limit)))?
    };
    Ok(notes.on(Found {
        matches,
        likely_shown,
        among,
    }))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Exact,
    InAnotherCase,
    Part,
    Address,
}

fn closeness(host: &Host, query: &str) -> Closeness {
    if host.names.is_called(query) {
        return Closeness::Exact;
    }
    let query = query.to_lowercase();
    if host
        .names
        .both()
        .iter()
        .any(|name| name.to_lowercase() == query)
    {
        return Closeness::InAnotherCase;
    }
    if host.names.contain(&query) {
        Closeness::Part
    } else {
        Closeness::Address
    }
}

async fn describe(
    scope: &Scope<'_>,
    shown: &[Allowed<Host>],
    known: Vec<Allowed<Host>>,
    part: Option<&str>,
) -> Result<Vec<FoundHost>> {
    let by_address = |host: &Host| part.is_some_and(|part| !host.names.contain(part));
    let known = known.into_iter().filter(|host| !by_address(host));
    let mut known: HashMap<_, _> = known.map(|host| (host.id(), host)).collect();
    let missing = shown
        .iter()
        .map(|host| host.id())
        .filter(|id| !known.contains_key(id));
    let mut query = HostQuery::by_id(missing.collect());
    query.detail = if shown.iter().any(|host| by_address(host)) {
        HostDetail::Full
    } else {
        HostDetail::Groups
    };
    known.extend(
        scope
            .hosts(query)
            .await?
            .into_iter()
            .map(|host| (host.id(), host)),
    );

    let mut hosts = Vec::new();
    for host in shown.iter().filter_map(|host| known.remove(&host.id())) {
        let host = host.into_inner();
        let mut addresses = Vec::new();
        if by_address(&host) {
            addresses.extend(
                host.interfaces
                    .iter()
                    .map(|own| own.address.clone())
                    .unique(),
            );
        }
        hosts.push(FoundHost {
            addresses,
            status: host.status(),
            names: host.names,
            groups: host.groups,
        });
    }
    Ok(hosts)
}

async fn explain_empty(scope: &Scope<'_>, query: Option<&str>, among: &Among) -> Result<String> {
    let Some(query) = query else {
        return Ok("These groups hold no host that the Zabbix token can see.".to_owned());
    };
    let hosts = scope.hosts(among.host_query()).await?;
    let known = hosts
        .iter()
        .flat_map(|host| host.names.both())
        .collect_vec();
    let hint = suggest(query, known.iter().map(AsRef::as_ref));
    if among.groups.is_some() || among.hosts.is_some() {
        return Ok(format!(
            "No host of these groups, tags or template matches. Leave them out to search all \
             allowed hosts.{hint}"
        ));
    }
    Ok(format!(
        "No allowed host matches. Try a shorter query, without wildcards.{hint}"
    ))
}
