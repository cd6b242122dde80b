//! One attempt to remove one node, as in the autoscaler's `RemovalSimulator`.
//!
//! An attempt that succeeds is kept: the pods stay where they were put, and the replicas
//! stay spent. An attempt that fails leaves nothing behind but its reasons. A node
//! that is unneeded and must wait is in between, as the [`Ledger`] says.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;

use super::budgets::Budgets;
use super::drain::{DrainRules, is_safe_to_evict, no_place_for};
use super::ledger::Ledger;
use super::reason::{KeepReasons, Phase};
use super::{GroupNode, KeepReason, NodeOutcome, ShrinkingGroup, Utilization, node_rules};
use crate::api::{Effect, Taint};
use crate::autoscaler::node_health::BEING_DELETED_TAINT;
use crate::autoscaler::scheduler::{
    Checkpoint, ClusterState, CycleState, Destinations, Node, NodeId, Pod, Workload, total_requests,
};
use crate::autoscaler::{Behaviour, Config};
use crate::model::resource;

pub struct RemovalSimulator<'a> {
    settings: &'a Config,
    groups: &'a [ShrinkingGroup],
    drain: DrainRules<'a>,
    state: ClusterState<'a>,
    budgets: Budgets<'a>,
    ledger: Ledger<'a>,
    /// A pod that must move goes to the first of these nodes that it fits.
    destinations: Destinations,
}

/// A node of a group, with what the latest attempt to remove it has found.
#[derive(Clone)]
pub struct RemovalCandidate<'a> {
    pub id: NodeId,
    pub node: &'a GroupNode,
    pub outcome: NodeOutcome,
    /// This is as the real cluster has it, before any pod is moved.
    pub has_pods_to_move: bool,
    /// This is false if its group is known to end at its min, where no node counts as unneeded.
    pub may_wait: bool,
}

impl RemovalCandidate<'_> {
    /// Whether the latest attempt has removed the node.
    pub fn goes(&self) -> bool {
        self.outcome.reasons.is_empty()
    }
}

/// What an attempt has done with a node.
#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Removed,
    /// The node is unneeded, and yet it is not removed.
    Waiting,
    Needed,
}

/// A moment that [`RemovalSimulator::restore`] can go back to.
pub struct SavePoint<'a>(Checkpoint, Ledger<'a>);

