//! What is known of a workload cluster: the pods in question, and their surroundings.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Pod;
use crate::model::json::Json;

/// Each Kind, with its API group.
pub const SURROUNDINGS: [(&str, &str); 4] = [
    ("DaemonSet", "apps"),
    ("PersistentVolumeClaim", ""),
    ("PersistentVolume", ""),
    ("StorageClass", "storage.k8s.io"),
];

#[derive(Default)]
pub struct Workload {
    pub pods: Vec<Pod>,
    pub(super) daemons: Vec<Pod>,
    /// By Kind, then namespace and name.
    storage: BTreeMap<String, BTreeMap<(String, String), Value>>,
    /// The Kinds of which what is absent does not exist.
    known: BTreeSet<String>,
    /// The Kinds that could not be listed.
    pub left_out: Vec<&'static str>,
}

impl Workload {
    pub fn add(&mut self, object: Value, name: &str) -> Result<(), String> {
        let kind = object.text("kind").to_owned();
        let is_past_pending = ["Running", "Succeeded", "Failed"].contains(&object.text("status.phase"));
        if kind == "DaemonSet" && !object.has("metadata.deletionTimestamp") {
            self.daemons.extend(Pod::of(&object, name, true).transpose()?);
        } else if SURROUNDINGS.iter().any(|(known, _)| *known == kind) {
            let namespace =
                if kind == "PersistentVolumeClaim" { object.text("metadata.namespace") } else { "" }.to_owned();
            self.storage.entry(kind.clone()).or_default().insert((namespace, name.to_owned()), object);
        } else if !is_past_pending {
            self.pods.extend(Pod::of(&object, name, false).transpose()?);
        }
        self.note_complete(&kind);
        Ok(())
    }

    pub fn note_complete(&mut self, kind: &str) {
        self.known.insert(kind.to_owned());
    }

    /// For a file that holds nothing else to ask about.
    pub fn ask_about_daemons(&mut self) {
        self.pods.append(&mut self.daemons);
    }

    pub(super) fn knows(&self, kind: &str) -> bool {
        self.known.contains(kind)
    }

    pub(super) fn get(&self, kind: &str, namespace: &str, name: &str) -> Option<&Value> {
        self.storage.get(kind)?.get(&(namespace.to_owned(), name.to_owned()))
    }

    pub(super) fn all(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.storage.get(kind).into_iter().flat_map(BTreeMap::values)
    }
}
