//! A node, real or made up, and the pods on it.

use std::rc::Rc;

use super::Pod;
use super::node_selector::{unmet_labels, unmet_terms};
use super::requests::{self, Requests};
use crate::api::{Quantity, Taint};
use crate::model::selector::Labels;

#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub allocatable: Requests,
}

#[derive(Clone)]
pub struct NodeInfo {
    pub node: Rc<Node>,
    pub pods: Vec<Rc<Pod>>,
    requested: Requests,
}

impl Node {
    /// Whether the pod's selector and its node affinity both allow this node.
    pub fn is_selected_by(&self, pod: &Pod) -> bool {
        unmet_labels(&pod.node_selector, self).next().is_none()
            && pod.node_affinity.as_ref().is_none_or(|affinity| unmet_terms(affinity, self).is_empty())
    }

    pub fn is_tolerated_by(&self, pod: &Pod, compares: bool) -> bool {
        !self.taints.iter().any(|taint| pod.is_kept_off_by(taint, compares))
    }
}

impl NodeInfo {
    pub fn new(node: Rc<Node>) -> Self {
        Self { node, pods: Vec::new(), requested: Requests::new() }
    }

    pub fn add(&mut self, pod: Rc<Pod>) {
        requests::add(&mut self.requested, &pod.requests);
        self.pods.push(pod);
    }

    /// Never below zero, although DaemonSets may ask for more than there is.
    pub fn free(&self, resource: &str) -> Quantity {
        let [offered, taken] =
            [&self.node.allocatable, &self.requested].map(|amounts| amounts.get(resource).copied().unwrap_or_default());
        if taken < offered { offered - taken } else { Quantity::ZERO }
    }
}
