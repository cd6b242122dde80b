//! What is kept of a Cluster, at v1beta1 or v1beta2.

use serde_json::Value;

use super::group::minor_version;
use super::json::Json;
use super::{Group, NodeGroupKind, ObjectKey, PackedLabels, Problem};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cluster {
    pub labels: PackedLabels,
    pub is_paused: bool,
    pub class: Option<ObjectKey>,
    /// The Kubernetes release of its topology: the 34 of v1.34.1.
    pub minor_version: Option<u16>,
    /// Why none of this is known.
    pub defect: Option<Box<Problem>>,
    /// Topology entries that set `replicas`.
    pinned: Box<[(NodeGroupKind, Box<str>)]>,
}

impl Cluster {
    pub fn read(object: &Value) -> Self {
        let topology = object.at("spec.topology");
        let first_of = |paths: [&str; 2]| {
            paths
                .into_iter()
                .map(|path| topology.text(path))
                .find(|text| !text.is_empty())
        };
        let class_namespace = first_of(["classRef.namespace", "classNamespace"])
            .unwrap_or(object.text("metadata.namespace"));
        let pinned = |kind, field| {
            let entries = topology
                .list(field)
                .iter()
                .filter(|entry| entry.has("replicas"));
            entries.map(move |entry| (kind, entry.text("name").into()))
        };
        Self {
            defect: None,
            minor_version: minor_version(topology.text("version")),
            labels: PackedLabels::of(object),
            is_paused: object.at("spec.paused") == true,
            class: first_of(["classRef.name", "class"])
                .map(|name| ObjectKey::new(class_namespace, name)),
            pinned: pinned(NodeGroupKind::Deployment, "workers.machineDeployments")
                .chain(pinned(NodeGroupKind::Pool, "workers.machinePools"))
                .collect(),
        }
    }

    /// The name of the topology entry that sets this group's replicas.
    pub fn pins<'a>(&self, kind: NodeGroupKind, group: &'a Group) -> Option<&'a str> {
        let entry = group.labels.get(kind.entry_label())?;
        self.pinned
            .iter()
            .any(|(pinned_kind, name)| *pinned_kind == kind && **name == *entry)
            .then_some(entry)
    }
}
