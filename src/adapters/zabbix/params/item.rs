//! Items.

use serde::Serialize;
use serde_json::{Value, json};

use super::builder::{Params, V7};
use crate::{
    domain::{ids::TriggerId, version::Version},
    ports::{ItemMatch, ItemParts, ItemQuery, UnsupportedQuery},
};

/// Floats and unsigned numbers.
const NUMERIC: [u8; 2] = [0, 3];

fn output(with: ItemParts, version: Version) -> Params {
    let mut params = Params::output(
        "itemid hostid name key_ value_type units status state error type delay history trends",
    );
    params.fields("output", "master_itemid");
    params.set("webitems", true);
    if version >= V7 {
        params.fields("output", "name_resolved");
    }
    if with.latest {
        params.fields("output", "lastvalue lastclock");
    }
    if with.tags {
        params.fields("selectTags", "tag value");
    }
    if with.throttle {
        params.fields("selectPreprocessing", "type params error_handler");
    }
    if with.value_map {
        params.fields("selectValueMap", "mappings");
    }
    params
}

pub fn items(query: &ItemQuery, version: Version) -> Value {
    let mut params = output(query.with, version);
    choose(&mut params, query, version);
    if let Some(limit) = query.limit {
        params.set("sortfield", "name");
        params.set("limit", limit);
    }
    params.done()
}

pub fn count(query: &ItemQuery, version: Version) -> Value {
    let mut params = Params::default();
    choose(&mut params, query, version);
    params.set("webitems", true);
    params.set("monitored", true);
    params.set("countOutput", true);
    params.done()
}

fn choose(params: &mut Params, query: &ItemQuery, version: Version) {
    params.set("itemids", &query.ids);
    params.set("hostids", &query.hosts);
    params.set("host", &query.host_name);
    params.set("groupids", &query.groups);
    if query.ids.is_none() && query.hosts.is_none() {
        params.set("templated", false);
    }
    match &query.matching {
        ItemMatch::Any => {}
        ItemMatch::Enabled => params.set("filter", json!({"status": 0})),
        ItemMatch::EnabledNumeric => {
            params.set("filter", json!({"status": 0, "value_type": NUMERIC}));
        }
        ItemMatch::Called(names) => on_key_or_name(params, "filter", names, version),
        ItemMatch::Containing(parts) => on_key_or_name(params, "search", parts, version),
        ItemMatch::Like(pattern) => {
            on_key_or_name(params, "search", pattern, version);
            params.set("searchWildcardsEnabled", true);
        }
    }
}

fn on_key_or_name(params: &mut Params, kind: &str, text: impl Serialize, version: Version) {
    let mut fields = json!({"key_": text, "name": text});
    if version >= V7 {
        fields["name_resolved"] = json!(text);
    }
    params.set(kind, fields);
    params.set("searchByAny", true);
}

pub fn unsupported(query: &UnsupportedQuery) -> Value {
    let mut params = Params::output("hostid error");
    params.set("hostids", &query.hosts);
    params.set("groupids", &query.groups);
    params.set("filter", json!({"state": 1}));
    params.set("monitored", true);
    params.set("webitems", true);
    params.set("sortfield", "itemid");
    params.set("limit", query.limit);
    params.done()
}

pub fn of_triggers(ids: &[TriggerId], version: Version) -> Value {
    let mut params = output(
        ItemParts {
            tags: true,
            ..ItemParts::default()
        },
        version,
    );
    params.set("triggerids", ids);
    params.done()
}
