//! One of the autoscaler's annotations as it stands on a group, and who holds it.

use internment::ArcIntern;
use serde_json::Value;

use super::annotation::Key;
use super::json::Json;
use super::managed::{self, ManagedRecord};

#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    pub key: Key,
    pub value: ArcIntern<String>,
    /// Whether the value is the recorded one, and the topology does not set it.
    pub is_ours: bool,
    /// Cluster API puts such a value back within seconds, whoever changes it.
    pub is_set_by_topology: bool,
    /// Whether it would outlast an apply that leaves it out, as it does after a restore.
    pub has_other_manager: bool,
    /// The field managers of someone else's value.
    pub managers: ArcIntern<Vec<String>>,
}

pub(super) fn read_annotations(object: &Value, record: Option<&ManagedRecord>) -> Box<[Annotation]> {
    let read = |(name, value): (&String, &Value)| {
        let (key, value) = (name.parse().ok()?, value.as_str()?);
        let is_recorded =
            record.and_then(|record| record.annotations.get(name)).is_some_and(|recorded| recorded == value);
        let is_set_by_topology = is_set_by_topology(object, name);
        let is_ours = is_recorded && !is_set_by_topology;
        Some(Annotation {
            key,
            value: ArcIntern::from_ref(value),
            is_ours,
            is_set_by_topology,
            has_other_manager: has_other_manager(object, name),
            managers: ArcIntern::new(if is_ours { Vec::new() } else { managers_of(object, name) }),
        })
    };
    object.entries("metadata.annotations").filter_map(read).collect()
}

/// Files have no `managedFields`, but a topology gives its annotations to the Machine template too.
fn is_set_by_topology(object: &Value, annotation: &str) -> bool {
    let is_of_topology = !object.at("metadata.labels")["topology.cluster.x-k8s.io/owned"].is_null();
    let is_in_template = !object.at("spec.template.metadata.annotations")[annotation].is_null();
    is_of_topology && is_in_template || owners(object, annotation).any(|entry| entry["manager"] == "capi-topology")
}

fn owners<'a>(object: &'a Value, annotation: &str) -> impl Iterator<Item = &'a Value> {
    let field = format!("f:{annotation}");
    let entries = object.list("metadata.managedFields").iter();
    entries.filter(move |entry| !entry["fieldsV1"]["f:metadata"]["f:annotations"][&field].is_null())
}

pub(super) fn has_other_manager(object: &Value, annotation: &str) -> bool {
    let mut are_ours = owners(object, annotation)
        .map(|entry| entry["manager"] == managed::FIELD_MANAGER && entry["operation"] == "Apply");
    (are_ours.next(), are_ours.next()) != (Some(true), None)
}

fn managers_of(object: &Value, annotation: &str) -> Vec<String> {
    let mut managers: Vec<String> = owners(object, annotation).map(|entry| entry.text("manager").into()).collect();
    managers.sort();
    managers.dedup();
    managers
}
