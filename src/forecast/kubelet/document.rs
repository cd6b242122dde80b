//! The ways that a configuration document is patched.

use serde_json::{Map, Value};

use crate::model::json::Json;
use crate::model::limits::{Budget, Cost, Exceeded, VALUES_IN_A_MAP, count_values};
use crate::model::yaml::DEEPEST;

#[derive(Clone, Copy)]
pub enum Lists<'a> {
    Replace,
    /// Deleting from a list is quadratic, and stops once the budget is spent.
    Append(&'a Budget),
}

/// A merge patch, with the `$patch` directives of a strategic one.
pub fn merge(target: &mut Value, patch: &Value, lists: Lists<'_>) {
    match (target, patch, lists) {
        (Value::Array(items), Value::Array(more), Lists::Append(budget)) => {
            for item in more {
                let is_named = |known: &Value| {
                    item.entries("")
                        .all(|(field, value)| field == "$patch" || known[field] == *value)
                };
                if item["$patch"] != "delete" {
                    items.push(item.clone());
                } else if budget
                    .spend(Cost::Steps, count_values(item).saturating_mul(items.len()))
                    .is_ok()
                {
                    items.retain(|known| !is_named(known));
                }
            }
        }
        (target, Value::Object(changes), _) => {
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
        (target, ..) => *target = patch.clone(),
    }
}

/// Applies one JSON Patch operation, and says whether it could.
///
/// The document being patched is made at boot and cannot be seen, so a missing parent is taken to be there.
pub fn patch(target: &mut Value, operation: &Value, budget: &Budget) -> Result<bool, Exceeded> {
    let steps = operation.text("path").split('/').skip(1).take(DEEPEST + 1);
    let steps: Vec<String> = steps
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect();
    match operation.text("op") {
        verb @ ("add" | "replace" | "remove") if steps.len() <= DEEPEST => {
            budget.spend(
                Cost::Values,
                steps.len() * VALUES_IN_A_MAP + count_values(&operation["value"]),
            )?;
            edit(target, &steps, verb, &operation["value"]);
            Ok(true)
        }
        verb => Ok(verb == "test"),
    }
}

fn edit(target: &mut Value, steps: &[String], verb: &str, value: &Value) {
    let Some((step, rest)) = steps.split_first() else {
        *target = value.clone();
        return;
    };
    if target.is_null() && verb != "remove" {
        *target = if step == "-" || step == "0" {
            Value::Array(Vec::new())
        } else {
            Map::new().into()
        };
    }
    match target {
        Value::Object(fields) if rest.is_empty() && verb == "remove" => drop(fields.remove(step)),
        Value::Object(fields) => edit(fields.entry(step).or_insert(Value::Null), rest, verb, value),
        Value::Array(items) => match (
            step.parse().unwrap_or(usize::MAX).min(items.len()),
            rest.is_empty(),
            verb,
        ) {
            (position, true, "add") => items.insert(position, value.clone()),
            (position, _, _) if position == items.len() => {}
            (position, true, "remove") => drop(items.remove(position)),
            (position, _, _) => edit(&mut items[position], rest, verb, value),
        },
        _ => {}
    }
}
