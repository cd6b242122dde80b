//! A Machine: whose it is, and how far it has come.

use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::json::Json;
use super::{GroupKey, NodeGroupKind, ObjectKey, Reference, Symptom, conditions, label};

/// The controller holds one for each Machine of the fleet while it learns, and so holds no
/// `Details`. Commands read a [`DetailedMachine`].
#[derive(Clone, Debug, PartialEq)]
pub struct Machine<Details = ()> {
    /// Its MachinePool, or else its MachineDeployment, or else its MachineSet.
    pub group: Option<GroupKey>,
    /// Its MachineSet, which shows what templates it was made from.
    pub set: Option<Arc<str>>,
    pub node: Option<Arc<str>>,
    pub created: Option<Timestamp>,
    pub infrastructure: Option<Reference>,
    pub details: Details,
}

pub type DetailedMachine = Machine<MachineDetails>;

/// What tells a person how far a Machine has come.
#[derive(Clone)]
pub struct MachineDetails {
    pub name: String,
    pub provider_id: Option<String>,
    pub deleted: Option<Timestamp>,
    pub bootstrap: Option<Reference>,
    pub has_instance: bool,
    /// The annotations that hold its deletion until their owners remove them.
    pub deletion_hooks: Vec<String>,
    pub symptoms: Vec<Symptom>,
}

impl<Details> Machine<Details> {
    fn with_details(object: &Value, details: Details) -> Self {
        Self {
            group: group_of(object),
            set: owner(object, NodeGroupKind::Set).map(Into::into),
            node: non_empty(object, "status.nodeRef.name").map(Into::into),
            created: object.time("metadata.creationTimestamp"),
            infrastructure: Reference::read(object.at("spec"), "infrastructureRef").ok(),
            details,
        }
    }
}

impl Machine {
    /// Returns None for a Machine that lacks a node or a group, or that is being deleted.
    pub fn read_for_learning(object: &Value) -> Option<Self> {
        let machine = Self::with_details(object, ());
        let is_deleting = object.has("metadata.deletionTimestamp");
        if machine.node.is_none() || machine.group.is_none() || is_deleting {
            return None;
        }
        Some(machine)
    }
}

impl DetailedMachine {
    pub fn read(object: &Value) -> Self {
        let provider_id = non_empty(object, "spec.providerID").map(str::to_owned);
        let has_instance = match conditions::find(object, "InfrastructureReady") {
            Some(condition) => condition["status"] == "True",
            None => provider_id.is_some(),
        };
        let deleted = object.time("metadata.deletionTimestamp");
        let deletion_hooks = object
            .entries("metadata.annotations")
            .map(|(key, _)| key)
            .filter(|key| key.contains(".delete.hook.machine.cluster.x-k8s.io"));
        let details = MachineDetails {
            name: object.text("metadata.name").into(),
            provider_id,
            deleted,
            bootstrap: Reference::read(object.at("spec"), "bootstrap.configRef").ok(),
            has_instance,
            deletion_hooks: deletion_hooks.cloned().collect(),
            symptoms: Symptom::all_of(object),
        };
        Self::with_details(object, details)
    }
}

fn non_empty<'a>(object: &'a Value, path: &str) -> Option<&'a str> {
    object.at(path).as_str().filter(|text| !text.is_empty())
}

fn group_of(object: &Value) -> Option<GroupKey> {
    let kinds = [
        NodeGroupKind::Pool,
        NodeGroupKind::Deployment,
        NodeGroupKind::Set,
    ];
    kinds.into_iter().find_map(|kind| {
        let object = ObjectKey::new(object.text("metadata.namespace"), owner(object, kind)?);
        Some(GroupKey { kind, object })
    })
}

/// Finds the owner by its reference, or else by the label, which outlasts a restore.
pub(super) fn owner(object: &Value, kind: NodeGroupKind) -> Option<&str> {
    let key = match kind {
        NodeGroupKind::Deployment => label::DEPLOYMENT_NAME,
        NodeGroupKind::Pool => "cluster.x-k8s.io/pool-name",
        NodeGroupKind::Set => "cluster.x-k8s.io/set-name",
    };
    let reference = object
        .list("metadata.ownerReferences")
        .iter()
        .find(|owner| owner["kind"] == kind.name());
    reference
        .map(|owner| owner.text("name"))
        .or(object.at("metadata.labels")[key].as_str())
}
