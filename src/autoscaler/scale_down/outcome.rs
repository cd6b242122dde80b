//! What the planner has found out about one node.

use std::collections::BTreeSet;

use k8s_openapi::jiff::SignedDuration;

use super::{KeepReason, Remedy, Utilization};
use crate::autoscaler::scheduler::Requests;

#[derive(Clone)]
pub struct NodeOutcome {
    pub name: String,
    /// This is a position among the groups that the planner was given.
    pub group: usize,
    pub is_leaving: bool,
    pub utilization: Utilization,
    /// The node's utilization is low enough for the autoscaler to consider it.
    pub is_underused: bool,
    /// The node has no pods but those of DaemonSets, and mirror pods.
    pub is_empty: bool,
    /// This is what the node's pods request, but for those that come and go with it.
    pub requested: Requests,
    /// The node must be unneeded for this long before the autoscaler removes it.
    pub wait: SignedDuration,
    /// This lists all that keeps the node, in the order of the autoscaler's checks. It is empty
    /// if the node would be removed.
    pub reasons: Vec<KeepReason>,
    /// In another order of the nodes, this one's fate would be the opposite.
    pub is_by_chance: bool,
    /// The node's pods depend on these things, which nodecast was not given.
    pub not_considered: BTreeSet<String>,
}

impl NodeOutcome {
    pub fn is_idle(&self) -> bool {
        self.is_underused || self.is_empty
    }

    /// Among the idle nodes that stay, finds the one that takes the fewest changes to free, and
    /// returns it with those changes.
    pub fn easiest<'o>(
        outcomes: impl Iterator<Item = &'o Self>,
    ) -> Option<(&'o Self, Vec<Remedy>)> {
        outcomes
            .filter(|outcome| outcome.is_idle() && !outcome.reasons.is_empty())
            .map(|outcome| (outcome, Remedy::fewest(&outcome.reasons)))
            .min_by_key(|(outcome, remedies)| {
                let waits_for_another = remedies.iter().any(Remedy::is_for_another_node);
                (waits_for_another, outcome.is_by_chance, remedies.len())
            })
    }
}
