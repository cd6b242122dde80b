//! One of the autoscaler's annotations as it stands on a group, and who holds it.

use internment::ArcIntern;
use serde_json::Value;

use super::annotation::Key;
use super::json::Json;
use super::managed::{self, ManagedRecord};

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub key: Key,
    pub value: ArcIntern<String>,
    /// Whether the value is the recorded one, and the topology does not set it.
    pub is_ours: bool,
    /// Whether it is nodecast's, and stays although what gave it is gone.
    pub is_kept: bool,
    /// Cluster API puts such a value back within seconds, whoever changes it.
    pub is_set_by_topology: bool,
    /// Whether it would outlast an apply that leaves it out, as it does after a restore.
    pub has_other_manager: bool,
    /// Whether someone else has set the same value as nodecast, for instance in a manifest.
    pub is_claimed: bool,
    /// The field managers of someone else's value.
    pub managers: ArcIntern<Vec<String>>,
}

pub(super) fn read_annotations(
    object: &Value,
    record: Option<&ManagedRecord>,
) -> Box<[Annotation]> {
    let last_applied = last_applied(object).unwrap_or_default();
    let read = |(name, value): (&String, &Value)| {
        let (key, value) = (name.parse().ok()?, value.as_str()?);
        let is_recorded = record
            .and_then(|record| record.value(name))
            .is_some_and(|recorded| recorded == value);
        let is_set_by_topology = is_set_by_topology(object, name);
        let is_ours = is_recorded && !is_set_by_topology;
        Some(Annotation {
            key,
            value: ArcIntern::from_ref(value),
            is_ours,
            is_kept: is_ours && record.is_some_and(|record| record.kept.contains_key(name)),
            is_set_by_topology,
            has_other_manager: has_other_manager(object, name),
            is_claimed: is_ours
                && is_claimed(object, last_applied.at("metadata.annotations"), name, value),
            managers: ArcIntern::new(if is_ours {
                Vec::new()
            } else {
                managers_of(object, name)
            }),
        })
    };
    object
        .entries("metadata.annotations")
        .filter_map(read)
        .collect()
}

/// What client-side `kubectl apply` sent last.
pub fn last_applied(object: &Value) -> Option<Value> {
    serde_json::from_str(object.at("metadata.annotations")[LAST_APPLIED].as_str()?).ok()
}

/// A restore copies the whole object, with its spec and the record, and claims nothing by that.
fn is_claimed(object: &Value, applied: &Value, annotation: &str, value: &str) -> bool {
    if applied[annotation] == value && applied[managed::ANNOTATION].is_null() {
        return true;
    }
    owners(object, annotation).any(|entry| {
        let is_edit = entry["manager"] != managed::FIELD_MANAGER && !entry.has("fieldsV1.f:spec");
        (is_applier(entry) || is_edit) && !holds(entry, managed::ANNOTATION)
    })
}

/// Whether this entry of `managedFields` is of a tool that applies people's manifests.
pub fn is_applier(managed_fields: &Value) -> bool {
    let manager = managed_fields.text("manager");
    (managed_fields["operation"] == "Apply" || manager == "helm")
        && !manager.starts_with(managed::FIELD_MANAGER)
        && !manager.starts_with("capi-")
}

/// Files have no `managedFields`, but a topology gives its annotations to the Machine template too.
fn is_set_by_topology(object: &Value, annotation: &str) -> bool {
    let is_of_topology = !object.at("metadata.labels")["topology.cluster.x-k8s.io/owned"].is_null();
    let is_in_template = !object.at("spec.template.metadata.annotations")[annotation].is_null();
    is_of_topology && is_in_template
        || owners(object, annotation).any(|entry| entry["manager"] == "capi-topology")
}

fn owners<'a>(object: &'a Value, annotation: &'a str) -> impl Iterator<Item = &'a Value> {
    object
        .list("metadata.managedFields")
        .iter()
        .filter(move |entry| holds(entry, annotation))
}

fn holds(managed_fields: &Value, annotation: &str) -> bool {
    !managed_fields["fieldsV1"]["f:metadata"]["f:annotations"][format!("f:{annotation}")].is_null()
}

pub(super) fn has_other_manager(object: &Value, annotation: &str) -> bool {
    let mut are_ours = owners(object, annotation)
        .map(|entry| entry["manager"] == managed::FIELD_MANAGER && entry["operation"] == "Apply");
    (are_ours.next(), are_ours.next()) != (Some(true), None)
}

fn managers_of(object: &Value, annotation: &str) -> Vec<String> {
    let mut managers: Vec<String> = owners(object, annotation)
        .map(|entry| entry.text("manager").into())
        .collect();
    managers.sort();
    managers.dedup();
    managers
}
