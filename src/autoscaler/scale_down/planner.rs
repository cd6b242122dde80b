//! The order in which nodes are tried for removal, round after round, until no more can go.

use std::collections::HashMap;

use k8s_openapi::jiff::Timestamp;

use super::simulator::{Fate, RemovalCandidate, RemovalSimulator};
use super::{NodeOutcome, ShrinkingGroup};
use crate::autoscaler::Config;
use crate::autoscaler::scheduler::Workload;

pub struct Planner<'a> {
    groups: &'a [ShrinkingGroup],
    simulator: RemovalSimulator<'a>,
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
        }
    }

    /// Returns an outcome for every node that is in a group.
    pub fn run(mut self) -> Vec<NodeOutcome> {
        self.simulator.place_pending_pods();
        let mut candidates = self.find_candidates();
        let mut outcomes = Vec::new();
        for leaving in candidates.extract_if(.., |candidate| candidate.node.is_leaving) {
            self.simulator.remove(leaving.id);
            outcomes.push(leaving.outcome);
        }
        self.try_in_order(&mut candidates);
        outcomes.extend(candidates.into_iter().map(|candidate| candidate.outcome));
        outcomes
    }

    /// Empty nodes are tried first, then those whose pods need no place, and then the others,
    /// from the least utilized.
    fn find_candidates(&self) -> Vec<RemovalCandidate<'a>> {
        let mut candidates = Vec::new();
        for (position, group) in self.groups.iter().enumerate() {
            let nodes = group.nodes.iter();
            candidates.extend(nodes.filter_map(|node| self.simulator.candidate(position, node)));
        }
        // A share is never negative, so its bits sort as the number does.
        candidates.sort_by_cached_key(|it| {
            let has_pods_to_move = self.simulator.has_pods_to_move(it.id);
            (
                has_pods_to_move,
                !it.outcome.is_empty,
                it.outcome.utilization.share.to_bits(),
                it.id,
            )
        });
        candidates
    }

    /// Gives each candidate its reasons, and leaves the simulator as it was.
    fn try_in_order(&mut self, candidates: &mut [RemovalCandidate<'a>]) {
        self.order_destinations(candidates);
        for candidate in candidates.iter_mut() {
            candidate.may_wait = true;
        }
        while !self.run_rounds(candidates) {}
    }

    /// A pod should not be moved twice, so it is offered the nodes that are surest to stay first:
    /// those in no group, then those that fail the quick checks, and then the rest. Within each of
    /// the last two sets, the node that is tried last comes first.
    fn order_destinations(&mut self, candidates: &[RemovalCandidate<'a>]) {
        let mut ranks = HashMap::with_capacity(candidates.len());
        for (turns_left, candidate) in candidates.iter().rev().enumerate() {
            let is_likely_to_go = self.simulator.passes_quick_checks(candidate);
            ranks.insert(candidate.id, (is_likely_to_go, turns_left));
        }
        // A node in no group has no rank, and `None` sorts first.
        self.simulator.set_destinations(|id| ranks.get(&id));
    }

    /// Returns false if the rounds must be run again, because a node was left waiting in a group
    /// that then reached its min.
    fn run_rounds(&mut self, candidates: &mut [RemovalCandidate<'a>]) -> bool {
        let start = self.simulator.save();
        let mut fates = vec![Fate::Needed; candidates.len()];
        // A removal can lift what kept an earlier node, as with anti-affinity. The last round
        // tries every node and settles none, so the reasons that it leaves are those of the end.
        self.run_round(Round::LikelyNodes, candidates, &mut fates);
        while self.run_round(Round::AllNodes, candidates, &mut fates) > 0 {}

        let mut is_sound = true;
        for (candidate, fate) in candidates.iter_mut().zip(fates) {
            if fate == Fate::Waiting && !self.simulator.can_shrink(candidate.outcome.group) {
                candidate.may_wait = false;
                is_sound = false;
            }
        }
        self.simulator.restore(start);
        is_sound
    }

    /// Tries the nodes that were needed so far, and returns how many of them no longer are.
    fn run_round(
        &mut self,
        round: Round,
        candidates: &mut [RemovalCandidate<'a>],
        fates: &mut [Fate],
    ) -> usize {
        let mut settled = 0;
        for (candidate, fate) in candidates.iter_mut().zip(fates) {
            if *fate == Fate::Needed
                && (round == Round::AllNodes || self.simulator.passes_quick_checks(candidate))
            {
                *fate = self.simulator.try_to_remove(candidate);
                settled += usize::from(*fate != Fate::Needed);
            }
        }
        settled
    }
}
