//! Says in one line why a group's idle nodes are there.

use super::{IdleGroup, IdleNode};
use crate::autoscaler::scale_down::{KeepCode, KeepReason};
use crate::model::text::counted;

/// The sentence is not yet safe to print.
pub fn describe(group: &IdleGroup, nodes: &[IdleNode]) -> String {
    if group.is_at_risk {
        return "A stalled rollout can cost it busy nodes.".into();
    }
    let mut holds = nodes.iter().flat_map(|node| &node.held_by);
    if let Some(hold) = holds.find(|hold| hold.is_certain()) {
        return format!("{}.", hold.description());
    }
    if let Some(easiest) = &group.fewest_changes
        && let Some(node) = nodes.iter().find(|node| node.name == easiest.node)
        && !node.rests_on_gap
        && let Some(reason) = node.reasons.first()
    {
        return describe_reason(group, node, reason);
    }
    let mut idle = nodes.iter().filter(|node| !node.idle.is_zero());
    let them = pronoun(group.idle.nodes);
    if nodes.is_empty() && group.replicas == 0 {
        "It is empty.".into()
    } else if nodes.is_empty() {
        "No node of it is known.".into()
    } else if group.idle.is_zero() {
        "Its nodes are in use.".into()
    } else if let Some(unseen) = idle.clone().find_map(unseen_for) {
        format!("nodecast cannot tell what would go without {unseen}.")
    } else if idle.any(|node| !node.is_certain && !node.is_by_chance) {
        format!("No rule keeps {them}, but nodecast cannot tell that the autoscaler agrees.")
    } else {
        format!("The autoscaler would remove {them}.")
    }
}

/// The gap is the last thing that was noted as not considered.
fn unseen_for(node: &IdleNode) -> Option<&String> {
    if !node.rests_on_gap {
        return None;
    }
    node.not_considered.last()
}

fn pronoun(nodes: usize) -> &'static str {
    if nodes == 1 { "it" } else { "them" }
}

fn describe_reason(group: &IdleGroup, node: &IdleNode, reason: &KeepReason) -> String {
    match reason.code {
        KeepCode::NodeGroupMinSizeReached if group.min > 0 && !group.stays_above_min() => {
            format!(
                "Its min of {} keeps {}.",
                group.min,
                counted(group.kept.nodes, "idle node")
            )
        }
        KeepCode::Blocker(_) | KeepCode::NotAutoscaled | KeepCode::RollingOut => reason.render(),
        _ if node.is_by_chance => format!("One such as {} stays: {}", node.name, reason.render()),
        _ => format!("{} stays: {}", node.name, reason.render()),
    }
}
