//! Places the pods together, to see which of them have a node or one on its way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;

use super::GroupView;
use super::growth::{Growth, Overflow};
use super::not_created::NotCreated;
use crate::autoscaler::EventReason;
use crate::autoscaler::scale_up::PendingPod;
use crate::autoscaler::scheduler::{
    ClusterState, Destinations, NodeId, NodeInfo, Pod, PodOwner, Readiness, WorkloadKind,
};
use crate::commands::observed::ObservedCluster;

pub struct Simulation<'a> {
    pub(super) observed: &'a ObservedCluster,
    pub(super) asked: &'a [Rc<Pod>],
    pub(super) not_created: &'a [NotCreated],
    /// It has the upcoming nodes. Once the simulation has run, it has none of the pending pods.
    pub(super) state: ClusterState<'a>,
    pub(super) groups: Vec<GroupView>,
    /// Pods are told apart by address, since one from a file may have the name of a stored one.
    placements: HashMap<*const Pod, Placement>,
}

/// What becomes of a pod beside the others.
#[derive(Clone, Default)]
pub struct Placement {
    /// This is where its last replica goes, if none needs a new node.
    pub place: Option<Place>,
    pub overflow: Option<Overflow>,
}

#[derive(Clone, Copy)]
pub enum Place {
    Existing(NodeId),
    /// These are positions: of the group, and of the node among the group's upcoming ones.
    Upcoming {
        group: usize,
        node: usize,
    },
}

/// The nodes that a pod can have without a scale-up. The ids ascend, and each has its place.
#[derive(Default)]
struct OpenNodes {
    ids: Vec<NodeId>,
    places: Vec<Place>,
    destinations: Destinations,
}

impl OpenNodes {
    fn push(&mut self, id: NodeId, place: Place) {
        self.ids.push(id);
        self.places.push(place);
    }

    fn place_of(&self, id: NodeId) -> Option<Place> {
        let position = self.ids.binary_search(&id).ok()?;
        Some(self.places[position])
    }
}

impl<'a> Simulation<'a> {
    /// `asked` may be the cluster's own pending pods. Any other is tried alone, after those.
    pub(super) fn run(
        observed: &'a ObservedCluster,
        asked: &'a [Rc<Pod>],
        not_created: &'a [NotCreated],
    ) -> Self {
        let cutoff = observed
            .config
            .flags
            .expendable_pods_priority_cutoff
            .value();
        let state = ClusterState::new(observed.workload(), cutoff);
        let mut groups = Vec::new();
        for (inputs, members) in &observed.groups {
            groups.push(GroupView::new(observed, &state, inputs, members));
        }
        let growth = Growth::new(observed, &groups);
        growth.obstruct_groups_at_limit(&mut groups);

        let mut simulation = Self {
            observed,
            asked,
            not_created,
            state,
            groups,
            placements: HashMap::new(),
        };
        let open = simulation.open_nodes();
        let start = simulation.state.checkpoint();
        let mut unplaced = simulation.place_stored_pods(&open);
        simulation.pack_by_owner(&unplaced, &growth);
        unplaced.extend(simulation.place_other_pods(&open, &growth));
        growth.refuse_steps_below_min(&mut simulation.state, &mut simulation.groups, &unplaced);
        simulation.state.revert(start);
        simulation
    }

    pub(super) fn placement(&self, pod: &Rc<Pod>) -> Placement {
        self.placements
            .get(&Rc::as_ptr(pod))
            .cloned()
            .unwrap_or_default()
    }

    /// The Ready nodes come first. Those on their way are added after them, the overdue ones last.
    fn open_nodes(&mut self) -> OpenNodes {
        let mut open = OpenNodes::default();
        // Without the pods, every node would look empty.
        if self.state.workload.knows(WorkloadKind::Pod) {
            for (id, info) in self.state.nodes() {
                if matches!(info.node.readiness, Readiness::ReadySince(_)) {
                    open.push(id, Place::Existing(id));
                }
            }
        }
        for is_overdue in [false, true] {
            for (group, view) in self.groups.iter().enumerate() {
                let Some(template) = view.next_node() else {
                    continue;
                };
                for (node, upcoming) in view.upcoming.iter().enumerate() {
                    if upcoming.is_awaited && upcoming.is_overdue() == is_overdue {
                        open.push(
                            self.state.add_node(template),
                            Place::Upcoming { group, node },
                        );
                    }
                }
            }
        }
        open.destinations = Destinations::new(open.ids.iter().copied(), &self.state);
        open
    }

