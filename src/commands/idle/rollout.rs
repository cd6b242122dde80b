//! A rollout whose new Machine has no Node. The autoscaler gives that Machine up, whatever its
//! rules for idle nodes say.

use crate::autoscaler::Members;
use crate::autoscaler::scale_down::ShrinkingGroup;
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
    let unfinished = progress.unfinished_members();
    let without_node = unfinished.filter(|member| member.state.is_unregistered());
    let oldest = without_node.min_by_key(|member| (member.since.is_none(), member.since))?;
    let age = oldest.since.map(|since| observed.age(since));

    let mut statement = format!("{} of its rollout has no Node", oldest.title());
    if let Some(age) = age {
        statement += &format!(" after {}", lasting(age));
    }
    let opening = oldest.with_message(statement);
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
        threatens_nodes: age >= Some(progress.due_after()),
    })
}
