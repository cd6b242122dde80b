//! What a dump was not asked for. kubectl does not note that, so it is told from what is there.
//!
//! A file that no server has given describes a whole cluster, as an example does. It has a gap only
//! where it points at something that it lacks.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use super::decode::{RBAC, RBAC_KINDS};
use super::dumped::Names;
use super::{Gap, WorkloadCluster};
use crate::autoscaler::scheduler::{Workload, WorkloadKind};
use crate::model::GroupKind;
use crate::model::json::Json;
use crate::model::yaml::Fields;
use crate::snapshot::files::item_type;

/// Every cluster has `default`, `kube-node-lease`, `kube-public` and `kube-system`.
const FEWEST_NAMESPACES: usize = 4;

#[derive(Default)]
pub struct Coverage {
    is_from_server: bool,
    /// The Kinds that have an object, or a typed list that may be empty.
    kinds: BTreeSet<GroupKind>,
    /// The namespaces that have an object.
    namespaces: BTreeSet<String>,
    /// That of the first object in the list that is being read.
    namespace_of_list: Option<String>,
    has_list_across_namespaces: bool,
    lists: usize,
    pod_lists: usize,
}

impl Coverage {
    pub fn note_object(&mut self, kind: &GroupKind, metadata: &Names) {
        self.kinds.insert(kind.clone());
        // nodecast reads no Service, so only `kubectl get all` and the like put one in a dump.
        self.is_from_server |= !metadata.resource_version.is_null() || kind.kind() == "Service";
        // The autoscaler's status is fetched by itself, from its own namespace.
        if let Some(namespace) = metadata.namespace.as_str()
            && kind.kind() != "ConfigMap"
        {
            let first = self
                .namespace_of_list
                .get_or_insert_with(|| namespace.into());
            self.has_list_across_namespaces |= first != namespace;
            self.namespaces.insert(namespace.into());
        }
    }

    pub fn note_list(&mut self, list: &Fields) {
        self.is_from_server |= list
            .get("metadata")
            .is_some_and(|it| it.has("resourceVersion"));
        self.namespace_of_list = None;
        self.lists += 1;
        if let Some((api_version, kind)) = item_type(list) {
            let group = api_version.split_once('/').map_or("", |(group, _)| group);
            self.kinds.insert(GroupKind::new(group, kind));
            self.pod_lists += usize::from(kind == "Pod");
        }
    }

    /// Notes the gaps, and that an object which lies in one may exist though it is absent.
    pub fn apply_to(&self, cluster: &mut WorkloadCluster) {
        let workload = &mut cluster.workload;
        let has_all_namespaces = self.has_all_namespaces(workload);
        for kind in WorkloadKind::iter() {
            let is_doubtful = !self.is_of_every_kind() || is_an_owner(kind, workload);
            if is_doubtful && !self.has(kind.api_group(), kind.into()) {
                workload.known.remove(&kind);
                cluster.gaps.insert(Gap::NotInDump(kind));
            }
        }
        if !has_all_namespaces {
            // Objects of the other Kinds matter only to the pods of their own namespace.
            workload.known.remove(&WorkloadKind::Pod);
            workload.known.remove(&WorkloadKind::DaemonSet);
            workload.known.remove(&WorkloadKind::CsiStorageCapacity);
            if !cluster.gaps.contains(&Gap::NotInDump(WorkloadKind::Pod)) {
                cluster.gaps.insert(Gap::OtherNamespaces);
            }
        } else if workload.running.is_empty()
            && self.is_from_server
            && workload.knows(WorkloadKind::Pod)
            && !self.is_by_the_manual()
        {
            workload.known.remove(&WorkloadKind::Pod);
            cluster.gaps.insert(Gap::RunningPods);
        }
        if !has_all_namespaces || !self.is_of_every_kind() && !self.has("apps", "Deployment") {
            cluster.gaps.insert(Gap::Deployments);
        }
        cluster.rbac.is_complete = has_all_namespaces && self.has_rbac();
    }

    fn has(&self, group: &str, kind: &str) -> bool {
        self.kinds.contains(&GroupKind::new(group, kind))
    }

    /// Every cluster has objects of these Kinds, and hardly anyone asks for them all but by the
    /// manual's line.
    fn is_by_the_manual(&self) -> bool {
        self.has("scheduling.k8s.io", "PriorityClass")
            && self.has("", "Namespace")
            && self.has(RBAC, "ClusterRoleBinding")
    }

    /// Whether a Kind that is absent has no objects.
    fn is_of_every_kind(&self) -> bool {
        !self.is_from_server || self.is_by_the_manual()
    }

    fn has_rbac(&self) -> bool {
        if self.is_from_server {
            RBAC_KINDS.iter().all(|kind| self.has(RBAC, kind))
        } else {
            self.has(RBAC, "ClusterRoleBinding")
        }
    }

    fn has_all_namespaces(&self, workload: &Workload) -> bool {
        let shows_namespaces = workload.namespaces.contains_key("kube-system");
        if self.has_list_across_namespaces || !self.is_from_server && !shows_namespaces {
            return true;
        }
        // Then it must have been asked for each namespace in turn, as `cluster-info dump -A` does.
        let wanted = FEWEST_NAMESPACES.max(workload.namespaces.len());
        self.pod_lists >= wanted
            || self.pod_lists == 0 && self.lists >= wanted && self.namespaces.len() > 1
    }
}

fn is_an_owner(kind: WorkloadKind, workload: &Workload) -> bool {
    let is_controller = kind == WorkloadKind::DaemonSet || kind.is_for_scale_down();
    let mut owners = workload
        .running
        .iter()
        .filter_map(|pod| pod.controller.as_ref());
    is_controller && owners.any(|owner| owner.built_in_kind() == Some(kind))
}
