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
            from(&object.file, value).map(|object| files.insert(object));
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
                let mut changed = from(&file.file, applied(&live, &file.value()))?;
                changed.sets_replicas = file.sets_replicas;
                Some(changed)
            });
        if let Some(object) = from(&self.source, live) {
            self.after.insert(changed.unwrap_or_else(|| object.clone()));
            self.before.insert(object);
        }
    }
}

fn from(file: &Arc<str>, value: Value) -> Option<Object> {
    let mut object = Object::from_value(value)?;
    object.file = file.clone();
    Some(object)
}

fn applied(live: &Value, file: &Value) -> Value {
    let mut result = live.clone();
    let appliers = live
        .list("metadata.managedFields")
        .iter()
        .filter(|entry| is_applier(entry));
    let owned = appliers.map(|entry| released_fields(live, entry));
    owned
        .chain(last_applied(live))
        .for_each(|earlier| remove_applied(&mut result, &earlier));
    // Two versions of a spec cannot be merged.
    if live["apiVersion"] != file["apiVersion"] {
        result["spec"] = json!({"replicas": live.at("spec.replicas")});
    }
    json_patch::merge(
        &mut result,
        &json!({"apiVersion": file["apiVersion"], "spec": file.get("spec").unwrap_or(&json!({}))}),
    );
    for field in ["labels", "annotations"]
        .into_iter()
        .filter(|field| file["metadata"].has(field))
    {
        json_patch::merge(&mut result["metadata"][field], &file["metadata"][field]);
    }
    // A provider works it out again.
    if result["spec"] != live["spec"] && live.has("status.capacity") {
        result["status"] = Value::Null;
    }
    result
}

/// What goes when this manager no longer applies it. Server-side apply leaves what another manager holds too.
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

/// A list counts as one field.
fn owned_fields(fields: &Value) -> Value {
    let named = fields
        .entries("")
        .filter_map(|(key, inner)| Some((key.strip_prefix("f:")?, owned_fields(inner))));
    named.collect()
}

/// What was applied earlier goes, unless it is applied again. What others have set stays.
fn remove_applied(object: &mut Value, earlier: &Value) {
    for pointer in ["/spec", "/metadata/labels", "/metadata/annotations"] {
        object
            .pointer_mut(pointer)
            .zip(earlier.pointer(pointer))
            .into_iter()
            .for_each(|(part, earlier)| remove(part, earlier));
    }
}

fn remove(value: &mut Value, earlier: &Value) {
    let Some(fields) = value.as_object_mut() else {
        return;
    };
    for (name, inner) in earlier.entries("") {
        fields
            .get_mut(name)
            .into_iter()
            .for_each(|field| remove(field, inner));
        if fields
            .get(name)
            .is_some_and(|field| field.as_object().is_none_or(serde_json::Map::is_empty))
        {
            fields.remove(name);
        }
    }
}

/// Makes `worker` the real group with the change from `was` in it. A template that does not change stays the real one.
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
    worker.copies.retain(|copy| {
        !was.is_some_and(|was| {
            was.copies.iter().any(|old| old.object == copy.object) && was.caveats == worker.caveats
        })
    });
    was.into_iter()
        .for_each(|was| remove_applied(&mut real, &was.group));
    json_patch::merge(&mut real, &worker.group);
    for (pointer, link) in links.into_iter().zip(current) {
        let is_copied = worker.copies.iter().any(|copy| copy.pointer == pointer);
        let link = if is_copied {
            worker.group.pointer(pointer).cloned()
        } else {
            link
        };
        real.pointer_mut(pointer)
            .into_iter()
            .for_each(|place| *place = link.clone().unwrap_or_default());
    }
    if !is_pinned {
        real["spec"]["replicas"] = replicas;
    }
    worker.group = real;
}
