//! The pods that the autoscaler passes over, whatever the groups are.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::{Obstacle, ObstacleCode};
use crate::autoscaler::scheduler::{ANNOTATION_PREFIX, Pod};
use crate::autoscaler::{Config, Flag, go_duration};
use crate::model::text::first_few;

pub fn why_ignored(pod: &Pod, config: &Config, now: Timestamp) -> Vec<Obstacle> {
    let found = [
        bound(pod),
        gated(pod),
        expendable(pod, config),
        daemon(pod),
        preempting(pod),
        of_other_scheduler(pod, config),
        provisioned(pod, config),
        too_young(pod, config, now),
    ];
    found.into_iter().flatten().collect()
}

fn bound(pod: &Pod) -> Option<Obstacle> {
    pod.node_name.as_ref()?;
    Some(Obstacle::new(
        ObstacleCode::NodeName,
        "it is bound to a node, so it is never pending",
        "remove nodeName",
    ))
}

fn gated(pod: &Pod) -> Option<Obstacle> {
    if pod.gates.is_empty() {
        return None;
    }
    let gates = first_few(&pod.gates);
    Some(Obstacle::new(
        ObstacleCode::SchedulingGates,
        format_args!("it has the scheduling gate {gates}, so no node is looked for"),
        "ask the controller that set the gate why it holds the pod",
    ))
}

fn expendable(pod: &Pod, config: &Config) -> Option<Obstacle> {
    let priority = pod.priority?;
    let cutoff = config.flags.expendable_pods_priority_cutoff.value();
    if priority >= cutoff {
        return None;
    }
    let flag = Flag::ExpendablePodsPriorityCutoff;
    Some(Obstacle::new(
        ObstacleCode::Priority,
        format_args!(
            "its priority is {priority}, and the autoscaler ignores a priority below {cutoff}"
        ),
        format!(
            "raise it{}, or lower {flag}={cutoff} in {}",
            pod.in_owner(),
            config.title()
        ),
    ))
}

fn daemon(pod: &Pod) -> Option<Obstacle> {
    if !pod.is_daemon() {
        return None;
    }
    Some(Obstacle::new(
        ObstacleCode::DaemonSet,
        "a DaemonSet's pods follow nodes, and never cause one",
        "make room on its node, or ask about another pod",
    ))
}

fn preempting(pod: &Pod) -> Option<Obstacle> {
    pod.nominated_node.as_ref()?;
    Some(Obstacle::new(
        ObstacleCode::Preemption,
        "it waits for other pods to be evicted, so the autoscaler ignores it",
        "wait for them",
    ))
}

fn of_other_scheduler(pod: &Pod, config: &Config) -> Option<Obstacle> {
    let scheduler = pod.scheduler.as_deref().unwrap_or("default-scheduler");
    let allowed = &config.flags.allowed_scheduler_names;
    if allowed.is_empty() || allowed.iter().any(|name| name == scheduler) {
        return None;
    }
    Some(Obstacle::new(
        ObstacleCode::Scheduler,
        format_args!("the autoscaler ignores the pods of {scheduler}"),
        format!(
            "add it to {}={} in {}",
            Flag::AllowedSchedulerNames,
            allowed.join(","),
            config.title()
        ),
    ))
}

fn provisioned(pod: &Pod, config: &Config) -> Option<Obstacle> {
    let request = pod.annotation("consume-provisioning-request")?;
    if !config.flags.enable_provisioning_requests.value() {
        return None;
    }
    Some(Obstacle::new(
        ObstacleCode::ProvisioningRequest,
        format_args!(
            "it consumes the ProvisioningRequest {request}, so the autoscaler adds nodes for that \
             request and none for the pod"
        ),
        "see that request's conditions, or remove the pod's consume-provisioning-request annotation",
    ))
}

fn too_young(pod: &Pod, config: &Config, now: Timestamp) -> Option<Obstacle> {
    let by_flag = config.flags.new_pod_scale_up_delay.value();
    let (delay, source) = match pod.annotation("pod-scale-up-delay").and_then(go_duration) {
        Some(own) if own > by_flag => (
            own,
            format!("its annotation {ANNOTATION_PREFIX}pod-scale-up-delay"),
        ),
        // Every pod waits for the flag's delay, so it is no obstacle to one that does not exist yet.
        _ if pod.created.is_none() => return None,
        _ => (
            by_flag,
            format!("{} in {}", Flag::NewPodScaleUpDelay, config.title()),
        ),
    };
    let age = pod
        .created
        .map_or(SignedDuration::ZERO, |created| now.duration_since(created));
    if !delay.is_positive() || age > delay {
        return None;
    }
    Some(Obstacle::new(
        ObstacleCode::Delay,
        format_args!("the autoscaler ignores it until it is {delay:#} old"),
        format!("wait, or shorten {source}"),
    ))
}
