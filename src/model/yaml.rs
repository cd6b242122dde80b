//! YAML that is embedded in an object.

use serde_json::Value;

use crate::limits::{Budget, Cost};

pub const LARGEST_TEXT: usize = 256 << 10;
pub const DEEPEST: usize = 32;
const MOST_NODES: usize = 20_000;

/// The documents in `text`. The error continues a sentence that starts with the field's name.
pub fn parse(text: &str, budget: &Budget) -> Result<Vec<Value>, String> {
    if text.len() > LARGEST_TEXT {
        return Err(too_large());
    }
    budget.spend(Cost::Bytes, text.len())?;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: DEEPEST, max_nodes: MOST_NODES, max_total_scalar_bytes: 4 * LARGEST_TEXT },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_NODES },
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        with_snippet: false,
    };
    let documents: Vec<Value> = serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        format!("is not YAML of at most {MOST_NODES} values and {DEEPEST} levels (line {line})")
    })?;
    documents.iter().try_for_each(|document| budget.hold(document))?;
    Ok(documents)
}

pub fn too_large() -> String {
    format!("is larger than the limit of {} KiB", LARGEST_TEXT >> 10)
}
