//! A node together with the pods on it, as in kube-scheduler's `NodeInfo`.

use std::rc::Rc;

use super::requests::{self, Requests, amount_of, cpu_and_memory};
use super::{DeviceId, Node, NodeId, Pod};
use crate::api::Quantity;
use crate::model::resource;

#[derive(Clone)]
pub struct NodeInfo {
    pub node: Rc<Node>,
    pub pods: Vec<Rc<Pod>>,
    /// This is the sum of the pods' requests.
    requested: Requests,
    /// These two amounts are kept at hand, since they rule out most nodes for every pod.
    pub(super) free_cpu_and_memory: [Quantity; 2],
    /// This is `None` for a node that is not in a `ClusterState`, such as a group's template.
    pub(super) id: Option<NodeId>,
    pub(super) is_removed: bool,
    /// The simulation has given these devices to the node's pods.
    pub(super) taken_devices: Vec<DeviceId>,
}

impl NodeInfo {
    /// Makes an empty node that belongs to no `ClusterState`.
    pub fn new(node: Rc<Node>) -> Self {
        Self {
            free_cpu_and_memory: cpu_and_memory(&node.allocatable),
            node,
            pods: Vec::new(),
            requested: Requests::new(),
            id: None,
            is_removed: false,
            taken_devices: Vec::new(),
        }
    }

    pub(super) fn with_id(node: Rc<Node>, id: NodeId) -> Self {
        Self {
            id: Some(id),
            ..Self::new(node)
        }
    }

    pub fn add(&mut self, pod: Rc<Pod>) {
        requests::add(&mut self.requested, &pod.requests);
        self.pods.push(pod);
        self.free_cpu_and_memory = [self.free(resource::CPU), self.free(resource::MEMORY)];
    }

    /// Returns the node's pods if no `ClusterState` has indexed them, as with a template's
    /// DaemonSet pods. A filter that goes by those indexes has to look at these pods as well.
    pub(super) fn unindexed_pods(&self) -> &[Rc<Pod>] {
        if self.id.is_some() { &[] } else { &self.pods }
    }

    pub(super) fn free_pod_slots(&self) -> i64 {
        let slots = amount_of(&self.node.allocatable, resource::PODS).whole();
        slots.saturating_sub(self.pods.len() as i64)
    }

    /// Returns how much of a resource no pod has requested. It is never below zero, although
    /// DaemonSets may ask for more than there is.
    pub fn free(&self, resource: &str) -> Quantity {
        let offered = amount_of(&self.node.allocatable, resource);
        let taken = amount_of(&self.requested, resource);
        if taken < offered {
            offered - taken
        } else {
            Quantity::ZERO
        }
    }
}
