//! How far a Machine or a MachineSet has come, in its own words. Only commands keep this.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::json::Json;
use super::text::quoted;
use super::{Group, NodeGroupKind, Reference, conditions, label};

#[derive(Clone)]
pub struct MachineState {
    pub name: String,
    pub set: Option<String>,
    pub pool: Option<String>,
    pub deployment: Option<String>,
    pub provider_id: Option<String>,
    pub node: Option<String>,
    pub created: Option<Timestamp>,
    pub deleted: Option<Timestamp>,
    pub has_instance: bool,
    pub infrastructure: Option<Reference>,
    /// The annotations that hold its deletion until their owners remove them.
    pub deletion_hooks: Vec<String>,
    /// The condition that tells what it waits for, quoted.
    pub says: Option<String>,
}

#[derive(Clone)]
pub struct SetState {
    pub name: String,
    pub deployment: Option<String>,
    /// Why it makes no Machine although it wants one, quoted.
    pub blocked: Option<String>,
    pub revision: i64,
    pub has_replicas: bool,
    references: Vec<Reference>,
    failure_domain: String,
}

/// By an owner reference, or else by the label that outlasts a restore.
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

fn quote(condition: &Value) -> String {
    format!(
        "{} says {}",
        condition.text("type"),
        quoted(&conditions::words(condition))
    )
}

impl MachineState {
    pub fn read(object: &Value) -> Self {
        let given = |path| Some(object.text(path).to_owned()).filter(|text| !text.is_empty());
        let unmet = |name| conditions::unmet(object, name);
        let provider_id = given("spec.providerID");
        let has_instance = conditions::find(object, "InfrastructureReady")
            .map_or(provider_id.is_some(), |it| it["status"] == "True");
        let deleted = object.time("metadata.deletionTimestamp");
        let telling = match (deleted, has_instance) {
            (Some(_), _) => conditions::holding(object, "Deleting").or(unmet("DrainingSucceeded")),
            // The provider waits for the bootstrap data.
            (None, false) => [
                "BootstrapConfigReady",
                "BootstrapReady",
                "InfrastructureReady",
            ]
            .into_iter()
            .find_map(unmet),
            (None, true) => unmet("NodeHealthy"),
        };
        let failure =
            given("status.failureMessage").or(given("status.deprecated.v1beta1.failureMessage"));
        Self {
            name: object.text("metadata.name").into(),
            set: owner(object, NodeGroupKind::Set).map(Into::into),
            pool: owner(object, NodeGroupKind::Pool).map(Into::into),
            deployment: owner(object, NodeGroupKind::Deployment).map(Into::into),
            provider_id,
            node: given("status.nodeRef.name"),
            created: object.time("metadata.creationTimestamp"),
            deleted,
            has_instance,
            infrastructure: Reference::read(object.at("spec"), "infrastructureRef").ok(),
            deletion_hooks: object
                .entries("metadata.annotations")
                .map(|(key, _)| key)
                .filter(|key| key.contains(".delete.hook.machine.cluster.x-k8s.io"))
                .cloned()
                .collect(),
            says: failure
                .map(|words| format!("failureMessage says {}", quoted(&words)))
                .or(telling.map(quote)),
        }
    }
}

impl SetState {
    /// Whether it makes its Machines as the group now would.
    pub fn is_current_for(&self, group: &Group) -> bool {
        let named = |reference: &Reference| (reference.kind.clone(), reference.name.clone());
        group.failure_domain.as_deref().unwrap_or_default() == self.failure_domain
            && self
                .references
                .iter()
                .map(named)
                .eq(group.references().map(named))
    }

    pub fn read(object: &Value) -> Self {
        let count = |path| object.at(path).as_i64().unwrap_or(0);
        let blocked = match conditions::find(object, "ScalingUp") {
            Some(scaling) => Some(scaling)
                .filter(|it| it["status"] == "True" && it.text("message").contains("blocked")),
            None => conditions::unmet(object, "MachinesCreated"),
        };
        let machine = object.at("spec.template.spec");
        let references = ["infrastructureRef", "bootstrap.configRef"]
            .map(|field| Reference::read(machine, field));
        Self {
            references: references.into_iter().flatten().collect(),
            failure_domain: machine.text("failureDomain").into(),
            name: object.text("metadata.name").into(),
            deployment: owner(object, NodeGroupKind::Deployment).map(Into::into),
            revision:
                object.at("metadata.annotations")["machinedeployment.clusters.x-k8s.io/revision"]
                    .text("")
                    .parse()
                    .unwrap_or(0),
            has_replicas: count("spec.replicas") > 0 || count("status.replicas") > 0,
            blocked: blocked
                .filter(|_| count("spec.replicas") > count("status.replicas"))
                .map(quote),
        }
    }
}
