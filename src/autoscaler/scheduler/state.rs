//! Which pod is on which node, as the autoscaler's simulation has it. A trial can be undone.

use std::collections::HashMap;
use std::rc::Rc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::label_index::{LabelIndex, anchors};
use super::{CycleState, DeviceId, Node, NodeInfo, Pod, Workload};
use crate::model::json::fingerprint;
use crate::model::{ObjectKey, label};

pub type NodeId = usize;
type PodId = usize;

pub struct ClusterState<'a> {
    pub workload: &'a Workload,
    /// The real ones first, in the order of their names.
    nodes: Vec<NodeInfo>,
    /// Every pod that has ever been placed, and where it is now.
    pods: Vec<(Rc<Pod>, Option<NodeId>)>,
    ids: HashMap<*const Pod, PodId>,
    /// By the fingerprint of a key and a value.
    by_label: HashMap<u64, Vec<PodId>>,
    by_anti_affinity: LabelIndex<PodId>,
    by_volume_claim: HashMap<ObjectKey, Vec<PodId>>,
    undo: Vec<Step>,
}

enum Step {
    Moved { pod: PodId, from: Option<NodeId> },
    Changed { node: NodeId, was: NodeInfo },
    AddedNode,
}

/// A moment to go back to.
#[derive(Clone, Copy)]
pub struct Checkpoint(usize);

impl<'a> ClusterState<'a> {
    /// A pod below the cutoff takes no room, and one that is nominated to a node takes room there.
    pub fn new(workload: &'a Workload, priority_cutoff: i32) -> Self {
        let nodes = workload.nodes.values().enumerate();
        let mut state = Self {
            workload,
            nodes: nodes
                .map(|(id, node)| NodeInfo {
                    id: Some(id),
                    ..NodeInfo::new(node.clone())
                })
                .collect(),
            pods: Vec::new(),
            ids: HashMap::new(),
            by_label: HashMap::new(),
            by_anti_affinity: LabelIndex::default(),
            by_volume_claim: HashMap::new(),
            undo: Vec::new(),
        };
        for pod in workload
            .running
            .iter()
            .chain(&workload.pending)
            .filter(|pod| pod.priority.unwrap_or(0) >= priority_cutoff)
        {
            if let Some(node) = pod
                .node_name
                .as_ref()
                .or(pod.nominated_node.as_ref())
                .and_then(|name| state.find(name))
            {
                let id = state.register(pod);
                state.pods[id].1 = Some(node);
                state.nodes[node].add(pod.clone());
            }
        }
        state
    }

