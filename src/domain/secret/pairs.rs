//! Credentials that follow their name: `password=…`, `"api_key": "…"`, `--token …`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{
    mask::{Places, VALUE, unquoted},
    tokens::looks_random,
};
use crate::domain::text::pattern;

/// A `sure` name means nothing but a credential. The others are everyday words too.
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?<sure> pass (?: word | wd | phrase ) | pwd | _pass | secret | community
                  | (?: api | access | secret | private | auth | account | license ) [-_.]? key )
                  | (?-u:\b) pass | token | credentials? | session [-_]? id | authorization";
    pattern(&format!(
        r#"(?xi) (?<flag> (?: ^ | [\x20"',\[] ) --? [a-z-]*? )? (?<name> {names} )
           (?<separator> (?: \\? ["'] )? [\x20\t]* (?: =>? | : ) [\x20\t]* | "?,"? | \x20+ )
           (?<value> \\"[^"]*\\" | {VALUE} )"#
    ))
});

/// What programs say about a credential, in the place where one could stand.
const STATES: &str = "yes no true false none null nil undefined empty unset missing required \
    optional option ok valid invalid expired expires expiring revoked denied granted accepted \
    rejected refused failed failure success correct incorrect wrong bad weak changed updated reset \
    rotated enabled disabled unknown error not too must cannot is was has the for from \
    authentication permission access mismatch timeout";

/// Only where the value has a credential's form: `token: expired` is prose.
pub(super) fn find_in_prose(text: &str, places: &mut Places) {
    find(text, places, is_credential_in_prose);
}

pub(super) fn find_in_code(text: &str, places: &mut Places) {
    find(text, places, |_| true);
}

fn find(text: &str, places: &mut Places, is_credential: fn(&Captures) -> bool) {
    let mut from = 0;
    while PAIR.is_match_at(text, from)
        && let Some(pair) = PAIR.captures_at(text, from)
        && let Some(value) = pair.name("value")
    {
        let is_assigned = pair["separator"].contains([':', '=']);
        let is_header = pair["name"].eq_ignore_ascii_case("authorization");
        // After a scheme such as `Basic`, the credential is the next word.
        let is_scheme = is_header && !looks_random(unquoted(value.as_str()));
        let is_pair = is_assigned || pair.name("flag").is_some();
        if is_pair && !is_scheme && !opens_a_context(text, &pair) && is_credential(&pair) {
            let escape = if value.as_str().starts_with("\\\"") {
                2
            } else {
                0
            };
            places.push(value.start() + escape..(value.end() - escape).max(value.start() + escape));
            from = value.end();
        } else {
            // What was taken for its value may be the next name.
            from = value.start();
        }
    }
}

/// In `{$DB.PASSWORD:"shop"}`, what follows the colon says which password is meant.
fn opens_a_context(text: &str, pair: &Captures) -> bool {
    let Some(separator) = pair.name("separator") else {
        return false;
    };
    let in_name = |letter: char| matches!(letter, 'A'..='Z' | '0'..='9' | '_' | '.');
    let before = text[..separator.start()].trim_end_matches(in_name);
    separator.as_str().starts_with(':') && before.ends_with("{$")
}

fn is_credential_in_prose(pair: &Captures) -> bool {
    let value = unquoted(&pair["value"]);
    let word = value.trim_end_matches(['.', ')', ':']);
    if STATES
        .split(' ')
        .any(|state| state.eq_ignore_ascii_case(word))
    {
        return false;
    }
    let is_working_folder = &pair["name"] == "PWD" && value.starts_with('/');
    if pair.name("sure").is_some() {
        return !is_working_folder;
    }
    let is_sentence = pair["separator"].starts_with(':');
    let is_count = value.chars().all(|letter| letter.is_ascii_digit());
    looks_random(value) || !(is_sentence || is_count)
}
