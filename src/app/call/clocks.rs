//! Gives each time in an answer its `_local` twin. Where the times are is read from the answer's
//! schema, and so follows from their type: a field has its twin whatever it is called.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::domain::time::{Span, Time, Zone};

/// The places of the times in one kind of object.
#[derive(Debug, Default)]
pub(super) struct Clocks {
    times: BTreeSet<String>,
    nested: BTreeMap<String, Clocks>,
}

pub(super) fn twin_of(field: &str) -> String {
    format!("{field}_local")
}

/// Whether the schema is that of a `Time`, a `Span`, or a list of either.
pub(super) fn is_time(schema: &Value) -> bool {
    let format = &schema["format"];
    format == Time::FORMAT || format == Span::FORMAT || schema.get("items").is_some_and(is_time)
}

impl Clocks {
    pub fn of(schema: &Value) -> Self {
        let mut clocks = Self::default();
        clocks.learn(schema);
        clocks
    }

    fn learn(&mut self, schema: &Value) {
        for (field, property) in schema["properties"].as_object().into_iter().flatten() {
            if is_time(property) {
                self.times.insert(field.clone());
            } else {
                self.nested
                    .entry(field.clone())
                    .or_default()
                    .learn(property);
            }
        }
        self.nested
            .retain(|_, clocks| !clocks.times.is_empty() || !clocks.nested.is_empty());
        if let Some(member) = schema.get("items") {
            self.learn(member);
        }
        for keyword in ["oneOf", "anyOf", "allOf"] {
            for variant in schema[keyword].as_array().into_iter().flatten() {
                self.learn(variant);
            }
        }
    }

    pub fn add_twins(&self, value: &mut Value, zone: &Zone) {
        match value {
            Value::Array(members) => {
                for member in members {
                    self.add_twins(member, zone);
                }
            }
            Value::Object(fields) => self.add_to_fields(fields, zone),
            _ => {}
        }
    }

    fn add_to_fields(&self, fields: &mut Map<String, Value>, zone: &Zone) {
        let mut twins = Vec::new();
        for (place, (field, value)) in fields.iter_mut().enumerate() {
            if self.times.contains(field) {
                twins.push((place + 1, twin_of(field), local(value, zone)));
            } else if let Some(nested) = self.nested.get(field) {
                nested.add_twins(value, zone);
            }
        }
        for (place, field, twin) in twins.into_iter().rev() {
            fields.shift_insert(place, field, twin);
        }
    }
}

fn local(value: &Value, zone: &Zone) -> Value {
    match value {
        Value::Array(members) => members.iter().map(|member| local(member, zone)).collect(),
        Value::Object(_) => span(value).map(|span| zone.local_span(span)).into(),
        _ => time(value).map(|time| zone.local(time)).into(),
    }
}

fn span(value: &Value) -> Option<Span> {
    Some(Span::new(time(&value["from"])?, time(&value["to"])?))
}

fn time(value: &Value) -> Option<Time> {
    let instant: jiff::Timestamp = value.as_str()?.parse().ok()?;
    Some(Time(instant.as_second()))
}
