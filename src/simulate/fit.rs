//! Whether a pending pod would make the autoscaler grow a group.

use super::node::Node;
use super::volumes::{self, Need};
use super::{Candidate, Obstacle, Pod, Workload, placement};
use crate::api::Quantity;
use crate::model::json::Json;
use crate::model::{label, resource};

/// The default of the autoscaler's `--expendable-pods-priority-cutoff`.
const LOWEST_PRIORITY: i64 = -10;

/// One pod, with what can be worked out before any group is looked at.
pub struct Question<'a> {
    pub pod: &'a Pod,
    /// What the pod uses, and nodecast cannot judge.
    pub not_considered: Vec<String>,
    /// What is in its way in every group.
    obstacles: Vec<Obstacle>,
    volumes: Vec<(String, Need<'a>)>,
}

impl<'a> Question<'a> {
    pub fn new(pod: &'a Pod, workload: &'a Workload) -> Self {
        let (spec, volumes) = (&pod.spec, volumes::needs(pod, workload));
        let priority = spec["priority"].as_i64();
        let own = [
            (
                !spec.text("nodeName").is_empty(),
                "nodeName",
                "it is bound to a node, so it is never pending",
                "remove nodeName",
            ),
            (
                !spec.list("schedulingGates").is_empty(),
                "schedulingGates",
                "a gated pod is not yet pending",
                "remove its gates",
            ),
            (
                priority.is_some_and(|priority| priority < LOWEST_PRIORITY),
                "priority",
                "the autoscaler ignores a priority below -10",
                "raise it",
            ),
            (
                pod.kind == "DaemonSet",
                "daemonSet",
                "a DaemonSet's pods follow nodes, and never cause one",
                "ask about another pod beside it",
            ),
            (
                pod.is_nominated,
                "preemption",
                "it waits for other pods to be evicted, so the autoscaler ignores it",
                "wait for them",
            ),
        ];
        let mut obstacles: Vec<_> = own
            .into_iter()
            .filter(|(applies, ..)| *applies)
            .map(|(_, kind, what, change)| Obstacle::new(kind, what, change))
            .collect();
        let gaps = [
            (!spec.list("resourceClaims").is_empty(), "its resource claims"),
            (
                spec.has("runtimeClassName") && !pod.is_stored,
                "the overhead, selector and tolerations of its RuntimeClass",
            ),
            (spec.has("priorityClassName") && priority.is_none(), "the value of its PriorityClass"),
            (!["", "default-scheduler"].contains(&spec.text("schedulerName")), "its own scheduler's rules"),
            (
                !workload.knows("DaemonSet") && workload.left_out.is_empty(),
                "DaemonSets, which take room on every node; put them in the --pod file",
            ),
        ];
        let mut not_considered: Vec<_> =
            gaps.into_iter().filter(|(applies, _)| *applies).map(|(_, gap)| gap.to_owned()).collect();
        not_considered.extend(placement::not_considered(pod));
        not_considered.extend(
            workload
                .left_out
                .iter()
                .filter(|kind| **kind == "DaemonSet")
                .map(|_| "DaemonSets, which could not be listed".into()),
        );
        for (_, need) in &volumes {
            match need {
                Need::Impossible(obstacle) => obstacles.push(obstacle.clone()),
                Need::Unknown(what) => not_considered.push(what.clone()),
                _ => {}
            }
        }
        Self { pod, not_considered, obstacles, volumes }
    }

    /// None if the pod would wake the group.
    pub fn obstacles(&self, group: &Candidate<'_>) -> Vec<Obstacle> {
        let (pod, name) = (self.pod, &group.name);
        let mut obstacles = [&self.obstacles[..], &group.obstacles].concat();
        let Some(node) = &group.node else { return obstacles };
        obstacles.extend(node.unmet(pod).map(|(kind, unmet)| group.lacks(kind, "", unmet)));
        for taint in node.taints.iter().filter(|taint| pod.is_kept_off_by(taint)) {
            let taint = label::format_taint(&taint.key, &taint.value, taint.effect);
            obstacles.push(Obstacle::new(
                "taint",
                format_args!("does not tolerate {taint}, which {name} has"),
                "add a toleration",
            ));
        }
        obstacles.extend(pod.requests.iter().filter_map(|(resource, wanted)| shortage(resource, *wanted, group, node)));
        let (slots, taken) =
            (node.resources.get(resource::PODS).map_or(0, |slots| slots.whole()), node.residents().count());
        if taken as i64 >= slots {
            let what = format!("needs a pod slot; {name} has {slots}, and kube-proxy and DaemonSets take {taken}");
            obstacles.push(Obstacle::new("pods", what, "raise the node's pod limit"));
        }
        for port in &pod.ports {
            if let Some(holder) =
                node.residents().find(|resident| resident.ports.iter().any(|other| other.clashes(port)))
            {
                let what = format!(
                    "needs host port {}/{}, which {} has on {name}",
                    port.number,
                    port.protocol,
                    holder.title()
                );
                obstacles.push(Obstacle::new("hostPort", what, "use another port"));
            }
        }
        for (claim, need) in &self.volumes {
            obstacles.extend(
                need.unmet(&node.labels)
                    .into_iter()
                    .map(|unmet| group.lacks("volume", &format!("the volume of claim {claim} "), unmet)),
            );
        }
        obstacles.extend(placement::obstacles(pod, group, node));
        obstacles
    }
}

fn shortage(resource: &str, wanted: Quantity, candidate: &Candidate<'_>, node: &Node<'_>) -> Option<Obstacle> {
    let group = &candidate.name;
    let offered = node.resources.get(resource).copied();
    let (taken, after) = node.taken.get(resource).map_or((Quantity::ZERO, ""), |(taken, after)| (*taken, after));
    if !wanted.is_positive() || offered.is_some_and(|offered| wanted + taken <= offered) {
        return None;
    }
    let needs = format!("needs {wanted} of {resource}");
    let Some(offered) = offered else {
        let change = match node.has_dra && resource::is_extended(resource) {
            true => "its devices are offered through DRA, so use a resource claim",
            false => "if its nodes have some, state it under a policy's node.capacity",
        };
        return Some(Obstacle {
            distance: 220,
            ..Obstacle::new("resource", format_args!("{needs}; the autoscaler sees none on {group}"), change)
        });
    };
    let free = if taken < offered { offered - taken } else { Quantity::ZERO };
    let change = if resource == resource::DISK && candidate.is_disk_assumed {
        "that size is only assumed, so state the real one in its template or under a policy's node.capacity".into()
    } else if free.is_positive() {
        format!("request at most {free}, or use a larger machine")
    } else {
        "use a larger machine".into()
    };
    let obstacle = Obstacle::new("resource", format_args!("{needs}; {group} has {free} free{after}"), change);
    Some(Obstacle { distance: 100 + (100.0 * (1.0 - free.as_f64() / wanted.as_f64())) as u32, ..obstacle })
}
