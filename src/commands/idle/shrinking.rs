//! Tells the planner what it needs to know of a group.

use super::candidacy::RecentWork;
use super::failures;
use crate::autoscaler::annotations::parse_bounds;
use crate::autoscaler::node_health::CANDIDATE_TAINT;
use crate::autoscaler::scale_down::{
    GroupNode, GroupOptions, KeepCode, KeepReason, Remedy, ShrinkingGroup,
};
use crate::autoscaler::{Behaviour, Members, checks};
use crate::commands::observed::ObservedCluster;
use crate::sizing::{Inputs, Pause};

pub fn group(
    observed: &ObservedCluster,
    inputs: &Inputs,
    members: &Members,
    recent: &RecentWork<'_>,
) -> ShrinkingGroup {
    let name = inputs.key.short();
    let annotations = observed.snapshot.annotations(inputs);
    let bounds = parse_bounds(&annotations);

    let mut reasons = blockers(observed);
    if matches!(bounds, Ok((_, 0))) {
        let what = format!("{name} has no max above 0");
        let remedy = format!("Give {name} bounds in a policy");
        reasons.push(reason(KeepCode::NotAutoscaled, &what, &remedy));
    }
    reasons.extend(reasons_to_pass_over(observed, inputs, members));

    let options = GroupOptions::new(&annotations, &observed.config);
    let nodes = nodes(observed, inputs, recent, &options);
    // A manifest does not say how many replicas there are now.
    let is_stored = observed.are_machines_known || !inputs.group.uid.is_empty();
    let replicas = match inputs.group.replicas {
        Some(replicas) if is_stored => replicas,
        _ => nodes.len() as i64,
    };
    ShrinkingGroup {
        name,
        replicas,
        min: bounds.map_or(0, |(min, _)| min),
        options,
        reasons,
        nodes,
    }
}

/// Lists the reasons that keep every node of the Cluster.
pub fn blockers(observed: &ObservedCluster) -> Vec<KeepReason> {
    let mut reasons = Vec::new();
    for blocker in &observed.summary.blockers {
        if blocker.blocks_all() {
            let what = "The whole autoscaler removes no node";
            let remedy = format!("Mend {}, on {}", blocker.code(), blocker.object());
            reasons.push(reason(KeepCode::Blocker(blocker.code()), what, &remedy));
        }
    }
    reasons
}

/// Lists why the autoscaler passes over the group, whatever its bounds are.
fn reasons_to_pass_over(
    observed: &ObservedCluster,
    inputs: &Inputs,
    members: &Members,
) -> Vec<KeepReason> {
    let name = inputs.key.short();
    let mut reasons = Vec::new();
    // The autoscaler does not look at the Cluster, so a pause there is only a hold.
    if let Some(pause @ Pause::Group) = inputs.pause()
        && observed.config.has(Behaviour::SkipsPausedGroups)
    {
        let what = format!("{name} is paused");
        let remedy = format!("For {name}, {}", pause.remedy());
        reasons.push(reason(KeepCode::NotAutoscaled, &what, &remedy));
    }
    let group = inputs.node_group();
    if let Some(fault) = checks::scope_fault(&observed.autoscaler, &group) {
        reasons.push(reason(
            KeepCode::NotAutoscaled,
            &fault.description(),
            &fault.remedy,
        ));
    }
    if let Some(fault) = checks::label_fault(&observed.autoscaler, &group) {
        reasons.push(reason(
            KeepCode::Blocker(fault.code),
            &fault.description(),
            &fault.remedy,
        ));
    }
    if let Some(old) = members.old_set()
        && observed.config.has(Behaviour::SparesRollouts)
    {
        let what = format!(
            "{name} is rolling out, and its older MachineSet {} still has replicas",
            old.name
        );
        let remedy = format!("Let the rollout of {name} finish, or see why it does not");
        reasons.push(reason(KeepCode::RollingOut, &what, &remedy));
    }
    reasons
}

fn reason(code: KeepCode, what: &str, remedy: &str) -> KeepReason {
    KeepReason::about_node(code, what, Remedy::Other(format!("{remedy}.")))
}

fn nodes(
    observed: &ObservedCluster,
    inputs: &Inputs,
    recent: &RecentWork<'_>,
    options: &GroupOptions,
) -> Vec<GroupNode> {
    let has_candidates = observed.scale_down_candidates(&inputs.key) > Some(0);
    let needs_machines = observed.are_machines_known
        && !observed
            .config
            .has(Behaviour::RemovesPoolNodesWithoutMachines);
    let mut nodes = Vec::new();
    for member in observed.roster_of(inputs).members() {
        let Some(node) = &member.node else {
            continue;
        };
        let machine = member.machine.as_ref();
        nodes.push(GroupNode {
            name: node.name.clone(),
            lacks_machine: needs_machines && machine.is_none(),
            is_leaving: machine.is_some_and(|machine| machine.details.deleted.is_some()),
            is_known_unneeded: has_candidates && node.taint(CANDIDATE_TAINT).is_some(),
            failure: failures::recent(observed, &node.name),
            overdue: recent.overdue(node, options),
        });
    }
    nodes
}
