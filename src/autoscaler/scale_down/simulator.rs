//! One attempt to remove one node, as in the autoscaler's `RemovalSimulator`.
//!
//! An attempt that succeeds is kept: the pods stay where they were put, and the replicas
//! stay spent. An attempt that fails leaves nothing behind but its reasons.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;

use super::budgets::Budgets;
use super::drain::{DrainRules, no_place_for};
use super::reason::{KeepReasons, Phase};
use super::{GroupNode, KeepReason, NodeOutcome, ShrinkingGroup, Utilization, node_rules};
use crate::api::{Effect, Taint};
use crate::autoscaler::node_health::BEING_DELETED_TAINT;
use crate::autoscaler::scheduler::{
    ClusterState, CycleState, Destinations, Node, NodeId, Pod, Workload,
};
use crate::autoscaler::{Behaviour, ClusterLimits, Config};
use crate::model::resource;

pub struct RemovalSimulator<'a> {
    settings: &'a Config,
    groups: &'a [ShrinkingGroup],
    drain: DrainRules<'a>,
    state: ClusterState<'a>,
    budgets: Budgets<'a>,
    limits: ClusterLimits,
    /// Each group has this many replicas left.
    replicas: Vec<i64>,
    /// A pod that must move goes to the first of these nodes that it fits.
    destinations: Destinations,
}

/// A node of a group, with what the latest attempt to remove it has found.
pub struct RemovalCandidate<'a> {
    pub id: NodeId,
    pub node: &'a GroupNode,
    pub outcome: NodeOutcome,
}

impl<'a> RemovalSimulator<'a> {
    pub fn new(
        workload: &'a Workload,
        settings: &'a Config,
        groups: &'a [ShrinkingGroup],
        now: Timestamp,
    ) -> Self {
        let mut limits = ClusterLimits::new(settings);
        for node in workload.nodes.values() {
            limits.add(node, 1);
        }
        let priority_cutoff = settings.flags.expendable_pods_priority_cutoff.value();
        let state = ClusterState::new(workload, priority_cutoff);
        Self {
            settings,
            groups,
            drain: DrainRules {
                workload,
                settings,
                now,
            },
            budgets: Budgets::new(&state),
            state,
            limits,
            replicas: groups.iter().map(|group| group.replicas).collect(),
            destinations: Destinations::default(),
        }
    }

    pub fn pods_on(&self, id: NodeId) -> &[Rc<Pod>] {
        &self.state.node(id).pods
    }

    /// Before it looks for idle nodes, the autoscaler gives each unschedulable pod any room that
    /// the existing nodes have for it. A nominated pod has its room already.
    pub fn place_pending_pods(&mut self) {
        let priority_cutoff = self.settings.flags.expendable_pods_priority_cutoff.value();
        let nodes = Destinations::new(self.state.nodes().map(|(id, _)| id), &self.state);
        for pod in &self.state.workload.pending {
            let is_expendable = pod.priority.unwrap_or(0) < priority_cutoff;
            if pod.unschedulable.is_some() && pod.nominated_node.is_none() && !is_expendable {
                self.state.place_among(pod, &nodes, |_| true);
            }
        }
    }

    /// Offers pods every node that is neither cordoned nor being deleted, from the lowest rank to the highest.
    pub fn set_destinations<Rank: Ord>(&mut self, rank: impl Fn(NodeId) -> Rank) {
        let mut ids: Vec<_> = self
            .state
            .nodes()
            .filter(|(_, info)| !info.node.is_cordoned && !is_being_deleted(&info.node))
            .map(|(id, _)| id)
            .collect();
        ids.sort_by_cached_key(|id| rank(*id));
        self.destinations = Destinations::new(ids, &self.state);
    }

