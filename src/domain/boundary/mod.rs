//! What may leave the server: nothing about a host outside the allowed groups, and no credential.

mod ceiling;
mod keys;
mod release;
mod secrets;

pub use ceiling::{Ceiling, GroupSelection};
pub use release::{Clearance, Outsiders, release_item, withhold_references};
pub use secrets::{is_secret_name, mask_in_place, mask_json, mask_text, names_secret_macro};

/// Stands where a credential was.
pub const MASK: &str = "******";
/// Stands where something about an outside host was.
pub const WITHHELD: &str = "[withheld]";
