//! An autoscaler, as its Deployment shows it.

use k8s_openapi::api::apps::v1::Deployment;

use super::discovery::AutoDiscovery;
use super::flags::Flags;
use super::releases::AutoscalerRelease;
use crate::model::ObjectKey;
use crate::model::text::quoted;

#[derive(Clone)]
pub struct Autoscaler {
    pub deployment: ObjectKey,
    /// The field that holds its container.
    pub container_path: String,
    /// None if the image names none.
    pub release: Option<AutoscalerRelease>,
    pub service_account: ObjectKey,
    pub flags: Flags,
    pub discovery: AutoDiscovery,
    /// Whether `CAPI_VERSION` makes it read Cluster API at v1beta1.
    pub is_on_v1beta1: bool,
    /// Whether its Deployment is in the workload cluster.
    pub is_in_workload: bool,
    /// Why a stored Deployment has no available replica. A manifest says nothing of that.
    pub outage: Option<String>,
}

impl Autoscaler {
    /// The Deployment's containers that run with `--cloud-provider=clusterapi`.
    pub fn all_in(key: &ObjectKey, deployment: &Deployment) -> Vec<Self> {
        let Some(pod) = &deployment.spec.template.spec else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for (position, container) in pod.containers.iter().enumerate() {
            let flags = Flags::of(container, &key.namespace);
            if !flags
                .values("cloud-provider")
                .any(|provider| provider == "clusterapi")
            {
                continue;
            }
            let mut environment = container.env.iter().flatten();
            found.push(Self {
                deployment: key.clone(),
                container_path: format!("spec.template.spec.containers[{position}]"),
                release: container
                    .image
                    .as_deref()
                    .and_then(AutoscalerRelease::of_image),
                service_account: key
                    .beside(pod.service_account_name.as_deref().unwrap_or("default")),
                discovery: AutoDiscovery::of(&flags),
                is_in_workload: false,
                outage: outage(deployment),
                is_on_v1beta1: environment.any(|variable| {
                    variable.name == "CAPI_VERSION" && variable.value.as_deref() == Some("v1beta1")
                }),
                flags,
            });
        }
        found
    }

    /// If so, it is that kubeconfig's user whose rights count there, and not its ServiceAccount.
    pub fn reads_cluster_api_by_kubeconfig(&self) -> bool {
        self.flags.has("cloud-config")
            || self.flags.has("kubeconfig")
                && !self.flags.has("clusterapi-cloud-config-authoritative")
    }

    pub fn title(&self) -> String {
        format!("Deployment {}", self.deployment)
    }

    /// Whether its flags take this taint off the node that it simulates.
    pub fn ignores_taint(&self, key: &str) -> bool {
        let mut named = ["startup-taint", "status-taint", "ignore-taint"]
            .into_iter()
            .flat_map(|flag| self.flags.values(flag));
        named.any(|ignored| ignored == key)
            || self
                .flags
                .values("startup-taint-prefix")
                .any(|prefix| key.starts_with(prefix))
    }
}

fn outage(
    Deployment {
        metadata,
        spec,
        status,
    }: &Deployment,
) -> Option<String> {
    let status = status.clone().unwrap_or_default();
    let is_stored = metadata.uid.is_some() || status != Default::default();
    if !is_stored || status.available_replicas > Some(0) {
        return None;
    }
    if spec.replicas == Some(0) {
        return Some("is scaled to 0".into());
    }
    let failure = status
        .conditions
        .iter()
        .flatten()
        .find(|it| it.type_.as_deref() == Some("ReplicaFailure"));
    let words = failure
        .and_then(|it| it.message.as_deref())
        .map(|message| format!(", and says {}", quoted(message)));
    Some(format!(
        "has no available replica{}",
        words.unwrap_or_default()
    ))
}
