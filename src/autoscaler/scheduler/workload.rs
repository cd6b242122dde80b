//! What the scheduler knows of a workload cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use k8s_openapi::api::node::v1::RuntimeClass;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use k8s_openapi::api::scheduling::v1::PriorityClass;

use super::{Devices, Node, Pod, Storage, WorkloadKind, requests};
use crate::model::ObjectKey;
use crate::model::selector::Labels;

#[derive(Default)]
pub struct Workload {
    /// These pods have no node yet.
    pub pending: Vec<Rc<Pod>>,
    /// These pods have a node, and have not finished.
    pub running: Vec<Rc<Pod>>,
    pub nodes: BTreeMap<String, Rc<Node>>,
    pub daemon_sets: Vec<Rc<Pod>>,
    pub namespaces: BTreeMap<String, Labels>,
    pub priority_classes: BTreeMap<String, PriorityClass>,
    pub runtime_classes: BTreeMap<String, RuntimeClass>,
    pub budgets: BTreeMap<ObjectKey, PodDisruptionBudget>,
    /// This holds the replicas of each ReplicaSet, StatefulSet, Job and ReplicationController.
    pub controllers: BTreeMap<(WorkloadKind, ObjectKey), i32>,
    pub storage: Storage,
    pub devices: Devices,
    /// This says whether the cluster has the toleration operators `Gt` and `Lt` switched on.
    pub compares_taint_values: bool,
    /// This is set if the autoscaler passes over resource claims, as it does by default before 1.35.
    pub ignores_devices: bool,
    /// nodecast has seen every object of these Kinds, so one that is absent does not exist.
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
        if pod.priority.is_none() {
            pod.priority = self.priority_class_for(pod).and_then(|class| class.value);
        }
        if let Some(name) = &pod.runtime_class
            && let Some(class) = self.runtime_classes.get(name)
        {
            apply_runtime_class(pod, class);
        }
    }

    fn priority_class_for(&self, pod: &Pod) -> Option<&PriorityClass> {
        match &pod.priority_class {
            Some(name) => self.priority_classes.get(name),
            None => self
                .priority_classes
                .values()
                .find(|class| class.global_default == Some(true)),
        }
    }
}

fn apply_runtime_class(pod: &mut Pod, class: &RuntimeClass) {
    let scheduling = class.scheduling.clone().unwrap_or_default();
    pod.node_selector
        .extend(scheduling.node_selector.unwrap_or_default());
    pod.tolerations
        .extend(scheduling.tolerations.unwrap_or_default());
    if !pod.has_overhead {
        let fixed = class
            .overhead
            .as_ref()
            .and_then(|overhead| overhead.pod_fixed.as_ref());
        let overhead = requests::parse_amounts(fixed, "overhead.podFixed").unwrap_or_default();
        requests::add(&mut pod.requests, &overhead);
        pod.has_overhead = true;
    }
}
