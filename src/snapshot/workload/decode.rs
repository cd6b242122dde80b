//! From JSON to Kubernetes' own types, and from those to what is kept. An unknown field is passed over.

use std::collections::BTreeMap;

use k8s_openapi::Metadata;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::core::v1::{
    self as core, PodCondition, PodResourceClaimStatus, PodSpec, PodTemplateSpec,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference, Time};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::WorkloadCluster;
use super::parse::parse;
use crate::autoscaler::scheduler::{Node, Pod, Unschedulable, Workload, WorkloadKind};
use crate::autoscaler::{Autoscaler, AutoscalerStatus, ScaleUpEvent};
use crate::model::selector::Labels;
use crate::model::{GroupKind, ObjectKey};

pub const RBAC_KINDS: [&str; 4] = ["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"];
pub const RBAC: &str = "rbac.authorization.k8s.io";

fn key_of(metadata: &ObjectMeta) -> ObjectKey {
    ObjectKey::new(
        metadata.namespace.as_deref().unwrap_or("default"),
        metadata.name.as_deref().unwrap_or_default(),
    )
}

/// Without the bulky parts that nothing reads.
fn slim<T: DeserializeOwned + Metadata<Ty = ObjectMeta>>(text: &str) -> Result<T, String> {
    let mut object: T = parse(text)?;
    let metadata = object.metadata_mut();
    metadata.managed_fields = None;
    metadata
        .annotations
        .iter_mut()
        .for_each(|it| drop(it.remove("kubectl.kubernetes.io/last-applied-configuration")));
    Ok(object)
}

fn by_name<T: DeserializeOwned + Metadata<Ty = ObjectMeta>>(
    all: &mut BTreeMap<String, T>,
    text: &str,
) -> Result<(), String> {
    slim(text).map(|object: T| {
        drop(all.insert(object.metadata().name.clone().unwrap_or_default(), object))
    })
}

fn by_key<T: DeserializeOwned + Metadata<Ty = ObjectMeta>>(
    all: &mut BTreeMap<ObjectKey, T>,
    text: &str,
) -> Result<(), String> {
    slim(text).map(|object: T| drop(all.insert(key_of(object.metadata()), object)))
}

impl WorkloadCluster {
    /// An object as a server has it. One of a Kind that nothing reads is passed over.
    pub(super) fn add(
        &mut self,
        kind: &GroupKind,
        version: &str,
        text: &str,
    ) -> Result<(), String> {
        match (kind.group(), kind.kind()) {
            ("apps", "Deployment") if text.contains("clusterapi") => {
                let deployment: Deployment = parse(text)?;
                let found = Autoscaler::all_in(&key_of(&deployment.metadata), &deployment);
                self.autoscalers
                    .extend(found.into_iter().map(|it| Autoscaler {
                        is_in_workload: true,
                        ..it
                    }));
            }
            ("", "ConfigMap") if text.contains("autoscaler") => {
                let status = AutoscalerStatus::read(&parse(text)?);
                self.statuses
                    .extend(status.map(|status| (status.config_map.clone(), status)));
            }
            ("", "Event") if text.contains("ScaleUp") => {
                let Some((pod, event)) = ScaleUpEvent::read(parse(text)?) else {
                    return Ok(());
                };
                let events = self.events.get_or_insert_default();
                // Within one second, a refusal follows the scale-up that it tells of.
                let order = |event: &ScaleUpEvent| (event.time, !event.has_triggered);
                if events
                    .get(&pod)
                    .is_none_or(|known| order(known) <= order(&event))
                {
                    events.insert(pod, event);
                }
            }
            (RBAC, "Role") => self.rbac.roles.push(slim(text)?),
            (RBAC, "ClusterRole") => self.rbac.cluster_roles.push(slim(text)?),
            (RBAC, "RoleBinding") => self.rbac.role_bindings.push(slim(text)?),
            (RBAC, "ClusterRoleBinding") => self.rbac.cluster_role_bindings.push(slim(text)?),
            (group, name) => match name
                .parse::<WorkloadKind>()
                .ok()
                .filter(|kind| kind.api_group() == group)
            {
                Some(kind) if kind.is_read_at(version) => {
                    add_stored(&mut self.workload, kind, text)?
                }
                Some(kind) => drop(self.workload.known.remove(&kind)),
                None => {}
            },
        }
        Ok(())
    }
}

