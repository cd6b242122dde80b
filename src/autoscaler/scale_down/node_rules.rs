//! The autoscaler's rules about a node and its group. Those about its pods are in `drain`.

use std::cmp::Reverse;
use std::rc::Rc;

use super::options::UtilizationThreshold;
use super::reason::{KeepReasons, Phase};
use super::{GroupNode, KeepCode, KeepReason, Remedy, ShrinkingGroup, Utilization};
use crate::autoscaler::scheduler::{ANNOTATION_PREFIX, Node, Pod};
use crate::autoscaler::{ClusterLimits, Config, Flag};
use crate::model::annotation::Key;
use crate::model::text::counted;

/// Checks that a group that has this many replicas left may lose one more.
pub fn check_min_size(
    group: &ShrinkingGroup,
    replicas: i64,
    settings: &Config,
    reasons: &mut KeepReasons,
) {
    // The autoscaler passes over a group that is at its min from the start. That other removals
    // have taken a group there, it finds only when it comes to remove this node.
    let phase = if group.replicas <= group.min {
        Phase::Group
    } else {
        Phase::Removal
    };
    if replicas == 1 && group.min == 0 && settings.release.value().cannot_scale_to_zero() {
        let reason = KeepReason::about_node(
            KeepCode::NodeGroupMinSizeReached,
            "Autoscaler v1.33.0 never removes a group's last node",
            Remedy::UpgradeToScaleToZero,
        );
        reasons.add(phase, reason);
    } else if replicas <= group.min {
        reasons.add(phase, min_size_reached(group, replicas));
    }
}

fn min_size_reached(group: &ShrinkingGroup, replicas: i64) -> KeepReason {
    let ShrinkingGroup { name, min, .. } = group;
    let has = if replicas == group.replicas {
        "has"
    } else {
        "would by then have"
    };
    let what = format!(
        "{name} {has} {}, and its min is {min}",
        counted(replicas, "replica")
    );
    let remedy = if replicas > 0 {
        Remedy::AnnotateGroup {
            group: name.clone(),
            key: Key::Min,
            value: (replicas - 1).to_string(),
        }
    } else {
        Remedy::InspectSurplusMachine {
            group: name.clone(),
        }
    };
    KeepReason::about_node(KeepCode::NodeGroupMinSizeReached, what, remedy)
}

/// Checks that the autoscaler has not been told to leave this node alone.
pub fn check_eligibility(node: &Node, settings: &Config, reasons: &mut KeepReasons) {
    let disabled = node
        .annotations
        .get(&format!("{ANNOTATION_PREFIX}scale-down-disabled"));
    if disabled.is_some_and(|value| value == "true") {
        let reason = KeepReason::about_node(
            KeepCode::ScaleDownDisabledAnnotation,
            "The Node is annotated scale-down-disabled=true",
            Remedy::AllowScaleDown {
                node: node.name.clone(),
            },
        );
        reasons.add(Phase::Eligibility, reason);
    }
    if !settings.flags.scale_down_unready_enabled.value()
        && let Some(why) = settings.why_unready(node)
    {
        let what =
            format!("It is not ready, since {why}, and the autoscaler is told to keep such nodes");
        let remedy = Remedy::SetFlag {
            flag: Flag::ScaleDownUnreadyEnabled,
            value: "true".into(),
        };
        let reason = KeepReason::about_node(KeepCode::ScaleDownUnreadyDisabled, what, remedy);
        reasons.add(Phase::Eligibility, reason);
    }
}

/// Checks that the cluster keeps its least cores and memory without this node.
pub fn check_resource_limits(node: &Node, limits: &ClusterLimits, reasons: &mut KeepReasons) {
    let Some(limit) = limits.forbidding_one_less(node) else {
        return;
    };
    let what = format!(
        "Without it the cluster would have {}, below {}",
        limit.with(node, -1),
        limit.flag
    );
    let remedy = Remedy::LowerResourceLimit {
        flag: limit.flag.clone(),
    };
    let reason = KeepReason::about_node(KeepCode::MinimalResourceLimitExceeded, what, remedy);
    reasons.add(Phase::Removal, reason);
}

/// Checks that the node has a Machine, since the autoscaler removes a node by marking that.
pub fn check_machine(node: &GroupNode, reasons: &mut KeepReasons) {
    if node.lacks_machine {
        let reason = KeepReason::about_node(
            KeepCode::DeletionRefused,
            "It has no Machine, so the autoscaler fails to delete it",
            Remedy::EnableMachinePoolMachines,
        );
        reasons.add(Phase::Removal, reason);
    }
}

/// Describes a node that is above its threshold, and names the pod that requests the most.
pub fn not_underutilized(
    utilization: &Utilization,
    threshold: UtilizationThreshold,
    pods: &[Rc<Pod>],
    remedy: Option<Remedy>,
) -> KeepReason {
    let percent = (threshold.value * 1000.0).round() / 10.0;
    let what = format!("Pods request {utilization}, against a threshold of {percent}%");
    let mut reason = KeepReason::with_remedy(KeepCode::NotUnderutilized, what, remedy);
    // Of several equal requests, this takes the first.
    let largest = pods
        .iter()
        .filter_map(|pod| Some((pod.requests.get(&utilization.measure)?, pod)))
        .min_by_key(|(amount, _)| Reverse(*amount));
    if let Some((amount, pod)) = largest {
        reason.add_detail(format_args!(
            "The largest request is {amount}, of {}",
            pod.key()
        ));
    }
    reason
}
