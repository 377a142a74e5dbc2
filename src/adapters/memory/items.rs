//! The items that a query matches, with the parts that it asks for.

use itertools::Itertools;

use super::{estate::Estate, filters::allows, values::Values, views::only_if};
use crate::{
    domain::{
        item::{Item, Reading},
        number::Num,
        schedule::Throttle,
        secret::HostText,
        text::{contains_any_case, fits_wildcard},
        time::{DAY, Span, Time},
    },
    ports::{ItemMatch, ItemParts, ItemQuery},
};

impl Estate {
    pub(super) fn find_items(&self, query: &ItemQuery, now: Time) -> Vec<Item> {
        let all = self.items.iter();
        let mut items = all
            .filter(|(item, _)| self.item_matches(item, query))
            .collect_vec();
        items.sort_by_key(|(item, _)| item.name.unmasked());
        items.truncate(query.limit.unwrap_or(usize::MAX));
        items.sort_by_key(|(item, _)| item.id);
        let found = items.into_iter();
        found
            .map(|(item, values)| view(item, values, query.with, now))
            .collect()
    }

    pub(super) fn monitored_items(&self, query: &ItemQuery) -> impl Iterator<Item = &Item> {
        let all = self.items.iter().map(|(item, _)| item);
        all.filter(|item| {
            item.enabled
                && self.item_matches(item, query)
                && self.host(item.host_id).is_some_and(|host| host.monitored)
        })
    }

    fn item_matches(&self, item: &Item, query: &ItemQuery) -> bool {
        let ItemQuery {
            ids,
            hosts,
            host_name,
            groups,
            matching,
            limit: _,
            with: _,
        } = query;
        let own_host = self.host(item.host_id).map(|host| &host.names.host);
        allows(ids, &item.id)
            && self.is_among(item.host_id, hosts, groups)
            && (host_name.is_none() || host_name.as_ref() == own_host)
            && meets(item, matching)
    }
}

fn meets(item: &Item, matching: &ItemMatch) -> bool {
    let name = item.expanded_name.as_ref().unwrap_or(&item.name);
    let texts = [item.key.unmasked(), item.name.unmasked(), name.unmasked()];
    match matching {
        ItemMatch::Any => true,
        ItemMatch::Enabled => item.enabled,
        ItemMatch::EnabledNumeric => item.enabled && item.value_type.is_numeric(),
        ItemMatch::Called(names) => names.iter().any(|name| texts.contains(&name.as_str())),
        ItemMatch::Like(pattern) => {
            let pattern = pattern.to_lowercase();
            texts
                .iter()
                .any(|text| fits_wildcard(&text.to_lowercase(), &pattern))
        }
        ItemMatch::Containing(parts) => texts
            .iter()
            .any(|text| parts.iter().any(|part| contains_any_case(text, part))),
    }
}

fn view(item: &Item, values: &Values, with: ItemParts, now: Time) -> Item {
    let ItemParts {
        tags,
        throttle,
        latest,
        value_map,
    } = with;
    let mut view = Item {
        tags: only_if(tags, &item.tags),
        value_map: only_if(value_map, &item.value_map),
        latest: None,
        ..item.clone()
    };
    if latest {
        view.latest = item.latest.clone().or_else(|| last_of_the_day(values, now));
    }
    if !throttle {
        view.schedule.throttle = Throttle::None;
        view.schedule.discards_on_error = false;
    }
    view
}

fn last_of_the_day(values: &Values, now: Time) -> Option<Reading<HostText>> {
    let day = values.kept(Span::new(now - DAY, now + 1), now);
    let Some(sample) = (values.numbers)(day).pop() else {
        let line = (values.lines)(day).pop()?;
        return Some(Reading {
            time: line.time,
            value: line.value.text,
        });
    };
    let text = match sample.value {
        Num::Unsigned(value) => value.to_string(),
        Num::Float(value) => value.to_string(),
    };
    Some(Reading {
        time: sample.time,
        value: text.into(),
    })
}
