//! The cause for a node that was asked for and has not come, by the stage at which it stopped.

use super::cause::{Cause, CauseCode};
use super::prospect::Stuck;
use super::{GroupView, held_nodes};
use crate::autoscaler::scale_up::{ObstacleCode, Stage, UpcomingNode};
use crate::model::annotation::Key;
use crate::model::text::lasting;
use crate::model::{Gravity, NodeGroupKind, Symptom};

pub fn stuck<'a>(group: &'a GroupView, node: &UpcomingNode) -> Stuck<'a> {
    if matches!(node.stage, Stage::Replacing | Stage::NodeLost)
        && let Some(member) = &node.member
        && let Some(stuck) = held_nodes::stuck(group, member)
    {
        return stuck;
    }
    let stuck = at_stage(group, node, what(group.name(), node));
    let may_be_slow = node.member.is_some() && !node.symptoms.iter().any(is_telling);
    if !may_be_slow || node.age >= Some(group.provision_time) {
        return stuck;
    }
    stuck.adding(format!(
        "The autoscaler gives it up at {}. If the group's nodes are just slow, annotate it with {}",
        lasting(group.provision_time),
        Key::ProvisionTime
    ))
}

/// The code and the remedy follow from the stage, and `what` leads.
pub fn at_stage<'a>(group: &'a GroupView, node: &UpcomingNode, what: String) -> Stuck<'a> {
    let code = match node.stage {
        Stage::Blocked | Stage::NoMachine => CauseCode::NoMachine,
        Stage::Replacing | Stage::NotReady | Stage::NoInstance => CauseCode::MachineNotReady,
        Stage::NoNode | Stage::NodeStarting | Stage::NodeLost => CauseCode::NodeNeverJoined,
    };
    let cause = Cause::new(code, what, remedy(group, node)).on(&node.object);
    let mut stuck = Stuck::in_group(cause, group);
    // Such a summary only says again that a replica is lacking.
    let says_more = node.symptoms.iter().any(|it| it.gravity < Gravity::Summary);
    if node.member.is_some() || says_more {
        stuck = stuck.citing(&node.symptoms);
    }
    if !node.symptoms.iter().any(is_telling)
        && let Some(suspect) = group.surroundings.suspect()
    {
        stuck = stuck
            .adding(suspect.sentence())
            .quoting(&suspect.symptom.words);
    }
    stuck
}

/// Says what the node lacks, as in "has no instance".
pub fn lack(stage: Stage) -> &'static str {
    match stage {
        Stage::Blocked => "is blocked",
        Stage::NoMachine => "lacks a Machine",
        Stage::Replacing => "is being replaced",
        Stage::NotReady => "lacks a ready replica",
        Stage::NoInstance => "has no instance",
        Stage::NoNode => "has no Node",
        Stage::NodeStarting | Stage::NodeLost => "is not ready",
    }
}

fn what(group: &str, node: &UpcomingNode) -> String {
    let object = &node.object;
    let age = lasting(node.age.unwrap_or_default());
    let has_failed = node
        .error()
        .is_some_and(|it| it.gravity == Gravity::Terminal);
    match node.stage {
        Stage::Blocked => format!("{object} of {group} makes no Machine"),
        Stage::NoMachine => {
            format!("{group} has wanted another Machine for {age}, and none was made")
        }
        Stage::NotReady => format!("{group} has lacked a ready replica for {age}"),
        Stage::NoInstance if has_failed => format!("{object} of {group} has failed"),
        Stage::NoInstance => format!("{object} of {group} has had no instance for {age}"),
        Stage::NoNode => format!("{object} of {group} exists, and after {age} has no Node"),
        Stage::NodeStarting => {
            format!("{object} of {group} has registered, and after {age} is not ready")
        }
        Stage::Replacing | Stage::NodeLost => format!("{object} of {group} {}", lack(node.stage)),
    }
}

fn remedy(group: &GroupView, node: &UpcomingNode) -> String {
    let is_explained = node.symptoms.iter().any(is_telling);
    let logs = match node.stage {
        Stage::Blocked | Stage::NoMachine => return remedy_for_no_machine(group, is_explained),
        Stage::NotReady | Stage::NoInstance | Stage::Replacing if is_explained => {
            return "Mend what that names. If the cloud is out of capacity, offer another zone or \
                    type in a second group"
                .into();
        }
        _ if is_explained => return "Mend what that names".into(),
        Stage::NotReady if group.key.kind != NodeGroupKind::Pool => "The group's Machines",
        Stage::NotReady | Stage::NoInstance | Stage::Replacing => {
            "The log of the infrastructure provider's manager"
        }
        Stage::NoNode => "The instance's boot and kubelet logs",
        Stage::NodeStarting | Stage::NodeLost => "The node's kubelet log",
    };
    unexplained(group, logs)
}

fn is_telling(symptom: &Symptom) -> bool {
    symptom.gravity <= Gravity::Unusual
}

fn remedy_for_no_machine(group: &GroupView, is_explained: bool) -> String {
    let mut obstacles = group.current.obstacles.iter();
    if let Some(check) = obstacles.find(|it| it.code() == ObstacleCode::ControlPlane) {
        return format!("To mend that, {}", check.change());
    }
    if is_explained {
        return "Mend what that names".into();
    }
    if let Some(manager) = &group.surroundings.stopped_manager {
        return format!("Start Cluster API's manager, {}", manager.object);
    }
    if group.details.is_status_behind {
        return "Cluster API has not acted on the group's last change, so its manager is down or \
                fails on the group. Its log would tell which"
            .into();
    }
    unexplained(group, "The log of Cluster API's manager")
}

/// `witness` is what would tell the cause.
fn unexplained(group: &GroupView, witness: &str) -> String {
    if group.surroundings.suspect().is_some() {
        return format!("nodecast cannot tell whether that is the cause. {witness} would");
    }
    format!("Nothing that nodecast has read says why, so it cannot tell. {witness} would")
}
