//! The conditions of Cluster API's objects. Each API version keeps the other's sort in a field of its own.

use serde_json::Value;

use super::json::Json;
use super::text::{clipped, joined};

const NEWER_FIRST: [&str; 3] = [
    "status.v1beta2.conditions",
    "status.conditions",
    "status.deprecated.v1beta1.conditions",
];
const LONGEST_QUOTE: usize = 400;

/// The newer sort comes first.
pub fn all(object: &Value) -> impl Iterator<Item = &Value> {
    NEWER_FIRST.iter().flat_map(|path| object.list(path))
}

pub fn find<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    all(object).find(|condition| condition["type"] == name)
}

/// The condition, if it is there and not True.
pub fn unmet<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    find(object, name).filter(|condition| condition["status"] != "True")
}

pub fn holding<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    find(object, name).filter(|condition| condition["status"] == "True")
}

/// Its message on one line, or else its reason.
pub fn words(condition: &Value) -> String {
    let text = Some(condition.text("message"))
        .filter(|message| !message.is_empty())
        .unwrap_or(condition.text("reason"));
    let lines = text
        .lines()
        .map(|line| line.trim().trim_start_matches("* "))
        .filter(|line| !line.is_empty());
    clipped(
        &joined(lines.take(20), "; ").replace(":; ", ": "),
        LONGEST_QUOTE,
    )
}
