//! A node, real or made up, and the pods on it.

use std::collections::BTreeMap;
use std::rc::Rc;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::node_selector::{unmet_labels, unmet_terms};
use super::requests::{self, InvalidQuantity, Requests, cpu_and_memory};
use super::{ANNOTATION_PREFIX, Pod};
use crate::api::{Quantity, Taint};
use crate::model::selector::Labels;
use crate::model::text::quoted;
use crate::model::{CLUSTER_API, resource};

#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub allocatable: Requests,
    pub capacity: Requests,
    /// Only the autoscaler's and Cluster API's.
    pub annotations: Labels,
    pub provider_id: Option<String>,
    pub created: Option<Timestamp>,
    pub readiness: Readiness,
    pub is_cordoned: bool,
    pub is_deleting: bool,
    pub origin: NodeOrigin,
    /// How many volumes each CSI driver can attach to a template node. A real node has these
    /// limits in its CSINode instead.
    pub attachment_limits: BTreeMap<String, i32>,
}

/// A node is either real, or a template: the autoscaler's picture of a group's next node.
#[derive(Clone, Default, PartialEq)]
pub enum NodeOrigin {
    #[default]
    Real,
    /// The template is built from what the group's annotations describe.
    Described,
    /// The template is a copy of the real node of this name.
    CopyOf(String),
}

/// By the Node's conditions.
#[derive(Clone)]
pub enum Readiness {
    ReadySince(Timestamp),
    /// With the condition that says so.
    NotReady(String),
}

impl Default for Readiness {
    fn default() -> Self {
        Self::ReadySince(Timestamp::MIN)
    }
}

impl Readiness {
    fn of(conditions: &[core::NodeCondition]) -> Self {
        let is_amiss = |condition: &&core::NodeCondition| match condition.type_.as_str() {
            "Ready" => condition.status != "True",
            "DiskPressure" | "NetworkUnavailable" => condition.status == "True",
            _ => false,
        };
        if let Some(core::NodeCondition {
            type_,
            status,
            message,
            ..
        }) = conditions.iter().find(is_amiss)
        {
            let words = message
                .as_deref()
                .map(|message| format!(": {}", quoted(message)))
                .unwrap_or_default();
            return Self::NotReady(format!("its condition {type_} is {status}{words}"));
        }
        match conditions
            .iter()
            .find(|condition| condition.type_ == "Ready")
        {
            Some(ready) => Self::ReadySince(
                ready
                    .last_transition_time
                    .as_ref()
                    .map_or(Timestamp::MIN, |time| time.0),
            ),
            None => Self::NotReady("it has no Ready condition".into()),
        }
    }
}

#[derive(Clone)]
pub struct NodeInfo {
    pub node: Rc<Node>,
    pub pods: Vec<Rc<Pod>>,
    pub(super) requested: Requests,
    /// The free cpu and memory. Most nodes are ruled out by these, for every pod that is tried.
    pub(super) room: [Quantity; 2],
    /// None for a node that is not in the cluster's state, so that its pods are not either.
    pub(super) id: Option<super::NodeId>,
    pub(super) is_removed: bool,
    /// What the simulation has given out.
    pub(super) taken_devices: Vec<super::DeviceId>,
}

impl Node {
    /// An error names a field.
    pub fn new(
        core::Node {
            metadata,
            spec,
            status,
        }: core::Node,
    ) -> Result<Self, InvalidQuantity> {
        let (spec, status) = (spec.unwrap_or_default(), status.unwrap_or_default());
        let taint = |taint: core::Taint| {
            Some(Taint {
                effect: taint.effect.parse().ok()?,
                key: taint.key,
                value: taint.value.unwrap_or_default(),
            })
        };
        let mut annotations = metadata.annotations.unwrap_or_default();
        annotations
            .retain(|key, _| key.starts_with(ANNOTATION_PREFIX) || key.starts_with(CLUSTER_API));
        let capacity = requests::parse_amounts(status.capacity.as_ref(), "status.capacity")?;
        Ok(Self {
            name: metadata.name.unwrap_or_default(),
            labels: metadata.labels.unwrap_or_default(),
            taints: spec
                .taints
                .into_iter()
                .flatten()
                .filter_map(taint)
                .collect(),
            // The API server fills it in like this.
            allocatable: requests::parse_amounts(
                status.allocatable.or(status.capacity).as_ref(),
                "status.allocatable",
            )?,
            capacity,
            annotations,
            provider_id: spec.provider_id.filter(|id| !id.is_empty()),
            created: metadata.creation_timestamp.map(|time| time.0),
            readiness: Readiness::of(status.conditions.as_deref().unwrap_or_default()),
            is_cordoned: spec.unschedulable == Some(true),
            is_deleting: metadata.deletion_timestamp.is_some(),
            origin: NodeOrigin::Real,
            attachment_limits: BTreeMap::new(),
        })
    }

    /// Whether this is a template that the autoscaler has built from a group's annotations.
    pub fn is_described(&self) -> bool {
        self.origin == NodeOrigin::Described
    }

    pub fn is_template(&self) -> bool {
        self.origin != NodeOrigin::Real
    }

    /// Returns the name of the real node that this template is a copy of.
    pub fn copy_of(&self) -> Option<&str> {
        match &self.origin {
            NodeOrigin::CopyOf(name) => Some(name),
            NodeOrigin::Real | NodeOrigin::Described => None,
        }
    }

    /// Zero if it is not Ready.
    pub fn ready_for(&self, now: Timestamp) -> SignedDuration {
        match self.readiness {
            Readiness::ReadySince(since) => now.duration_since(since),
            Readiness::NotReady(_) => SignedDuration::ZERO,
        }
    }

    pub fn taint(&self, key: &str) -> Option<&Taint> {
        self.taints.iter().find(|taint| taint.key == key)
    }

    /// Whether the pod's selector and its node affinity both allow this node.
    pub fn is_selected_by(&self, pod: &Pod) -> bool {
        unmet_labels(&pod.node_selector, self).next().is_none()
            && pod
                .node_affinity
                .as_ref()
                .is_none_or(|affinity| unmet_terms(affinity, self).is_empty())
    }

    pub fn is_tolerated_by(&self, pod: &Pod, compares: bool) -> bool {
        !self
            .taints
            .iter()
            .any(|taint| pod.is_kept_off_by(taint, compares))
    }
}

impl NodeInfo {
    pub fn new(node: Rc<Node>) -> Self {
        Self {
            room: cpu_and_memory(&node.allocatable),
            node,
            pods: Vec::new(),
            requested: Requests::new(),
            id: None,
            is_removed: false,
            taken_devices: Vec::new(),
        }
    }

    pub fn add(&mut self, pod: Rc<Pod>) {
        requests::add(&mut self.requested, &pod.requests);
        self.pods.push(pod);
        self.room = [resource::CPU, resource::MEMORY].map(|name| self.free(name));
    }

    /// Those that the cluster's state does not know.
    pub(super) fn unlisted_pods(&self) -> impl Iterator<Item = &Pod> {
        self.pods
            .iter()
            .take(if self.id.is_some() { 0 } else { usize::MAX })
            .map(|pod| &**pod)
    }

    /// Never below zero, although DaemonSets may ask for more than there is.
    pub fn free(&self, resource: &str) -> Quantity {
        let [offered, taken] = [&self.node.allocatable, &self.requested]
            .map(|amounts| amounts.get(resource).copied().unwrap_or_default());
        if taken < offered {
            offered - taken
        } else {
            Quantity::ZERO
        }
    }
}
