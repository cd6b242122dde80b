//! A pod that waits for a node.

use k8s_openapi::jiff::Timestamp;

use super::ignored::why_ignored;
use super::{Candidate, Obstacle, ObstacleCode};
use crate::autoscaler::Config;
use crate::autoscaler::scheduler::{
    ClusterState, CycleState, NodeInfo, Pod, VolumeFault, Workload, WorkloadKind,
};
use crate::model::resource;

pub struct PendingPod<'a> {
    pub cycle: CycleState<'a>,
    /// For these reasons the autoscaler passes over it.
    pub ignored: Vec<Obstacle>,
    /// These keep it off every node.
    faults: Vec<Obstacle>,
    workload: &'a Workload,
}

impl<'a> PendingPod<'a> {
    pub fn new(pod: &'a Pod, state: &ClusterState<'a>, config: &Config, now: Timestamp) -> Self {
        let cycle = CycleState::new(pod, state);
        let mut faults = Vec::new();
        for (claim, fault) in cycle.volumes.faults() {
            faults.push(volume_obstacle(claim, fault));
        }
        for (kind, name) in cycle.devices.missing() {
            let what = format_args!("{kind} {name} does not exist");
            faults.push(Obstacle::new(
                ObstacleCode::ResourceClaim,
                what,
                "create it",
            ));
        }
        Self {
            cycle,
            ignored: why_ignored(pod, config, now),
            faults,
            workload: state.workload,
        }
    }

    /// Whether one of its claims keeps it off every node.
    pub fn has_faults(&self) -> bool {
        !self.faults.is_empty()
    }

    /// The list is empty if the pod would wake the group.
    pub fn obstacles(&self, group: &Candidate) -> Vec<Obstacle> {
        let mut obstacles = [&self.ignored[..], &self.faults, &group.obstacles].concat();
        if let Some(node) = &group.node {
            for failure in self.cycle.failures(node) {
                obstacles.push(group.obstacle(self.cycle.pod, node, &failure));
            }
        }
        let fits_otherwise = obstacles
            .iter()
            .all(|it| it.code() == ObstacleCode::ClusterLimit);
        if let Some(obstacle) = group.at_max(fits_otherwise) {
            obstacles.push(obstacle);
        }
        obstacles
    }

    /// Lists what nodecast was not given, and could keep the pod off a node that it seems to fit.
    pub fn not_considered(&self, node: &NodeInfo) -> Vec<String> {
        let pod = self.cycle.pod;
        let workload = self.workload;
        let mut gaps: Vec<String> = Vec::new();
        if let Some(name) = &pod.runtime_class
            && !pod.is_stored
            && !workload.runtime_classes.contains_key(name)
        {
            gaps.push("the overhead, selector and tolerations of its RuntimeClass".into());
        }
        if let Some(name) = &pod.priority_class
            && !name.starts_with("system-")
            && pod.priority.is_none()
        {
            gaps.push("the value of its PriorityClass".into());
        }
        if workload.ignores_devices && !pod.resource_claims.is_empty() {
            gaps.push("its resource claims, which this autoscaler passes over".into());
        }
        if pod.scheduler.is_some() {
            gaps.push("its own scheduler's rules".into());
        }
        let is_tight = takes_over_half(pod, node, resource::CPU)
            || takes_over_half(pod, node, resource::MEMORY)
            || !pod.ports.is_empty();
        if is_tight && node.node.is_described() && !workload.knows(WorkloadKind::DaemonSet) {
            gaps.push("DaemonSets, which take room and host ports on every node".into());
        }
        gaps.extend(self.cycle.not_considered());
        gaps
    }
}

fn takes_over_half(pod: &Pod, node: &NodeInfo, resource: &str) -> bool {
    let wanted = pod.requests.get(resource);
    wanted.is_some_and(|wanted| wanted.as_f64() * 2.0 > node.free(resource).as_f64())
}

fn volume_obstacle(claim: &str, fault: &VolumeFault<'_>) -> Obstacle {
    let (what, change) = match fault {
        VolumeFault::Missing(kind, name) => (format!("{kind} {name} does not exist"), "create it"),
        VolumeFault::InUse(pod) => (
            format!("claim {claim} is ReadWriteOncePod, and Pod {pod} has it"),
            "wait for that pod to end",
        ),
        VolumeFault::ClaimDeleted => (format!("claim {claim} is being deleted"), "make a new one"),
        VolumeFault::ClaimLost => (
            format!("claim {claim} is Lost, since its volume is gone or is another claim's"),
            "bind the volume to it again, or make a new claim",
        ),
        VolumeFault::ProvisionedElsewhere => (
            format!("claim {claim} is being provisioned for an existing node"),
            "wait for its volume, or mend what keeps that from being made",
        ),
        VolumeFault::NoClass => (
            format!("claim {claim} is unbound and has no StorageClass"),
            "give it a volume, or a class",
        ),
        VolumeFault::BindsAtOnce => (
            format!(
                "claim {claim} is unbound and its class binds at once, so the pod waits for a volume and not for a node"
            ),
            "mend what keeps the volume from being made, or use a class with volumeBindingMode: WaitForFirstConsumer",
        ),
    };
    Obstacle::new(ObstacleCode::Volume, what, change)
}
