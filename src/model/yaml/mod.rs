//! YAML, as Go programs read it. The functions here are for YAML that is embedded in an object.

mod error;
mod events;
mod reader;
mod scalar;

use serde_json::Value;

pub use self::error::{Fault, InvalidYaml};
pub use self::events::Limits;
pub use self::reader::{Fields, RepeatedKeys, YamlReader};
pub use self::scalar::ScalarRules;
use crate::model::limits::{Budget, Cost, Exceeded};

pub const LARGEST_TEXT: usize = 256 << 10;
pub const DEEPEST: usize = 32;
const MAX_NODES: usize = 20_000;
const LIMITS: Limits = Limits {
    depth: DEEPEST,
    values: MAX_NODES,
    values_from_aliases: MAX_NODES,
    bytes_from_aliases: 3 * LARGEST_TEXT,
};

/// Its words continue a sentence that starts with the field's name.
#[derive(Debug, thiserror::Error)]
pub enum YamlError {
    #[error("is larger than the limit of {} KiB", LARGEST_TEXT >> 10)]
    TooLarge,
    #[error("is not YAML of at most {MAX_NODES} values and {DEEPEST} levels (line {line})")]
    Invalid { line: usize },
    #[error("{0}")]
    TooCostly(Exceeded),
}

/// Returns the documents in `text` that are not empty.
pub fn parse(text: &str, budget: &Budget) -> Result<Vec<Value>, YamlError> {
    documents(text, budget, ScalarRules::StrictBooleans)
}

/// Returns the first document, as Kubernetes' Go library reads it: `on` is true, `0644` is octal
/// and `2e+07` is whole.
pub fn parse_as_go(text: &str, budget: &Budget) -> Result<Value, YamlError> {
    let documents = documents(text, budget, ScalarRules::Kubernetes)?;
    Ok(documents.into_iter().next().unwrap_or_default())
}

fn documents(text: &str, budget: &Budget, rules: ScalarRules) -> Result<Vec<Value>, YamlError> {
    if text.len() > LARGEST_TEXT {
        return Err(YamlError::TooLarge);
    }
    budget
        .spend(Cost::Bytes, text.len())
        .map_err(YamlError::TooCostly)?;
    let mut reader = YamlReader::new(text, rules, RepeatedKeys::LastWins, LIMITS);
    let mut documents = Vec::new();
    while let Some(document) = reader
        .document(None)
        .map_err(|error| YamlError::Invalid { line: error.line })?
    {
        if !document.is_null() {
            budget.hold(&document).map_err(YamlError::TooCostly)?;
            documents.push(document);
        }
    }
    Ok(documents)
}
