//! From JSON to Kubernetes' own types, and from those to what a workload keeps. An unknown field is passed over.

use k8s_openapi::api::apps::v1::DaemonSet;
use k8s_openapi::api::core::v1::{self as core, PersistentVolume, PersistentVolumeClaim, PodTemplateSpec};
use k8s_openapi::api::storage::v1::StorageClass;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::strict::template_path;
use crate::autoscaler::scheduler::{Coverage, Pod, Workload, WorkloadKind};
use crate::model::ObjectKey;
use crate::model::json::{self, Json};

fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // Tracking the path costs time, so it is done only to explain a failure.
    serde_json::from_str(text)
        .or_else(|_| serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)))
        .map_err(|why| why.to_string())
}

fn name_of(metadata: &ObjectMeta) -> String {
    metadata.name.clone().unwrap_or_default()
}

fn key_of(metadata: &ObjectMeta) -> ObjectKey {
    ObjectKey::new(metadata.namespace.as_deref().unwrap_or("default"), &name_of(metadata))
}

/// An object as a server has it. Of pods, only those that the scheduler has refused are asked about.
pub fn add_stored(workload: &mut Workload, kind: WorkloadKind, text: &str) -> Result<(), String> {
    match kind {
        WorkloadKind::Pod => {
            let core::Pod { metadata, spec, status } = parse(text)?;
            let status = status.unwrap_or_default();
            let mut conditions = status.conditions.iter().flatten();
            let is_refused =
                conditions.any(|it| it.type_ == "PodScheduled" && it.reason.as_deref() == Some("Unschedulable"));
            if is_refused && metadata.deletion_timestamp.is_none() {
                let pod = Pod::new("Pod", metadata, spec.unwrap_or_default())?;
                workload.pending.push(Pod { nominated_node: status.nominated_node_name, ..pod }.into());
            }
        }
        WorkloadKind::DaemonSet => {
            let DaemonSet { metadata, spec, .. } = parse(text)?;
            if metadata.deletion_timestamp.is_none() {
                workload.daemon_sets.push(of_template("DaemonSet", metadata, spec.template)?.into());
            }
        }
        WorkloadKind::PersistentVolumeClaim => {
            let claim: PersistentVolumeClaim = parse(text)?;
            workload.volume_claims.insert(key_of(&claim.metadata), claim);
        }
        WorkloadKind::PersistentVolume => {
            let volume: PersistentVolume = parse(text)?;
            workload.volumes.insert(name_of(&volume.metadata), volume);
        }
        WorkloadKind::StorageClass => {
            let class: StorageClass = parse(text)?;
            workload.storage_classes.insert(name_of(&class.metadata), class);
        }
    }
    Ok(())
}

/// An object of a `--pod` file. If the file has any of a Kind, that is taken to be all.
pub fn add_manifest(workload: &mut Workload, object: &Value) -> Result<(), String> {
    if let Ok(kind) = object.text("kind").parse::<WorkloadKind>()
        && kind != WorkloadKind::Pod
    {
        workload.coverage.insert(kind, Coverage::Complete);
        return add_stored(workload, kind, &object.to_string());
    }
    let is_past_pending = ["Running", "Succeeded", "Failed"].contains(&object.text("status.phase"));
    let Some(path) = template_path(object).filter(|_| !is_past_pending) else { return Ok(()) };
    let mut pod = of_template(
        object.text("kind"),
        json::decode(&object["metadata"], "metadata")?,
        json::decode(object.at(path), path)?,
    )?;
    pod.nominated_node = object.at("status.nominatedNodeName").as_str().map(Into::into);
    for template in object.list("spec.volumeClaimTemplates") {
        pod.add_claim_template(json::decode(template, "spec.volumeClaimTemplates")?);
    }
    workload.pending.push(pod.into());
    Ok(())
}

fn of_template(kind: &str, owner: ObjectMeta, template: PodTemplateSpec) -> Result<Pod, String> {
    let own = template.metadata.unwrap_or_default();
    Pod::new(
        kind,
        ObjectMeta { labels: own.labels, annotations: own.annotations, ..owner },
        template.spec.unwrap_or_default(),
    )
}
