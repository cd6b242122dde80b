//! Decodes Pods and pod templates.

use k8s_openapi::api::core::v1::{PodCondition, PodResourceClaimStatus, PodSpec, PodTemplateSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference, Time};
use serde::Deserialize;

use super::error::ObjectError;
use crate::autoscaler::scheduler::{
    ContainerAllocation, InvalidQuantity, Pod, Unschedulable, Workload,
};
use crate::model::ObjectKey;
use crate::model::selector::Labels;
use crate::model::text::quoted;

/// A Pod without its `managedFields` and the bulk of its containers' statuses, which
/// are most of the work of decoding it.
#[derive(Deserialize)]
pub struct StoredPod {
    metadata: SlimMetadata,
    spec: Option<PodSpec>,
    status: Option<PodStatus>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SlimMetadata {
    pub name: Option<String>,
    pub namespace: Option<String>,
    uid: Option<String>,
    labels: Option<Labels>,
    annotations: Option<Labels>,
    pub owner_references: Option<Vec<OwnerReference>>,
    creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodStatus {
    phase: Option<String>,
    conditions: Option<Vec<PodCondition>>,
    container_statuses: Option<Vec<ContainerAllocation>>,
    init_container_statuses: Option<Vec<ContainerAllocation>>,
    nominated_node_name: Option<String>,
    resource_claim_statuses: Option<Vec<PodResourceClaimStatus>>,
}

impl SlimMetadata {
    pub fn key(&self) -> ObjectKey {
        let namespace = self.namespace.as_deref().unwrap_or("default");
        ObjectKey::new(namespace, self.name.as_deref().unwrap_or_default())
    }
}

impl From<SlimMetadata> for ObjectMeta {
    fn from(metadata: SlimMetadata) -> Self {
        Self {
            name: metadata.name,
            namespace: metadata.namespace,
            uid: metadata.uid,
            labels: metadata.labels,
            annotations: metadata.annotations,
            owner_references: metadata.owner_references,
            creation_timestamp: metadata.creation_timestamp,
            deletion_timestamp: metadata.deletion_timestamp,
            ..Self::default()
        }
    }
}

/// A Pod that has ended, or that was deleted before it had a node, is left out.
pub fn add(workload: &mut Workload, stored: StoredPod) -> Result<(), ObjectError> {
    let status = stored.status.unwrap_or_default();
    if matches!(status.phase.as_deref(), Some("Succeeded" | "Failed")) {
        return Ok(());
    }
    let mut spec = stored.spec.unwrap_or_default();
    let conditions = status.conditions.unwrap_or_default();
    let is_infeasible = conditions.iter().any(is_infeasible_resize);
    let allocations = [status.container_statuses, status.init_container_statuses];
    let mut trouble = conditions.iter().find_map(scheduling_error);
    for allocation in allocations.into_iter().flatten().flatten() {
        trouble = trouble.or_else(|| allocation.trouble());
        allocation.apply_to(&mut spec, is_infeasible);
    }
    let mut pod =
        Pod::new("Pod", stored.metadata.into(), spec).map_err(ObjectError::QuantityInSpec)?;
    pod.trouble = trouble.map(Into::into);
    for made in status.resource_claim_statuses.unwrap_or_default() {
        let mut claims = pod.resource_claims.iter_mut();
        if let Some(claim) = claims.find(|claim| claim.name == made.name) {
            claim.resource_claim_name = made.resource_claim_name;
        }
    }
    if pod.node_name.is_some() {
        workload.running.push(pod.into());
    } else if pod.deleted.is_none() {
        if let Some(refusal) = conditions.into_iter().find(is_refusal) {
            let time = refusal.last_transition_time.map(|time| time.0);
            let unschedulable = Unschedulable {
                since: time.or(pod.created),
                message: refusal.message.unwrap_or_default(),
            };
            pod.unschedulable = Some(unschedulable.into());
        }
        pod.nominated_node = status.nominated_node_name.filter(|name| !name.is_empty());
        workload.pending.push(pod.into());
    }
    Ok(())
}

/// A scheduler may fail on a pod without finding it unschedulable.
fn scheduling_error(condition: &PodCondition) -> Option<String> {
    if condition.type_ != "PodScheduled" || condition.status != "False" || is_refusal(condition) {
        return None;
    }
    let words = condition.message.as_ref().or(condition.reason.as_ref())?;
    Some(format!("its scheduler says {}", quoted(words)))
}

fn is_infeasible_resize(condition: &PodCondition) -> bool {
    condition.type_ == "PodResizePending" && condition.reason.as_deref() == Some("Infeasible")
}

fn is_refusal(condition: &PodCondition) -> bool {
    condition.type_ == "PodScheduled" && condition.reason.as_deref() == Some("Unschedulable")
}

/// The pod has its owner's name, and the template's labels and annotations.
pub fn from_template(
    kind: &str,
    owner: ObjectMeta,
    template: PodTemplateSpec,
) -> Result<Pod, InvalidQuantity> {
    let own = template.metadata.unwrap_or_default();
    let metadata = ObjectMeta {
        labels: own.labels,
        annotations: own.annotations,
        ..owner
    };
    Pod::new(kind, metadata, template.spec.unwrap_or_default())
}