pub fn add_stored(workload: &mut Workload, kind: WorkloadKind, text: &str) -> Result<(), String> {
    match kind {
        WorkloadKind::Pod => add_pod(workload, parse(text)?)?,
        WorkloadKind::Node => {
            let node = Node::new(parse(text)?).map_err(|error| error.to_string())?;
            workload.nodes.insert(node.name.clone(), node.into());
        }
        WorkloadKind::DaemonSet => {
            let DaemonSet { metadata, spec, .. } = parse(text)?;
            if metadata.deletion_timestamp.is_none() {
                let on_a_node = of_template("Pod", ObjectMeta::default(), spec.template.clone())?;
                let daemon = of_template("DaemonSet", metadata, spec.template)?;
                workload.daemon_sets.push(
                    Pod {
                        defaulted_requests: Some(on_a_node.requests.into()),
                        ..daemon
                    }
                    .into(),
                );
            }
        }
        WorkloadKind::Namespace => {
            let core::Namespace { metadata, .. } = parse(text)?;
            workload.namespaces.insert(
                metadata.name.unwrap_or_default(),
                metadata.labels.unwrap_or_default(),
            );
        }
        WorkloadKind::PriorityClass => by_name(&mut workload.priority_classes, text)?,
        WorkloadKind::RuntimeClass => by_name(&mut workload.runtime_classes, text)?,
        WorkloadKind::PersistentVolumeClaim => by_key(&mut workload.storage.claims, text)?,
        WorkloadKind::PersistentVolume => by_name(&mut workload.storage.volumes, text)?,
        WorkloadKind::StorageClass => by_name(&mut workload.storage.classes, text)?,
        WorkloadKind::CsiDriver => by_name(&mut workload.storage.drivers, text)?,
        WorkloadKind::CsiNode => by_name(&mut workload.storage.nodes, text)?,
        WorkloadKind::CsiStorageCapacity => workload.storage.capacities.push(slim(text)?),
        WorkloadKind::ResourceClaim => by_key(&mut workload.devices.claims, text)?,
        WorkloadKind::ResourceClaimTemplate => by_key(&mut workload.devices.templates, text)?,
        WorkloadKind::ResourceSlice => workload.devices.slices.push(slim(text)?),
        WorkloadKind::DeviceClass => by_name(&mut workload.devices.classes, text)?,
        WorkloadKind::PodDisruptionBudget => by_key(&mut workload.budgets, text)?,
        WorkloadKind::ReplicaSet
        | WorkloadKind::StatefulSet
        | WorkloadKind::Job
        | WorkloadKind::ReplicationController => {
            let StoredController { metadata, spec } = parse(text)?;
            let key = ObjectKey::new(
                metadata.namespace.as_deref().unwrap_or("default"),
                &metadata.name.unwrap_or_default(),
            );
            workload.controllers.insert(
                (kind, key),
                spec.and_then(|spec| spec.replicas).unwrap_or(1),
            );
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct StoredController {
    metadata: SlimMetadata,
    spec: Option<Replicas>,
}

#[derive(Deserialize)]
struct Replicas {
    replicas: Option<i32>,
}

/// A Pod less its `managedFields` and its containers' statuses, which are most of the work of decoding it.
#[derive(Deserialize)]
struct StoredPod {
    metadata: SlimMetadata,
    spec: Option<PodSpec>,
    status: Option<PodStatus>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SlimMetadata {
    name: Option<String>,
    namespace: Option<String>,
    uid: Option<String>,
    labels: Option<Labels>,
    annotations: Option<Labels>,
    owner_references: Option<Vec<OwnerReference>>,
    creation_timestamp: Option<Time>,
    deletion_timestamp: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PodStatus {
    phase: Option<String>,
    conditions: Option<Vec<PodCondition>>,
    nominated_node_name: Option<String>,
    resource_claim_statuses: Option<Vec<PodResourceClaimStatus>>,
}

fn add_pod(
    workload: &mut Workload,
    StoredPod {
        metadata,
        spec,
        status,
    }: StoredPod,
) -> Result<(), String> {
    let status = status.unwrap_or_default();
    if matches!(status.phase.as_deref(), Some("Succeeded" | "Failed")) {
        return Ok(());
    }
    let metadata = ObjectMeta {
        name: metadata.name,
        namespace: metadata.namespace,
        uid: metadata.uid,
        labels: metadata.labels,
        annotations: metadata.annotations,
        owner_references: metadata.owner_references,
        creation_timestamp: metadata.creation_timestamp,
        deletion_timestamp: metadata.deletion_timestamp,
        ..ObjectMeta::default()
    };
    let mut pod = Pod::new("Pod", metadata, spec.unwrap_or_default())
        .map_err(|what| format!("spec.{what}"))?;
    for made in status.resource_claim_statuses.into_iter().flatten() {
        if let Some(claim) = pod
            .resource_claims
            .iter_mut()
            .find(|claim| claim.name == made.name)
        {
            claim.resource_claim_name = made.resource_claim_name;
        }
    }
    if pod.node_name.is_some() {
        workload.running.push(pod.into());
    } else if pod.deleted.is_none() {
        let mut conditions = status.conditions.into_iter().flatten();
        let refusal = conditions
            .find(|it| it.type_ == "PodScheduled" && it.reason.as_deref() == Some("Unschedulable"));
        pod.unschedulable = refusal.map(|refusal| {
            let since = refusal
                .last_transition_time
                .map(|time| time.0)
                .or(pod.created);
            Unschedulable {
                since,
                message: refusal.message.unwrap_or_default(),
            }
            .into()
        });
        pod.nominated_node = status.nominated_node_name.filter(|name| !name.is_empty());
        workload.pending.push(pod.into());
    }
    Ok(())
}

pub fn of_template(
    kind: &str,
    owner: ObjectMeta,
    template: PodTemplateSpec,
) -> Result<Pod, String> {
    let own = template.metadata.unwrap_or_default();
    Pod::new(
        kind,
        ObjectMeta {
            labels: own.labels,
            annotations: own.annotations,
            ..owner
        },
        template.spec.unwrap_or_default(),
    )
    .map_err(|error| error.to_string())
}
