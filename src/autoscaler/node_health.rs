//! When the autoscaler takes a Node for ready.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::scheduler::{Node, Readiness};
use super::{Behaviour, Config, TaintRole, go_duration};
use crate::api::{Quantity, Taint};
use crate::model::Group;
use crate::model::annotation::Key;

pub const ACCELERATOR_LABEL: &str = "cluster-api/accelerator";
pub const CANDIDATE_TAINT: &str = "DeletionCandidateOfClusterAutoscaler";
pub const BEING_DELETED_TAINT: &str = "ToBeDeletedByClusterAutoscaler";

/// The autoscaler looks for these resources in this order.
const GPUS: [&str; 5] = [
    "nvidia.com/gpu",
    "habana.ai/gaudi",
    "gpu.intel.com/xe",
    "amd.com/gpu",
    "microsoft.com/directx",
];
const UNREADY_TAINTS: [&str; 3] = [
    "node.kubernetes.io/not-ready",
    "node.kubernetes.io/disk-pressure",
    "node.kubernetes.io/network-unavailable",
];

pub fn gpus_of(node: &Node) -> Option<(&'static str, Quantity)> {
    for name in GPUS {
        if let Some(count) = node.allocatable.get(name)
            && count.is_positive()
        {
            return Some((name, *count));
        }
    }
    None
}

/// Whether the GPU that the node's label announces has yet to appear.
pub fn lacks_its_gpu(node: &Node) -> bool {
    node.labels.contains_key(ACCELERATOR_LABEL) && gpus_of(node).is_none()
}

/// The value of each of the autoscaler's taints is the time at which it was set.
pub fn time_of_taint(taint: &Taint) -> Option<Timestamp> {
    Timestamp::from_second(taint.value.parse().ok()?).ok()
}

impl Config {
    /// Returns `None` for a ready node.
    pub fn why_unready(&self, node: &Node) -> Option<String> {
        if let Readiness::NotReady(why) = &node.readiness {
            return Some(why.clone());
        }
        for taint in &node.taints {
            let key = &*taint.key;
            if UNREADY_TAINTS.contains(&key) || self.taint_role(key) == TaintRole::Startup {
                return Some(format!("it still has the taint {key}"));
            }
        }
        if lacks_its_gpu(node) {
            return Some(format!("it has the label {ACCELERATOR_LABEL} and no GPU"));
        }
        None
    }

    /// Whether the node is too young to count as broken if it is unready.
    pub fn is_starting(&self, node: &Node, group: Option<&Group>, now: Timestamp) -> bool {
        let mut allowed = self.flags.max_node_startup_time.value();
        if self.has(Behaviour::ReadsStartupTime)
            && let Some(option) = group.and_then(|group| group.annotation(Key::StartupTime))
            && let Some(time) = go_duration(&option.value)
        {
            allowed = time;
        }
        node.created
            .is_none_or(|created| now.duration_since(created) < allowed)
    }

    /// Whether it would copy the node, in place of the group's annotations.
    pub fn would_copy(&self, node: &Node, now: Timestamp) -> bool {
        node.ready_for(now) > SignedDuration::from_mins(1)
            && self.why_unready(node).is_none()
            && !node.is_cordoned
            && node.taint(BEING_DELETED_TAINT).is_none()
    }
}
