//! Puts the mask in the place of a credential.

use std::{borrow::Cow, ops::Range};

use regex::Regex;

use super::names::is_macro_reference;

/// Stands where a credential was.
pub const MASK: &str = "******";

/// The places of the credentials in one text.
pub(super) type Places = Vec<Range<usize>>;

/// A quoted text, or a run of characters up to a space or a separator.
pub(super) const VALUE: &str = r#"(?:
    "(?:\\.|[^"\\])*" | '[^']*' | \{\$[^}]*\}[^\x00-\x20"',;&\]}]* | ["']?[^\x00-\x20"',;&\]}]+
)"#;

/// For a pattern whose alternatives each have the credential as their only group.
pub(super) fn captured(pattern: &Regex, text: &str) -> impl Iterator<Item = Range<usize>> {
    // Hardly any text matches, and looking for groups allocates even then.
    let matches = pattern.is_match(text).then(|| pattern.captures_iter(text));
    matches.into_iter().flatten().filter_map(|found| {
        let group = found.iter().skip(1).flatten().next()?;
        Some(group.range())
    })
}

pub(super) fn unquoted(value: &str) -> &str {
    value.trim_matches(['"', '\'', '\\'])
}

/// Quotes stay, and so does the name of a macro, which is not its value.
pub(super) fn mask(text: &str, mut places: Places) -> Cow<'_, str> {
    places.retain(|place| {
        let value = unquoted(text[place.clone()].trim());
        !value.is_empty() && value != MASK && !is_macro_reference(value)
    });
    if places.is_empty() {
        return Cow::Borrowed(text);
    }
    places.sort_by_key(|place| place.start);
    let mut masked = String::new();
    let mut reached = 0;
    for place in places {
        let place = inside_quotes(text, place);
        if place.start >= reached {
            masked.push_str(&text[reached..place.start]);
            masked.push_str(MASK);
        }
        reached = reached.max(place.end);
    }
    masked.push_str(&text[reached..]);
    Cow::Owned(masked)
}

fn inside_quotes(text: &str, place: Range<usize>) -> Range<usize> {
    let value = &text[place.clone()];
    for quote in ['"', '\''] {
        if value.len() > 1 && value.starts_with(quote) && value.ends_with(quote) {
            return place.start + 1..place.end - 1;
        }
    }
    place
}
