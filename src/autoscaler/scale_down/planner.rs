//! The order in which nodes are tried for removal, round after round, until no more can go.

use std::collections::HashMap;

use k8s_openapi::jiff::Timestamp;

use super::simulator::{RemovalCandidate, RemovalSimulator};
use super::{NodeOutcome, ShrinkingGroup};
use crate::autoscaler::Config;
use crate::autoscaler::scheduler::Workload;

pub struct Planner<'a> {
    groups: &'a [ShrinkingGroup],
    simulator: RemovalSimulator<'a>,
    /// These nodes have not been removed so far. They are in the order in which they are tried.
    staying: Vec<RemovalCandidate<'a>>,
    removed: Vec<NodeOutcome>,
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    /// Only the nodes that pass the quick checks are tried.
    LikelyNodes,
    AllNodes,
}

impl<'a> Planner<'a> {
    pub fn new(
        workload: &'a Workload,
        settings: &'a Config,
        groups: &'a [ShrinkingGroup],
        now: Timestamp,
    ) -> Self {
        Self {
            groups,
            simulator: RemovalSimulator::new(workload, settings, groups, now),
            staying: Vec::new(),
            removed: Vec::new(),
        }
    }

    /// Returns an outcome for every node that is in a group. The removed nodes come first, in the
    /// order of their removal.
    pub fn run(mut self) -> Vec<NodeOutcome> {
        self.simulator.place_pending_pods();
        self.find_candidates();
        self.remove_leaving_nodes();
        self.order_destinations();

        // A removal can lift what kept an earlier node, as with anti-affinity. The last round
        // tries every node and removes none, so the reasons that it leaves are those of the end.
        self.run_round(Round::LikelyNodes);
        while self.run_round(Round::AllNodes) > 0 {}

        let mut outcomes = self.removed;
        outcomes.extend(self.staying.into_iter().map(|candidate| candidate.outcome));
        outcomes
    }

    /// Empty nodes are tried first, and then the others, from the least utilized.
    fn find_candidates(&mut self) {
        for (position, group) in self.groups.iter().enumerate() {
            for node in &group.nodes {
                if let Some(candidate) = self.simulator.candidate(position, node) {
                    self.staying.push(candidate);
                }
            }
        }
        self.staying.sort_by_cached_key(|candidate| {
            let pods = self.simulator.pods_on(candidate.id);
            let has_work = pods.iter().any(|pod| !pod.is_daemon() && !pod.is_mirror);
            // A share is never negative, so its bits sort as the number does.
            (
                has_work,
                candidate.outcome.utilization.share.to_bits(),
                candidate.id,
            )
        });
    }

    fn remove_leaving_nodes(&mut self) {
        for candidate in self
            .staying
            .extract_if(.., |candidate| candidate.node.is_leaving)
        {
            self.simulator.remove(candidate.id);
            self.removed.push(candidate.outcome);
        }
    }

    /// A pod should not be moved twice, so it is offered the nodes that are surest to stay first:
    /// those in no group, then those that fail the quick checks, and then the rest. Within each of
    /// the last two sets, the node that is tried last comes first.
    fn order_destinations(&mut self) {
        let mut ranks = HashMap::with_capacity(self.staying.len());
        for (turns_left, candidate) in self.staying.iter().rev().enumerate() {
            let is_likely_to_go = self.simulator.passes_quick_checks(candidate);
            ranks.insert(candidate.id, (is_likely_to_go, turns_left));
        }
        // A node in no group has no rank, and `None` sorts first.
        self.simulator.set_destinations(|id| ranks.get(&id));
    }

    /// Tries to remove the nodes that are left, and returns how many went.
    fn run_round(&mut self, round: Round) -> usize {
        let before = self.removed.len();
        let gone = self.staying.extract_if(.., |candidate| {
            if round == Round::LikelyNodes && !self.simulator.passes_quick_checks(candidate) {
                return false;
            }
            self.simulator.try_to_remove(candidate)
        });
        self.removed.extend(gone.map(|candidate| candidate.outcome));
        self.removed.len() - before
    }
}
