//! Host groups: names to ids, and the intersection with the ceiling.

use futures::FutureExt;
use itertools::Itertools;

use super::{Scope, unless_denied};
use crate::{
    app::arguments::{GroupArgs, HostArgs},
    domain::{
        boundary::GroupSelection,
        error::{Code, Result},
        host::{Group, Host},
        ids::{GroupId, HostId},
        names::{did_you_mean, nearest},
    },
    ports::{EventFilter, GroupQuery, HostDetail, HostQuery},
};

/// One host, some groups, or with neither, everything allowed.
#[derive(Debug, Clone, Default, PartialEq, Hash)]
pub struct Among {
    pub hosts: Option<Vec<HostId>>,
    pub groups: Option<Vec<GroupId>>,
}

impl Among {
    pub fn host(host: HostId) -> Self {
        Self { hosts: Some(vec![host]), groups: None }
    }

    pub fn events(&self) -> EventFilter {
        EventFilter { hosts: self.hosts.clone(), groups: self.groups.clone(), ..EventFilter::default() }
    }
}

pub struct Chosen {
    pub among: Among,
    pub host: Option<Host>,
    pub excluded_group_ids: Vec<GroupId>,
}

impl Scope<'_> {
    /// Reads something about a host, some groups, or everything allowed.
    pub(in crate::app) async fn among<T, Read: Future<Output = Result<T>>>(
        &self,
        host: &HostArgs,
        groups: &GroupArgs,
        read: impl Fn(Among) -> Read,
    ) -> Result<(Chosen, T)> {
        if host.is_given() && groups.is_given() {
            return Err(Code::InvalidArgument.error("Give a host or groups, not both."));
        }
        if host.is_given() {
            let (host, data) = self.with_host(host, HostDetail::Names, |id| read(Among::host(id))).await?;
            return Ok((
                Chosen { among: Among::host(host.id()), host: Some(host), excluded_group_ids: Vec::new() },
                data,
            ));
        }
        if !groups.is_given() {
            let everything = Chosen { among: Among::default(), host: None, excluded_group_ids: Vec::new() };
            return Ok((everything, Box::pin(read(Among::default())).await?));
        }
        let among = |selection: &GroupSelection| Among { hosts: None, groups: Some(selection.inside.clone()) };
        let hinted =
            groups.groups.iter().flatten().map(|name| self.site.hints.groups.get(name)).collect::<Option<Vec<_>>>();
        let guess =
            hinted.and_then(|named| self.ceiling.select(groups.group_ids.iter().flatten().copied().chain(named)).ok());
        let ((selection, unseen), data) = self
            .confirmed(guess.as_ref().map(among), self.select_groups(groups), |found| among(&found.0), read)
            .await?;
        if !unseen.is_empty() {
            self.note(format!("The Zabbix token sees no host group with the id {}.", unseen.iter().join(" or ")));
        }
        if !selection.excluded.is_empty() {
            self.note("The groups in excluded_group_ids are not allowed, and were left out.");
        }
        Ok((Chosen { among: among(&selection), host: None, excluded_group_ids: selection.excluded }, data))
    }

    /// With the ids among them that the token cannot see.
    async fn select_groups(&self, args: &GroupArgs) -> Result<(GroupSelection, Vec<GroupId>)> {
        let ids = args.group_ids.clone().unwrap_or_default();
        let allowed = ids.iter().copied().filter(|id| self.ceiling.allows(*id)).collect_vec();
        let by_id = self.zabbix.groups(GroupQuery { ids: Some(allowed.clone()), names: None }).map(unless_denied);
        let (visible, named) =
            futures::try_join!(by_id, self.groups_named(args.groups.as_deref().unwrap_or_default()))?;
        let is_unseen =
            |id: &GroupId| visible.as_ref().is_some_and(|groups| groups.iter().all(|group| group.group_id != *id));
        let selection = self.ceiling.select(ids.into_iter().chain(named))?;
        let unseen = allowed.into_iter().filter(is_unseen).unique().collect_vec();
        if unseen.len() == selection.inside.len() {
            let message = "The Zabbix token sees no host group with such an id. find_hosts shows each host's groups.";
            return Err(Code::HostGroupNotFound.error(message));
        }
        Ok((selection, unseen))
    }

    async fn groups_named(&self, names: &[String]) -> Result<Vec<GroupId>> {
        let groups = self.visible_groups(GroupQuery { ids: None, names: Some(names.to_vec()) }).await?;
        let mut ids = Vec::new();
        for (place, name) in names.iter().enumerate() {
            let Some(group) = groups.iter().find(|group| group.name == *name) else {
                let allowed = self.visible_groups(GroupQuery { ids: self.ceiling.narrow(None), names: None }).await?;
                let allowed = allowed.iter().filter(|group| self.ceiling.allows(group.group_id)).collect_vec();
                let hint = did_you_mean(&nearest(name, allowed.iter().map(|group| group.name.as_str())));
                let message = format!("No host group has exactly the name in groups[{place}].{hint}");
                return Err(Code::HostGroupNotFound
                    .error(message)
                    .with("allowed_groups", &allowed[..allowed.len().min(50)]));
            };
            self.site.hints.groups.insert(name.clone(), group.group_id);
            ids.push(group.group_id);
        }
        Ok(ids)
    }

    /// A role without `hostgroup.get` still sees the groups of its hosts, so the answer may hold more than was asked.
    async fn visible_groups(&self, query: GroupQuery) -> Result<Vec<Group>> {
        if let Some(groups) = unless_denied(self.zabbix.groups(query).await)? {
            return Ok(groups);
        }
        let hosts = self.zabbix.hosts(HostQuery { detail: HostDetail::Groups, ..HostQuery::default() }).await?;
        Ok(hosts.into_iter().flat_map(|host| host.groups).unique_by(|group| group.group_id).collect())
    }
}
