//! The pods together: which have a node, or one on its way, and whether the groups can grow enough for the rest.

use std::collections::HashMap;
use std::rc::Rc;

use super::GroupView;
use crate::autoscaler::ClusterLimits;
use crate::autoscaler::EventReason;
use crate::autoscaler::scale_up::{Obstacle, ObstacleCode, Packer, PendingPod};
use crate::autoscaler::scheduler::{
    ClusterState, CycleState, Node, NodeId, NodeInfo, Pod, Readiness, WorkloadKind,
};
use crate::commands::observed::ObservedCluster;
use crate::model::text::counted;

pub struct Simulation<'a> {
    pub observed: &'a ObservedCluster,
    /// With the upcoming nodes, and without the pending pods.
    pub state: ClusterState<'a>,
    pub groups: Vec<GroupView>,
    outcomes: HashMap<*const Pod, Placement>,
}

/// What becomes of a pod beside the others.
#[derive(Clone, Default)]
pub struct Placement {
    /// Of its last replica, if none needs a new node.
    pub place: Option<Place>,
    /// Why some of its replicas find no room, although a group would wake.
    pub overflow: Option<(String, Obstacle)>,
}

#[derive(Clone, Copy)]
pub enum Place {
    Existing(NodeId),
    /// The positions of the group, and of the node among its upcoming ones.
    Upcoming(usize, usize),
}

impl<'a> Simulation<'a> {
    /// `asked` may be the cluster's own pending pods. Any other is tried alone, after those.
    pub fn run(observed: &'a ObservedCluster, asked: &[Rc<Pod>]) -> Self {
        let state = ClusterState::new(
            &observed.workload_cluster.workload,
            observed
                .config
                .flags
                .expendable_pods_priority_cutoff
                .value(),
        );
        let groups = observed
            .groups
            .iter()
            .map(|(inputs, members)| GroupView::new(observed, &state, inputs, members))
            .collect();
        let mut simulation = Self {
            observed,
            state,
            groups,
            outcomes: HashMap::new(),
        };
        let limits = simulation.apply_limits();
        let places = simulation.open_places();

        let start = simulation.state.checkpoint();
        let mut stored: Vec<_> = observed
            .workload_cluster
            .workload
            .pending
            .iter()
            .filter(|pod| pod.unschedulable.is_some())
            .collect();
        stored.sort_by_key(|pod| (std::cmp::Reverse(pod.priority), pod.created));

        let mut unplaced = Vec::new();
        for pod in stored {
            unplaced.extend(simulation.settle(pod, &places));
        }
        let others: Vec<_> = asked
            .iter()
            .filter(|pod| !simulation.outcomes.contains_key(&Rc::as_ptr(pod)))
            .collect();
        for pod in others {
            let before = simulation.state.checkpoint();
            let left = simulation.settle(pod, &places);
            let overflow = if pod.replicas > 1 {
                simulation.overflow(pod, &left, &limits)
            } else {
                None
            };
            simulation
                .outcomes
                .entry(Rc::as_ptr(pod))
                .or_default()
                .overflow = overflow;
            simulation.state.revert(before);
            unplaced.extend(left);
        }
        simulation.refuse_small_steps(&unplaced, &limits);
        simulation.state.revert(start);
        simulation
    }

    pub fn outcome(&self, pod: &Rc<Pod>) -> Placement {
        self.outcomes
            .get(&Rc::as_ptr(pod))
            .cloned()
            .unwrap_or_default()
    }

    /// Without the Nodes, the groups' replicas give the least that the cluster can have.
    fn apply_limits(&mut self) -> ClusterLimits {
        let (observed, mut limits) = (self.observed, ClusterLimits::new(&self.observed.config));
        let workload = &observed.workload_cluster.workload;
        workload.nodes.values().for_each(|node| limits.add(node, 1));
        for (group, (_, members)) in self.groups.iter().zip(&observed.groups) {
            let is_countable = observed.are_machines_known || !workload.knows(WorkloadKind::Node);
            let unregistered = if is_countable {
                group.current.replicas - members.nodes.len() as i64
            } else {
                0
            };
            limits.add(
                group
                    .next_node()
                    .map_or(&Node::default(), |info| &info.node),
                unregistered.max(0),
            );
        }
        for group in &mut self.groups {
            if let Some(obstacle) = group
                .next_node()
                .and_then(|info| at_limit(&limits, info, &group.current.name, observed))
            {
                group.obstruct(&obstacle);
            }
        }
        limits
    }

    /// The Ready nodes, and then those on their way, the overdue ones last. They are in the order of their ids.
    fn open_places(&mut self) -> (Vec<NodeId>, Vec<Place>) {
        let are_pods_known = self.state.workload.knows(WorkloadKind::Pod);
        let ready = self.state.nodes().filter(|(_, info)| {
            are_pods_known && matches!(info.node.readiness, Readiness::ReadySince(_))
        });
        let mut places: Vec<_> = ready.map(|(id, _)| (id, Place::Existing(id))).collect();
        for is_overdue in [false, true] {
            for (position, group) in self.groups.iter().enumerate() {
                let Some(like) = group.next_node() else {
                    continue;
                };
                let awaited = group
                    .upcoming
                    .iter()
                    .enumerate()
                    .filter(|(_, it)| it.is_awaited && it.is_overdue() == is_overdue);
                places.extend(
                    awaited.map(|(own, _)| {
                        (self.state.add_node(like), Place::Upcoming(position, own))
                    }),
                );
            }
        }
        places.into_iter().unzip()
    }

