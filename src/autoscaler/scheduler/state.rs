//! Which pod is on which node, as the autoscaler's simulation has it.
//!
//! Every change is logged, so that a trial can be undone without a copy of the whole cluster.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::census::{Census, PodId};
use super::room::FreeRoom;
use super::tally::Distribution;
use super::topology::DomainRule;
use super::{CycleState, Destinations, DeviceId, Node, NodeInfo, Pod, PodSelector, Workload};
use crate::api::Taint;
use crate::model::{ObjectKey, label};

/// A position in the state's list of nodes.
pub type NodeId = usize;

pub struct ClusterState<'a> {
    pub workload: &'a Workload,
    /// The real nodes come first, in the order of their names, and then the added ones.
    nodes: Vec<NodeInfo>,
    room: FreeRoom,
    /// A filter that only reads the state may be the first to ask for a count.
    census: RefCell<Census>,
    /// This holds the pods that mount each claim, whether or not they are on a node now.
    by_volume_claim: HashMap<ObjectKey, BTreeSet<PodId>>,
    undo_log: Vec<Step>,
}

/// One change to the state, with what it takes to undo it.
enum Step {
    Moved { pod: PodId, from: Option<NodeId> },
    Changed { node: NodeId, was: NodeInfo },
    AddedNode,
}

/// A moment that [`ClusterState::revert`] can go back to.
#[derive(Clone, Copy)]
pub struct Checkpoint(usize);

impl<'a> ClusterState<'a> {
    /// Puts each pod on the node that it is bound or nominated to. A pod whose priority is below
    /// the cutoff is expendable, and takes no room.
    pub fn new(workload: &'a Workload, priority_cutoff: i32) -> Self {
        let nodes = workload
            .nodes
            .values()
            .enumerate()
            .map(|(id, node)| NodeInfo::with_id(node.clone(), id))
            .collect();
        let mut state = Self {
            workload,
            nodes,
            room: FreeRoom::default(),
            census: RefCell::new(Census::new(workload)),
            by_volume_claim: HashMap::new(),
            undo_log: Vec::new(),
        };
        for pod in workload.running.iter().chain(&workload.pending) {
            if pod.priority.unwrap_or(0) < priority_cutoff {
                continue;
            }
            let node_name = pod.node_name.as_ref().or(pod.nominated_node.as_ref());
            if let Some(node) = node_name.and_then(|name| state.find(name)) {
                let id = state.register(pod);
                state.census.get_mut().relocate(id, Some(node));
                state.nodes[node].add(pod.clone());
            }
        }
        for (id, info) in state.nodes.iter().enumerate() {
            state.room.update(id, info);
        }
        state
    }