impl<'a> RemovalSimulator<'a> {
    pub fn new(
        workload: &'a Workload,
        settings: &'a Config,
        groups: &'a [ShrinkingGroup],
        now: Timestamp,
    ) -> Self {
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
            ledger: Ledger::new(workload, settings, groups),
            destinations: Destinations::default(),
        }
    }

    pub fn save(&self) -> SavePoint<'a> {
        SavePoint(self.state.checkpoint(), self.ledger.clone())
    }

    pub fn restore(&mut self, SavePoint(checkpoint, ledger): SavePoint<'a>) {
        self.state.revert(checkpoint);
        self.ledger = ledger;
    }

    /// Whether the group at this position is still above its min.
    pub fn can_shrink(&self, group: usize) -> bool {
        self.ledger.replicas[group] > self.groups[group].min
    }

    fn pods_on(&self, id: NodeId) -> &[Rc<Pod>] {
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
        let utilization = self.utilization(id);
        let is_busy = utilization
            .threshold(options)
            .keeps(utilization.share, self.settings);
        let outcome = NodeOutcome {
            name: node.name.clone(),
            group,
            is_leaving: node.is_leaving,
            utilization,
            is_underused: node.is_known_unneeded || !is_busy,
            is_empty: self.work_on(id).next().is_none(),
            requested: total_requests(self.work_on(id)),
            wait: options.wait_for(&self.state.node(id).node, self.settings),
            reasons: Vec::new(),
            is_by_chance: false,
            not_considered: BTreeSet::new(),
        };
        Some(RemovalCandidate {
            id,
            node,
            outcome,
            has_pods_to_move: self.work_on(id).any(|pod| self.drain.must_move(pod)),
            may_wait: true,
        })
    }

    fn live_pods_on(&self, id: NodeId) -> impl Iterator<Item = &Pod> {
        let pods = self.pods_on(id).iter().map(Rc::as_ref);
        pods.filter(|pod| !self.drain.is_long_terminating(pod))
    }

    /// Yields the node's pods, but for those that come and go with it.
    fn work_on(&self, id: NodeId) -> impl Iterator<Item = &Pod> {
        self.live_pods_on(id)
            .filter(|pod| !pod.is_daemon() && !pod.is_mirror)
    }

    fn utilization(&self, id: NodeId) -> Utilization {
        let info = self.state.node(id);
        let pods: Vec<_> = self.live_pods_on(id).collect();
        Utilization::calculate(
            &info.node,
            &pods,
            &self.state.workload.devices,
            self.settings,
        )
    }

    /// Whether the node passes the main checks that need no search for places for its pods.
    pub fn passes_quick_checks(&self, candidate: &RemovalCandidate<'_>) -> bool {
        let RemovalCandidate {
            id, node, outcome, ..
        } = candidate;
        let group = &self.groups[outcome.group];
        let can_shrink = group.reasons.is_empty() && self.can_shrink(outcome.group);
        if !outcome.is_underused || !can_shrink {
            return false;
        }
        node.is_known_unneeded
            || !self
                .pods_on(*id)
                .iter()
                .any(|pod| self.drain.blocks_drain(pod, &self.budgets))
    }

    /// Removes the node if nothing keeps it. Otherwise the candidate's outcome gets every reason,
    /// where the autoscaler would stop at the first.
    pub fn try_to_remove(&mut self, candidate: &mut RemovalCandidate<'a>) -> Fate {
        let checkpoint = self.state.checkpoint();
        let moving = self.pods_to_move(candidate.id);
        let reasons = self.judge(candidate, &moving);
        let fate = if reasons.is_empty() {
            self.ledger.replicas[candidate.outcome.group] -= 1;
            self.remove(candidate.id);
            Fate::Removed
        } else if candidate.may_wait && reasons.leave_it_unneeded() {
            self.keep_waiting(candidate, &moving);
            Fate::Waiting
        } else {
            self.state.revert(checkpoint);
            Fate::Needed
        };
        candidate.outcome.reasons = reasons.into_ordered();
        fate
    }

    /// Whether an attempt would remove the node now.
    pub fn could_remove(&mut self, candidate: &RemovalCandidate<'_>) -> bool {
        if !self.passes_quick_checks(candidate) {
            return false;
        }
        let checkpoint = self.state.checkpoint();
        let moving = self.pods_to_move(candidate.id);
        let reasons = self.judge(&mut candidate.clone(), &moving);
        self.state.revert(checkpoint);
        reasons.is_empty()
    }

    /// Moves the node's pods away and returns what keeps it. The caller may have to undo the moves.
    fn judge(&mut self, candidate: &mut RemovalCandidate<'_>, moving: &[Rc<Pod>]) -> KeepReasons {
        let mut reasons = self.reasons_before_moving(candidate);
        self.check_waiting_nodes(candidate.outcome.group, moving, &mut reasons);
        let RemovalCandidate {
            id, node, outcome, ..
        } = candidate;
        // The autoscaler looks for no place for the pods of a node that is in use.
        if !outcome.is_underused {
            reasons.add(Phase::Eligibility, self.not_underutilized(*id, outcome));
            return reasons;
        }
        for pod in self.move_away(*id, moving, &mut outcome.not_considered) {
            let mut reason = no_place_for(&pod, is_bound_to(&pod, &node.name));
            if let Some(closed) = self.ledger.closed_to(&pod, self.state.workload) {
                reason.add_detail(format_args!(
                    "The autoscaler finds Node {} unneeded, and so moves no pod there",
                    closed.name
                ));
            }
            reasons.add(Phase::Placement, reason);
        }
        if node.is_known_unneeded {
            reasons.accept_as_unneeded();
        }
        if reasons.is_empty()
            && let Some(overdue) = &node.overdue
        {
            reasons.add(Phase::Removal, overdue.clone());
        }
        reasons
    }

    /// Takes the node out of the cluster, together with any pods that are still on it.
    pub fn remove(&mut self, id: NodeId) {
        self.ledger.limits.add(&self.state.node(id).node, -1);
        self.state.remove(id);
    }

    fn keep_waiting(&mut self, candidate: &RemovalCandidate<'a>, moved: &[Rc<Pod>]) {
        let name = candidate.node.name.as_str();
        self.state.remove(candidate.id);
        self.ledger
            .waiting
            .extend(self.state.workload.nodes.get(name));
        // A node that the cluster's limits keep is not counted against the min.
        let node = &self.state.node(candidate.id).node;
        if moved.is_empty() && self.ledger.limits.forbidding_one_less(node).is_none() {
            self.ledger.waiting_empty[candidate.outcome.group].push(name);
        }
        for budget in moved.iter().flat_map(|pod| self.budgets.covering(pod)) {
            self.ledger
                .waiting_under
                .entry(budget.key)
                .or_default()
                .push(name);
        }
    }

    /// Adds the reasons that lie in what the waiting nodes keep for themselves.
    fn check_waiting_nodes(&self, group: usize, moving: &[Rc<Pod>], reasons: &mut KeepReasons) {
        if !moving.is_empty()
            && let Some(reason) = self.ledger.min_taken(group, &self.groups[group])
        {
            reasons.add(Phase::Removal, reason);
        }
        for pod in moving.iter().filter(|pod| !is_safe_to_evict(pod)) {
            for budget in self.budgets.covering(pod) {
                if let Some(reason) = self.ledger.budget_taken(pod, budget) {
                    reasons.add(Phase::Drain, reason);
                }
            }
        }
    }

    /// Gathers the reasons that lie in the group, the node and its own pods.
    fn reasons_before_moving(&self, candidate: &RemovalCandidate<'_>) -> KeepReasons {
        let group = &self.groups[candidate.outcome.group];
        let replicas = self.ledger.replicas[candidate.outcome.group];
        let info = self.state.node(candidate.id);

        let mut reasons = KeepReasons::default();
        for reason in &group.reasons {
            reasons.add(Phase::Group, reason.clone());
        }
        node_rules::check_min_size(group, replicas, self.settings, &mut reasons);
        node_rules::check_eligibility(&info.node, self.settings, &mut reasons);
        node_rules::check_resource_limits(&info.node, &self.ledger.limits, &mut reasons);
        for pod in &info.pods {
            if is_bound_to(pod, &info.node.name) {
                self.drain.check(pod, &self.budgets, &mut reasons);
            }
        }
        node_rules::check_machine(candidate.node, &mut reasons);
        if let Some(failure) = &candidate.node.failure {
            reasons.add(Phase::Removal, failure.clone());
        }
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

    /// A node that is in use gets no remedy. One that only DaemonSets fill is not in use.
    fn not_underutilized(&self, id: NodeId, outcome: &NodeOutcome) -> KeepReason {
        let NodeOutcome {
            utilization, group, ..
        } = outcome;
        let group = &self.groups[*group];
        let threshold = utilization.threshold(&group.options);
        let mut remedy = None;
        if outcome.is_empty {
            remedy = Some(threshold.raise_for(utilization.share, &group.name, self.settings));
        }
        node_rules::not_underutilized(utilization, threshold, self.pods_on(id), remedy)
    }
}

/// Whether the pod runs on this node in the real cluster, and not only in the simulation.
fn is_bound_to(pod: &Pod, node: &str) -> bool {
    pod.node_name.as_deref() == Some(node)
}

fn is_being_deleted(node: &Node) -> bool {
    node.is_deleting || node.taint(BEING_DELETED_TAINT).is_some()
}
