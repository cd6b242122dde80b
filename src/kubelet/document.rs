//! YAML embedded in an object, and the ways it is patched.

use serde_json::{Map, Value};

use crate::model::json::Json;

pub const LARGEST_TEXT: usize = 256 << 10;
const DEEPEST: usize = 32;
pub const MOST_NODES: usize = 20_000;

/// The documents in `text`. The error continues a sentence that starts with the field's name.
pub fn parse(text: &str) -> Result<Vec<Value>, String> {
    if text.len() > LARGEST_TEXT {
        return Err(too_large());
    }
    let options = serde_saphyr::options! {
        budget: serde_saphyr::budget! { max_depth: DEEPEST, max_nodes: MOST_NODES, max_total_scalar_bytes: 4 * LARGEST_TEXT },
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: MOST_NODES },
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        strict_booleans: true,
        with_snippet: false,
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        format!("is not YAML of at most {MOST_NODES} values and {DEEPEST} levels (line {line})")
    })
}

pub fn count_values(value: &Value) -> usize {
    1 + value.list("").iter().chain(value.entries("").map(|(_, field)| field)).map(count_values).sum::<usize>()
}

pub fn too_large() -> String {
    format!("is larger than the limit of {} KiB", LARGEST_TEXT >> 10)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lists {
    Replace,
    Append,
}

/// A merge patch, with the `$patch` directives of a strategic one.
pub fn merge(target: &mut Value, patch: &Value, lists: Lists) {
    match (target, patch) {
        (Value::Array(items), Value::Array(more)) if lists == Lists::Append => {
            for item in more {
                let is_named =
                    |known: &Value| item.entries("").all(|(field, value)| field == "$patch" || known[field] == *value);
                if item["$patch"] == "delete" {
                    items.retain(|known| !is_named(known))
                } else {
                    items.push(item.clone())
                }
            }
        }
        (target, Value::Object(changes)) => {
            if !target.is_object() || patch["$patch"] == "replace" {
                *target = Map::new().into();
            }
            for (key, change) in changes.iter().filter(|(key, _)| *key != "$patch") {
                if change.is_null() || change["$patch"] == "delete" {
                    target.as_object_mut().map(|fields| fields.remove(key));
                } else {
                    merge(&mut target[key], change, lists);
                }
            }
        }
        (target, _) => *target = patch.clone(),
    }
}

/// Applies one JSON Patch operation, and says whether it could.
///
/// The document being patched is made at boot and cannot be seen, so a missing parent is taken to be there.
pub fn patch(target: &mut Value, operation: &Value) -> bool {
    let steps: Vec<String> =
        operation.text("path").split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~")).collect();
    match operation.text("op") {
        verb @ ("add" | "replace" | "remove") if steps.len() <= DEEPEST => {
            edit(target, &steps, verb, &operation["value"]);
            true
        }
        verb => verb == "test",
    }
}

fn edit(target: &mut Value, steps: &[String], verb: &str, value: &Value) {
    let Some((step, rest)) = steps.split_first() else {
        *target = value.clone();
        return;
    };
    if target.is_null() && verb != "remove" {
        *target = if step == "-" || step == "0" { Value::Array(Vec::new()) } else { Map::new().into() };
    }
    match target {
        Value::Object(fields) if rest.is_empty() && verb == "remove" => drop(fields.remove(step)),
        Value::Object(fields) => edit(fields.entry(step).or_insert(Value::Null), rest, verb, value),
        Value::Array(items) => match (step.parse().unwrap_or(usize::MAX).min(items.len()), rest.is_empty(), verb) {
            (position, true, "add") => items.insert(position, value.clone()),
            (position, _, _) if position == items.len() => {}
            (position, true, "remove") => drop(items.remove(position)),
            (position, _, _) => edit(&mut items[position], rest, verb, value),
        },
        _ => {}
    }
}
