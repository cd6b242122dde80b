//! What the removals so far have used up.
//!
//! A node may be unneeded and yet stay, as one does that waits for a Job. The autoscaler finds it
//! unneeded in every loop. So it is no place for other pods, and it keeps its share of the budgets
//! and of its group's room above the min.

use std::collections::HashMap;
use std::rc::Rc;

use super::budgets::DisruptionBudget;
use super::{KeepCode, KeepReason, Remedy, ShrinkingGroup};
use crate::autoscaler::scheduler::{Node, Pod, Workload};
use crate::autoscaler::{ClusterLimits, Config};
use crate::model::ObjectKey;

#[derive(Clone)]
pub struct Ledger<'a> {
    pub limits: ClusterLimits,
    /// Each group has this many replicas left.
    pub replicas: Vec<i64>,
    /// These nodes wait. They are as the cluster has them, without the simulation's taint.
    pub waiting: Vec<&'a Rc<Node>>,
    /// For each group, these nodes wait and have no pod to move.
    pub waiting_empty: Vec<Vec<&'a str>>,
    /// Each budget has a pod on each of these waiting nodes.
    pub waiting_under: HashMap<&'a ObjectKey, Vec<&'a str>>,
}

impl<'a> Ledger<'a> {
    pub fn new(workload: &Workload, settings: &Config, groups: &[ShrinkingGroup]) -> Self {
        let mut limits = ClusterLimits::new(settings);
        for node in workload.nodes.values() {
            limits.add(node, 1);
        }
        Self {
            limits,
            replicas: groups.iter().map(|group| group.replicas).collect(),
            waiting: Vec::new(),
            waiting_empty: vec![Vec::new(); groups.len()],
            waiting_under: HashMap::new(),
        }
    }

    /// The autoscaler counts empty nodes against the min before the others, even those that it
    /// then leaves. This gives the reason for a node that has pods to move.
    pub fn min_taken(&self, position: usize, group: &ShrinkingGroup) -> Option<KeepReason> {
        let waiting = &self.waiting_empty[position];
        let node = waiting.first()?;
        let spare = self.replicas[position] - group.min;
        if spare <= 0 || spare > waiting.len() as i64 {
            return None;
        }
        let what = format!(
            "Node {node} is ahead of it, and without that node {} is at its min of {}",
            group.name, group.min
        );
        let remedy = Remedy::FreeNodeFirst {
            node: (*node).into(),
        };
        Some(KeepReason::about_node(
            KeepCode::NodeGroupMinSizeReached,
            what,
            remedy,
        ))
    }

    /// Finds a waiting node that someone might take for a place for the pod.
    pub fn closed_to(&self, pod: &Pod, workload: &Workload) -> Option<&Rc<Node>> {
        self.waiting.iter().copied().find(|node| {
            node.is_selected_by(pod) && node.is_tolerated_by(pod, workload.compares_taint_values)
        })
    }

    pub fn budget_taken(&self, pod: &Pod, budget: &DisruptionBudget<'_>) -> Option<KeepReason> {
        let waiting = self.waiting_under.get(budget.key)?;
        let node = waiting.first()?;
        if budget.allowed <= 0 || i64::from(budget.allowed) > waiting.len() as i64 {
            return None;
        }
        let what = format!(
            "is under PodDisruptionBudget {}, which the autoscaler keeps for Node {node}",
            budget.key
        );
        let remedy = Remedy::FreeNodeFirst {
            node: (*node).into(),
        };
        Some(KeepReason::about_pod(
            KeepCode::NotEnoughPdb,
            pod,
            what,
            remedy,
        ))
    }
}
