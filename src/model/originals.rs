//! `nodecast.dev/adopted`: the values that annotations had before `adopt` took them, for `Remove` to put back.
//!
//! This is a stored format: a JSON object, by the annotations' full names. It is apart from the record and has a field
//! manager of its own, because release 0.2 drops all that it does not know from both of those.

use std::collections::BTreeMap;

use super::annotation::Key;

pub const ANNOTATION: &str = "nodecast.dev/adopted";
pub const FIELD_MANAGER: &str = "nodecast-adopted";

/// A key has no value if release 0.1 or 0.2 adopted it, since those kept none.
pub type Originals = BTreeMap<Key, Option<String>>;

/// Damaged text has no values. The record still says which keys were adopted.
pub fn parse(text: &str) -> Originals {
    let by_name: BTreeMap<String, Option<String>> = serde_json::from_str(text).unwrap_or_default();
    by_name
        .into_iter()
        .filter_map(|(name, value)| Some((name.parse().ok()?, value)))
        .collect()
}

pub fn to_text(originals: &Originals) -> String {
    let by_name: BTreeMap<_, _> = originals
        .iter()
        .map(|(key, value)| (key.full_name(), value))
        .collect();
    serde_json::json!(by_name).to_string()
}
