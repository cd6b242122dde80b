//! Decodes Kubernetes' own types from JSON text, and names the field at which that fails.
//!
//! The field is found from the error's position. A deserializer that tracked the path would be
//! slower, and a second deserializer for failures would compile each of these large types twice.

use std::fmt;

use serde::de::DeserializeOwned;

use crate::model::json::{field_path, without_position};

#[derive(Debug)]
pub struct ParseError {
    /// It is empty if the whole object is at fault.
    path: String,
    message: String,
}

impl ParseError {
    /// Makes the path start at the object of which the text was the part at `parent`.
    pub fn below(mut self, parent: &str) -> Self {
        self.path = field_path(parent, &self.path).trim_end_matches('.').into();
        self
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ParseError {}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ParseError> {
    serde_json::from_str(text).map_err(|error| locate(&error, text))
}

fn locate(error: &serde_json::Error, text: &str) -> ParseError {
    let message = without_position(error);
    let earlier_lines = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let offset = earlier_lines.map(str::len).sum::<usize>() + error.column();
    let path = path_at_end(&text.as_bytes()[..offset.min(text.len())]);
    ParseError { path, message }
}

enum Step<'a> {
    /// A map, with the key of the entry that is being read.
    Field(Option<&'a [u8]>),
    Item(usize),
}

/// The path of the value in or after which a document is cut off.
fn path_at_end(mut json: &[u8]) -> String {
    let mut steps = Vec::new();
    while let Some(byte) = json.split_off_first() {
        match (byte, steps.last_mut()) {
            (b'{', _) => steps.push(Step::Field(None)),
            (b'[', _) => steps.push(Step::Item(0)),
            (b'}' | b']', _) => drop(steps.pop()),
            (b',', Some(Step::Field(key))) => *key = None,
            (b',', Some(Step::Item(index))) => *index += 1,
            (b'"', Some(Step::Field(key @ None))) => *key = Some(take_string(&mut json)),
            (b'"', _) => drop(take_string(&mut json)),
            _ => {}
        }
    }
    let mut path = String::new();
    for step in steps {
        match step {
            Step::Field(Some(key)) => path = field_path(&path, &String::from_utf8_lossy(key)),
            Step::Field(None) => {}
            Step::Item(index) => path = format!("{path}[{index}]"),
        }
    }
    path
}

/// Takes the rest of a string, and its closing quote, off the start of `json`.
fn take_string<'a>(json: &mut &'a [u8]) -> &'a [u8] {
    let mut length = 0;
    while length < json.len() && json[length] != b'"' {
        length += if json[length] == b'\\' { 2 } else { 1 };
    }
    let string = json.get(..length).unwrap_or(json);
    *json = json.get(length + 1..).unwrap_or_default();
    string
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::PodTemplateSpec;

    use crate::model::testing::yaml;

    #[test]
    fn an_error_names_its_field_however_the_text_is_laid_out() {
        for (template, expected) in [
            ("{spec: {priority: high}}", "spec.priority: invalid type"),
            ("{spec: {priority: [1]}}", "spec.priority: invalid type"),
            (
                "{spec: {priority: 9999999999}}",
                "spec.priority: invalid value",
            ),
            (
                "{spec: {containers: {a: b}}}",
                "spec.containers: invalid type",
            ),
            (
                "{spec: {containers: [{}, 1]}}",
                "spec.containers[1]: invalid type",
            ),
            (
                r#"{spec: {containers: [{args: ['é"{[,\', b]}, {name: 1}]}}"#,
                "spec.containers[1].name: invalid type",
            ),
            (
                "{spec: {containers: [{livenessProbe: {httpGet: {port: [1]}}}]}}",
                "spec.containers[0].livenessProbe.httpGet.port",
            ),
            (
                "{spec: {overhead: {cpu: {}}}}",
                "spec.overhead.cpu: invalid type",
            ),
            (
                "{metadata: {labels: {a: b, c: 1}}}",
                "metadata.labels.c: invalid type",
            ),
            (
                "{metadata: {creationTimestamp: now}}",
                "metadata.creationTimestamp: ",
            ),
            ("7", "invalid type"),
        ] {
            let template = yaml(template);
            for text in [format!("{template}"), format!("{template:#}")] {
                let error = super::parse::<PodTemplateSpec>(&text)
                    .unwrap_err()
                    .to_string();
                assert!(error.starts_with(expected), "{error}");
                assert!(!error.contains(" at line "), "{error}");
            }
        }
    }
}
