//! What the scheduler knows of a workload cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::model::ObjectKey;
use k8s_openapi::api::node::v1::RuntimeClass;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::scheduling::v1::PriorityClass;

use super::{Devices, Node, Pod, Storage, WorkloadKind, requests};
use crate::model::selector::Labels;

#[derive(Default)]
pub struct Workload {
    /// Those without a node.
    pub pending: Vec<Rc<Pod>>,
    /// Those with a node, unless they have finished.
    pub running: Vec<Rc<Pod>>,
    pub nodes: BTreeMap<String, Rc<Node>>,
    pub daemon_sets: Vec<Rc<Pod>>,
    pub namespaces: BTreeMap<String, Labels>,
    pub priority_classes: BTreeMap<String, PriorityClass>,
    pub runtime_classes: BTreeMap<String, RuntimeClass>,
    pub budgets: BTreeMap<ObjectKey, PodDisruptionBudget>,
    /// The replicas of each ReplicaSet, StatefulSet, Job and ReplicationController.
    pub controllers: BTreeMap<(WorkloadKind, ObjectKey), i32>,
    pub storage: Storage,
    pub devices: Devices,
    /// Whether `Gt` and `Lt` tolerate anything.
    pub compares_taint_values: bool,
    /// The Kinds of which an absent object does not exist.
    pub known: BTreeSet<WorkloadKind>,
}

impl Workload {
    pub fn knows(&self, kind: WorkloadKind) -> bool {
        self.known.contains(&kind)
    }

    /// Does what the API server's admission would, for a pod that has not been through it.
    pub fn admit(&self, pod: &mut Rc<Pod>) {
        if pod.is_stored || pod.is_daemon_set() {
            return;
        }
        let pod = Rc::make_mut(pod);
        let class = match &pod.priority_class {
            Some(name) => self.priority_classes.get(name),
            None => self
                .priority_classes
                .values()
                .find(|class| class.global_default == Some(true)),
        };
        pod.priority = pod.priority.or(class.and_then(|class| class.value));

        let Some(class) = pod
            .runtime_class
            .as_ref()
            .and_then(|name| self.runtime_classes.get(name))
        else {
            return;
        };
        let scheduling = class.scheduling.clone().unwrap_or_default();
        pod.node_selector
            .extend(scheduling.node_selector.into_iter().flatten());
        pod.tolerations
            .extend(scheduling.tolerations.into_iter().flatten());
        if !std::mem::replace(&mut pod.has_overhead, true) {
            let overhead = class
                .overhead
                .as_ref()
                .and_then(|overhead| overhead.pod_fixed.as_ref());
            requests::add(
                &mut pod.requests,
                &requests::parse_amounts(overhead, "").unwrap_or_default(),
            );
        }
    }
}
