//! Where an autoscaler's kubeconfig for the workload cluster comes from.

use std::path::Path;

use k8s_openapi::api::apps::v1::Deployment;

use super::command_line::{CommandLine, has_variable};
use super::{Autoscaler, Flag};
use crate::model::ObjectKey;

#[derive(PartialEq)]
pub enum KubeconfigSource {
    /// It has none, so it watches the cluster in which it runs.
    Absent,
    Secret(String),
    /// No volume of its container has this path.
    NotMounted(String),
    Unknown,
}

impl Autoscaler {
    pub fn kubeconfig_source(&self, deployment: Option<&Deployment>) -> KubeconfigSource {
        if !self.config.flags.has_kubeconfig {
            return KubeconfigSource::Absent;
        }
        let source = deployment.and_then(|it| self.mounted_kubeconfig(it));
        source.unwrap_or(KubeconfigSource::Unknown)
    }

    /// The Cluster whose own Secret it has mounted as its kubeconfig, going by the Secret's name.
    pub(super) fn kubeconfig_cluster(&self, deployment: &Deployment) -> Option<ObjectKey> {
        let KubeconfigSource::Secret(secret) = self.kubeconfig_source(Some(deployment)) else {
            return None;
        };
        Some(self.deployment.beside(secret.strip_suffix("-kubeconfig")?))
    }

    fn mounted_kubeconfig(&self, deployment: &Deployment) -> Option<KubeconfigSource> {
        let pod = deployment.spec.template.spec.as_ref()?;
        let container = pod.containers.get(self.container)?;
        let line = CommandLine::from_container(container, &self.deployment.namespace);
        let path = line.values(Flag::Kubeconfig.into()).pop()?;
        if has_variable(path) || !path.starts_with('/') {
            return None;
        }
        let mounts = container.volume_mounts.iter().flatten();
        let around = mounts.filter(|mount| Path::new(path).starts_with(&mount.mount_path));
        let Some(mount) = around.max_by_key(|mount| mount.mount_path.len()) else {
            return Some(KubeconfigSource::NotMounted(path.to_owned()));
        };
        let mut volumes = pod.volumes.iter().flatten();
        let volume = volumes.find(|volume| volume.name == mount.name)?;
        let secret = volume.secret.as_ref()?.secret_name.clone()?;
        Some(KubeconfigSource::Secret(secret))
    }
}
