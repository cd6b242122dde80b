//! The cause for a node that was asked for and has not come, by the stage at which it stopped.

use super::GroupView;
use super::cause::{Cause, CauseCode};
use super::chain::Stuck;
use crate::autoscaler::scale_up::{ObstacleCode, Stage, UpcomingNode};
use crate::model::text::lasting;

pub fn stuck<'a>(group: &'a GroupView, node: &UpcomingNode) -> Stuck<'a> {
    let code = match node.stage {
        Stage::Blocked | Stage::NoMachine => CauseCode::NoMachine,
        Stage::NotReady | Stage::NoInstance => CauseCode::MachineNotReady,
        Stage::NoNode | Stage::NodeStarting => CauseCode::NodeNeverJoined,
    };
    let what = node.with_status_message(what(group.name(), node));
    let cause = Cause::new(code, what, remedy(group, node.stage)).on(&node.object);
    Stuck::in_group(cause, group).quoting(node.status_message.as_deref())
}

fn what(group: &str, node: &UpcomingNode) -> String {
    let object = &node.object;
    let age = lasting(node.age.unwrap_or_default());
    match node.stage {
        Stage::Blocked => format!("{object} of {group} makes no Machine"),
        Stage::NoMachine => {
            format!("{group} has wanted another Machine for {age}, and none was made")
        }
        Stage::NotReady => format!("{group} has lacked a ready replica for {age}"),
        Stage::NoInstance => format!("{object} of {group} has had no instance for {age}"),
        Stage::NoNode => format!("{object} of {group} has an instance, and after {age} no Node"),
        Stage::NodeStarting => {
            format!("{object} of {group} has registered, and after {age} is not ready")
        }
    }
}

fn remedy(group: &GroupView, stage: Stage) -> String {
    let remedy = match stage {
        Stage::Blocked => {
            let mut obstacles = group.current.obstacles.iter();
            if let Some(check) = obstacles.find(|it| it.code() == ObstacleCode::ControlPlane) {
                return format!("To mend that, {}", check.change());
            }
            "Mend what that names"
        }
        Stage::NoMachine => {
            "Check that Cluster API's manager runs, and that neither the group nor its Cluster is \
             paused"
        }
        Stage::NotReady | Stage::NoInstance => {
            "Mend what the provider names, such as a quota, an image or the cloud's capacity, or \
             offer another zone or type in a second group"
        }
        Stage::NoNode => {
            "Read the instance's boot and kubelet logs, and check that it reaches the API server \
             and that the cloud controller sets the Node's provider ID"
        }
        Stage::NodeStarting => {
            "See which of the node's DaemonSet pods, such as its network or device plugin, does \
             not start"
        }
    };
    remedy.to_owned()
}
