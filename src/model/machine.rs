//! What is kept of a Machine that has a node, while learning is on.

use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::json::Json;
use super::{GroupKey, NodeGroupKind, ObjectKey, Reference};

#[derive(Clone, Debug, PartialEq)]
pub struct Machine {
    pub group: GroupKey,
    pub node: Arc<str>,
    pub created: Option<Timestamp>,
    /// The MachineSet, which shows what templates the Machine was made from.
    pub set: Option<Arc<str>>,
    pub infrastructure: Option<Reference>,
}

impl Machine {
    /// None for a Machine that cannot be learned from: one without a node or a group, or on its way out.
    pub fn read(object: &Value) -> Option<Self> {
        let node = object.at("status.nodeRef.name").as_str().filter(|_| !object.has("metadata.deletionTimestamp"))?;
        let label = |key: &str| object.at("metadata.labels")[key].as_str();
        let owner = |kind: NodeGroupKind| {
            let mut owners = object.list("metadata.ownerReferences").iter();
            owners.find(|owner| owner["kind"] == kind.name()).map(|owner| owner.text("name"))
        };
        let set = owner(NodeGroupKind::Set).or(label("cluster.x-k8s.io/set-name"));
        let (kind, name) = [
            (NodeGroupKind::Pool, owner(NodeGroupKind::Pool).or(label("cluster.x-k8s.io/pool-name"))),
            (NodeGroupKind::Deployment, label(super::label::DEPLOYMENT_NAME)),
            (NodeGroupKind::Set, set),
        ]
        .into_iter()
        .find_map(|(kind, name)| Some((kind, name?)))?;
        Some(Self {
            group: GroupKey { kind, object: ObjectKey::new(object.text("metadata.namespace"), name) },
            node: node.into(),
            created: object.time("metadata.creationTimestamp"),
            set: set.map(Into::into),
            infrastructure: Reference::read(object.at("spec"), "infrastructureRef").ok(),
        })
    }
}
