//! Misspellings in the names of the fields that a forecast depends on. Any other unknown field may be a later release's.

use serde_json::Value;

use super::json::{self, Json};

/// `fields` has, for each pattern of [`json::select`], the names that are read there.
pub fn check(object: &Value, fields: &[(&str, &str)]) -> Result<(), String> {
    for (pattern, known) in fields {
        for (path, parent) in json::select(object, pattern) {
            if let Some((found, meant)) = parent
                .entries("")
                .find_map(|(name, _)| Some((name, meant(name, known)?)))
            {
                return Err(format!(
                    "{path} has the unknown field {found}, where {meant} should be"
                ));
            }
        }
    }
    Ok(())
}

/// Whether it has a character that no Kind has.
pub fn is_impossible_kind(kind: &str) -> bool {
    !kind.bytes().all(|byte| byte.is_ascii_graphic())
}

/// The one of the `known` names that this one misses by its case or by one letter.
pub fn meant<'a>(name: &str, known: &'a str) -> Option<&'a str> {
    let is_near = |known: &&str| {
        name.len().abs_diff(known.len()) <= 1
            && strsim::osa_distance(&name.to_ascii_lowercase(), &known.to_ascii_lowercase()) <= 1
    };
    known
        .split(' ')
        .all(|known| known != name)
        .then(|| known.split(' ').find(is_near))
        .flatten()
}