    /// Returns the replicas that need a new node.
    fn settle(
        &mut self,
        pod: &Rc<Pod>,
        (nodes, places): &(Vec<NodeId>, Vec<Place>),
    ) -> Vec<Rc<Pod>> {
        let ObservedCluster {
            workload_cluster,
            config,
            now,
            ..
        } = self.observed;
        self.outcomes.insert(Rc::as_ptr(pod), Placement::default());
        let pending = PendingPod::new(pod, &self.state, config, *now);
        if !pending.ignored.is_empty() {
            return Vec::new();
        }
        // The scheduler has refused the pod, so what nodecast cannot judge is the likely reason.
        let is_doubtful = pod.unschedulable.is_some() && !pending.cycle.not_considered().is_empty();
        let refused = workload_cluster
            .event_on(pod)
            .filter(|event| event.reason == EventReason::NotTriggerScaleUp)
            .map(|event| event.time);
        let is_allowed = |info: &NodeInfo| match info.node.readiness {
            Readiness::ReadySince(since) if !info.node.is_template() => {
                !is_doubtful && refused.is_none_or(|refused| refused < since)
            }
            _ => true,
        };

        let mut replicas = (0..pod.replicas).map(|_| Rc::new((**pod).clone()));
        let mut last = 0;
        for replica in replicas.by_ref() {
            let Some(id) = self.state.place_among(&replica, nodes, is_allowed) else {
                return std::iter::once(replica).chain(replicas).collect();
            };
            last = last.max(id);
        }
        let place = nodes
            .binary_search(&last)
            .ok()
            .map(|position| places[position]);
        self.outcomes.insert(
            Rc::as_ptr(pod),
            Placement {
                place,
                overflow: None,
            },
        );
        Vec::new()
    }

    /// With the name of the group that would have to grow further.
    fn overflow(
        &mut self,
        pod: &Pod,
        replicas: &[Rc<Pod>],
        limits: &ClusterLimits,
    ) -> Option<(String, Obstacle)> {
        let groups: Vec<_> = self
            .groups
            .iter()
            .map(|group| &group.current)
            .filter(|group| group.obstacles.is_empty())
            .collect();
        let cycle = CycleState::new(pod, &self.state);
        let first = groups
            .iter()
            .find(|group| group.node.as_ref().is_some_and(|node| cycle.fits(node)))
            .copied()?;
        let mut packer = Packer::new(groups.clone(), limits.clone());
        let placed = replicas
            .iter()
            .take_while(|replica| packer.place(&mut self.state, replica))
            .count();
        let left = Some(replicas.len() - placed).filter(|left| *left > 0)?;

        let cycle = CycleState::new(pod, &self.state);
        let (group, obstacle) = match packer.wanted_by(&cycle).next() {
            Some((position, node)) => {
                let (group, added) = (groups[position], packer.added_to(position));
                let limit = at_limit(packer.limits(), node, &group.name, self.observed)
                    .filter(|_| added < group.headroom());
                let each = packer.most_on_one_node(&self.state, position).max(1);
                let max = group.replicas + added;
                let what = format!("{} stops at its max of {max}", group.name);
                let change = format!("raise the max to {}", max + left.div_ceil(each) as i64);
                (
                    group,
                    limit.unwrap_or_else(|| Obstacle::new(ObstacleCode::Bounds, what, change)),
                )
            }
            None => {
                let node = first.node.as_ref()?;
                (
                    first,
                    first.obstacle(pod, node, &cycle.failures(node).next()?),
                )
            }
        };
        let what = format!(
            "{left} of its {} do not fit, since {}",
            counted(pod.replicas, "replica"),
            obstacle.what()
        );
        Some((
            group.name.clone(),
            Obstacle::new(obstacle.kind, what, obstacle.change()),
        ))
    }

    /// The autoscaler refuses a step that ends below min, and then leaves the group alone for a while.
    fn refuse_small_steps(&mut self, unplaced: &[Rc<Pod>], limits: &ClusterLimits) {
        if self
            .observed
            .config
            .flags
            .enforce_node_group_min_size
            .value()
        {
            return;
        }
        for candidate in self
            .groups
            .iter_mut()
            .flat_map(|group| group.forecast.iter_mut().chain([&mut group.current]))
        {
            let Some((min, _)) = candidate
                .bounds
                .filter(|(min, _)| candidate.replicas + 1 < *min)
            else {
                continue;
            };
            let (before, mut packer) = (
                self.state.checkpoint(),
                Packer::new(vec![candidate], limits.clone()),
            );
            let is_enough = unplaced.iter().any(|pod| {
                packer.place(&mut self.state, pod) && candidate.replicas + packer.added_to(0) >= min
            });
            let step = counted(packer.added_to(0).max(1), "node");
            self.state.revert(before);
            if !is_enough {
                let what = format!(
                    "{} has {}, and the autoscaler refuses a step of {step}, which ends below its min of {min}",
                    candidate.name,
                    counted(candidate.replicas, "replica")
                );
                let change = format!(
                    "scale it to {min}, lower the min, or set bounds.enforce: Min in a policy"
                );
                candidate
                    .obstacles
                    .push(Obstacle::new(ObstacleCode::Bounds, what, change));
            }
        }
    }
}

fn at_limit(
    limits: &ClusterLimits,
    info: &NodeInfo,
    group: &str,
    observed: &ObservedCluster,
) -> Option<Obstacle> {
    let limit = limits.forbidding_one_more(&info.node)?;
    let what = format!(
        "one more node of {group} would give the cluster {}, past {}",
        limit.with(&info.node, 1),
        limit.flag
    );
    let change = format!(
        "raise that flag in {}, or remove nodes",
        observed.config.title()
    );
    Some(Obstacle::new(ObstacleCode::ClusterLimit, what, change))
}