    /// A real node.
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes[..self.workload.nodes.len()]
            .binary_search_by(|info| info.node.name.as_str().cmp(name))
            .ok()
    }

    pub fn node(&self, id: NodeId) -> &NodeInfo {
        &self.nodes[id]
    }

    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = (NodeId, &NodeInfo)> + Clone {
        self.nodes
            .iter()
            .enumerate()
            .filter(|(_, info)| !info.is_removed)
    }

    /// A node like this made-up one, under a name of its own.
    pub fn add_node(&mut self, like: &NodeInfo) -> NodeId {
        let id = self.nodes.len();
        let mut node = Node {
            name: format!("(new node {id})"),
            ..(*like.node).clone()
        };
        node.labels
            .insert(label::HOSTNAME.into(), node.name.clone());
        self.nodes.push(NodeInfo {
            id: Some(id),
            ..NodeInfo::new(node.into())
        });
        self.undo.push(Step::AddedNode);
        for pod in &like.pods {
            self.place(&Rc::new((**pod).clone()), id, &[]);
        }
        id
    }

    /// The pod must be on no node.
    pub fn place(&mut self, pod: &Rc<Pod>, node: NodeId, devices: &[DeviceId]) {
        self.relocate(pod, Some(node));
        let info = self.change(node);
        info.add(pod.clone());
        info.taken_devices.extend(devices);
    }

    /// On the first of these nodes that it fits.
    pub fn place_among(
        &mut self,
        pod: &Rc<Pod>,
        nodes: &[NodeId],
        is_allowed: impl Fn(&NodeInfo) -> bool,
    ) -> Option<NodeId> {
        let cycle = CycleState::new(pod, self);
        let takes_it = |info: &NodeInfo| !info.is_removed && cycle.fits(info) && is_allowed(info);
        let id = nodes
            .iter()
            .copied()
            .find(|id| takes_it(&self.nodes[*id]))?;
        let devices = cycle.devices.allocate(&self.nodes[id]).unwrap_or_default();
        self.place(pod, id, &devices);
        Some(id)
    }

    /// Takes every pod off the node.
    pub fn empty(&mut self, node: NodeId) {
        let info = self.change(node);
        let pods = std::mem::replace(
            info,
            NodeInfo {
                id: info.id,
                ..NodeInfo::new(info.node.clone())
            },
        )
        .pods;
        pods.iter().for_each(|pod| self.relocate(pod, None));
    }

    pub fn remove(&mut self, node: NodeId) {
        self.empty(node);
        self.change(node).is_removed = true;
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.undo.len())
    }

    pub fn revert(&mut self, Checkpoint(length): Checkpoint) {
        for step in self.undo.drain(length..).rev() {
            match step {
                Step::Moved { pod, from } => self.pods[pod].1 = from,
                Step::Changed { node, was } => self.nodes[node] = was,
                Step::AddedNode => drop(self.nodes.pop()),
            }
        }
    }

    fn change(&mut self, node: NodeId) -> &mut NodeInfo {
        self.undo.push(Step::Changed {
            node,
            was: self.nodes[node].clone(),
        });
        &mut self.nodes[node]
    }

    fn relocate(&mut self, pod: &Rc<Pod>, to: Option<NodeId>) {
        let id = self.register(pod);
        self.undo.push(Step::Moved {
            pod: id,
            from: std::mem::replace(&mut self.pods[id].1, to),
        });
    }

    fn register(&mut self, pod: &Rc<Pod>) -> PodId {
        let id = *self.ids.entry(Rc::as_ptr(pod)).or_insert(self.pods.len());
        if id < self.pods.len() {
            return id;
        }
        self.pods.push((pod.clone(), None));
        for label in &pod.labels {
            self.by_label
                .entry(fingerprint(&label))
                .or_default()
                .push(id);
        }
        for term in &pod.anti_affinity {
            self.by_anti_affinity
                .insert(anchors(term.label_selector.as_ref()).next(), id);
        }
        for claim in pod
            .volume_claims
            .iter()
            .filter(|claim| claim.template.is_none())
        {
            self.by_volume_claim
                .entry(ObjectKey::new(&pod.namespace, &claim.name))
                .or_default()
                .push(id);
        }
        id
    }

    fn placed(&self, id: PodId) -> Option<(&Rc<Pod>, &NodeInfo)> {
        let (pod, node) = &self.pods[id];
        Some((pod, &self.nodes[(*node)?]))
    }

    /// Every placed pod that the selector matches, and some that it does not.
    pub(super) fn pods_near(&self, selector: Option<&LabelSelector>) -> Vec<(&Rc<Pod>, &NodeInfo)> {
        let lists = |(key, values): (&str, &[String])| -> Vec<_> {
            values
                .iter()
                .filter_map(|value| self.by_label.get(&fingerprint(&(key, value))))
                .collect()
        };
        match anchors(selector)
            .map(lists)
            .min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>())
        {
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

    /// Every placed pod whose anti-affinity is about this one, and some others.
    pub(super) fn wary_of<'s>(
        &'s self,
        pod: &'s Pod,
    ) -> impl Iterator<Item = (&'s Rc<Pod>, &'s NodeInfo)> {
        self.by_anti_affinity
            .candidates(&pod.labels)
            .filter_map(|id| self.placed(*id))
    }

    pub(super) fn user_of(&self, claim: &ObjectKey) -> Option<&Rc<Pod>> {
        self.by_volume_claim
            .get(claim)?
            .iter()
            .find_map(|id| Some(self.placed(*id)?.0))
    }
}
