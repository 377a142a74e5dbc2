//! Raw queries: sends a plan, checks what its rows refer to, and releases them.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Scope, hosts::not_allowed, unless_denied};
use crate::{
    domain::{
        error::{Code, Result},
        ids::HostId,
        raw_query::{Clearances, Confinement, Method, RawPlan, References, Released, Row, Setting},
    },
    ports::{HostQuery, ItemQuery, TriggerDetail, ZabbixError},
};

/// The most rows that are read in order to screen them here.
const SCAN_ROWS: usize = 10_000;

pub struct RawOutcome {
    pub plan: RawPlan,
    pub sent: Row,
    pub released: Released,
    pub count: Option<u64>,
    /// Whether rows beyond those released may match.
    pub more: bool,
    pub ignored_selects: Vec<&'static str>,
    pub confined: bool,
}

impl Scope<'_> {
    pub(in crate::app) async fn raw(&self, method: &'static Method, params: &Row) -> Result<RawOutcome> {
        loop {
            let version = self.zabbix.version().await?;
            let (most_rows, zone) = (self.site.limits.raw_rows, &self.site.zone);
            let plan = RawPlan::new(
                method,
                params,
                &Setting { version, ceiling: self.ceiling, most_rows, now: self.now, zone },
            )?;
            let outcome = self.run_raw(plan).await;
            // If Zabbix was upgraded meanwhile, the plan spoke the old dialect.
            if self.zabbix.version().await? == version {
                return outcome;
            }
        }
    }

    /// Whether the token sees any template at all.
    pub(in crate::app) async fn sees_templates(&self) -> Result<bool> {
        Ok(!self.templates(None).await?.is_empty())
    }

    async fn run_raw(&self, mut plan: RawPlan) -> Result<RawOutcome> {
        let asked = plan.hosts.clone().unwrap_or_default();
        if plan.method.confinement == Confinement::Groups {
            // The groups that are sent confine it; the check only explains what is missing.
            let (hosts, outcome) = futures::join!(self.usable_hosts(&asked, plan.method), self.read_rows(plan.clone()));
            return hosts.and(outcome);
        }
        let usable = self.usable_hosts(&asked, plan.method).await?;
        plan.params.get_mut("hostids").into_iter().for_each(|ids| *ids = json!(usable));
        self.read_rows(plan).await
    }

    /// Those of `hostids` that may be sent. An outside host must not look like a host with nothing on it.
    async fn usable_hosts(&self, asked: &[HostId], method: &Method) -> Result<Vec<HostId>> {
        self.check_membership(asked.iter().copied()).await?;
        let (inside, others): (Vec<_>, Vec<_>) = asked.iter().copied().partition(|id| self.is_inside(*id));
        if others.is_empty() {
            return Ok(inside);
        }
        let outside = self.zabbix.hosts(HostQuery { ids: Some(others.clone()), ..HostQuery::default() }).await?;
        let takes_templates = matches!(method.confinement, Confinement::Rows | Confinement::Unbound);
        let templates = if takes_templates { self.templates(Some(&others)).await? } else { BTreeSet::new() };
        let usable = inside.into_iter().chain(templates).collect_vec();
        if usable.is_empty() || method.confinement == Confinement::Hosts {
            let unknown =
                || Code::HostNotFound.error("hostids holds no host that the Zabbix token can see. Use find_hosts.");
            return Err(if outside.is_empty() { unknown() } else { not_allowed() });
        }
        if usable.len() < asked.len() {
            let left_out = asked.iter().filter(|id| !usable.contains(id)).join(", ");
            self.note(format!("These hostids are not hosts of the allowed groups, and were left out: {left_out}."));
        }
        Ok(usable)
    }

    async fn read_rows(&self, plan: RawPlan) -> Result<RawOutcome> {
        let counts_here = plan.wants_count && plan.screened;
        // One row more than is shown tells a list that just fits from one that was cut.
        let mut limit = if counts_here { SCAN_ROWS } else { plan.row_limit + 1 };
        loop {
            let mut sent = plan.params.clone();
            if !plan.has("countOutput") {
                sent.insert("limit".to_owned(), limit.into());
            }
            let (rows, count) = match self.zabbix.raw(plan.method.name, sent.clone()).await? {
                Value::String(count) => (Vec::new(), Some(count.parse().map_err(invalid)?)),
                Value::Number(count) => (Vec::new(), count.as_u64()),
                rows => (serde_json::from_value::<Vec<Row>>(rows).map_err(invalid)?, None),
            };
            let (is_full, ignored_selects) = (rows.len() >= limit, plan.ignored_selects(&rows));
            let cleared = self.clear(plan.references(&rows), &plan).await?;
            let mut released = plan.release(rows, self.ceiling, &cleared);
            if is_full && released.rows.len() <= plan.row_limit && limit < SCAN_ROWS {
                limit = (10 * limit).min(SCAN_ROWS);
                continue;
            }
            if is_full && counts_here {
                let message = format!("This count is checked row by row, and over {SCAN_ROWS} rows match. Narrow it.");
                return Err(Code::ScanLimitExceeded.error(message));
            }
            let count = if counts_here { Some(released.rows.drain(..).count() as u64) } else { count };
            let more = (is_full && !plan.has("countOutput")) || released.rows.len() > plan.row_limit;
            released.rows.truncate(plan.row_limit);
            return Ok(RawOutcome {
                plan,
                sent,
                released,
                count,
                more,
                ignored_selects,
                confined: !self.ceiling.is_open(),
            });
        }
    }

    async fn clear(&self, references: References, plan: &RawPlan) -> Result<Clearances> {
        let References { hosts, items, triggers } = references;
        let detail = if plan.expands() { TriggerDetail::Full } else { TriggerDetail::Brief };
        let ((), items, triggers) = futures::try_join!(
            self.check_membership(hosts.iter().copied()),
            self.items(ItemQuery { ids: Some(items.into_iter().collect()), ..ItemQuery::default() }),
            self.clear_triggers_by_id(triggers.into_iter().collect(), detail),
        )?;
        let (mut hosts, others): (BTreeSet<_>, BTreeSet<_>) = hosts.into_iter().partition(|id| self.is_inside(*id));
        if plan.method.confinement == Confinement::Rows && !others.is_empty() {
            hosts.extend(self.templates(Some(&Vec::from_iter(others))).await?);
        }
        Ok(Clearances {
            hosts,
            items: items.iter().map(|item| item.id).collect(),
            triggers: triggers.into_iter().map(|clearance| (clearance.released.id, clearance)).collect(),
        })
    }

    /// Those of `ids` that are templates; without ids, any one template.
    async fn templates(&self, ids: Option<&[HostId]>) -> Result<BTreeSet<HostId>> {
        let which = ids.map_or(("limit", json!(1)), |ids| ("templateids", json!(ids)));
        let params = [("output", json!(["templateid"])), which].map(|(name, value)| (name.to_owned(), value));
        let rows = unless_denied(self.zabbix.raw("template.get", Row::from_iter(params)).await)?.unwrap_or_default();
        Ok(rows.as_array().into_iter().flatten().filter_map(|row| row["templateid"].as_str()?.parse().ok()).collect())
    }
}

fn invalid(_: impl std::error::Error) -> ZabbixError {
    ZabbixError::InvalidResponse("neither rows nor a count".to_owned())
}
