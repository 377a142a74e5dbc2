//! Hosts: finding exactly the one that was meant.

use itertools::Itertools;

use super::{allowed::Allowed, guess::confirmed, state::Scope};
use crate::{
    app::target::HostArgs,
    domain::{
        error::{Code, Error, Result},
        host::Host,
        ids::HostId,
        maintenance::Calendar,
        names::{Lookup, did_you_mean, nearest},
        secret::MASK,
        time::Span,
    },
    ports::{HostDetail, HostMatch, HostQuery, unless_denied},
};

#[derive(Default)]
pub struct FirstHosts {
    pub hosts: Vec<Allowed<Host>>,
    /// It may tell of matches that are masked, so it only decides whether to read on.
    pub is_cut: bool,
}

impl Scope<'_> {
    pub async fn hosts(&self, query: HostQuery) -> Result<Vec<Allowed<Host>>> {
        Ok(self.first_hosts(query).await?.hosts)
    }

    /// The same, for a query with a limit.
    pub async fn first_hosts(&self, query: HostQuery) -> Result<FirstHosts> {
        if query.tag.as_ref().is_some_and(|tag| !tag.is_plain()) {
            return Ok(FirstHosts::default());
        }
        let name = query.name.clone();
        let limit = query.limit;
        let mut hosts = self.zabbix.hosts(query).await?;
        let is_cut = limit.is_some_and(|limit| hosts.len() >= limit);
        if let Some(HostMatch::Containing(part)) = name {
            // Zabbix searched what a masked name hides, too.
            hosts.retain(|host| {
                !host.names.name.shown().contains(MASK) || host.names.contain(&part)
            });
        }
        for host in &mut hosts {
            host.groups
                .retain(|group| self.ceiling.allows(group.group_id));
        }
        // Zabbix's order would tell what a masked name hides.
        hosts.sort_by_cached_key(|host| (host.names.name.shown().to_lowercase(), host.id()));
        let hosts = hosts.into_iter().map(Allowed).collect();
        Ok(FirstHosts { hosts, is_cut })
    }

    /// Reads something about one host. The result exists only if that host is allowed.
    pub async fn with_host<T, Read: Future<Output = Result<T>>>(
        &self,
        args: &HostArgs,
        detail: HostDetail,
        read: impl Fn(HostId) -> Read,
    ) -> Result<(Allowed<Host>, T)> {
        confirmed(
            self.likely_host(args),
            self.host(args, detail),
            |host| host.id(),
            read,
        )
        .await
    }

    pub(super) fn likely_host(&self, args: &HostArgs) -> Option<HostId> {
        args.host_id
            .or_else(|| self.hints.hosts.get(args.host.as_deref()?))
    }

    pub(super) async fn host(&self, args: &HostArgs, detail: HostDetail) -> Result<Allowed<Host>> {
        let Some(id) = args.host_id else {
            let Some(name) = &args.host else {
                return Err(
                    Code::HostRequired.error("Give host or host_id. find_hosts finds them.")
                );
            };
            return self.host_called(name, detail).await;
        };
        let host = self.host_with_id(id, detail).await?;
        if args
            .host
            .as_ref()
            .is_some_and(|name| !host.names.is_called(name))
        {
            let name = &host.names.host;
            let message = format!("host and host_id disagree: {id} is '{name}'. Send only one.");
            return Err(Code::InvalidArgument.error(message));
        }
        Ok(host)
    }

    async fn host_with_id(&self, id: HostId, detail: HostDetail) -> Result<Allowed<Host>> {
        let query = HostQuery::by_id(vec![id]);
        if let Some(host) = self
            .hosts(HostQuery {
                detail,
                ..query.clone()
            })
            .await?
            .pop()
        {
            return Ok(host);
        }
        if self.zabbix.host_exists(query).await? {
            return Err(not_allowed());
        }
        let message = "No host that the Zabbix token can see has this id. Use find_hosts.";
        Err(Code::HostNotFound.error(message))
    }

    async fn host_called(&self, name: &str, detail: HostDetail) -> Result<Allowed<Host>> {
        let mut query = HostQuery::default();
        // Zabbix does not know a name by its masked form.
        if !name.contains(MASK) {
            query.name = Some(HostMatch::Exactly(name.to_owned()));
        }
        let hosts = self.hosts(HostQuery { detail, ..query }).await?;
        // The database may compare names loosely.
        match hosts
            .into_iter()
            .filter(|host| host.names.is_called(name))
            .collect()
        {
            Lookup::One(host) => {
                self.hints.hosts.insert(name.to_owned(), host.id());
                Ok(host)
            }
            Lookup::Several(hosts) => Err(ambiguous(&hosts)),
            Lookup::Missing => Err(self.explain_missing(name).await?),
        }
    }

    async fn explain_missing(&self, name: &str) -> Result<Error> {
        let anywhere = HostQuery {
            name: Some(HostMatch::Exactly(name.to_owned())),
            ..HostQuery::default()
        };
        if self.zabbix.host_exists(anywhere).await? {
            return Ok(not_allowed());
        }
        let hosts = self.hosts(HostQuery::default()).await?;
        let known = hosts
            .iter()
            .flat_map(|host| host.names.both())
            .collect_vec();
        let near = nearest(name, known.iter().map(AsRef::as_ref));
        let hint = if hosts.iter().any(|host| host.id().to_string() == name) {
            " It is a host's id: send it as host_id.".to_owned()
        } else if near.is_empty() {
            " find_hosts searches by part of a name.".to_owned()
        } else {
            did_you_mean(&near)
        };
        let message = format!("No host has exactly this name.{hint}");
        Ok(Code::HostNotFound.error(message).with("suggestions", near))
    }

    /// None for a role that may not see planned maintenance.
    pub async fn maintenance(&self, hosts: HostQuery, span: Span) -> Result<Option<Calendar>> {
        Ok(self
            .zabbix
            .maintenance(hosts, span, &self.site.zone)
            .await?)
    }

    pub async fn name_maintenance(&self, host: &mut Allowed<Host>) -> Result<()> {
        let name = unless_denied(self.zabbix.maintenance_name(host).await)?;
        if let Some(maintenance) = &mut host.0.maintenance {
            maintenance.name = name.flatten();
        }
        Ok(())
    }
}

fn ambiguous(hosts: &[Allowed<Host>]) -> Error {
    let matches = hosts.iter().map(|host| &host.names).collect_vec();
    let message = "Several hosts have this technical or visible name. Send the host_id of one.";
    Code::HostNameAmbiguous
        .error(message)
        .with("matches", matches)
}

pub(super) fn not_allowed() -> Error {
    let message = "This host is outside the allowed host groups. find_hosts lists those inside.";
    Code::HostNotAllowed.error(message)
}
