//! How far a MachineSet has come, and what it makes its Machines from.

use serde_json::Value;

use super::json::Json;
use super::machine::owner;
use super::{Group, NodeGroupKind, Reference, Symptom, conditions};

const REVISION: &str = "machinedeployment.clusters.x-k8s.io/revision";

#[derive(Clone)]
pub struct SetState {
    pub name: String,
    pub deployment: Option<String>,
    /// Whether it says that it makes no Machine although it wants one.
    pub is_blocked: bool,
    pub symptoms: Vec<Symptom>,
    pub revision: i64,
    pub has_replicas: bool,
    references: Vec<Reference>,
    failure_domain: String,
}

impl SetState {
    pub fn read(object: &Value) -> Self {
        let wanted = object.at("spec.replicas").as_i64().unwrap_or(0);
        let current = object.at("status.replicas").as_i64().unwrap_or(0);
        let machine = object.at("spec.template.spec");
        let references = ["infrastructureRef", "bootstrap.configRef"]
            .map(|field| Reference::read(machine, field));
        let revision = object.at("metadata.annotations")[REVISION].text("");
        Self {
            name: object.text("metadata.name").into(),
            deployment: owner(object, NodeGroupKind::Deployment).map(Into::into),
            is_blocked: wanted > current && says_it_is_blocked(object),
            symptoms: Symptom::all_of(object),
            revision: revision.parse().unwrap_or(0),
            has_replicas: wanted > 0 || current > 0,
            references: references.into_iter().flatten().collect(),
            failure_domain: machine.text("failureDomain").into(),
        }
    }

    /// Whether it makes its Machines as the group now would.
    pub fn is_current_for(&self, group: &Group) -> bool {
        let own = self.references.iter().map(|it| (&it.kind, &it.name));
        group.failure_domain.as_deref().unwrap_or_default() == self.failure_domain
            && own.eq(group.references().map(|it| (&it.kind, &it.name)))
    }
}

/// Only the older condition tells of an object that the API server refuses to create.
fn says_it_is_blocked(object: &Value) -> bool {
    let scaling_up = conditions::holding(object, "ScalingUp");
    scaling_up.is_some_and(|it| it.text("message").contains("blocked"))
        || conditions::unmet(object, "MachinesCreated").is_some()
}