    /// Finds a real node by its name.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        let real_nodes = &self.nodes[..self.workload.nodes.len()];
        real_nodes
            .binary_search_by(|info| info.node.name.as_str().cmp(name))
            .ok()
    }

    pub fn node(&self, id: NodeId) -> &NodeInfo {
        &self.nodes[id]
    }

    /// Yields the nodes that have not been removed.
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &NodeInfo)> + Clone {
        self.nodes
            .iter()
            .enumerate()
            .filter(|(_, info)| !info.is_removed)
    }

    /// Adds a copy of a template node and of its pods, under a name of its own.
    pub fn add_node(&mut self, template: &NodeInfo) -> NodeId {
        let id = self.nodes.len();
        let mut node = Node {
            name: format!("(new node {id})"),
            ..Node::clone(&template.node)
        };
        node.labels
            .insert(label::HOSTNAME.into(), node.name.clone());
        self.nodes.push(NodeInfo::with_id(Rc::new(node), id));
        self.index_node(id);
        self.undo_log.push(Step::AddedNode);
        for pod in &template.pods {
            self.place(&Rc::new(Pod::clone(pod)), id, &[]);
        }
        id
    }

    /// Puts a pod that is on no node on this one, and gives it these devices. No filter is run.
    pub fn place(&mut self, pod: &Rc<Pod>, node: NodeId, devices: &[DeviceId]) {
        self.relocate(pod, Some(node));
        let mut info = self.nodes[node].clone();
        info.add(pod.clone());
        info.taken_devices.extend(devices);
        self.replace_node(node, info);
    }

    /// Puts the pod on the first of the destinations that it fits and that is allowed.
    pub fn place_among(
        &mut self,
        pod: &Rc<Pod>,
        destinations: &Destinations,
        is_allowed: impl Fn(&NodeInfo) -> bool,
    ) -> Option<NodeId> {
        let cycle = CycleState::new(pod, self);
        if cycle.fits_nowhere() {
            return None;
        }
        let needs = self.room.needs_of(pod);
        let suitable = destinations.suitable_for(&cycle);
        let id = *suitable.iter().find(|&&id| {
            needs.are_met_on(id)
                && cycle.is_within_domain_limits(id)
                && is_allowed(&self.nodes[id])
                && cycle.fits(&self.nodes[id])
        })?;
        let devices = cycle
            .into_devices()
            .allocate(&self.nodes[id])
            .unwrap_or_default();
        self.place(pod, id, &devices);
        Some(id)
    }

    /// Takes every pod off the node and gives it this taint, and leaves the node in the cluster.
    pub fn drain(&mut self, node: NodeId, taint: Taint) {
        let mut tainted = Node::clone(&self.nodes[node].node);
        tainted.taints.push(taint);
        self.clear(node, NodeInfo::with_id(Rc::new(tainted), node));
    }

    /// Takes the node and its pods out of the cluster.
    pub fn remove(&mut self, node: NodeId) {
        let mut removed = NodeInfo::with_id(self.nodes[node].node.clone(), node);
        removed.is_removed = true;
        self.clear(node, removed);
    }

    /// The pods leave first, since the census counts them in the domains of the node as it was.
    fn clear(&mut self, node: NodeId, replacement: NodeInfo) {
        for pod in self.nodes[node].pods.clone() {
            self.relocate(&pod, None);
        }
        self.replace_node(node, replacement);
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.undo_log.len())
    }

    /// Undoes every change since the checkpoint.
    pub fn revert(&mut self, Checkpoint(length): Checkpoint) {
        for step in self.undo_log.split_off(length).into_iter().rev() {
            match step {
                Step::Moved { pod, from } => {
                    self.census.get_mut().relocate(pod, from);
                }
                Step::Changed { node, was } => {
                    self.nodes[node] = was;
                    self.index_node(node);
                }
                Step::AddedNode => {
                    self.nodes.pop();
                    self.census.get_mut().set_node(self.nodes.len(), None);
                }
            }
        }
    }

    fn replace_node(&mut self, node: NodeId, info: NodeInfo) {
        let was = std::mem::replace(&mut self.nodes[node], info);
        self.undo_log.push(Step::Changed { node, was });
        self.index_node(node);
    }

    /// Tells the indexes that the node is new or has changed.
    fn index_node(&mut self, id: NodeId) {
        let info = &self.nodes[id];
        self.room.update(id, info);
        let node = if info.is_removed {
            None
        } else {
            Some(&info.node)
        };
        self.census.get_mut().set_node(id, node);
    }

    fn relocate(&mut self, pod: &Rc<Pod>, to: Option<NodeId>) {
        let id = self.register(pod);
        let from = self.census.get_mut().relocate(id, to);
        self.undo_log.push(Step::Moved { pod: id, from });
    }

    fn register(&mut self, pod: &Rc<Pod>) -> PodId {
        let id = self.census.get_mut().register(pod, self.workload);
        for claim in &pod.volume_claims {
            // A claim that is made from a template belongs to one pod alone.
            if claim.template.is_none() {
                let key = ObjectKey::new(&pod.namespace, &claim.name);
                self.by_volume_claim.entry(key).or_default().insert(id);
            }
        }
        id
    }

    /// Returns the pods that the selector selects and that are on a node.
    pub fn pods_selected_by(&self, selector: &PodSelector) -> Vec<Rc<Pod>> {
        let census = self.census.borrow();
        let ids = census.selected_by(selector, self.workload);
        ids.into_iter()
            .filter_map(|id| census.placed(id))
            .cloned()
            .collect()
    }

    pub(super) fn distribution(
        &self,
        selector: &Rc<PodSelector>,
        rule: DomainRule,
    ) -> Distribution {
        self.census
            .borrow_mut()
            .distribution(selector, rule, self.workload)
    }

    /// Returns where the pods are whose anti-affinity selects this one.
    pub(super) fn repelling(&self, pod: &Pod) -> Vec<Distribution> {
        self.census.borrow().repelling(pod, self.workload)
    }

    /// Returns a placed pod that mounts the PersistentVolumeClaim.
    pub(super) fn user_of(&self, claim: &ObjectKey) -> Option<Rc<Pod>> {
        let census = self.census.borrow();
        let users = self.by_volume_claim.get(claim)?;
        users.iter().find_map(|id| census.placed(*id)).cloned()
    }
}
