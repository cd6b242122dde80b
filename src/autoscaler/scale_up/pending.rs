//! A pod that waits for a node.

use k8s_openapi::jiff::Timestamp;

use super::ignored::why_ignored;
use super::{Candidate, Obstacle, ObstacleKind};
use crate::autoscaler::AutoscalerSettings;
use crate::autoscaler::scheduler::{ClusterState, Pod, Question, VolumeFault, Workload, WorkloadKind};

pub struct PendingPod<'a> {
    pub question: Question<'a>,
    /// What the pod uses, and nodecast cannot judge.
    pub not_considered: Vec<String>,
    /// What is in its way in every group.
    obstacles: Vec<Obstacle>,
}

impl<'a> PendingPod<'a> {
    pub fn new(pod: &'a Pod, state: &ClusterState<'a>, settings: &AutoscalerSettings, now: Timestamp) -> Self {
        let (question, workload) = (Question::new(pod, state), state.workload);
        let mut obstacles = why_ignored(pod, settings, now);
        obstacles.extend(question.volumes.faults().map(|(claim, fault)| volume_obstacle(claim, fault)));
        let missing = |(kind, name)| {
            Obstacle::new(ObstacleKind::ResourceClaim, format_args!("{kind} {name} does not exist"), "create it")
        };
        obstacles.extend(question.devices.missing().map(missing));
        let not_considered = [not_considered(pod, workload), question.not_considered()].concat();
        Self { question, not_considered, obstacles }
    }

    /// None if the pod would wake the group.
    pub fn obstacles(&self, group: &Candidate) -> Vec<Obstacle> {
        let mut obstacles = [&self.obstacles[..], &group.obstacles].concat();
        if let Some(node) = &group.node {
            obstacles.extend(self.question.misfits(node).map(|misfit| group.obstacle(node, &misfit)));
        }
        obstacles
    }
}

fn volume_obstacle(claim: &str, fault: &VolumeFault<'_>) -> Obstacle {
    let (what, change) = match fault {
        VolumeFault::Missing(kind, name) => (format!("{kind} {name} does not exist"), "create it"),
        VolumeFault::InUse(pod) => {
            (format!("claim {claim} is ReadWriteOncePod, and Pod {pod} has it"), "wait for that pod to end")
        }
        VolumeFault::ClaimDeleted => (format!("claim {claim} is being deleted"), "make a new one"),
        VolumeFault::ProvisionedElsewhere => {
            (format!("claim {claim} is being provisioned for an existing node"), "see the claim's Events")
        }
        VolumeFault::NoClass => {
            (format!("claim {claim} is unbound and has no StorageClass"), "give it a volume, or a class")
        }
        VolumeFault::BindsAtOnce => (
            format!(
                "claim {claim} is unbound and its class binds at once, so the pod waits for a volume and not for a node"
            ),
            "see the claim's Events, or use a class with volumeBindingMode: WaitForFirstConsumer",
        ),
    };
    Obstacle::new(ObstacleKind::Volume, what, change)
}

fn not_considered(pod: &Pod, workload: &Workload) -> Vec<String> {
    let mut gaps = Vec::new();

    if pod.runtime_class.is_some() && !pod.is_stored {
        gaps.push("the overhead, selector and tolerations of its RuntimeClass");
    }
    if pod.priority_class.is_some() && pod.priority.is_none() {
        gaps.push("the value of its PriorityClass");
    }
    if pod.scheduler.is_some() {
        gaps.push("its own scheduler's rules");
    }
    if !workload.knows(WorkloadKind::DaemonSet) {
        gaps.push("DaemonSets, which take room on every node");
    }
    gaps.into_iter().map(str::to_owned).collect()
}
