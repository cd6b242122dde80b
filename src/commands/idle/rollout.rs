//! A rollout whose new Machine has no Node. The autoscaler gives that Machine up whatever its rules for idle nodes say.

use crate::autoscaler::scale_down::{KeepCode, ShrinkingGroup};
use crate::autoscaler::scale_up::{GroupProgress, Stage};
use crate::commands::observed::ObservedCluster;
use crate::model::annotation::Key;
use crate::model::text::lasting;

pub struct StalledRollout {
    pub warning: String,
    /// Whether the Machine is overdue, and the min does not stop the autoscaler.
    pub threatens_nodes: bool,
}

pub fn stalled(
    observed: &ObservedCluster,
    position: usize,
    group: &ShrinkingGroup,
) -> Option<StalledRollout> {
    let (inputs, members) = &observed.groups[position];
    let is_rolling_out = members.old_set().is_some() || inputs.group.rollout.is_some();
    if !is_rolling_out
        || group
            .reasons
            .iter()
            .any(|reason| reason.code == KeepCode::NotAutoscaled)
    {
        return None;
    }
    let progress = GroupProgress {
        key: &inputs.key,
        group: &inputs.group,
        members,
        are_machines_known: observed.are_machines_known,
        config: &observed.config,
        now: observed.now,
    };
    let without_node = progress
        .upcoming()
        .into_iter()
        .filter(|it| matches!(it.stage, Stage::NoInstance | Stage::NoNode));
    let machine = without_node.max_by_key(|machine| machine.age)?;

    let age = machine
        .age
        .map(|age| format!(" after {}", lasting(age)))
        .unwrap_or_default();
    let says = machine
        .status_message
        .as_ref()
        .map(|says| format!(": {says}"))
        .unwrap_or_default();
    let opening = format!("{} of its rollout has no Node{age}{says}.", machine.object);
    if group.replicas <= group.min {
        let warning = format!(
            "{opening} The min of {} keeps the other Machines meanwhile.",
            group.min
        );
        return Some(StalledRollout {
            warning,
            threatens_nodes: false,
        });
    }
    let warning = format!(
        "{opening} Once it is {} old, the autoscaler lowers the replicas for it, again and again, and Cluster API deletes \
         healthy Machines in its place. Set {} to {} until the rollout ends, and then mend that Machine or revert the change.",
        lasting(progress.provision_time()),
        Key::Min,
        group.replicas,
    );
    Some(StalledRollout {
        warning,
        threatens_nodes: machine.is_overdue() || machine.age >= Some(progress.provision_time()),
    })
}
