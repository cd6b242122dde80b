//! The order in which nodes are tried for removal, round after round, until no more can go.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::simulator::{Fate, RemovalCandidate, RemovalSimulator};
use super::{NodeOutcome, ShrinkingGroup, chance};
use crate::autoscaler::Config;
use crate::autoscaler::scheduler::{NodeId, Workload};

pub struct Planner<'a> {
    groups: &'a [ShrinkingGroup],
    simulator: RemovalSimulator<'a>,
}

pub struct RemovalPlan {
    /// Every node that is in a group has one. They come of one order that the autoscaler may take.
    pub outcomes: Vec<NodeOutcome>,
    /// For each group, this is how many nodes go in the orders that were tried. Those that are
    /// leaving already are not counted.
    pub removals: Vec<RangeInclusive<usize>>,
}

/// The autoscaler comes to the nodes of one tier before those of the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Tier {
    has_pods_to_move: bool,
    has_work: bool,
    is_unmarked: bool,
    /// Empty nodes are all unneeded at once, so the one with the shortest wait goes first.
    wait_while_empty: SignedDuration,
}

impl Tier {
    pub fn of_node(candidate: &RemovalCandidate<'_>) -> Self {
        let outcome = &candidate.outcome;
        Self {
            has_pods_to_move: candidate.has_pods_to_move,
            has_work: !outcome.is_empty,
            is_unmarked: !candidate.node.is_known_unneeded,
            wait_while_empty: if outcome.is_empty {
                outcome.wait
            } else {
                SignedDuration::ZERO
            },
        }
    }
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

    pub fn run(mut self) -> RemovalPlan {
        self.simulator.place_pending_pods();
        let mut candidates = self.find_candidates();
        let mut outcomes = Vec::new();
        for leaving in candidates.extract_if(.., |candidate| candidate.node.is_leaving) {
            self.simulator.remove(leaving.id);
            outcomes.push(leaving.outcome);
        }
        self.try_in_order(&mut candidates);
        let groups = self.groups.len();
        let chance = chance::find(&mut self, &candidates, groups);
        for mut candidate in candidates {
            candidate.outcome.is_by_chance = chance.nodes.contains(&candidate.id);
            outcomes.push(candidate.outcome);
        }
        RemovalPlan {
            outcomes,
            removals: chance.removals,
        }
    }

    /// Within a tier, the least utilized node comes first.
    fn find_candidates(&self) -> Vec<RemovalCandidate<'a>> {
        let mut candidates = Vec::new();
        for (position, group) in self.groups.iter().enumerate() {
            let nodes = group.nodes.iter();
            candidates.extend(nodes.filter_map(|node| self.simulator.candidate(position, node)));
        }
        // A share is never negative, so its bits sort as the number does.
        candidates.sort_by_key(|it| {
            (
                Tier::of_node(it),
                it.outcome.utilization.share.to_bits(),
                it.id,
            )
        });
        candidates
    }

    /// Gives each candidate its reasons, and leaves the simulator as it was.
    pub(super) fn try_in_order(&mut self, candidates: &mut [RemovalCandidate<'a>]) {
        self.order_destinations(candidates);
        for candidate in candidates.iter_mut() {
            candidate.may_wait = true;
        }
        while !self.run_rounds(candidates) {}
    }

    /// Returns the nodes that stay in this order, and would go if they were the first of their tier.
    pub(super) fn would_go_if_first(
        &mut self,
        settled: &[RemovalCandidate<'a>],
    ) -> HashSet<NodeId> {
        let start = self.simulator.save();
        let mut found = HashSet::new();
        let mut earlier: &[RemovalCandidate<'a>] = &[];
        for tier in settled.chunk_by(|a, b| Tier::of_node(a) == Tier::of_node(b)) {
            for candidate in earlier {
                if self.simulator.passes_quick_checks(candidate) {
                    self.simulator.try_to_remove(&mut candidate.clone());
                }
            }
            for candidate in tier {
                if !candidate.goes() && self.simulator.could_remove(candidate) {
                    found.insert(candidate.id);
                }
            }
            earlier = tier;
        }
        self.simulator.restore(start);
        found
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
