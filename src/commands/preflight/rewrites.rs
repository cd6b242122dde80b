//! Rules about manifests that say v1beta2, but are still partly v1beta1.

use serde_json::{Value, json};

use super::moves::{self, FieldChange};
use super::{Check, fields, inventory, links};
use crate::model::json::{Json, select};
use crate::model::text::quoted;
use crate::model::{GroupKind, Problem, Reason};
use crate::snapshot::files::Object;

pub fn old_fields(check: &mut Check<'_>) {
    for (object, value) in check
        .inventory
        .core(&[])
        .filter(|(object, _)| &*object.version == "v1beta2")
    {
        for (path, change) in found_in(&object.kind, &value) {
            check.hit(
                object,
                &path,
                format_args!(
                    "The field is written as in v1beta1, and the API server refuses it. {}",
                    change.advice()
                ),
            );
        }
        fields::visit_texts(
            &value["spec"],
            "spec",
            |name| name.ends_with("Seconds"),
            &mut |path, text| {
                // clusterctl fills a variable in before the API server sees it.
                if !text.contains("${") {
                    check.hit(
                        object,
                        path,
                        format_args!(
                            "v1beta2 needs a number of seconds here, not {}",
                            quoted(text)
                        ),
                    );
                }
            },
        );
        for link in links::of(object, &value)
            .iter()
            .filter(|link| !link.is_to_template() && link.reference.has("kind"))
        {
            let group = link.reference.text("apiGroup");
            if group.contains('/') || group.is_empty() && !link.reference.has("apiVersion") {
                check.hit(
                    object,
                    &format!("{}.apiGroup", link.path),
                    "v1beta2 needs an apiGroup here, without a version",
                );
            }
        }
    }
}

/// The first such field of a v1beta2 Cluster or ClusterClass, whose expansion reads both spellings.
pub fn half_migrated(object: &Object) -> Option<Problem> {
    let is_topology = ["Cluster", "ClusterClass"].contains(&object.kind.kind())
        && inventory::is_core(&object.kind);
    let value = (is_topology && &*object.version == "v1beta2").then(|| object.value())?;
    let (path, change) = found_in(&object.kind, &value)
        .into_iter()
        .find(|(path, _)| {
            path.starts_with("spec.topology") || object.kind.kind() == "ClusterClass"
        })?;
    let what = format!(
        "{}: {path} is written as in v1beta1, and {}",
        object.title(),
        change.advice()
    );
    Some(Problem::new(
        Reason::TopologyInvalid,
        what,
        "Rewrite it; nodecast preflight lists all such fields",
    ))
}

fn found_in(kind: &GroupKind, object: &Value) -> Vec<(String, FieldChange)> {
    let found = |(pattern, change): (String, FieldChange)| {
        select(object, &pattern)
            .into_iter()
            .filter(move |(_, value)| change.applies_to(value))
            .map(move |(path, _)| (path, change))
    };
    moves::of(kind).flat_map(found).collect()
}

pub fn old_patches(check: &mut Check<'_>) {
    for (object, class) in check.inventory.core(&["ClusterClass"]) {
        for (place, definition) in select(&class, "spec.patches[].definitions[]") {
            let kind = GroupKind::of(&definition["selector"]);
            if !inventory::is_core(&kind) || definition["selector"].group_version().1 != "v1beta2" {
                continue;
            }
            for (position, operation) in definition.list("jsonPatches").iter().enumerate() {
                for (field, change) in found_in(&kind, &written_by(operation, &class)) {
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

/// A template that holds only what the operation writes, as far as its shape can be told without running it.
fn written_by(operation: &Value, class: &Value) -> Value {
    let variable = class
        .list("spec.variables")
        .iter()
        .find(|variable| variable["name"] == *operation.at("valueFrom.variable"));
    let value = match (
        operation.get("value"),
        operation.at("valueFrom.template").as_str(),
    ) {
        (Some(value), _) => value.clone(),
        (_, Some(template)) => shape(template),
        _ if variable
            .is_some_and(|variable| variable.at("schema.openAPIV3Schema.type") == "object") =>
        {
            json!({})
        }
        _ => true.into(),
    };
    let steps = operation
        .text("path")
        .split('/')
        .skip(1)
        .take(crate::model::yaml::DEEPEST)
        .collect::<Vec<_>>();
    steps.into_iter().rfold(value, |inner, step| {
        if step == "-" || step == "0" {
            json!([inner])
        } else {
            json!({step: inner})
        }
    })
}

/// Lines that are only actions are dropped, and any other action reads as a word.
fn shape(template: &str) -> Value {
    let is_only_actions = |line: &&str| {
        line.trim().starts_with("{{") && line.trim().ends_with("}}") && !line.contains("}}:")
    };
    let lines: Vec<_> = template
        .lines()
        .filter(|line| !is_only_actions(line))
        .collect();
    let text: String = lines
        .join("\n")
        .split("{{")
        .map(|part| {
            part.split_once("}}")
                .map_or(part.to_owned(), |(_, rest)| format!("x{rest}"))
        })
        .collect();
    crate::model::yaml::parse_as_go(&text, &Default::default())
        .ok()
        .filter(|shape| !shape.is_null())
        .unwrap_or(true.into())
}