    /// Places the unschedulable pods in the scheduler's order, and returns those left over.
    fn place_stored_pods(&mut self, open: &OpenNodes) -> Vec<Rc<Pod>> {
        let pending = self.observed.workload().pending.iter();
        let mut stored: Vec<_> = pending.filter(|pod| pod.unschedulable.is_some()).collect();
        stored.sort_by_key(|pod| (Reverse(pod.priority), pod.created));
        let mut unplaced = Vec::new();
        for pod in stored {
            if !self.place(pod, open).is_empty() {
                unplaced.push(pod.clone());
            }
        }
        unplaced
    }

    /// Marks the stored pods for which the groups cannot grow far enough, workload by workload.
    fn pack_by_owner(&mut self, unplaced: &[Rc<Pod>], growth: &Growth<'_>) {
        let mut by_owner: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for pod in unplaced {
            if let Some(PodOwner { kind, key }) = pod.owner() {
                by_owner.entry((kind, key)).or_default().push(pod.clone());
            }
        }
        for replicas in by_owner.values().filter(|replicas| replicas.len() > 1) {
            let before = self.state.checkpoint();
            if let Some((overflow, left)) = growth.overflow(&mut self.state, &self.groups, replicas)
            {
                for pod in left {
                    let placement = self.placements.entry(Rc::as_ptr(&pod)).or_default();
                    placement.overflow = Some(overflow.clone());
                }
            }
            self.state.revert(before);
        }
    }

    /// Tries each other pod that was asked about by itself, and returns the replicas left over.
    fn place_other_pods(&mut self, open: &OpenNodes, growth: &Growth<'_>) -> Vec<Rc<Pod>> {
        let mut unplaced = Vec::new();
        for pod in self.asked {
            if self.placements.contains_key(&Rc::as_ptr(pod)) {
                continue;
            }
            let before = self.state.checkpoint();
            let left = self.place(pod, open);
            if pod.replicas > 1 {
                let placement = self.placements.entry(Rc::as_ptr(pod)).or_default();
                let packed = growth.overflow(&mut self.state, &self.groups, &left);
                placement.overflow = packed.map(|(overflow, _)| overflow);
            }
            self.state.revert(before);
            unplaced.extend(left);
        }
        unplaced
    }

    /// Returns the replicas that need a new node.
    fn place(&mut self, pod: &Rc<Pod>, open: &OpenNodes) -> Vec<Rc<Pod>> {
        let observed = self.observed;
        self.placements
            .insert(Rc::as_ptr(pod), Placement::default());
        let pending = PendingPod::new(pod, &self.state, &observed.config, observed.now);
        if !pending.ignored.is_empty() {
            return Vec::new();
        }
        // If the scheduler has refused the pod, what nodecast cannot judge is the likely reason.
        let is_doubtful = pod.unschedulable.is_some() && !pending.cycle.not_considered().is_empty();
        drop(pending);

        let mut replicas = (0..pod.replicas).map(|_| Rc::new((**pod).clone()));
        let refused_at = refused_at(observed, pod);
        let mut last = 0;
        for replica in replicas.by_ref() {
            let found = self
                .state
                .place_among(&replica, &open.destinations, |info| {
                    match ready_since(info) {
                        Some(since) => !is_doubtful && refused_at < Some(since),
                        None => true,
                    }
                });
            let Some(id) = found else {
                return std::iter::once(replica).chain(replicas).collect();
            };
            last = last.max(id);
        }
        let placement = Placement {
            place: open.place_of(last),
            overflow: None,
        };
        self.placements.insert(Rc::as_ptr(pod), placement);
        Vec::new()
    }
}

/// The autoscaler refuses a pod only after it has found no room on the nodes that were Ready then.
fn refused_at(observed: &ObservedCluster, pod: &Pod) -> Option<Timestamp> {
    match observed.workload_cluster.event_on(pod) {
        Some(event) if event.reason == EventReason::NotTriggerScaleUp => Some(event.time),
        _ => None,
    }
}

/// Returns `None` for a node that is not a real and Ready one.
fn ready_since(info: &NodeInfo) -> Option<Timestamp> {
    match info.node.readiness {
        Readiness::ReadySince(since) if !info.node.is_template() => Some(since),
        _ => None,
    }
}
