//! The rights that an autoscaler needs in the cluster where it runs.
//!
//! What it reaches through a kubeconfig is left out, since that is not its ServiceAccount's.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::discovery::ListScope;
use super::{Behaviour, Config, NodeGroup};
use crate::model::{CLUSTER_API, NodeGroupKind};

const WATCHED_IN_CLUSTER_API: [&str; 4] = [
    "machinedeployments",
    "machinesets",
    "machines",
    "machinepools",
];

/// What every release watches in the workload cluster, with each resource's API group.
const WATCHED_IN_WORKLOAD: [(&str, &str); 16] = [
    ("", "nodes"),
    ("", "pods"),
    ("", "namespaces"),
    ("", "services"),
    ("", "replicationcontrollers"),
    ("", "persistentvolumeclaims"),
    ("", "persistentvolumes"),
    ("apps", "daemonsets"),
    ("apps", "replicasets"),
    ("apps", "statefulsets"),
    ("batch", "jobs"),
    ("policy", "poddisruptionbudgets"),
    ("storage.k8s.io", "storageclasses"),
    ("storage.k8s.io", "csinodes"),
    ("storage.k8s.io", "csidrivers"),
    ("storage.k8s.io", "csistoragecapacities"),
];

const DEVICE_RESOURCES: [&str; 3] = ["resourceclaims", "resourceslices", "deviceclasses"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Right {
    pub api_group: Cow<'static, str>,
    /// A subresource follows a slash.
    pub resource: Cow<'static, str>,
    /// None for all of them.
    pub namespace: Option<Arc<str>>,
    pub verb: &'static str,
}

/// What a set of rights is needed for.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    /// It begins its first loop only once every informer has listed.
    Start,
    Scale,
    /// It taints the Node and marks the Machine, before it lowers the replicas.
    Remove,
    Evict,
}

impl Right {
    pub fn new(
        verb: &'static str,
        api_group: impl Into<Cow<'static, str>>,
        resource: impl Into<Cow<'static, str>>,
        namespace: Option<&str>,
    ) -> Self {
        Self {
            verb,
            api_group: api_group.into(),
            resource: resource.into(),
            namespace: namespace.map(Into::into),
        }
    }

    /// As a message names it: `jobs.batch`, or `machinesets/scale in cluster.x-k8s.io`.
    pub fn qualified_resource(&self) -> String {
        let Self {
            api_group,
            resource,
            ..
        } = self;
        if api_group.is_empty() {
            resource.to_string()
        } else if resource.contains('/') {
            format!("{resource} in {api_group}")
        } else {
            format!("{resource}.{api_group}")
        }
    }

    fn for_informer(self) -> [Self; 2] {
        ["list", "watch"].map(|verb| Self {
            verb,
            ..self.clone()
        })
    }
}

impl Need {
    /// `groups` are those that it is to scale.
    pub fn rights(self, config: &Config, groups: &[&NodeGroup]) -> Vec<Right> {
        if matches!(self, Self::Remove | Self::Evict) && !config.flags.scale_down_enabled.value() {
            return Vec::new();
        }
        let mut rights = Vec::new();
        if config.reads_cluster_api_in_cluster() {
            rights.extend(self.in_cluster_api(config, groups));
        }
        if !config.flags.has_kubeconfig {
            rights.extend(self.in_workload(config));
        }
        rights
    }

    fn in_cluster_api(self, config: &Config, groups: &[&NodeGroup]) -> Vec<Right> {
        let kinds: BTreeSet<_> = groups
            .iter()
            .map(|it| (it.key.kind, &*it.key.object.namespace))
            .collect();
        let mut rights = Vec::new();
        match self {
            Self::Start => {
                let namespace = match config.discovery.scope() {
                    ListScope::AllNamespaces => None,
                    ListScope::Namespace(name) => Some(name),
                    // A namespace that a variable names may be any, so the right cannot be judged.
                    ListScope::Unknown => return rights,
                };
                for resource in WATCHED_IN_CLUSTER_API {
                    rights.extend(Right::new("", CLUSTER_API, resource, namespace).for_informer());
                }
            }
            Self::Scale => {
                for (kind, namespace) in kinds {
                    for verb in ["get", verb_to_scale(config)] {
                        let resource = scale_resource(kind);
                        rights.push(Right::new(verb, CLUSTER_API, resource, Some(namespace)));
                    }
                }
            }
            Self::Remove => {
                let namespaces: BTreeSet<_> = kinds.into_iter().map(|(_, name)| name).collect();
                for namespace in namespaces {
                    for verb in ["get", "update"] {
                        rights.push(Right::new(verb, CLUSTER_API, "machines", Some(namespace)));
                    }
                }
            }
            Self::Evict => {}
        }
        rights
    }

    fn in_workload(self, config: &Config) -> Vec<Right> {
        match self {
            Self::Start => {
                let mut watched = WATCHED_IN_WORKLOAD.to_vec();
                if config.has(Behaviour::WatchesVolumeAttachments) {
                    watched.push(("storage.k8s.io", "volumeattachments"));
                }
                if config.has(Behaviour::WatchesDevices) {
                    watched.extend(DEVICE_RESOURCES.map(|resource| ("resource.k8s.io", resource)));
                }
                watched
                    .into_iter()
                    .flat_map(|(group, resource)| {
                        Right::new("", group, resource, None).for_informer()
                    })
                    .collect()
            }
            Self::Scale => Vec::new(),
            Self::Remove => vec![Right::new("update", "", "nodes", None)],
            Self::Evict => vec![Right::new("create", "", "pods/eviction", None)],
        }
    }
}

/// The right with which it could change the replicas of any namespace's MachineDeployments.
pub fn right_to_scale_anywhere(config: &Config) -> Right {
    let resource = scale_resource(NodeGroupKind::Deployment);
    Right::new(verb_to_scale(config), CLUSTER_API, resource, None)
}

fn verb_to_scale(config: &Config) -> &'static str {
    if config.has(Behaviour::PatchesScale) {
        "patch"
    } else {
        "update"
    }
}

pub fn scale_resource(kind: NodeGroupKind) -> &'static str {
    match kind {
        NodeGroupKind::Deployment => "machinedeployments/scale",
        NodeGroupKind::Set => "machinesets/scale",
        NodeGroupKind::Pool => "machinepools/scale",
    }
}

/// It opens an informer on the Kind of each empty group's infrastructure template.
pub fn template_rights(config: &Config, groups: &[NodeGroup]) -> Vec<Right> {
    let mut kinds = BTreeSet::new();
    for group in groups {
        let namespace = match config.discovery.scope() {
            ListScope::AllNamespaces => None,
            _ => Some(&*group.key.object.namespace),
        };
        if let Some(reference) = &group.group.infrastructure {
            kinds.insert((&reference.kind, namespace));
        }
    }
    let mut rights = Vec::new();
    for (kind, namespace) in kinds {
        // The autoscaler makes up the plural like this, whatever discovery says.
        let resource = format!("{}s", kind.kind().to_lowercase());
        rights.extend(Right::new("", kind.group().to_owned(), resource, namespace).for_informer());
    }
    rights
}
