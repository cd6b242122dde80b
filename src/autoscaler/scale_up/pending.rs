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
    /// Why the autoscaler passes over it.
    pub ignored: Vec<Obstacle>,
    /// What keeps it off every node.
    faults: Vec<Obstacle>,
    workload: &'a Workload,
}

impl<'a> PendingPod<'a> {
    pub fn new(pod: &'a Pod, state: &ClusterState<'a>, config: &Config, now: Timestamp) -> Self {
        let cycle = CycleState::new(pod, state);
        let missing = |(kind, name)| {
            Obstacle::new(
                ObstacleCode::ResourceClaim,
                format_args!("{kind} {name} does not exist"),
                "create it",
            )
        };
        let of_volumes = cycle
            .volumes
            .faults()
            .map(|(claim, fault)| volume_obstacle(claim, fault));
        let faults = of_volumes
            .chain(cycle.devices.missing().map(missing))
            .collect();
        Self {
            cycle,
            ignored: why_ignored(pod, config, now),
            faults,
            workload: state.workload,
        }
    }

    /// None if the pod would wake the group.
    pub fn obstacles(&self, group: &Candidate) -> Vec<Obstacle> {
        let mut obstacles = [&self.ignored[..], &self.faults, &group.obstacles].concat();
        if let Some(node) = &group.node {
            obstacles.extend(
                self.cycle
                    .failures(node)
                    .map(|failure| group.obstacle(self.cycle.pod, node, &failure)),
            );
        }
        obstacles.extend(
            group.at_max(
                obstacles
                    .iter()
                    .all(|obstacle| obstacle.kind == ObstacleCode::ClusterLimit),
            ),
        );
        obstacles
    }

    /// What nodecast was not given, and could still keep the pod off a node that it seems to fit.
    pub fn not_considered(&self, node: &NodeInfo) -> Vec<String> {
        let Self {
            cycle: CycleState { pod, .. },
            workload,
            ..
        } = self;
        let mut gaps = Vec::new();
        if !pod.is_stored
            && pod
                .runtime_class
                .as_ref()
                .is_some_and(|name| !workload.runtime_classes.contains_key(name))
        {
            gaps.push("the overhead, selector and tolerations of its RuntimeClass");
        }
        if pod
            .priority_class
            .as_ref()
            .is_some_and(|name| !name.starts_with("system-"))
            && pod.priority.is_none()
        {
            gaps.push("the value of its PriorityClass");
        }
        if workload.ignores_devices && !pod.resource_claims.is_empty() {
            gaps.push("its resource claims, which this autoscaler passes over");
        }
        if pod.scheduler.is_some() {
            gaps.push("its own scheduler's rules");
        }
        let takes_most = |name: &str| {
            pod.requests
                .get(name)
                .is_some_and(|wanted| wanted.as_f64() * 2.0 > node.free(name).as_f64())
        };
        let is_tight =
            takes_most(resource::CPU) || takes_most(resource::MEMORY) || !pod.ports.is_empty();
        if is_tight && node.node.is_described() && !workload.knows(WorkloadKind::DaemonSet) {
            gaps.push("DaemonSets, which take room and host ports on every node");
        }
        gaps.into_iter()
            .map(str::to_owned)
            .chain(self.cycle.not_considered())
            .collect()
    }
}

fn volume_obstacle(claim: &str, fault: &VolumeFault<'_>) -> Obstacle {
    let (what, change) = match fault {
        VolumeFault::Missing(kind, name) => (format!("{kind} {name} does not exist"), "create it"),
        VolumeFault::InUse(pod) => (
            format!("claim {claim} is ReadWriteOncePod, and Pod {pod} has it"),
            "wait for that pod to end",
        ),
        VolumeFault::ClaimDeleted => (format!("claim {claim} is being deleted"), "make a new one"),
        VolumeFault::ProvisionedElsewhere => (
            format!("claim {claim} is being provisioned for an existing node"),
            "see the claim's Events",
        ),
        VolumeFault::NoClass => (
            format!("claim {claim} is unbound and has no StorageClass"),
            "give it a volume, or a class",
        ),
        VolumeFault::BindsAtOnce => (
            format!(
                "claim {claim} is unbound and its class binds at once, so the pod waits for a volume and not for a node"
            ),
            "see the claim's Events, or use a class with volumeBindingMode: WaitForFirstConsumer",
        ),
    };
    Obstacle::new(ObstacleCode::Volume, what, change)
}
