//! Decodes a workload cluster's objects, and keeps what is read of each. An unknown field is passed
//! over.

use std::collections::BTreeMap;

use k8s_openapi::Metadata;
use k8s_openapi::api::apps::v1::{DaemonSet, Deployment};
use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::WorkloadCluster;
use super::cluster::CLAIM;
use super::controllers::FAILED_CREATE;
use super::error::ObjectError;
use super::parse::parse;
use super::pods::{self, SlimMetadata};
use crate::autoscaler::scheduler::{Node, Pod, Workload, WorkloadKind};
use crate::autoscaler::{Autoscaler, AutoscalerEvents, AutoscalerStatus};
use crate::model::{GroupKind, LAST_APPLIED, ObjectKey};

pub const RBAC_KINDS: [&str; 4] = ["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"];
pub const RBAC: &str = "rbac.authorization.k8s.io";

fn key_of(metadata: &ObjectMeta) -> ObjectKey {
    ObjectKey::new(
        metadata.namespace.as_deref().unwrap_or("default"),
        metadata.name.as_deref().unwrap_or_default(),
    )
}

/// Decodes an object without the bulky parts that nothing reads.
fn slim<T: DeserializeOwned + Metadata<Ty = ObjectMeta>>(text: &str) -> Result<T, ObjectError> {
    let mut object: T = parse(text)?;
    let metadata = object.metadata_mut();
    metadata.managed_fields = None;
    if let Some(annotations) = &mut metadata.annotations {
        annotations.remove(LAST_APPLIED);
    }
    Ok(object)
}

fn by_name<T: DeserializeOwned + Metadata<Ty = ObjectMeta>>(
    all: &mut BTreeMap<String, T>,
    text: &str,
) -> Result<(), ObjectError> {
    let object: T = slim(text)?;
    all.insert(object.metadata().name.clone().unwrap_or_default(), object);
    Ok(())
}

fn by_key<T: DeserializeOwned + Metadata<Ty = ObjectMeta>>(
    all: &mut BTreeMap<ObjectKey, T>,
    text: &str,
) -> Result<(), ObjectError> {
    let object: T = slim(text)?;
    all.insert(key_of(object.metadata()), object);
    Ok(())
}

/// To look at an Event's text is cheaper than to decode it.
fn may_be_of_use(event: &str) -> bool {
    AutoscalerEvents::may_include(event) || event.contains(FAILED_CREATE) || event.contains(CLAIM)
}

impl WorkloadCluster {
    /// Adds an object as a server has it. One of a Kind that nothing reads is passed over.
    pub(super) fn add(
        &mut self,
        kind: &GroupKind,
        version: &str,
        text: &str,
    ) -> Result<(), ObjectError> {
        self.controllers.add(kind, text)?;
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
                if let Some(status) = AutoscalerStatus::read(&parse(text)?) {
                    self.statuses.insert(status.config_map.clone(), status);
                }
            }
            ("", "Event") if may_be_of_use(text) => {
                let event = parse(text)?;
                self.controllers.add_event(&event);
                self.add_claim_event(&event);
                self.events.add(event);
            }
            (RBAC, "Role") => self.rbac.roles.push(slim(text)?),
            (RBAC, "ClusterRole") => self.rbac.cluster_roles.push(slim(text)?),
            (RBAC, "RoleBinding") => self.rbac.role_bindings.push(slim(text)?),
            (RBAC, "ClusterRoleBinding") => self.rbac.cluster_role_bindings.push(slim(text)?),
            (group, name) => {
                if let Ok(kind) = name.parse::<WorkloadKind>()
                    && kind.api_group() == group
                {
                    if kind.is_read_at(version) {
                        add_stored(&mut self.workload, kind, text)?;
                    } else {
                        self.workload.known.remove(&kind);
                    }
                }
            }
        }
        Ok(())
    }
}

pub fn add_stored(
    workload: &mut Workload,
    kind: WorkloadKind,
    text: &str,
) -> Result<(), ObjectError> {
    match kind {
        WorkloadKind::Pod => pods::add(workload, parse(text)?)?,
        WorkloadKind::Node => {
            let node = Node::new(parse(text)?)?;
            workload.nodes.insert(node.name.clone(), node.into());
        }
        WorkloadKind::DaemonSet => {
            let DaemonSet { metadata, spec, .. } = parse(text)?;
            if metadata.deletion_timestamp.is_none() {
                let on_a_node =
                    pods::from_template("Pod", ObjectMeta::default(), spec.template.clone())?;
                let daemon = pods::from_template("DaemonSet", metadata, spec.template)?;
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
            let key = metadata.key();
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
