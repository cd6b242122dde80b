//! The pods that the autoscaler passes over, whatever the groups are.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::{Obstacle, ObstacleKind};
use crate::autoscaler::Config;
use crate::autoscaler::go_duration;
use crate::autoscaler::scheduler::{ANNOTATION_PREFIX, Pod};
use crate::model::text::first_few;

pub fn why_ignored(pod: &Pod, settings: &Config, now: Timestamp) -> Vec<Obstacle> {
    let mut obstacles = Vec::new();
    let mut add =
        |kind, what: &str, change: &str| obstacles.push(Obstacle::new(kind, what, change));
    if pod.node_name.is_some() {
        add(
            ObstacleKind::NodeName,
            "it is bound to a node, so it is never pending",
            "remove nodeName",
        );
    }
    if !pod.gates.is_empty() {
        let what = format!(
            "it has the scheduling gate {}, so no node is looked for",
            first_few(&pod.gates)
        );
        add(
            ObstacleKind::SchedulingGates,
            &what,
            "ask the controller that set the gate why it holds the pod",
        );
    }
    let cutoff = settings.flags.expendable_pods_priority_cutoff.value();
    if let Some(priority) = pod.priority.filter(|priority| *priority < cutoff) {
        let what = format!(
            "its priority is {priority}, and the autoscaler ignores a priority below {cutoff}"
        );
        add(
            ObstacleKind::Priority,
            &what,
            &format!(
                "raise it, or lower --expendable-pods-priority-cutoff={cutoff} in {}",
                settings.title()
            ),
        );
    }
    if pod.is_daemon() {
        add(
            ObstacleKind::DaemonSet,
            "a DaemonSet's pods follow nodes, and never cause one",
            "make room on its node, or ask about another pod",
        );
    }
    if pod.nominated_node.is_some() {
        add(
            ObstacleKind::Preemption,
            "it waits for other pods to be evicted, so the autoscaler ignores it",
            "wait for them",
        );
    }
    let scheduler = pod.scheduler.as_deref().unwrap_or("default-scheduler");
    let allowed = &settings.flags.allowed_scheduler_names;
    if !allowed.is_empty() && !allowed.iter().any(|name| name == scheduler) {
        let change = format!(
            "add it to --allowed-scheduler-names={} in {}",
            allowed.join(","),
            settings.title()
        );
        add(
            ObstacleKind::Scheduler,
            &format!("the autoscaler ignores the pods of {scheduler}"),
            &change,
        );
    }
    obstacles.extend(delay(pod, settings, now));
    obstacles
}

fn delay(pod: &Pod, settings: &Config, now: Timestamp) -> Option<Obstacle> {
    let by_flag = settings.flags.new_pod_scale_up_delay.value();
    let (delay, source) = match pod.annotation("pod-scale-up-delay").and_then(go_duration) {
        Some(own) if own > by_flag => (
            own,
            format!("its annotation {ANNOTATION_PREFIX}pod-scale-up-delay"),
        ),
        // Every pod waits for the flag's delay, so it is no obstacle to one that does not exist yet.
        _ if pod.created.is_none() => return None,
        _ => (
            by_flag,
            format!("--new-pod-scale-up-delay in {}", settings.title()),
        ),
    };
    let age = pod
        .created
        .map_or(SignedDuration::ZERO, |created| now.duration_since(created));
    let what = format!("the autoscaler ignores it until it is {delay:#} old");
    (delay.is_positive() && age <= delay).then(|| {
        Obstacle::new(
            ObstacleKind::Delay,
            what,
            format_args!("wait, or shorten {source}"),
        )
    })
}
