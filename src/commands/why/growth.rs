//! Whether the groups can grow as far as the pods need, within their bounds and the autoscaler's
//! limits on the whole cluster.

use std::rc::Rc;

use super::GroupView;
use crate::autoscaler::scale_up::{Candidate, Obstacle, ObstacleCode, Packer};
use crate::autoscaler::scheduler::{ClusterState, CycleState, Node, NodeInfo, Pod, WorkloadKind};
use crate::autoscaler::{ClusterLimits, Config};
use crate::commands::observed::ObservedCluster;
use crate::model::text::counted;

pub struct Growth<'a> {
    config: &'a Config,
    /// The nodes that exist or are on their way are counted in.
    limits: ClusterLimits,
}

/// Why some of a workload's replicas find no room, although a group would wake.
#[derive(Clone)]
pub struct Overflow {
    /// This group would have to grow further.
    pub group: String,
    pub obstacle: Obstacle,
}

impl<'a> Growth<'a> {
    pub fn new(observed: &'a ObservedCluster, groups: &[GroupView]) -> Self {
        let workload = observed.workload();
        let mut limits = ClusterLimits::new(&observed.config);
        for node in workload.nodes.values() {
            limits.add(node, 1);
        }
        // Replicas without a Node count too. But if Nodes are known and Machines are not, a Node
        // may have been left out of its group, and would be counted twice.
        if observed.are_machines_known || !workload.knows(WorkloadKind::Node) {
            let unknown = Node::default();
            for (group, (_, members)) in groups.iter().zip(&observed.groups) {
                let node = group.next_node().map_or(&unknown, |info| &info.node);
                let unregistered = group.current.replicas - members.nodes.len() as i64;
                limits.add(node, unregistered.max(0));
            }
        }
        Self {
            config: &observed.config,
            limits,
        }
    }

    pub fn obstruct_groups_at_limit(&self, groups: &mut [GroupView]) {
        for group in groups {
            if let Some(node) = group.next_node()
                && let Some(obstacle) = self.at_limit(&self.limits, node, group.name())
            {
                group.obstruct(&obstacle);
            }
        }
    }

    /// Packs the replicas of one workload that need a new node, and says why any are left over.
    /// A replica that fits no group at all has a cause of its own, and is not counted.
    pub fn overflow(
        &self,
        state: &mut ClusterState<'_>,
        groups: &[GroupView],
        replicas: &[Rc<Pod>],
    ) -> Option<(Overflow, Vec<Rc<Pod>>)> {
        let mut candidates: Vec<_> = groups.iter().map(|group| &group.current).collect();
        candidates.retain(|group| group.obstacles.is_empty());
        let mut packer = Packer::new(candidates.clone(), self.limits.clone());
        let mut left = Vec::new();
        for replica in replicas {
            if let Some(wanted) = packer.wanted_by(&CycleState::new(replica, state)).next() {
                left.push((replica.clone(), wanted));
            }
        }
        // Replicas are alike but for their claims, so the first that finds no room speaks for all.
        let mut is_full = false;
        left.retain(|(replica, _)| {
            let is_left = is_full || !packer.place(state, replica);
            is_full = is_left && replica.volume_claims.is_empty();
            is_left
        });
        let (pod, (first, first_node)) = left.first().cloned()?;
        let pod = &*pod;

        let cycle = CycleState::new(pod, state);
        let mut group = candidates[first];
        let reason = if let Some((position, node)) = packer.wanted_by(&cycle).next() {
            group = candidates[position];
            let added = packer.added_to(position);
            match self.at_limit(packer.limits(), node, &group.name) {
                Some(limit) if added < group.headroom() => limit,
                _ => {
                    let on_each_node = packer.most_on_one_node(state, position).max(1);
                    stops_at_max(group, added, left.len().div_ceil(on_each_node))
                }
            }
        } else {
            // The replicas that were placed keep the next off every new node, as a spread can.
            group.obstacle(pod, first_node, &cycle.failures(first_node).next()?)
        };
        let who = match pod.owner() {
            Some(owner) if pod.replicas == 1 => {
                format!(
                    "{} of {owner} would get no node",
                    counted(left.len(), "pod")
                )
            }
            _ => format!(
                "{} of its {} do not fit",
                left.len(),
                counted(pod.replicas, "replica")
            ),
        };
        let what = format!("{who}, since {}", reason.as_clause());
        let overflow = Overflow {
            group: group.name.clone(),
            obstacle: Obstacle::new(reason.code(), what, reason.change().clone()),
        };
        Some((overflow, left.into_iter().map(|(pod, _)| pod).collect()))
    }

    /// The autoscaler refuses a step that ends below min, and then leaves the group alone.
    pub fn refuse_steps_below_min(
        &self,
        state: &mut ClusterState<'_>,
        groups: &mut [GroupView],
        unplaced: &[Rc<Pod>],
    ) {
        if self.config.flags.enforce_node_group_min_size.value() {
            return;
        }
        for candidate in groups.iter_mut().flat_map(GroupView::candidates_mut) {
            if let Some(obstacle) = self.step_below_min(state, candidate, unplaced) {
                candidate.obstacles.push(obstacle);
            }
        }
    }

    fn step_below_min(
        &self,
        state: &mut ClusterState<'_>,
        group: &Candidate,
        unplaced: &[Rc<Pod>],
    ) -> Option<Obstacle> {
        let (min, _) = group.bounds?;
        let needed = min - group.replicas;
        if needed <= 1 {
            return None;
        }
        let before = state.checkpoint();
        let mut packer = Packer::new(vec![group], self.limits.clone());
        for pod in unplaced {
            if packer.place(state, pod) && packer.added_to(0) >= needed {
                break;
            }
        }
        state.revert(before);
        let step = packer.added_to(0);
        if step >= needed {
            return None;
        }
        let what = format!(
            "has {}, and the autoscaler refuses a step of {}, which ends below its min of {min}",
            counted(group.replicas, "replica"),
            counted(step.max(1), "node")
        );
        let change =
            format!("scale it to {min}, lower the min, or set bounds.enforce: Min in a policy");
        Some(Obstacle::new(ObstacleCode::Bounds, what, change).said_of(&group.name))
    }

    fn at_limit(&self, limits: &ClusterLimits, info: &NodeInfo, group: &str) -> Option<Obstacle> {
        let limit = limits.forbidding_one_more(&info.node)?;
        let total = limit.with(&info.node, 1);
        let what = format!(
            "one more node of {group} would give the cluster {total}, past {}",
            limit.flag
        );
        let change = format!(
            "raise that flag in {}, or remove nodes",
            self.config.title()
        );
        Some(Obstacle::new(ObstacleCode::ClusterLimit, what, change))
    }
}

fn stops_at_max(group: &Candidate, added: i64, nodes_lacking: usize) -> Obstacle {
    let max = group.replicas + added;
    let what = format!("stops at its max of {max}");
    let change = format!("raise the max to {}", max + nodes_lacking as i64);
    Obstacle::new(ObstacleCode::Bounds, what, change).said_of(&group.name)
}
