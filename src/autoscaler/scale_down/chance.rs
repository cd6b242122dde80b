//! Finds the nodes whose fate depends on the order in which the autoscaler tries them.
//!
//! Within a [`Tier`](super::planner::Tier) that order is chance. A node that stays is in doubt if
//! it would go when tried first, and one that goes is in doubt if it would stay when tried last.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::KeepCode;
use super::planner::{Planner, Tier};
use super::simulator::RemovalCandidate;
use crate::autoscaler::scheduler::NodeId;

/// Each further order costs as much as the first. So the number of nodes times the number of
/// orders is kept to this, and in a large cluster several nodes are tried last together.
const MAX_TRIALS: usize = 1000;

pub struct Chance {
    pub nodes: HashSet<NodeId>,
    /// For each group, these are the fewest and the most nodes that went in any order.
    pub removals: Vec<RangeInclusive<usize>>,
}

/// `settled` has the candidates in the order in which they were tried, with their outcomes.
pub fn find<'a>(
    planner: &mut Planner<'a>,
    settled: &[RemovalCandidate<'a>],
    groups: usize,
) -> Chance {
    let rivals = planner.would_go_if_first(settled);
    let gone: Vec<_> = settled.iter().filter(|it| it.goes()).collect();
    let mut chance = Chance {
        nodes: rivals.clone(),
        removals: removals(settled, groups)
            .into_iter()
            .map(|count| count..=count)
            .collect(),
    };
    if rivals.is_empty() {
        let other = retry(planner, settled, &rivals, &gone);
        if other
            .iter()
            .zip(settled)
            .all(|(other, first)| other.goes() == first.goes())
        {
            return chance;
        }
    }
    let orders = (MAX_TRIALS / settled.len().max(1)).max(1);
    for last in gone.chunks(gone.len().div_ceil(orders).max(1)) {
        let other = retry(planner, settled, &rivals, last);
        chance.compare(settled, &other, last);
    }
    chance
}

/// Tries the rivals first and `last` last, in reverse. The result is in the order of `settled`.
fn retry<'a>(
    planner: &mut Planner<'a>,
    settled: &[RemovalCandidate<'a>],
    rivals: &HashSet<NodeId>,
    last: &[&RemovalCandidate<'a>],
) -> Vec<RemovalCandidate<'a>> {
    let last: HashSet<_> = last.iter().map(|it| it.id).collect();
    let (mut order, at_the_end): (Vec<_>, Vec<_>) =
        (0..settled.len()).partition(|position| !last.contains(&settled[*position].id));
    order.extend(at_the_end.into_iter().rev());
    order.sort_by_key(|position| {
        let candidate = &settled[*position];
        (Tier::of_node(candidate), !rivals.contains(&candidate.id))
    });

    let mut candidates: Vec<_> = order
        .iter()
        .map(|position| settled[*position].clone())
        .collect();
    planner.try_in_order(&mut candidates);
    let mut by_position: Vec<_> = order.into_iter().zip(candidates).collect();
    by_position.sort_by_key(|(position, _)| *position);
    by_position
        .into_iter()
        .map(|(_, candidate)| candidate)
        .collect()
}

fn removals(candidates: &[RemovalCandidate<'_>], groups: usize) -> Vec<usize> {
    let mut counts = vec![0; groups];
    for candidate in candidates.iter().filter(|it| it.goes()) {
        counts[candidate.outcome.group] += 1;
    }
    counts
}

impl Chance {
    /// Of the nodes that were tried last together, any could have been the one that had to stay.
    /// A min is felt only within its group, and a lack of room in every group.
    fn compare(
        &mut self,
        settled: &[RemovalCandidate<'_>],
        other: &[RemovalCandidate<'_>],
        last: &[&RemovalCandidate<'_>],
    ) {
        let mut crowded = HashSet::new();
        for (first, other) in settled.iter().zip(other) {
            if first.goes() == other.goes() {
                continue;
            }
            self.nodes.insert(other.id);
            if !other.goes() {
                let mut reasons = other.outcome.reasons.iter();
                let is_min = reasons.all(|it| it.code == KeepCode::NodeGroupMinSizeReached);
                let group = if is_min {
                    Some(other.outcome.group)
                } else {
                    None
                };
                crowded.insert((Tier::of_node(other), group));
            }
        }
        for candidate in last {
            let tier = Tier::of_node(candidate);
            if last.len() > 1
                && (crowded.contains(&(tier, None))
                    || crowded.contains(&(tier, Some(candidate.outcome.group))))
            {
                self.nodes.insert(candidate.id);
            }
        }
        let counts = removals(other, self.removals.len());
        for (range, count) in self.removals.iter_mut().zip(counts) {
            *range = count.min(*range.start())..=count.max(*range.end());
        }
    }
}
