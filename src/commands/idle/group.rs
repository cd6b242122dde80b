//! One group: what the planner needs to know of it, and where it would settle.

use serde::Serialize;

use super::rollout;
use crate::autoscaler::annotations::parse_bounds;
use crate::autoscaler::node_health::{CANDIDATE_TAINT, gpus_of};
use crate::autoscaler::scale_down::{
    GroupNode, GroupOptions, KeepCode, KeepReason, NodeOutcome, Remedy, ShrinkingGroup, Utilization,
};
use crate::autoscaler::scale_up::{Description, TemplateNodeInfoProvider};
use crate::autoscaler::scheduler::{Node, Pod};
use crate::autoscaler::{Behaviour, Flag, Members, checks};
use crate::commands::observed::ObservedCluster;
use crate::model::annotation::Key;
use crate::model::text::first_few;
use crate::sizing::{Inputs, Pause};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IdleGroup {
    pub group: String,
    pub replicas: i64,
    pub min: i64,
    pub settles_at: i64,
    #[serde(rename = "autoscaled")]
    pub is_autoscaled: bool,
    /// How many of its nodes the autoscaler's status counts as unneeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidates: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fewest_changes: Option<FewestChanges>,
    pub warnings: Vec<String>,
    /// Whether a stalled rollout is about to cost it its nodes, busy or not.
    #[serde(rename = "atRisk")]
    pub is_at_risk: bool,
    #[serde(skip)]
    pub has_gpus: bool,
}

#[derive(Serialize)]
pub struct FewestChanges {
    pub node: String,
    pub changes: Vec<Remedy>,
}

pub fn blocked(observed: &ObservedCluster) -> impl Iterator<Item = KeepReason> {
    observed
        .summary
        .blockers
        .iter()
        .filter(|blocker| blocker.blocks_all())
        .map(|blocker| {
            let remedy =
                Remedy::Other(format!("Mend {}, on {}.", blocker.code(), blocker.object()));
            KeepReason::about_node(
                KeepCode::Blocker(blocker.code()),
                "The whole autoscaler removes no node",
                remedy,
            )
        })
}

pub fn shrinking(observed: &ObservedCluster, inputs: &Inputs, members: &Members) -> ShrinkingGroup {
    let (name, annotations) = (inputs.key.short(), observed.snapshot.annotations(inputs));
    let bounds = parse_bounds(&annotations);
    let mut reasons: Vec<_> = blocked(observed).collect();
    let mut add = |code, what: &str, remedy: &str| {
        reasons.push(KeepReason::about_node(
            code,
            format_args!("{name} {what}"),
            Remedy::Other(remedy.into()),
        ))
    };
    if matches!(bounds, Ok((_, 0))) {
        add(
            KeepCode::NotAutoscaled,
            "has no max above 0",
            &format!("Give {name} bounds in a policy."),
        );
    }
    if inputs.pause() == Some(Pause::Group) && observed.config.has(Behaviour::SkipsPausedGroups) {
        add(
            KeepCode::NotAutoscaled,
            "is paused",
            &format!("Remove the annotation cluster.x-k8s.io/paused from {name}."),
        );
    }
    let node_group = inputs.node_group();
    if let Some(fault) = checks::scope_fault(&observed.autoscaler, &node_group) {
        add(
            KeepCode::NotAutoscaled,
            &fault.what,
            &format!("{}.", fault.remedy),
        );
    }
    if let Some(fault) = checks::label_fault(&observed.autoscaler, &node_group) {
        add(
            KeepCode::Blocker(fault.code),
            &fault.what,
            &format!("{}.", fault.remedy),
        );
    }
    if let Some(old) = members
        .old_set()
        .filter(|_| observed.config.has(Behaviour::SparesRollouts))
    {
        let what = format!(
            "is rolling out, and its older MachineSet {} still has replicas",
            old.name
        );
        add(
            KeepCode::RollingOut,
            &what,
            &format!("Let the rollout of {name} finish, or see why it does not."),
        );
    }

    let has_candidates = candidates(observed, inputs) > Some(0);
    let node = |(node, machine): &(std::rc::Rc<Node>, Option<usize>)| GroupNode {
        name: node.name.clone(),
        lacks_machine: machine.is_none()
            && observed.are_machines_known
            && !observed
                .config
                .has(Behaviour::RemovesPoolNodesWithoutMachines),
        is_leaving: machine
            .is_some_and(|position| members.machines[position].details.deleted.is_some()),
        is_known_unneeded: has_candidates && node.taint(CANDIDATE_TAINT).is_some(),
    };
    let nodes: Vec<_> = members.nodes.iter().map(node).collect();
    // A manifest does not say how many replicas there are now.
    let is_stored = observed.are_machines_known || !inputs.group.uid.is_empty();
    ShrinkingGroup {
        replicas: inputs
            .group
            .replicas
            .filter(|_| is_stored)
            .unwrap_or(nodes.len() as i64),
        min: bounds.map_or(0, |(min, _)| min),
        options: GroupOptions::new(&annotations, &observed.config),
        name,
        reasons,
        nodes,
    }
}

