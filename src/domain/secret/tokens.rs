//! Credentials that give themselves away by their form, in any kind of text.

use std::sync::LazyLock;

use regex::Regex;

use super::mask::{Places, captured};
use crate::domain::text::pattern;

/// Of the tokens that `EVIDENT` knows with nothing beside them.
pub(super) const SHORTEST_ALONE: usize = 20;

static EVIDENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xi)
          :// [^/:@\x00-\x20]* : ([^/\x00-\x20]+) @
        | authorization \\?["']? [\x20\t]* [:=] [\x20\t]* \\?["']?
          (?: basic | bearer | digest | negotiate | ntlm | token | apikey ) \x20+
          ([^\x00-\x20"',;\\]+)
        | cookie : \x20* ([^\r\n"\x20]+ = [^\r\n"]*)
        | identified \x20 by \x20 ( '[^']*' | "[^"]*" )
        | [?&] (?: key | sig | signature | auth ) = ([^&\x00-\x20"',\]]+)
        | hooks\.slack\.com/services/ ([a-z0-9/]+)
        | api\.telegram\.org/bot ([0-9]+:[a-z0-9_-]+)
        | (?-i: ( eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{16,}
                | AKIA[A-Z0-9]{16}
                | (?: gh[pousr]_ | glpat- | xox[abps]- ) [A-Za-z0-9_-]{20,} ) )
        | PRIVATE\x20KEY----- ((?s:.)+?) (?: -----END | $ )"#,
    )
});

static BEARER: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)bearer +([a-z0-9._~+/=-]{12,})"));

pub(super) fn find(text: &str, places: &mut Places) {
    places.extend(captured(&EVIDENT, text));
    let bearers = captured(&BEARER, text);
    places.extend(bearers.filter(|place| looks_random(&text[place.clone()])));
}

/// Whether a value is neither a word nor a small number.
pub(super) fn looks_random(value: &str) -> bool {
    const SHORTEST: usize = 6;
    const LONGEST_WORD: usize = 16;
    let value = value.trim_end_matches(['.', ')', ':', '!', '?']);
    let is_word = value
        .chars()
        .all(|letter| letter.is_alphabetic() || "-_".contains(letter));
    let has_inner_capital = value.chars().skip(1).any(char::is_uppercase);
    let mixes_case = has_inner_capital && value.chars().any(char::is_lowercase);
    value.len() >= SHORTEST && (!is_word || mixes_case || value.chars().count() > LONGEST_WORD)
}
