//! Makes items, triggers and events fit to leave.
//!
//! Zabbix expands macros with the token's rights. Where an expansion could hold a credential or a fact about an
//! outside host, the text is rebuilt here from its configured form instead.

use std::{collections::HashMap, sync::LazyLock};

use itertools::Itertools;
use regex::{Captures, Regex};

use super::{WITHHELD, mask_key, names_secret_macro};
use crate::domain::{
    event::Event,
    host::HostName,
    ids::HostId,
    item::Item,
    text::pattern,
    trigger::{Trigger, TriggerText},
};

static FUNCTION: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{([0-9]+)\}"));
static HOST_MACRO: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{HOST(\.NAME|\.HOST|NAME)([1-9]?)\}"));

pub fn release_item(item: &mut Item) {
    item.key = mask_key(&item.key);
    if let Some(expanded) = item.expanded_name.take().filter(|_| !names_secret_macro(&item.name)) {
        item.name = expanded;
    }
}

/// The hosts of one trigger that lie outside the ceiling.
#[derive(Debug, Clone, Default)]
pub struct Outsiders(Vec<HostName>);

impl Outsiders {
    pub fn among<'a>(hosts: impl IntoIterator<Item = &'a HostName>, is_inside: impl Fn(HostId) -> bool) -> Self {
        Self(hosts.into_iter().filter(|host| !is_inside(host.host_id)).cloned().collect())
    }

    pub fn any(&self) -> bool {
        !self.0.is_empty()
    }

    fn include(&self, id: HostId) -> bool {
        self.0.iter().any(|host| host.host_id == id)
    }

    /// Whether Zabbix's own expansion of `template` must not be shown.
    pub fn taint(&self, template: &str) -> bool {
        names_secret_macro(template) || (self.any() && template.contains('{'))
    }

    /// Withholds their names wherever one stands as a whole word.
    pub fn redact(&self, text: &str) -> String {
        let names = self.0.iter().flat_map(|host| [&host.host, &host.name]).filter(|name| !name.is_empty());
        let names = names.sorted_by_key(|name| std::cmp::Reverse(name.len())).map(|name| regex::escape(name)).join("|");
        if names.is_empty() {
            return text.to_owned();
        }
        match Regex::new(&format!(r"(?i)(?-u:\b{{start-half}})(?:{names})(?-u:\b{{end-half}})")) {
            Ok(names) => names.replace_all(text, WITHHELD).into_owned(),
            Err(_) => WITHHELD.to_owned(),
        }
    }

    /// `hosts` are in the order of the expression, as `{HOST.NAME2}` counts them; empty if that is not known.
    fn text(&self, template: &str, expanded: Option<&str>, hosts: &[&HostName]) -> String {
        let text = expanded.filter(|_| !self.taint(template)).unwrap_or(template);
        let named = HOST_MACRO.replace_all(text, |found: &Captures| {
            match hosts.get(found[2].parse().unwrap_or(1_usize) - 1).filter(|host| !self.include(host.host_id)) {
                Some(host) if &found[1] == ".NAME" => host.name.clone(),
                Some(host) => host.host.clone(),
                None if self.any() => WITHHELD.to_owned(),
                None => found[0].to_owned(),
            }
        });
        self.redact(&named)
    }

    fn event_name(&self, name: &str, template: &str, hosts: &[HostName]) -> String {
        let only_host = hosts.iter().filter(|_| hosts.len() == 1).collect_vec();
        self.text(template, Some(name), &only_host)
    }

    pub fn release_event(&self, event: &mut Event) {
        event.name = self.event_name(&event.name, &event.name_template, &event.hosts);
        event.hosts.retain(|host| !self.include(host.host_id));
        let tags = event.tags.iter_mut().flat_map(|tag| [&mut tag.tag, &mut tag.value]);
        let messages = event.acknowledgements.iter_mut().map(|update| &mut update.message);
        let errors = event.alerts.iter_mut().filter_map(|alert| alert.error.as_mut());
        tags.chain(messages).chain(errors).filter(|_| self.any()).for_each(|text| *text = self.redact(text));
    }

    pub fn clear(self, mut trigger: Trigger) -> Clearance {
        let configured = trigger.text.clone();
        self.release_trigger(&mut trigger);
        Clearance { outsiders: self, configured, released: trigger }
    }

    fn release_trigger(&self, trigger: &mut Trigger) {
        let keys_masked = trigger.items.iter().any(|item| mask_key(&item.key) != item.key);
        trigger.items.iter_mut().for_each(release_item);
        trigger.text = self.trigger_text(trigger, keys_masked);
        trigger.expanded = None;
        trigger.spans_ceiling = self.any();
        // The error of a trigger quotes the keys of its items.
        let error = |error: String| if self.any() || keys_masked { WITHHELD.to_owned() } else { error };
        trigger.error = trigger.error.take().map(error);
        trigger.hosts.retain(|host| !self.include(host.id()));
        trigger.items.retain(|item| !self.include(item.host_id));
        trigger.functions.retain(|function| trigger.items.iter().any(|item| item.id == function.item_id));
        for text in trigger.tags.iter_mut().flat_map(|tag| [&mut tag.tag, &mut tag.value]).filter(|_| self.any()) {
            *text = self.redact(text);
        }
    }

    fn trigger_text(&self, trigger: &Trigger, keys_masked: bool) -> TriggerText {
        let calls: HashMap<&str, _> = (trigger.functions.iter())
            .filter_map(|function| {
                let item = trigger.items.iter().find(|item| item.id == function.item_id)?;
                let host = trigger.hosts.iter().find(|host| host.id() == item.host_id)?;
                Some((function.function_id.as_str(), (function, item, &host.names)))
            })
            .collect();
        let (raw, expanded) = (&trigger.text, trigger.expanded.as_ref());
        let hosts = match &trigger.hosts[..] {
            [only] => vec![&only.names; 9],
            _ => FUNCTION.captures_iter(&raw.expression).filter_map(|id| Some(calls.get(&id[1])?.2)).collect(),
        };
        let text = |field: fn(&TriggerText) -> &str| self.text(field(raw), expanded.map(field), &hosts);
        let expression = |field: fn(&TriggerText) -> &str| {
            let rebuilt = FUNCTION.replace_all(field(raw), |id: &Captures| match calls.get(&id[1]) {
                Some((call, item, host)) if !self.include(host.host_id) => {
                    let query = format!("/{}/{}", host.host, item.key);
                    format!("{}({})", call.function, call.parameter.replacen('$', &query, 1))
                }
                _ => WITHHELD.to_owned(),
            });
            let safe = !self.any() && !keys_masked && !names_secret_macro(&rebuilt);
            self.redact(expanded.filter(|_| safe).map_or(&rebuilt, field))
        };
        TriggerText {
            description: text(|text| &text.description),
            event_name: text(|text| &text.event_name),
            expression: expression(|text| &text.expression),
            recovery_expression: expression(|text| &text.recovery_expression),
            comments: text(|text| &text.comments),
            operational_data: text(|text| &text.operational_data),
            url: text(|text| &text.url),
        }
    }
}

/// A trigger that has passed the boundary, with what is needed to pass its events too.
#[derive(Debug, Clone)]
pub struct Clearance {
    pub outsiders: Outsiders,
    pub configured: TriggerText,
    pub released: Trigger,
}

impl Clearance {
    fn hosts(&self) -> Vec<HostName> {
        self.released.hosts.iter().map(|host| &host.names).chain(&self.outsiders.0).cloned().collect()
    }

    pub fn event_name(&self, name: &str) -> String {
        self.outsiders.event_name(name, self.configured.event_template(), &self.hosts())
    }

    /// For an event that was read without its hosts.
    pub fn release_event(&self, event: &mut Event) {
        event.hosts = self.hosts();
        event.name_template = self.configured.event_template().to_owned();
        self.outsiders.release_event(event);
    }
}
