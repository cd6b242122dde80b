//! Lenient reads of other people's objects: a field of the wrong type reads as absent.

use std::hash::{DefaultHasher, Hash, Hasher};

use k8s_openapi::jiff::Timestamp;
use ring::digest::SHA256;
use serde::Deserialize;
use serde_json::Value;

pub trait Json {
    /// The value at a dotted path, or null.
    fn at(&self, path: &str) -> &Value;

    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    fn list(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn entries(&self, path: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.at(path).as_object().into_iter().flatten()
    }

    fn has(&self, path: &str) -> bool {
        !self.at(path).is_null()
    }

    fn time(&self, path: &str) -> Option<Timestamp> {
        self.text(path).parse().ok()
    }

    /// The API group and version of an object, or of a reference that has an `apiVersion`.
    fn group_version(&self) -> (&str, &str) {
        let api_version = self.text("apiVersion");
        api_version.split_once('/').unwrap_or(("", api_version))
    }
}

impl Json for Value {
    fn at(&self, path: &str) -> &Value {
        // On short steps, an array is a much quicker pattern than a lone character.
        path.split(['.'])
            .filter(|step| !step.is_empty())
            .fold(self, |value, step| &value[step])
    }
}

/// Decodes strictly. The error names the field, below `root`.
pub fn decode<'a, T: Deserialize<'a>>(value: &'a Value, root: &str) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = format!("{root}.{}", error.path());
        format!("{}: {}", path.trim_matches('.'), error.inner())
    })
}

/// The error's message, without the line and the column at its end.
pub fn without_position(error: &serde_json::Error) -> String {
    let position = format!(" at line {} column {}", error.line(), error.column());
    error.to_string().replace(&position, "")
}

/// Removes null fields, as the API server does.
pub fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// A string, number or boolean as text.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// As Go writes a float64: a whole one has no fraction.
pub fn number(float: f64) -> Value {
    if float.fract() == 0.0 && float.abs() < 9e15 {
        (float as i64).into()
    } else {
        float.into()
    }
}

/// A digest that may be stored: it is the same in every release.
pub fn digest(text: &str) -> String {
    sha256(text.as_bytes())[..16].to_owned()
}

/// The SHA-256 digest, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&SHA256, bytes);
    let digits = digest
        .as_ref()
        .iter()
        .flat_map(|byte| [byte / 16, byte % 16]);
    digits
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// A digest for comparisons within one process.
pub fn fingerprint(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The path of a field of the object at `path`, which is empty for the root.
pub fn field_path(path: &str, name: &str) -> String {
    if path.is_empty() {
        name.to_owned()
    } else {
        format!("{path}.{name}")
    }
}

/// Finds the values at a dotted path, in which `[]` stands for every item of a list.
///
/// Each value comes with its own path.
pub fn select<'a>(value: &'a Value, pattern: &str) -> Vec<(String, &'a Value)> {
    let mut found = vec![(String::new(), value)];
    for step in pattern.split('.') {
        let name = step.trim_end_matches("[]");
        for (path, parent) in std::mem::take(&mut found) {
            let path = field_path(&path, name);
            let field = &parent[name];
            if step.ends_with("[]") {
                for (index, item) in field.list("").iter().enumerate() {
                    found.push((format!("{path}[{index}]"), item));
                }
            } else if !field.is_null() {
                found.push((path, field));
            }
        }
    }
    found
}