fn candidates(observed: &ObservedCluster, inputs: &Inputs) -> Option<i64> {
    Some(
        observed
            .status
            .as_ref()?
            .group(&inputs.key)?
            .scale_down_candidates,
    )
}

impl IdleGroup {
    pub fn new(
        observed: &ObservedCluster,
        position: usize,
        group: &ShrinkingGroup,
        outcomes: &[NodeOutcome],
    ) -> Self {
        let (inputs, members) = &observed.groups[position];
        let own = || outcomes.iter().filter(|outcome| outcome.group == position);
        let stalled = rollout::stalled(observed, position, group);
        let is_at_risk = stalled
            .as_ref()
            .is_some_and(|stalled| stalled.threatens_nodes);
        let removable = own()
            .filter(|outcome| outcome.reasons.is_empty() && !outcome.is_leaving)
            .count() as i64;
        let settles_at = if is_at_risk {
            group.min
        } else {
            group.replicas - removable
        };
        let is_autoscaled = group
            .reasons
            .iter()
            .all(|reason| reason.code != KeepCode::NotAutoscaled);
        let annotations = observed.snapshot.annotations(inputs);

        let mut warnings = Vec::from_iter(stalled.map(|stalled| stalled.warning));
        if is_autoscaled {
            warnings.extend(daemon_sets_alone(observed, inputs, group));
        }
        if is_autoscaled && settles_at == 0 && inputs.can_be_sized(&annotations) == Some(false) {
            warnings.push("Once it is empty it cannot wake, since the autoscaler finds no cpu and memory for it. See nodecast explain.".into());
        }
        if members.nodes.is_empty() && group.replicas > 0 {
            warnings.push(
                "No Node of the workload cluster is known to be its own, so none was judged."
                    .into(),
            );
        }
        Self {
            group: group.name.clone(),
            replicas: group.replicas,
            min: group.min,
            settles_at,
            is_autoscaled,
            candidates: candidates(observed, inputs),
            fewest_changes: NodeOutcome::easiest(own()).map(|(outcome, changes)| FewestChanges {
                node: outcome.name.clone(),
                changes,
            }),
            warnings,
            is_at_risk,
            has_gpus: annotations.contains_key(&Key::GpuCount)
                || annotations.contains_key(&Key::DraDriver)
                || members
                    .nodes
                    .iter()
                    .any(|(node, _)| gpus_of(node).is_some()),
        }
    }

    pub fn stays_above_min(&self) -> bool {
        self.is_autoscaled && self.settles_at > self.min
    }
}

/// By the forecast, so that it is known before the group has a node.
fn daemon_sets_alone(
    observed: &ObservedCluster,
    inputs: &Inputs,
    group: &ShrinkingGroup,
) -> Option<String> {
    let (config, workload, assessment) = (
        &observed.config,
        &observed.workload_cluster.workload,
        observed.snapshot.assess(inputs),
    );
    let description = Description {
        group: &inputs.group,
        annotations: &assessment.preview,
        published: inputs.published(),
        has_template: false,
        any_node: None,
    };
    let info = TemplateNodeInfoProvider { config, workload }.described(&description);
    let mut node = (*info.node).clone();
    // The annotations may give the nominal size, and utilisation goes by what is allocatable.
    for (name, forecast) in assessment
        .node
        .iter()
        .flat_map(|forecast| &forecast.allocatable)
    {
        node.allocatable
            .entry(name.clone())
            .and_modify(|amount| *amount = forecast.value.min(*amount));
    }
    let as_it_runs = |daemon: &std::rc::Rc<Pod>| {
        Some(Pod {
            requests: (**daemon.defaulted_requests.as_ref()?).clone(),
            ..(**daemon).clone()
        })
    };
    let daemons: Vec<_> = info.pods.iter().filter_map(as_it_runs).collect();
    let used = Utilization::calculate(
        &node,
        &daemons.iter().collect::<Vec<_>>(),
        &workload.devices,
        config,
    );
    let threshold = used.threshold(&group.options);
    let is_measured_by_devices = assessment.preview.contains_key(&Key::DraDriver);
    (used.share > 0.0 && threshold.keeps(used.share, config) && !is_measured_by_devices).then(|| {
        format!(
            "DaemonSets alone would keep every node of it: they ({}) request {used}. {} Or run the autoscaler with {}.",
            first_few(&daemons.iter().map(|daemon| &daemon.name).collect::<Vec<_>>()),
            threshold.raise_for(used.share, &group.name, config),
Flag::IgnoreDaemonsetsUtilization,
        )
    })
}
