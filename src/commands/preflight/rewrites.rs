//! Rules about manifests that say v1beta2, but are still partly v1beta1.

use serde_json::{Value, json};

use super::moves::{self, FieldChange};
use super::{Check, fields, inventory, links};
use crate::model::json::{Json, select};
use crate::model::program::PROGRAM;
use crate::model::text::quoted;
use crate::model::{GroupKind, Problem, Reason, yaml};
use crate::snapshot::files::Object;

pub fn old_fields(check: &mut Check<'_>) {
    for (object, value) in check.inventory.core(&[]) {
        if &*object.version != "v1beta2" {
            continue;
        }
        for (path, change) in old_fields_in(&object.kind, &value) {
            let what = format!(
                "The field is written as in v1beta1, and the API server refuses it. {}",
                change.advice()
            );
            check.hit(object, &path, what);
        }
        for (path, text) in fields::texts_in_spec(&value, |name| name.ends_with("Seconds")) {
            // clusterctl fills a variable in before the API server sees it.
            if !text.contains("${") {
                let what = format!(
                    "v1beta2 needs a number of seconds here, not {}",
                    quoted(text)
                );
                check.hit(object, &path, what);
            }
        }
        for link in links::found_in(object, &value) {
            if !link.is_to_template() && lacks_api_group(&link.reference) {
                let what = "v1beta2 needs an apiGroup here, without a version";
                check.hit(object, &format!("{}.apiGroup", link.path), what);
            }
        }
    }
}

/// A reference that still has its `apiVersion` is reported for that field instead.
fn lacks_api_group(reference: &Value) -> bool {
    let group = reference.text("apiGroup");
    let is_missing = group.is_empty() && !reference.has("apiVersion");
    reference.has("kind") && (is_missing || group.contains('/'))
}

/// Finds the first v1beta1 field of a v1beta2 Cluster or ClusterClass. Expanding a topology would
/// not notice it, since that reads both spellings.
pub fn half_migrated(object: &Object) -> Option<Problem> {
    let scope = match object.kind.kind() {
        "Cluster" => "spec.topology",
        "ClusterClass" => "spec",
        _ => return None,
    };
    if !inventory::is_core(&object.kind) || &*object.version != "v1beta2" {
        return None;
    }
    let value = object.value();
    if !value.has(scope) {
        return None;
    }
    let (path, change) = old_fields_in(&object.kind, &value)
        .into_iter()
        .find(|(path, _)| path.starts_with(scope))?;
    let what = format!("{path} is written as in v1beta1, and {}", change.advice());
    let remedy = format!("Rewrite it; {PROGRAM} preflight lists all such fields");
    Some(Problem::new(Reason::TopologyInvalid, what, remedy).within(object.title()))
}

fn old_fields_in(kind: &GroupKind, object: &Value) -> Vec<(String, FieldChange)> {
    let mut found = Vec::new();
    for (pattern, change) in moves::changed_fields(kind) {
        for (path, value) in select(object, &pattern) {
            if change.applies_to(value) {
                found.push((path, change));
            }
        }
    }
    found
}

pub fn old_patches(check: &mut Check<'_>) {
    for (object, class) in check.inventory.core(&["ClusterClass"]) {
        for (place, definition) in select(&class, "spec.patches[].definitions[]") {
            let kind = GroupKind::of(&definition["selector"]);
            let (_, version) = definition["selector"].group_version();
            if !inventory::is_core(&kind) || version != "v1beta2" {
                continue;
            }
            for (position, operation) in definition.list("jsonPatches").iter().enumerate() {
                for (field, change) in old_fields_in(&kind, &written_by(operation, &class)) {
                    let what = format!(
                        "The patch writes {field} as in v1beta1. {}",
                        change.advice()
                    );
                    check.hit(object, &format!("{place}.jsonPatches[{position}]"), what);
                }
            }
        }
    }
}

/// Makes a template that holds only what the operation writes.
fn written_by(operation: &Value, class: &Value) -> Value {
    let path = operation.text("path");
    let steps: Vec<_> = path.split('/').skip(1).take(yaml::DEEPEST).collect();
    let mut value = written_value(operation, class);
    for step in steps.into_iter().rev() {
        value = match step {
            "-" | "0" => json!([value]),
            _ => json!({step: value}),
        };
    }
    value
}

/// Guesses the shape of the operation's value without running it. `true` stands for any scalar.
fn written_value(operation: &Value, class: &Value) -> Value {
    if let Some(value) = operation.get("value") {
        return value.clone();
    }
    if let Some(template) = operation.at("valueFrom.template").as_str() {
        return template_shape(template);
    }
    let variable = class
        .list("spec.variables")
        .iter()
        .find(|variable| variable["name"] == *operation.at("valueFrom.variable"));
    match variable {
        Some(variable) if variable.at("schema.openAPIV3Schema.type") == "object" => json!({}),
        _ => json!(true),
    }
}

/// Reads a Go template as YAML. Lines that are only actions are dropped, and any other action
/// reads as a word.
fn template_shape(template: &str) -> Value {
    let lines: Vec<_> = template
        .lines()
        .filter(|line| !is_only_actions(line))
        .collect();
    let mut text = String::new();
    for part in lines.join("\n").split("{{") {
        match part.split_once("}}") {
            Some((_action, rest)) => text += &format!("x{rest}"),
            None => text += part,
        }
    }
    match yaml::parse_as_go(&text, &Default::default()) {
        Ok(shape) if !shape.is_null() => shape,
        _ => json!(true),
    }
}

fn is_only_actions(line: &str) -> bool {
    let line = line.trim();
    line.starts_with("{{") && line.ends_with("}}") && !line.contains("}}:")
}
