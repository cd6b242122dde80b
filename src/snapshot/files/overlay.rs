//! Files laid over a cluster's objects, as applying them would.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{FileError, Object, Objects};
use crate::forecast::profile::Profiles;
use crate::model::json::Json;
use crate::model::{GroupKind, ObjectKey, is_applier, last_applied, managed};
use crate::snapshot::topology::Worker;

/// A cluster as it is, and as it would be.
pub struct Overlay {
    pub before: Objects,
    pub after: Objects,
    files: Objects,
    source: Arc<str>,
}

impl Overlay {
    /// An object without a namespace goes to `namespace`.
    pub fn new(given: &Objects, namespace: &str) -> Result<Self, FileError> {
        let mut files = Objects::default();
        for object in given.all() {
            if object.kind.group().ends_with("cluster.x-k8s.io") {
                object.check_filled_in(&Profiles::for_kind(&object.kind, std::iter::empty()))?;
            }
            let mut value = object.value();
            if object.is_namespace_assumed {
                value["metadata"]["namespace"] = namespace.into();
            }
            if let Some(object) = object_in(&object.file, value) {
                files.insert(object);
            }
        }
        Ok(Self {
            before: Objects::default(),
            after: files.clone(),
            files,
            source: "the cluster".into(),
        })
    }

    pub fn add_live(&mut self, live: Value) {
        let changed = self
            .files
            .get(&GroupKind::of(&live), &ObjectKey::of(&live))
            .and_then(|file| {
                let mut changed = object_in(&file.file, applied(&live, &file.value()))?;
                changed.sets_replicas = file.sets_replicas;
                Some(changed)
            });
        if let Some(object) = object_in(&self.source, live) {
            self.after.insert(changed.unwrap_or_else(|| object.clone()));
            self.before.insert(object);
        }
    }
}

fn object_in(file: &Arc<str>, value: Value) -> Option<Object> {
    let mut object = Object::from_value(value)?;
    object.file = file.clone();
    Some(object)
}

/// Returns what the live object would be once the file is applied.
fn applied(live: &Value, file: &Value) -> Value {
    let mut result = live.clone();
    for entry in live.list("metadata.managedFields") {
        if is_applier(entry) {
            remove_applied(&mut result, &released_fields(live, entry));
        }
    }
    if let Some(earlier) = last_applied(live) {
        remove_applied(&mut result, &earlier);
    }
    // Two versions of a spec cannot be merged.
    if live["apiVersion"] != file["apiVersion"] {
        result["spec"] = json!({"replicas": live.at("spec.replicas")});
    }
    json_patch::merge(
        &mut result,
        &json!({"apiVersion": file["apiVersion"], "spec": file.get("spec").unwrap_or(&json!({}))}),
    );
    for field in ["labels", "annotations"] {
        if file["metadata"].has(field) {
            json_patch::merge(&mut result["metadata"][field], &file["metadata"][field]);
        }
    }
    // The provider would work the capacity out again.
    if result["spec"] != live["spec"] && live.has("status.capacity") {
        result["status"] = Value::Null;
    }
    result
}

/// Returns the fields that go when this manager no longer applies them. Server-side apply leaves
/// what another manager holds too.
fn released_fields(live: &Value, manager: &Value) -> Value {
    let mut fields = owned_fields(&manager["fieldsV1"]);
    let entries = live.list("metadata.managedFields").iter();
    let own = entries.filter(|entry| {
        entry["manager"] == managed::FIELD_MANAGER && manager["operation"] == "Apply"
    });
    for entry in own {
        remove_applied(&mut fields, &owned_fields(&entry["fieldsV1"]));
    }
    fields
}

/// Turns `fieldsV1` into a tree of field names, in which a list counts as one field.
fn owned_fields(fields: &Value) -> Value {
    let named = fields
        .entries("")
        .filter_map(|(key, inner)| Some((key.strip_prefix("f:")?, owned_fields(inner))));
    named.collect()
}

/// What was applied earlier goes, unless it is applied again. What others have set stays.
fn remove_applied(object: &mut Value, earlier: &Value) {
    for pointer in ["/spec", "/metadata/labels", "/metadata/annotations"] {
        if let Some(part) = object.pointer_mut(pointer)
            && let Some(earlier) = earlier.pointer(pointer)
        {
            remove(part, earlier);
        }
    }
}

fn remove(value: &mut Value, earlier: &Value) {
    let Some(fields) = value.as_object_mut() else {
        return;
    };
    for (name, inner) in earlier.entries("") {
        let Some(field) = fields.get_mut(name) else {
            continue;
        };
        remove(field, inner);
        if field.as_object().is_none_or(serde_json::Map::is_empty) {
            fields.remove(name);
        }
    }
}

/// Turns `worker` into the real group, with whatever has changed since `was`. A template that does
/// not change stays the real one.
pub(super) fn onto_real_group(
    worker: &mut Worker,
    was: Option<&Worker>,
    mut real: Value,
    is_pinned: bool,
) {
    let links = [
        "/spec/template/spec/infrastructureRef",
        "/spec/template/spec/bootstrap/configRef",
    ];
    let current = links.map(|pointer| real.pointer(pointer).cloned());
    let replicas = real.at("spec.replicas").clone();
    if let Some(was) = was {
        if was.caveats == worker.caveats {
            worker
                .copies
                .retain(|copy| !was.copies.iter().any(|old| old.object == copy.object));
        }
        remove_applied(&mut real, &was.group);
    }
    json_patch::merge(&mut real, &worker.group);
    for (pointer, link) in links.into_iter().zip(current) {
        let is_copied = worker.copies.iter().any(|copy| copy.pointer == pointer);
        let link = if is_copied {
            worker.group.pointer(pointer).cloned()
        } else {
            link
        };
        if let Some(place) = real.pointer_mut(pointer) {
            *place = link.unwrap_or_default();
        }
    }
    if !is_pinned {
        real["spec"]["replicas"] = replicas;
    }
    worker.group = real;
}
