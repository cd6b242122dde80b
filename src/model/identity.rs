//! An object's name and whether it belongs to a MachineDeployment, which take a fraction of the work of decoding it all.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::json::Json;
use super::{CLUSTER_API, NodeGroupKind, ObjectKey, label};

#[derive(Deserialize)]
pub struct Identity<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata<'a> {
    name: &'a str,
    namespace: &'a str,
    #[serde(default, borrow)]
    owner_references: Vec<Owner<'a>>,
    #[serde(default)]
    labels: DeploymentLabel,
}

#[derive(Default, Deserialize)]
struct DeploymentLabel {
    #[serde(rename = "cluster.x-k8s.io/deployment-name")]
    name: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Owner<'a> {
    api_version: &'a str,
    kind: &'a str,
}

impl Identity<'_> {
    pub fn key(&self) -> ObjectKey {
        ObjectKey::new(self.metadata.namespace, self.metadata.name)
    }

    pub fn belongs_to_deployment(&self) -> bool {
        let Metadata {
            labels,
            owner_references,
            ..
        } = &self.metadata;
        labels.name.is_some()
            || owner_references
                .iter()
                .any(|owner| is_deployment(owner.api_version, owner.kind))
    }
}

/// A restore drops `ownerReferences` and keeps the label, by which Cluster API then adopts the MachineSet again.
pub fn belongs_to_deployment(object: &Value) -> bool {
    let is_owner = |owner: &Value| is_deployment(owner.text("apiVersion"), owner.text("kind"));
    let has_label = !object.at("metadata.labels")[label::DEPLOYMENT_NAME].is_null();
    has_label || object.list("metadata.ownerReferences").iter().any(is_owner)
}

fn is_deployment(api_version: &str, kind: &str) -> bool {
    kind == NodeGroupKind::Deployment.name()
        && api_version
            .split_once('/')
            .is_some_and(|(group, _)| group == CLUSTER_API)
}
