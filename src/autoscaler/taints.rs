//! The taints that the autoscaler takes off the node that it simulates.

const CONDITION_TAINTS: [&str; 7] = [
    "not-ready",
    "unreachable",
    "unschedulable",
    "memory-pressure",
    "disk-pressure",
    "pid-pressure",
    "network-unavailable",
];
const OTHER_PASSING_TAINTS: [&str; 6] = [
    "node.cloudprovider.kubernetes.io/uninitialized",
    "node.cloudprovider.kubernetes.io/shutdown",
    "cloud.google.com/impending-node-termination",
    "NodeWithImpairedVolumes",
    "ToBeDeletedByClusterAutoscaler",
    "DeletionCandidateOfClusterAutoscaler",
];

pub fn is_always_passed_over(key: &str) -> bool {
    let prefix = key
        .split_once("-taint.cluster-autoscaler.kubernetes.io/")
        .map(|(prefix, _)| prefix);
    matches!(prefix, Some("startup" | "ignore" | "status"))
        || key
            .strip_prefix("node.kubernetes.io/")
            .is_some_and(|name| CONDITION_TAINTS.contains(&name))
        || OTHER_PASSING_TAINTS.contains(&key)
}
