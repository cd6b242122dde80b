//! A pod that waits for a node.

use super::{Candidate, Obstacle, ObstacleKind};
use crate::autoscaler::scheduler::{Coverage, Pod, Question, VolumeFault, Workload, WorkloadKind};

/// The default of the autoscaler's `--expendable-pods-priority-cutoff`.
const LOWEST_PRIORITY: i32 = -10;

pub struct PendingPod<'a> {
    pub question: Question<'a>,
    /// What the pod uses, and nodecast cannot judge.
    pub not_considered: Vec<String>,
    /// What is in its way in every group.
    obstacles: Vec<Obstacle>,
}

impl<'a> PendingPod<'a> {
    pub fn new(pod: &'a Pod, workload: &'a Workload) -> Self {
        let question = Question::new(pod, workload);
        let mut obstacles = why_ignored(pod);
        obstacles.extend(question.volume_faults().map(|(claim, fault)| volume_obstacle(claim, fault)));
        let not_considered = [not_considered(pod, workload), question.not_considered()].concat();
        Self { question, not_considered, obstacles }
    }

    /// None if the pod would wake the group.
    pub fn obstacles(&self, group: &Candidate) -> Vec<Obstacle> {
        let mut obstacles = [&self.obstacles[..], &group.obstacles].concat();
        if let Some(node) = &group.node {
            obstacles.extend(self.question.misfits(node).iter().map(|misfit| group.obstacle(node, misfit)));
        }
        obstacles
    }
}

fn why_ignored(pod: &Pod) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    let mut add = |kind, what: &str, change: &str| obstacles.push(Obstacle::new(kind, what, change));
    if pod.node_name.is_some() {
        add(ObstacleKind::NodeName, "it is bound to a node, so it is never pending", "remove nodeName");
    }
    if !pod.gates.is_empty() {
        add(ObstacleKind::SchedulingGates, "a gated pod is not yet pending", "remove its gates");
    }
    if pod.priority.is_some_and(|priority| priority < LOWEST_PRIORITY) {
        add(ObstacleKind::Priority, "the autoscaler ignores a priority below -10", "raise it");
    }
    if pod.is_daemon_set() {
        add(
            ObstacleKind::DaemonSet,
            "a DaemonSet's pods follow nodes, and never cause one",
            "ask about another pod beside it",
        );
    }
    if pod.nominated_node.is_some() {
        add(
            ObstacleKind::Preemption,
            "it waits for other pods to be evicted, so the autoscaler ignores it",
            "wait for them",
        );
    }
    obstacles
}

fn volume_obstacle(claim: &str, fault: VolumeFault<'_>) -> Obstacle {
    let (what, change) = match fault {
        VolumeFault::Missing(kind, name) => (format!("{kind} {name} does not exist"), "create it"),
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
    if !pod.resource_claims.is_empty() {
        gaps.push("its resource claims");
    }
    if pod.runtime_class.is_some() && !pod.is_stored {
        gaps.push("the overhead, selector and tolerations of its RuntimeClass");
    }
    if pod.priority_class.is_some() && pod.priority.is_none() {
        gaps.push("the value of its PriorityClass");
    }
    if pod.scheduler.is_some() {
        gaps.push("its own scheduler's rules");
    }
    match workload.coverage_of(WorkloadKind::DaemonSet) {
        Coverage::NotGiven => gaps.push("DaemonSets, which take room on every node; put them in the --pod file"),
        Coverage::Forbidden => gaps.push("DaemonSets, which could not be listed"),
        Coverage::Complete => {}
    }
    gaps.into_iter().map(str::to_owned).collect()
}
