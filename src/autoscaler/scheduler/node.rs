//! What is kept of a node: all that the scheduler's filters and the autoscaler read.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1 as core;
use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::node_selector::is_selected;
use super::requests::{InvalidQuantity, Requests, parse_amounts};
use super::{ANNOTATION_PREFIX, Pod};
use crate::api::Taint;
use crate::model::selector::Labels;
use crate::model::text::quoted;
use crate::model::{CLUSTER_API, Symptom};

#[derive(Clone, Default)]
pub struct Node {
    pub name: String,
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub allocatable: Requests,
    pub capacity: Requests,
    /// Only the annotations of the autoscaler and of Cluster API are kept.
    pub annotations: Labels,
    pub provider_id: Option<String>,
    pub created: Option<Timestamp>,
    pub readiness: Readiness,
    /// Whether its kubelet has stopped reporting.
    pub is_silent: bool,
    /// These are its conditions that are not in order, with Ready first.
    pub symptoms: Vec<Symptom>,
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

/// What the Node's conditions say of it.
#[derive(Clone)]
pub enum Readiness {
    ReadySince(Timestamp),
    /// The text names the condition that says so.
    NotReady(String),
}

impl Default for Readiness {
    fn default() -> Self {
        Self::ReadySince(Timestamp::MIN)
    }
}

impl Readiness {
    fn from_conditions(conditions: &[core::NodeCondition]) -> Self {
        if let Some(condition) = conditions.iter().find(|it| makes_node_unready(it)) {
            let mut why = format!("its condition {} is {}", condition.type_, condition.status);
            if let Some(message) = &condition.message {
                why = format!("{why}: {}", quoted(message));
            }
            return Self::NotReady(why);
        }
        let Some(ready) = conditions
            .iter()
            .find(|condition| condition.type_ == "Ready")
        else {
            return Self::NotReady("it has no Ready condition".into());
        };
        let since = ready.last_transition_time.as_ref();
        Self::ReadySince(since.map_or(Timestamp::MIN, |time| time.0))
    }
}

impl Node {
    pub fn new(node: core::Node) -> Result<Self, InvalidQuantity> {
        let metadata = node.metadata;
        let spec = node.spec.unwrap_or_default();
        let status = node.status.unwrap_or_default();

        let mut annotations = metadata.annotations.unwrap_or_default();
        annotations
            .retain(|key, _| key.starts_with(ANNOTATION_PREFIX) || key.starts_with(CLUSTER_API));
        let capacity = parse_amounts(status.capacity.as_ref(), "status.capacity")?;
        // The API server fills in a missing allocatable from the capacity.
        let allocatable = status.allocatable.or(status.capacity);
        let mut conditions = status.conditions.unwrap_or_default();
        conditions.sort_by_key(|condition| condition.type_ != "Ready");
        Ok(Self {
            name: metadata.name.unwrap_or_default(),
            labels: metadata.labels.unwrap_or_default(),
            taints: spec
                .taints
                .into_iter()
                .flatten()
                .filter_map(parse_taint)
                .collect(),
            allocatable: parse_amounts(allocatable.as_ref(), "status.allocatable")?,
            capacity,
            annotations,
            provider_id: spec.provider_id.filter(|id| !id.is_empty()),
            created: metadata.creation_timestamp.map(|time| time.0),
            readiness: Readiness::from_conditions(&conditions),
            is_silent: conditions
                .iter()
                .any(|it| it.type_ == "Ready" && it.status == "Unknown"),
            symptoms: conditions.iter().filter_map(Symptom::of_node).collect(),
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

    /// Returns how long the node has been Ready, which is zero if it is not.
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
        is_selected(self, &pod.node_selector, pod.node_affinity.as_ref())
    }

    /// Whether the pod tolerates every taint of this node that would keep it off.
    pub fn is_tolerated_by(&self, pod: &Pod, compares_values: bool) -> bool {
        !self
            .taints
            .iter()
            .any(|taint| pod.is_kept_off_by(taint, compares_values))
    }
}

/// Returns `None` for a taint whose effect Kubernetes does not have.
fn parse_taint(taint: core::Taint) -> Option<Taint> {
    Some(Taint {
        effect: taint.effect.parse().ok()?,
        key: taint.key,
        value: taint.value.unwrap_or_default(),
    })
}

fn makes_node_unready(condition: &core::NodeCondition) -> bool {
    match condition.type_.as_str() {
        "Ready" => condition.status != "True",
        "DiskPressure" | "NetworkUnavailable" => condition.status == "True",
        _ => false,
    }
}
