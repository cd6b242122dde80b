//! What is kept of a Machine that has a node, while learning is on.

use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::json::Json;
use super::machine_state::owner;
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
        let node = object
            .at("status.nodeRef.name")
            .as_str()
            .filter(|_| !object.has("metadata.deletionTimestamp"))?;
        let kinds = [
            NodeGroupKind::Pool,
            NodeGroupKind::Deployment,
            NodeGroupKind::Set,
        ];
        let (kind, name) = kinds
            .into_iter()
            .find_map(|kind| Some((kind, owner(object, kind)?)))?;
        Some(Self {
            group: GroupKey {
                kind,
                object: ObjectKey::new(object.text("metadata.namespace"), name),
            },
            node: node.into(),
            created: object.time("metadata.creationTimestamp"),
            set: owner(object, NodeGroupKind::Set).map(Into::into),
            infrastructure: Reference::read(object.at("spec"), "infrastructureRef").ok(),
        })
    }
}
