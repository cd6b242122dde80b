//! When the autoscaler takes a Node for ready.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::scheduler::{Node, Readiness};
use super::{Behaviour, Config, TaintRole, go_duration};
use crate::api::Quantity;
use crate::model::Group;
use crate::model::annotation::Key;

pub const ACCELERATOR_LABEL: &str = "cluster-api/accelerator";
pub const CANDIDATE_TAINT: &str = "DeletionCandidateOfClusterAutoscaler";
pub const BEING_DELETED_TAINT: &str = "ToBeDeletedByClusterAutoscaler";

/// In the order that it tries them.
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
    GPUS.into_iter().find_map(|name| {
        Some((
            name,
            *node
                .allocatable
                .get(name)
                .filter(|count| count.is_positive())?,
        ))
    })
}

/// The GPU that its label announces has not appeared.
pub fn lacks_its_gpu(node: &Node) -> bool {
    node.labels.contains_key(ACCELERATOR_LABEL) && gpus_of(node).is_none()
}

impl Config {
    /// None for a ready node.
    pub fn why_unready(&self, node: &Node) -> Option<String> {
        if let Readiness::NotReady(why) = &node.readiness {
            return Some(why.clone());
        }
        if let Some(taint) = node.taints.iter().find(|taint| {
            UNREADY_TAINTS.contains(&&*taint.key)
                || self.taint_role(&taint.key) == TaintRole::Startup
        }) {
            return Some(format!("it still has the taint {}", taint.key));
        }
        lacks_its_gpu(node).then(|| format!("it has the label {ACCELERATOR_LABEL} and no GPU"))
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
