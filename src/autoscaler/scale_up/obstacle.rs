//! One thing in a pod's way.

use std::fmt::{Display, Write};

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display, strum::EnumIter)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum ObstacleCode {
    // Of the pod.
    NodeName,
    SchedulingGates,
    Priority,
    DaemonSet,
    Preemption,
    Delay,
    Scheduler,
    ProvisioningRequest,
    // Of the group.
    Bounds,
    Size,
    Scope,
    Deleting,
    Paused,
    Replicas,
    Kubelet,
    Topology,
    ControlPlane,
    ClusterLimit,
    // Of the two together.
    NodeSelector,
    NodeAffinity,
    Taint,
    Resource,
    Pods,
    HostPort,
    Volume,
    TopologySpread,
    PodAffinity,
    PodAntiAffinity,
    ResourceClaim,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Obstacle {
    pub kind: ObstacleCode,
    /// What is in the way, and the change that would remove it.
    pub message: String,
    /// False if something that nodecast cannot see may remove it.
    #[serde(rename = "certain")]
    pub is_certain: bool,
    /// How far it leaves the group from the pod. A selector that names another value says "not this group" most plainly.
    #[serde(skip)]
    pub distance: u32,
    /// Where the change begins in the message.
    #[serde(skip)]
    split: usize,
}

impl Obstacle {
    pub fn new(kind: ObstacleCode, what: impl Display, change: impl Display) -> Self {
        let distance = match kind {
            ObstacleCode::NodeSelector | ObstacleCode::NodeAffinity => 400,
            ObstacleCode::Size | ObstacleCode::Scope => 300,
            ObstacleCode::Taint | ObstacleCode::Volume => 200,
            _ => 100,
        };
        // There are hundreds of thousands of these, and `format!` would grow each several times.
        let mut message = String::with_capacity(256);
        write!(message, "{what}").unwrap_or_default();
        let split = message.len();
        write!(message, ": {change}").unwrap_or_default();
        Self {
            kind,
            message,
            is_certain: true,
            distance,
            split,
        }
    }

    pub fn at_distance(self, distance: u32) -> Self {
        Self { distance, ..self }
    }

    pub fn certain_if(self, is_certain: bool) -> Self {
        Self { is_certain, ..self }
    }

    pub fn what(&self) -> &str {
        &self.message[..self.split]
    }

    pub fn change(&self) -> &str {
        &self.message[self.split + 2..]
    }
}
