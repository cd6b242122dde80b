//! The taints that the autoscaler takes off the node that it simulates.

use super::Config;
use crate::model::label;

const CONDITION_TAINTS: [&str; 7] = [
    "not-ready",
    "unreachable",
    "unschedulable",
    "memory-pressure",
    "disk-pressure",
    "pid-pressure",
    "network-unavailable",
];
const OTHER_STATUS_TAINTS: [&str; 6] = [
    "node.cloudprovider.kubernetes.io/uninitialized",
    "node.cloudprovider.kubernetes.io/shutdown",
    "cloud.google.com/impending-node-termination",
    "NodeWithImpairedVolumes",
    "ToBeDeletedByClusterAutoscaler",
    "DeletionCandidateOfClusterAutoscaler",
];

#[derive(Clone, Copy, PartialEq)]
pub enum TaintRole {
    /// A node that has it is still starting, and the simulated node lacks it.
    Startup,
    /// It tells of a node's state, so the simulated node lacks it.
    Status,
    /// The next node is taken to have it too.
    Lasting,
}

impl Config {
    pub fn taint_role(&self, key: &str) -> TaintRole {
        let flags = &self.flags;
        let prefix = label::autoscaler_taint_kind(key);
        if matches!(prefix, Some("startup" | "ignore"))
            || flags.startup_taints.iter().any(|named| named == key)
            || flags
                .startup_taint_prefixes
                .iter()
                .any(|prefix| key.starts_with(prefix))
        {
            return TaintRole::Startup;
        }
        let condition = key.strip_prefix("node.kubernetes.io/");
        if prefix == Some("status")
            || condition.is_some_and(|name| CONDITION_TAINTS.contains(&name))
            || OTHER_STATUS_TAINTS.contains(&key)
            || flags.status_taints.iter().any(|named| named == key)
        {
            return TaintRole::Status;
        }
        TaintRole::Lasting
    }
}