    /// Measures a node of the group at this position. Returns `None` if there is no such Node.
    pub fn candidate(&self, group: usize, node: &'a GroupNode) -> Option<RemovalCandidate<'a>> {
        let id = self.state.find(&node.name)?;
        let options = &self.groups[group].options;
        let utilization = self.utilization_without(id, &[]);
        let is_busy = utilization
            .threshold(options)
            .keeps(utilization.share, self.settings);
        let is_ready = self
            .settings
            .why_unready(&self.state.node(id).node)
            .is_none();
        let outcome = NodeOutcome {
            name: node.name.clone(),
            group,
            is_leaving: node.is_leaving,
            utilization,
            is_underused: node.is_known_unneeded || !is_busy,
            wait: if is_ready {
                options.unneeded_time
            } else {
                options.unready_time
            },
            reasons: Vec::new(),
            not_considered: BTreeSet::new(),
        };
        Some(RemovalCandidate { id, node, outcome })
    }

    /// Measures a node as if the pods in `ended` were gone. A pod that the simulation has moved
    /// here from another node does not count.
    fn utilization_without(&self, id: NodeId, ended: &[Rc<Pod>]) -> Utilization {
        let info = self.state.node(id);
        let mut pods = Vec::new();
        for pod in &info.pods {
            let was_moved_here = pod.node_name.is_some() && !is_bound_to(pod, &info.node.name);
            let has_ended = self.drain.is_long_terminating(pod)
                || ended.iter().any(|other| Rc::ptr_eq(other, pod));
            if !was_moved_here && !has_ended {
                pods.push(pod.as_ref());
            }
        }
        Utilization::calculate(
            &info.node,
            &pods,
            &self.state.workload.devices,
            self.settings,
        )
    }

    /// Whether the node passes the main checks that need no search for places for its pods.
    pub fn passes_quick_checks(&self, candidate: &RemovalCandidate<'_>) -> bool {
        let RemovalCandidate { id, node, outcome } = candidate;
        let group = &self.groups[outcome.group];
        let can_shrink = group.reasons.is_empty() && self.replicas[outcome.group] > group.min;
        if !outcome.is_underused || !can_shrink {
            return false;
        }
        node.is_known_unneeded
            || !self
                .pods_on(*id)
                .iter()
                .any(|pod| self.drain.blocks_drain(pod, &self.budgets))
    }

    /// Removes the node and returns true if nothing keeps it. Otherwise the candidate's outcome
    /// gets every reason, where the autoscaler would stop at the first.
    pub fn try_to_remove(&mut self, candidate: &mut RemovalCandidate<'_>) -> bool {
        let mut reasons = self.reasons_before_moving(candidate);
        let RemovalCandidate { id, node, outcome } = candidate;

        let moving = self.pods_to_move(*id);
        let checkpoint = self.state.checkpoint();
        let unplaced = self.move_away(*id, &moving, &mut outcome.not_considered);
        for pod in &unplaced {
            reasons.add(
                Phase::Placement,
                no_place_for(pod, is_bound_to(pod, &node.name)),
            );
        }
        if node.is_known_unneeded {
            reasons.accept_as_unneeded();
        }

        if outcome.is_underused && reasons.is_empty() {
            self.replicas[outcome.group] -= 1;
            self.remove(*id);
            outcome.reasons.clear();
            return true;
        }

        self.state.revert(checkpoint);
        if !outcome.is_underused {
            reasons.add(
                Phase::Eligibility,
                self.not_underutilized(*id, outcome, &unplaced),
            );
        }
        outcome.reasons = reasons.into_ordered();
        false
    }

    /// Takes the node out of the cluster, together with any pods that are still on it.
    pub fn remove(&mut self, id: NodeId) {
        self.limits.add(&self.state.node(id).node, -1);
        self.state.remove(id);
    }

    /// Gathers the reasons that lie in the group, the node and its own pods.
    fn reasons_before_moving(&self, candidate: &RemovalCandidate<'_>) -> KeepReasons {
        let group = &self.groups[candidate.outcome.group];
        let replicas = self.replicas[candidate.outcome.group];
        let info = self.state.node(candidate.id);

        let mut reasons = KeepReasons::default();
        for reason in &group.reasons {
            reasons.add(Phase::Group, reason.clone());
        }
        node_rules::check_min_size(group, replicas, self.settings, &mut reasons);
        node_rules::check_eligibility(&info.node, self.settings, &mut reasons);
        node_rules::check_resource_limits(&info.node, &self.limits, &mut reasons);
        for pod in &info.pods {
            if is_bound_to(pod, &info.node.name) {
                self.drain.check(pod, &self.budgets, &mut reasons);
            }
        }
        node_rules::check_machine(candidate.node, &mut reasons);
        reasons
    }

    /// The largest pods come first, since they are the hardest to place.
    fn pods_to_move(&self, id: NodeId) -> Vec<Rc<Pod>> {
        let mut pods: Vec<_> = self
            .pods_on(id)
            .iter()
            .filter(|pod| self.drain.must_move(pod))
            .cloned()
            .collect();
        pods.sort_by_key(|pod| {
            let cpu = pod.requests.get(resource::CPU).copied();
            let memory = pod.requests.get(resource::MEMORY).copied();
            Reverse((cpu, memory))
        });
        pods
    }

    /// Empties the node, and puts these pods on others. Returns the pods that find no place.
    fn move_away(
        &mut self,
        from: NodeId,
        pods: &[Rc<Pod>],
        not_considered: &mut BTreeSet<String>,
    ) -> Vec<Rc<Pod>> {
        let source = Rc::clone(&self.state.node(from).node);
        // In newer releases, the emptied node still counts as a domain for topology spread, unless
        // the constraint honours taints.
        if self.settings.has(Behaviour::KeepsEmptiedDomain) {
            let taint = Taint {
                key: BEING_DELETED_TAINT.into(),
                value: String::new(),
                effect: Effect::NoSchedule,
            };
            self.state.drain(from, taint);
        } else {
            self.state.remove(from);
        }

        let mut unplaced = Vec::new();
        for pod in pods {
            if pod.deleted.is_some() {
                continue;
            }
            if !pod.volume_claims.is_empty() || !pod.resource_claims.is_empty() {
                for gap in CycleState::new(pod, &self.state).not_considered() {
                    not_considered.insert(format!("for Pod {}, {gap}", pod.key()));
                }
            }
            let destination = self.state.place_among(pod, &self.destinations, |info| {
                info.node.name != source.name
            });
            if destination.is_none() {
                unplaced.push(Rc::clone(pod));
            }
        }
        unplaced
    }

    /// The pods without a place must end anyway. If the node is under its threshold without them,
    /// this reason needs no remedy of its own.
    fn not_underutilized(
        &self,
        id: NodeId,
        outcome: &NodeOutcome,
        unplaced: &[Rc<Pod>],
    ) -> KeepReason {
        let group = &self.groups[outcome.group];
        let threshold = outcome.utilization.threshold(&group.options);
        let share_left = self.utilization_without(id, unplaced).share;
        let remedy = if threshold.keeps(share_left, self.settings) {
            Some(threshold.raise_for(share_left, &group.name, self.settings))
        } else {
            None
        };
        node_rules::not_underutilized(&outcome.utilization, threshold, self.pods_on(id), remedy)
    }
}

/// Whether the pod runs on this node in the real cluster, and not only in the simulation.
fn is_bound_to(pod: &Pod, node: &str) -> bool {
    pod.node_name.as_deref() == Some(node)
}

fn is_being_deleted(node: &Node) -> bool {
    node.is_deleting || node.taint(BEING_DELETED_TAINT).is_some()
}
