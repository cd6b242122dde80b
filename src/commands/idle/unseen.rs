//! Marks the verdicts that rest on what could not be seen of the workload cluster.

use std::collections::{HashMap, HashSet};

use super::IdleNode;
use crate::autoscaler::scale_down::{KeepCode, NodeOutcome};
use crate::autoscaler::scheduler::{Pod, WorkloadKind};
use crate::snapshot::workload::{Gaps, WorkloadCluster};

pub struct Unseen<'a> {
    cluster: &'a WorkloadCluster,
    pods_by_node: HashMap<&'a str, Vec<&'a Pod>>,
    /// The groups that lose a node, by their positions.
    shrinking: HashSet<usize>,
    /// What any of the removals rests on.
    under_removals: Gaps,
}

impl<'a> Unseen<'a> {
    pub fn new(cluster: &'a WorkloadCluster, outcomes: &[NodeOutcome]) -> Self {
        let mut pods_by_node = HashMap::<_, Vec<&Pod>>::new();
        for pod in &cluster.workload.running {
            let node = pod.node_name.as_deref().unwrap_or_default();
            pods_by_node.entry(node).or_default().push(pod);
        }
        let mut shrinking = HashSet::new();
        let mut evicted = Vec::new();
        for outcome in outcomes.iter().filter(|it| it.reasons.is_empty()) {
            shrinking.insert(outcome.group);
            evicted.extend(
                pods_by_node
                    .get(outcome.name.as_str())
                    .into_iter()
                    .flatten(),
            );
        }
        let under_removals = if shrinking.is_empty() {
            Gaps::default()
        } else {
            cluster.gaps_in_removal(&evicted)
        };
        Self {
            cluster,
            pods_by_node,
            shrinking,
            under_removals,
        }
    }

    pub fn mark(&self, mut node: IdleNode, outcome: &NodeOutcome) -> IdleNode {
        if let Some(caveat) = self.caveat(outcome) {
            node.not_considered.push(caveat);
            node.is_certain = false;
            node.rests_on_gap = true;
        }
        node
    }

    /// What is unseen could keep a node. It could free one only by a budget, or by keeping another.
    fn caveat(&self, outcome: &NodeOutcome) -> Option<String> {
        let codes: Vec<_> = outcome.reasons.iter().map(|reason| reason.code).collect();
        if codes.is_empty() {
            let pods = self.pods_by_node.get(outcome.name.as_str());
            let pods = pods.map_or(&[][..], Vec::as_slice);
            self.cluster.gaps_in_removal(pods).caveat()
        } else if codes
            .iter()
            .all(|it| *it == KeepCode::UnmovableKubeSystemPod)
        {
            self.cluster
                .gaps_in_kind(WorkloadKind::PodDisruptionBudget)
                .caveat()
        } else if codes
            .iter()
            .all(|it| self.follows_from_removals(*it, outcome))
        {
            self.under_removals.caveat()
        } else {
            None
        }
    }

    fn follows_from_removals(&self, code: KeepCode, outcome: &NodeOutcome) -> bool {
        code == KeepCode::NoPlaceToMovePods
            || code == KeepCode::NodeGroupMinSizeReached && self.shrinking.contains(&outcome.group)
    }
}
