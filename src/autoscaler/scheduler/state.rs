//! Which pod is on which node, as the autoscaler's simulation has it.
//!
//! Every change is logged, so that a trial can be undone without a copy of the whole cluster.

use std::collections::HashMap;
use std::rc::Rc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::label_index::{Anchor, LabelIndex, anchors};
use super::{CycleState, DeviceId, Node, NodeInfo, Pod, Workload};
use crate::model::json::fingerprint;
use crate::model::{ObjectKey, label};

/// A position in the state's list of nodes.
pub type NodeId = usize;
/// A position in the state's list of pods.
type PodId = usize;

pub struct ClusterState<'a> {
    pub workload: &'a Workload,
    /// The real nodes come first, in the order of their names, and then the added ones.
    nodes: Vec<NodeInfo>,
    /// A pod stays in this list once it has been placed, so the indexes below only ever grow.
    pods: Vec<Placement>,
    /// A pod is known by its address, since the replicas of a workload share a name.
    ids: HashMap<*const Pod, PodId>,
    /// The key is the fingerprint of a label's key and value.
    by_label: HashMap<u64, Vec<PodId>>,
    /// This finds the pods whose anti-affinity may select a given set of labels.
    by_anti_affinity: LabelIndex<PodId>,
    by_volume_claim: HashMap<ObjectKey, Vec<PodId>>,
    undo_log: Vec<Step>,
}

/// A pod, and the node that it is on now, if any.
struct Placement {
    pod: Rc<Pod>,
    node: Option<NodeId>,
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
            pods: Vec::new(),
            ids: HashMap::new(),
            by_label: HashMap::new(),
            by_anti_affinity: LabelIndex::default(),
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
                state.pods[id].node = Some(node);
                state.nodes[node].add(pod.clone());
            }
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
        self.undo_log.push(Step::AddedNode);
        for pod in &template.pods {
            self.place(&Rc::new(Pod::clone(pod)), id, &[]);
        }
        id
    }

    /// Puts a pod that is on no node on this one, and gives it these devices. No filter is run.
    pub fn place(&mut self, pod: &Rc<Pod>, node: NodeId, devices: &[DeviceId]) {
        self.relocate(pod, Some(node));
        let info = self.node_mut(node);
        info.add(pod.clone());
        info.taken_devices.extend(devices);
    }

    /// Puts the pod on the first of these nodes that it fits and that is allowed.
    pub fn place_among(
        &mut self,
        pod: &Rc<Pod>,
        nodes: &[NodeId],
        is_allowed: impl Fn(&NodeInfo) -> bool,
    ) -> Option<NodeId> {
        let cycle = CycleState::new(pod, self);
        let id = nodes.iter().copied().find(|&id| {
            let info = &self.nodes[id];
            !info.is_removed && cycle.fits(info) && is_allowed(info)
        })?;
        let devices = cycle.devices.allocate(&self.nodes[id]).unwrap_or_default();
        self.place(pod, id, &devices);
        Some(id)
    }

    /// Takes every pod off the node, and leaves the node in the cluster.
    pub fn empty(&mut self, node: NodeId) {
        let info = self.node_mut(node);
        let emptied = NodeInfo::with_id(info.node.clone(), node);
        let before = std::mem::replace(info, emptied);
        for pod in &before.pods {
            self.relocate(pod, None);
        }
    }

    /// Takes the node and its pods out of the cluster.
    pub fn remove(&mut self, node: NodeId) {
        self.empty(node);
        self.node_mut(node).is_removed = true;
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.undo_log.len())
    }

    /// Undoes every change since the checkpoint.
    pub fn revert(&mut self, Checkpoint(length): Checkpoint) {
        for step in self.undo_log.drain(length..).rev() {
            match step {
                Step::Moved { pod, from } => self.pods[pod].node = from,
                Step::Changed { node, was } => self.nodes[node] = was,
                Step::AddedNode => {
                    self.nodes.pop();
                }
            }
        }
    }

    /// Logs the node as it is, and then lends it for a change.
    fn node_mut(&mut self, node: NodeId) -> &mut NodeInfo {
        let was = self.nodes[node].clone();
        self.undo_log.push(Step::Changed { node, was });
        &mut self.nodes[node]
    }

    fn relocate(&mut self, pod: &Rc<Pod>, to: Option<NodeId>) {
        let id = self.register(pod);
        let from = std::mem::replace(&mut self.pods[id].node, to);
        self.undo_log.push(Step::Moved { pod: id, from });
    }

    /// Returns the pod's ID. A pod that is seen for the first time is added to every index.
    fn register(&mut self, pod: &Rc<Pod>) -> PodId {
        let next_id = self.pods.len();
        let id = *self.ids.entry(Rc::as_ptr(pod)).or_insert(next_id);
        if id != next_id {
            return id;
        }
        self.pods.push(Placement {
            pod: pod.clone(),
            node: None,
        });
        for (key, value) in &pod.labels {
            self.by_label
                .entry(label_fingerprint(key, value))
                .or_default()
                .push(id);
        }
        for term in &pod.anti_affinity {
            let anchor = anchors(term.label_selector.as_ref()).next();
            self.by_anti_affinity.insert(anchor, id);
        }
        for claim in &pod.volume_claims {
            // A claim that is made from a template belongs to one pod alone.
            if claim.template.is_none() {
                let key = ObjectKey::new(&pod.namespace, &claim.name);
                self.by_volume_claim.entry(key).or_default().push(id);
            }
        }
        id
    }

    /// Returns the pod with its node, or `None` if it is on no node now.
    fn placed(&self, id: PodId) -> Option<(&Rc<Pod>, &NodeInfo)> {
        let placement = &self.pods[id];
        Some((&placement.pod, &self.nodes[placement.node?]))
    }

    /// Returns every placed pod that the selector matches, and some that it does not. The index
    /// only narrows the search, so the caller must still apply the selector.
    pub(super) fn pods_that_may_match(
        &self,
        selector: Option<&LabelSelector>,
    ) -> Vec<(&Rc<Pod>, &NodeInfo)> {
        let narrowest = anchors(selector)
            .map(|anchor| self.pods_with(anchor))
            .min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        match narrowest {
            Some(lists) => lists
                .into_iter()
                .flatten()
                .filter_map(|id| self.placed(*id))
                .collect(),
            None => (0..self.pods.len())
                .filter_map(|id| self.placed(id))
                .collect(),
        }
    }

    /// Returns, for each of the anchor's values, the pods that have it as a label.
    fn pods_with(&self, anchor: Anchor<'_>) -> Vec<&Vec<PodId>> {
        anchor
            .values
            .iter()
            .filter_map(|value| self.by_label.get(&label_fingerprint(anchor.key, value)))
            .collect()
    }

    /// Yields every placed pod whose anti-affinity selects this pod, and some whose does not.
    pub(super) fn pods_that_may_repel<'s>(
        &'s self,
        pod: &'s Pod,
    ) -> impl Iterator<Item = (&'s Rc<Pod>, &'s NodeInfo)> {
        self.by_anti_affinity
            .candidates(&pod.labels)
            .filter_map(|id| self.placed(*id))
    }

    /// Returns a placed pod that mounts the PersistentVolumeClaim.
    pub(super) fn user_of(&self, claim: &ObjectKey) -> Option<&Rc<Pod>> {
        let users = self.by_volume_claim.get(claim)?;
        let (pod, _) = users.iter().find_map(|id| self.placed(*id))?;
        Some(pod)
    }
}

fn label_fingerprint(key: &str, value: &str) -> u64 {
    fingerprint(&(key, value))
}
