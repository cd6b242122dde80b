//! The report on one group: where it would settle, and what to beware of.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::lottery::Lottery;
use super::{Confidence, IdleAmount, IdleNode, cause, daemon_sets, rollout};
use crate::autoscaler::Member;
use crate::autoscaler::scale_down::{KeepCode, NodeOutcome, Remedy, ShrinkingGroup};
use crate::autoscaler::scheduler::WorkloadKind;
use crate::commands::observed::ObservedCluster;
use crate::model::program::PROGRAM;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IdleGroup {
    pub group: String,
    pub idle: IdleAmount,
    /// This is the part of `idle` that would not go by itself.
    pub kept: IdleAmount,
    #[serde(rename = "certain")]
    pub confidence: Confidence,
    /// This one sentence says why.
    pub cause: String,
    pub replicas: i64,
    pub min: i64,
    pub settles_at: i64,
    #[serde(rename = "autoscaled")]
    pub is_autoscaled: bool,
    /// How many of its nodes the autoscaler's status counts as unneeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidates: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fewest_changes: Option<FewestChanges>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by_chance: Option<Lottery>,
    /// These are its Machines and Nodes that are not in order, the worst first.
    pub machines: Vec<Member>,
    pub warnings: Vec<String>,
    /// Whether a stalled rollout is about to cost it its nodes, busy or not.
    #[serde(rename = "atRisk")]
    pub is_at_risk: bool,
}

#[derive(Serialize)]
pub struct FewestChanges {
    pub node: String,
    pub changes: Vec<Remedy>,
}

impl IdleGroup {
    /// `position` is the group's among the Cluster's, and `outcomes` and `nodes` are its own.
    pub fn new(
        observed: &ObservedCluster,
        position: usize,
        group: &ShrinkingGroup,
        outcomes: &[&NodeOutcome],
        nodes: &[IdleNode],
        removals: &RangeInclusive<usize>,
    ) -> Self {
        let (inputs, members) = &observed.groups[position];
        let annotations = observed.snapshot.annotations(inputs);
        let own = outcomes.iter().copied();
        let going = own
            .clone()
            .zip(nodes)
            .filter(|(outcome, node)| node.would_go() && !outcome.is_leaving)
            .count();
        let is_autoscaled = group
            .reasons
            .iter()
            .all(|it| it.code != KeepCode::NotAutoscaled);

        let mut settles_at = group.replicas - going as i64;
        let mut is_at_risk = false;
        let mut warnings = Vec::new();
        if is_autoscaled {
            if let Some(stalled) = rollout::stalled(observed, inputs, members, group) {
                warnings.push(stalled.warning);
                if stalled.threatens_nodes {
                    is_at_risk = true;
                    settles_at = group.min;
                }
            }
            if let Some(warning) = daemon_sets::warning(observed, inputs, group) {
                warnings.push(warning);
            }
            if settles_at == 0 && inputs.can_be_sized(&annotations) == Some(false) {
                let warning = format!(
                    "Once it is empty it cannot wake, since the autoscaler finds no cpu \
                               and memory for it. See {PROGRAM} explain."
                );
                warnings.push(warning);
            }
        }
        if members.nodes.is_empty() && group.replicas > 0 {
            let warning =
                "No Node of the workload cluster is known to be its own, so none was judged.";
            warnings.push(warning.into());
        }

        let mut by_chance = Lottery::new(outcomes, removals);
        if going == 0 && nodes.iter().any(IdleNode::is_held) {
            by_chance = None;
        }
        let are_pods_known = observed.workload().knows(WorkloadKind::Pod);
        let mut confidence = Confidence::of_group(nodes, group.replicas, are_pods_known);
        if is_at_risk {
            confidence = confidence.min(Confidence::Uncertain);
        }
        let staying = nodes.iter().filter(|node| !node.would_go());
        let mut report = Self {
            group: group.name.clone(),
            idle: nodes.iter().map(|node| node.idle).sum(),
            kept: staying.map(|node| node.idle).sum(),
            confidence,
            cause: String::new(),
            replicas: group.replicas,
            min: group.min,
            settles_at,
            is_autoscaled,
            candidates: observed.scale_down_candidates(&inputs.key),
            fewest_changes: NodeOutcome::easiest(own).map(|(outcome, changes)| FewestChanges {
                node: outcome.name.clone(),
                changes: said_once(changes),
            }),
            by_chance,
            machines: observed.roster_of(inputs).out_of_order().to_vec(),
            warnings,
            is_at_risk,
        };
        report.cause = cause::describe(&report, nodes);
        report
    }

    /// The group that most needs a look has the highest.
    pub fn urgency(&self) -> (bool, IdleAmount, IdleAmount) {
        (self.is_at_risk, self.kept, self.idle)
    }

    pub fn needs_a_look(&self) -> bool {
        !self.idle.is_zero() || !self.warnings.is_empty() || !self.machines.is_empty()
    }

    pub fn stays_above_min(&self) -> bool {
        self.is_autoscaled && self.settles_at > self.min
    }
}

/// The remedies for several pods of one workload come to the same words.
fn said_once(mut changes: Vec<Remedy>) -> Vec<Remedy> {
    let mut said = HashSet::new();
    changes.retain(|change| said.insert(change.to_string()));
    changes
}
