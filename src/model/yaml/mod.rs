//! YAML that is embedded in an object.

use serde_json::Value;

use super::json;
use crate::model::limits::{Budget, Cost, Exceeded};

pub const LARGEST_TEXT: usize = 256 << 10;
pub const DEEPEST: usize = 32;
const MAX_NODES: usize = 20_000;

/// Its words continue a sentence that starts with the field's name.
#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("is larger than the limit of {} KiB", LARGEST_TEXT >> 10)]
    TooLarge,
    #[error("is not YAML of at most {MAX_NODES} values and {DEEPEST} levels (line {line})")]
    Invalid { line: u64 },
    #[error("{0}")]
    TooCostly(Exceeded),
}

/// Returns the documents in `text`.
pub fn parse(text: &str, budget: &Budget) -> Result<Vec<Value>, YamlError> {
    documents(text, budget, false)
}

/// Returns the first document, as Kubernetes' Go library reads it: `on` is true, `0644` is octal
/// and `2e+07` is whole.
pub fn parse_as_go(text: &str, budget: &Budget) -> Result<Value, YamlError> {
    let mut value = documents(text, budget, true)?
        .into_iter()
        .next()
        .unwrap_or_default();
    make_whole(&mut value);
    Ok(value)
}

fn make_whole(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            *value = json::number(number.as_f64().unwrap_or_default())
        }
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        _ => {}
    }
}

fn documents(text: &str, budget: &Budget, is_yaml_1_1: bool) -> Result<Vec<Value>, YamlError> {
    if text.len() > LARGEST_TEXT {
        return Err(YamlError::TooLarge);
    }
    budget
        .spend(Cost::Bytes, text.len())
        .map_err(YamlError::TooCostly)?;
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_nodes: MAX_NODES,
            max_total_scalar_bytes: 4 * LARGEST_TEXT,
        },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MAX_NODES },
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        strict_booleans: !is_yaml_1_1,
        legacy_octal_numbers: is_yaml_1_1,
        with_snippet: false,
    };
    let documents: Vec<Value> =
        serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
            let line = error.location().map_or(1, |location| location.line());
            YamlError::Invalid { line }
        })?;
    documents
        .iter()
        .try_for_each(|document| budget.hold(document))
        .map_err(YamlError::TooCostly)?;
    Ok(documents)
}
