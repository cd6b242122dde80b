//! What commands keep of a group besides its [`Group`](super::Group), to tell why it does not grow.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::json::Json;
use super::selector::Labels;
use super::{Symptom, conditions, is_applier, label};

const SKIP_PREFLIGHT_CHECKS: &str = "machineset.cluster.x-k8s.io/skip-preflight-checks";

#[derive(Clone, Default)]
pub struct GroupDetails {
    /// Its Machines get this version of Kubernetes.
    pub version: String,
    /// Cluster API is told to leave out these preflight checks.
    pub skipped_checks: String,
    /// These are a MachinePool's instances.
    pub provider_ids: Vec<String>,
    pub machine_labels: Labels,
    pub symptoms: Vec<Symptom>,
    /// By its status, it has this many Machines.
    pub current_replicas: Option<i64>,
    /// Whether its controller has yet to act on the last change to its spec.
    pub is_status_behind: bool,
    /// It is `None` if the object was saved without its `managedFields`.
    pub replicas_writer: Option<FieldManager>,
    /// These field managers apply a manifest of it.
    pub appliers: Vec<String>,
    pub scaling_up_since: Option<Timestamp>,
    /// When it last began or ceased to scale down.
    pub last_scale_down: Option<Timestamp>,
    /// When it last began or ceased to replace an unhealthy Machine.
    pub last_remediation: Option<Timestamp>,
}

#[derive(Clone)]
pub struct FieldManager {
    pub name: String,
    pub time: Option<Timestamp>,
}

impl GroupDetails {
    pub fn read(object: &Value) -> Self {
        let provider_ids = object.list("spec.providerIDList").iter();
        let managers = object.list("metadata.managedFields").iter();
        let appliers = managers.filter(|entry| is_applier(entry));
        let observed = object.at("status.observedGeneration").as_i64();
        Self {
            version: object.text("spec.template.spec.version").into(),
            skipped_checks: skipped_checks(object).into(),
            provider_ids: provider_ids.map(|id| id.text("").into()).collect(),
            machine_labels: machine_labels(object),
            symptoms: Symptom::all_of(object),
            current_replicas: object.at("status.replicas").as_i64(),
            is_status_behind: observed.is_some()
                && observed < object.at("metadata.generation").as_i64(),
            replicas_writer: replicas_writer(object),
            appliers: appliers.map(|entry| entry.text("manager").into()).collect(),
            scaling_up_since: transition(conditions::holding(object, "ScalingUp")),
            last_scale_down: transition(conditions::find(object, "ScalingDown")),
            last_remediation: transition(conditions::find(object, "Remediating")),
        }
    }
}

/// A group or its bootstrap template may have this annotation.
pub fn skipped_checks(object: &Value) -> &str {
    object.at("metadata.annotations")[SKIP_PREFLIGHT_CHECKS].text("")
}

fn transition(condition: Option<&Value>) -> Option<Timestamp> {
    condition?.time("lastTransitionTime")
}

fn machine_labels(group: &Value) -> Labels {
    let mut labels = Labels::new();
    for (key, value) in group.entries("spec.template.metadata.labels") {
        labels.insert(key.clone(), value.text("").into());
    }
    let cluster = group.text("spec.clusterName");
    labels.insert(label::CLUSTER_NAME.into(), cluster.into());
    if group["kind"] == "MachineDeployment" {
        let name = group.text("metadata.name");
        labels.insert(label::DEPLOYMENT_NAME.into(), name.into());
    }
    labels
}

/// Managers that agree on the value share the field, and then the latest counts.
fn replicas_writer(group: &Value) -> Option<FieldManager> {
    let managers = group.list("metadata.managedFields").iter();
    let entry = managers
        .filter(|entry| entry.has("fieldsV1.f:spec.f:replicas"))
        .max_by_key(|entry| entry.time("time"))?;
    Some(FieldManager {
        name: entry.text("manager").into(),
        time: entry.time("time"),
    })
}
