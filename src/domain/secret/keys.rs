//! Credentials among the arguments of an item key.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::mask::{Places, unquoted};
use crate::domain::text::pattern;

/// The keys that take a password, up to their closing bracket or the end of a text that was cut.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) (?-u:\b) (mysql|pgsql|oracle|mssql|mongodb|ceph|memcached|redis|mqtt)
           \. [A-Za-z0-9_.]+ \[ ( (?: "(?:\\.|[^"\\])*" | \[[^\]]*\] | [^\]] )* )"#,
    )
});

/// Finds keys anywhere in a text, since errors and expressions quote them.
pub(super) fn find(text: &str, places: &mut Places) {
    if !text.contains('[') || !KEY.is_match(text) {
        return;
    }
    for key in KEY.captures_iter(text) {
        let Some(list) = key.get(2) else { continue };
        let arguments = arguments(text, list.range());
        let argument = |at: usize| arguments.get(at).map_or("", |place| &text[place.clone()]);
        let positions: &[usize] = match &key[1] {
            "redis" => &[1],
            "mqtt" => &[3],
            _ if argument(0).contains("://") => &[2],
            _ if is_port(argument(1)) => &[3],
            "pgsql" if arguments.len() > 4 && may_be_port(argument(1)) => &[2, 3],
            _ => &[2],
        };
        places.extend(
            positions
                .iter()
                .filter_map(|at| arguments.get(*at).cloned()),
        );
    }
}

/// Agent 2 takes an address, a user and a password. The user parameters of the stock templates for
/// the classic agent put a port second.
fn is_port(argument: &str) -> bool {
    let argument = unquoted(argument.trim());
    let name = argument.split([':', '}']).next().unwrap_or_default();
    argument.parse::<u16>().is_ok() || (name.starts_with('{') && name.ends_with("PORT"))
}

/// A default, or a macro whose name does not tell.
fn may_be_port(argument: &str) -> bool {
    let argument = unquoted(argument.trim());
    argument.is_empty() || (argument.starts_with('{') && !argument.contains("USER"))
}

/// Splits at the commas that are outside quotes and nested brackets.
fn arguments(text: &str, list: Range<usize>) -> Vec<Range<usize>> {
    let mut arguments = Vec::new();
    let mut start = list.start;
    loop {
        start = list.end - text[start..list.end].trim_start().len();
        let end = start + argument_length(&text[start..list.end]);
        arguments.push(start..end);
        if end == list.end {
            return arguments;
        }
        start = end + 1;
    }
}

fn argument_length(rest: &str) -> usize {
    let closing = match rest.chars().next() {
        Some('"') => closing_quote(rest),
        Some('[') => rest.find(']'),
        _ => Some(0),
    };
    let Some(closing) = closing else {
        return rest.len();
    };
    rest[closing..]
        .find(',')
        .map_or(rest.len(), |comma| closing + comma)
}

fn closing_quote(quoted: &str) -> Option<usize> {
    let mut quotes = quoted.match_indices('"').skip(1).map(|(place, _)| place);
    quotes.find(|place| !quoted[..*place].ends_with('\\'))
}
