//! A rollout whose new Machine has no Node. The autoscaler gives that Machine up, whatever its
//! rules for idle nodes say.

use crate::autoscaler::Members;
use crate::autoscaler::scale_down::ShrinkingGroup;
use crate::autoscaler::scale_up::Stage;
use crate::commands::observed::ObservedCluster;
use crate::model::annotation::Key;
use crate::model::text::lasting;
use crate::sizing::Inputs;

pub struct StalledRollout {
    pub warning: String,
    /// Whether the Machine is overdue, and the min does not stop the autoscaler.
    pub threatens_nodes: bool,
}

pub fn stalled(
    observed: &ObservedCluster,
    inputs: &Inputs,
    members: &Members,
    group: &ShrinkingGroup,
) -> Option<StalledRollout> {
    if members.old_set().is_none() && inputs.group.rollout.is_none() {
        return None;
    }
    let progress = observed.progress(inputs, members);
    let mut without_node = progress.upcoming();
    without_node.retain(|it| matches!(it.stage, Stage::NoInstance | Stage::NoNode));
    let oldest = without_node.iter().max_by_key(|machine| machine.age)?;

    let mut statement = format!("{} of its rollout has no Node", oldest.object);
    if let Some(age) = oldest.age {
        statement += &format!(" after {}", lasting(age));
    }
    let opening = oldest.with_status_message(statement);
    let min = group.min;
    if group.replicas <= min {
        return Some(StalledRollout {
            warning: format!("{opening}. The min of {min} keeps the other Machines meanwhile."),
            threatens_nodes: false,
        });
    }
    let warning = format!(
        "{opening}. Once it is {} old, the autoscaler lowers the replicas for it, again and \
         again, and Cluster API deletes healthy Machines in its place. Set {} to {} until the \
         rollout ends, and then mend that Machine or revert the change.",
        lasting(progress.provision_time()),
        Key::Min,
        group.replicas,
    );
    Some(StalledRollout {
        warning,
        threatens_nodes: oldest.is_overdue() || oldest.age >= Some(progress.provision_time()),
    })
}
