//! The nodes that a group is compared with.

use std::rc::Rc;

use crate::autoscaler::scheduler::{Node, Readiness};
use crate::autoscaler::{Config, Members};
use crate::model::{DetailedMachine, NodeGroupKind, label};
use crate::sizing::{self, Assessment, Inputs, SampleCandidate, SampleRules};
use crate::snapshot::Snapshot;

/// The error says why there is none.
pub async fn of(
    snapshot: &Snapshot,
    inputs: &Inputs,
    assessment: &Assessment,
    members: &Members,
    settings: &Config,
) -> Result<Vec<Rc<Node>>, &'static str> {
    if members.nodes.is_empty() {
        return Err("it has no node");
    }
    if !assessment.resolved.holds() {
        return Err("its references are not resolved; see nodecast explain");
    }
    let (rules, mut samples) = (SampleRules::of(inputs, assessment), Vec::new());
    for (node, machine) in &members.nodes {
        let machine = machine.and_then(|position| members.machines.get(position));
        // A node that is starting may not have its GPUs yet.
        let is_starting =
            settings.why_unready(node).is_some() && settings.is_starting(node, snapshot.now);
        let candidate = SampleCandidate {
            is_ready: matches!(node.readiness, Readiness::ReadySince(_)) && !is_starting,
            is_deleting: node.is_deleting
                || machine.is_some_and(|machine| machine.details.deleted.is_some()),
            created: machine.and_then(|machine| machine.created).or(node.created),
            instance_type: node.labels.get(label::INSTANCE_TYPE).map(String::as_str),
        };
        if rules.admits(&candidate)
            && is_from_current_templates(snapshot, inputs, members, node, machine).await?
        {
            samples.push(node.clone());
        }
    }
    // Without MachineSets, the instance type is all that shows a rollout.
    if members.sets.is_empty()
        && samples
            .iter()
            .any(|node| is_of_type(node, assessment) == Some(true))
    {
        samples.retain(|node| is_of_type(node, assessment) != Some(false));
    }
    if samples.is_empty() {
        Err("it has no Ready node that is healthy and was made from its current templates")
    } else {
        Ok(samples)
    }
}

async fn is_from_current_templates(
    snapshot: &Snapshot,
    inputs: &Inputs,
    members: &Members,
    node: &Node,
    machine: Option<&DetailedMachine>,
) -> Result<bool, &'static str> {
    Ok(match inputs.key.kind {
        // Files may have no MachineSet to tell by.
        NodeGroupKind::Deployment if !members.sets.is_empty() => {
            let owner = machine.and_then(|machine| machine.set.as_deref()).or(node
                .annotations
                .get("cluster.x-k8s.io/owner-name")
                .map(String::as_str));
            members
                .sets
                .iter()
                .any(|set| Some(set.name.as_str()) == owner && set.is_current_for(&inputs.group))
        }
        NodeGroupKind::Set => {
            let Some(clone) = machine.and_then(|machine| machine.infrastructure.as_ref()) else {
                return Ok(true);
            };
            let found = snapshot
                .get(&clone.kind, &inputs.key.object.beside(clone.name.clone()))
                .await;
            let object = found
                .map_err(|_| "the provider's machines could not be read, and they tell which nodes are current")?;
            sizing::is_current_clone(&inputs.group, &object.unwrap_or_default())
        }
        _ => true,
    })
}

/// None if the node or the forecast names no instance type.
pub fn is_of_type(node: &Node, assessment: &Assessment) -> Option<bool> {
    Some(
        node.labels
            .get(label::INSTANCE_TYPE)?
            .eq_ignore_ascii_case(assessment.instance_type.as_ref()?),
    )
}
