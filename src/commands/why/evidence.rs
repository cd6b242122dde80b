//! What was seen at each link of the chain.

use super::GroupView;
use super::cause::{ChainLink, Evidence};
use crate::autoscaler::scale_up::Stage;
use crate::autoscaler::scheduler::Pod;
use crate::commands::observed::ObservedCluster;
use crate::model::text::{counted, lasting, quoted};

/// `group` is the one that the answer is about.
pub fn gather(observed: &ObservedCluster, pod: &Pod, group: Option<&GroupView>) -> Vec<Evidence> {
    let mut evidence = Vec::new();
    let mut add = |link, object: &str, message| {
        evidence.push(Evidence {
            link,
            object: object.into(),
            message,
        })
    };
    let age = |time| lasting(observed.now.duration_since(time));

    if let Some(refusal) = &pod.unschedulable {
        let since = refusal
            .since
            .map(|since| format!(" for {}", age(since)))
            .unwrap_or_default();
        let words = if refusal.message.is_empty() {
            String::new()
        } else {
            format!(": {}", quoted(&refusal.message))
        };
        add(
            ChainLink::Pod,
            &format!("Pod {}", pod.key()),
            format!("The scheduler has refused it{since}{words}"),
        );
    }
    if let Some(status) = &observed.status {
        add(
            ChainLink::Autoscaler,
            &status.title(),
            format!("It wrote its status {} ago", age(status.heartbeat)),
        );
    }
    if let Some(event) = observed
        .workload_cluster
        .event_on(pod)
        .filter(|_| pod.unschedulable.is_some())
    {
        add(
            ChainLink::Autoscaler,
            &format!("Event on Pod {}", pod.key()),
            format!("{} ago it said {}", age(event.time), quoted(&event.message)),
        );
    }

    let Some(GroupView {
        current, upcoming, ..
    }) = group.filter(|group| pod.unschedulable.is_some() || !group.upcoming.is_empty())
    else {
        return evidence;
    };
    let bounds = current.bounds.map_or("no bounds".into(), |(min, max)| {
        format!("a min of {min} and a max of {max}")
    });
    add(
        ChainLink::Group,
        &current.name,
        format!(
            "{} wants {}, with {bounds}",
            current.name,
            counted(current.replicas, "replica")
        ),
    );
    if let Some(node) = upcoming.last() {
        let (link, state) = match node.stage {
            Stage::Blocked => (ChainLink::Group, "is blocked"),
            Stage::NoMachine => (ChainLink::Group, "lacks a Machine"),
            Stage::NotReady => (ChainLink::Group, "lacks a ready replica"),
            Stage::NoInstance => (ChainLink::Machine, "has no instance"),
            Stage::NoNode => (ChainLink::Machine, "has no Node"),
            Stage::NodeStarting => (ChainLink::Node, "is not ready"),
        };
        let says = node
            .says
            .as_ref()
            .map(|says| format!(": {says}"))
            .unwrap_or_default();
        add(link, &node.object, format!("{} {state}{says}", node.object));
    }
    if let Some(real) = current.node.as_ref().and_then(|info| info.node.copy_of()) {
        add(
            ChainLink::Node,
            &format!("Node {real}"),
            format!("The autoscaler copies Node {real} for the group's next node"),
        );
    }
    evidence
}
