//! The nodes that a group is compared with.

use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;

use crate::autoscaler::scheduler::{Node, Readiness};
use crate::autoscaler::{Config, Members};
use crate::model::program::PROGRAM;
use crate::model::{DetailedMachine, NodeGroupKind, label};
use crate::sizing::{self, Assessment, Inputs, SampleCandidate, SampleRules};
use crate::snapshot::Snapshot;

/// Why a group has no node to be compared with. Each completes "not compared, since",
/// for one group or for several.
#[derive(Debug, thiserror::Error)]
pub enum NoSample {
    #[error("there is no node")]
    NoNode,
    #[error("the references are not resolved; see {PROGRAM} explain")]
    ReferencesUnresolved,
    #[error("no healthy Ready node was made from the current templates")]
    NoCurrentNode,
    #[error("the provider's machines could not be read, and they tell which nodes are current")]
    MachinesUnreadable,
}

/// Picks the group's healthy nodes that were made from its current templates.
pub async fn pick(
    snapshot: &Snapshot,
    inputs: &Inputs,
    assessment: &Assessment,
    members: &Members,
    settings: &Config,
    now: Timestamp,
) -> Result<Vec<Rc<Node>>, NoSample> {
    if members.nodes.is_empty() {
        return Err(NoSample::NoNode);
    }
    if !assessment.resolved.holds() {
        return Err(NoSample::ReferencesUnresolved);
    }
    let rules = SampleRules::of(inputs, assessment);
    let mut samples = Vec::new();
    for (node, machine) in &members.nodes {
        let machine = machine.and_then(|position| members.machines.get(position));
        // A node that is starting may not have its GPUs yet.
        let is_starting = settings.why_unready(node).is_some()
            && settings.is_starting(node, Some(&inputs.group), now);
        let candidate = SampleCandidate {
            is_ready: matches!(node.readiness, Readiness::ReadySince(_)) && !is_starting,
            is_deleting: node.is_deleting
                || machine.is_some_and(|machine| machine.details.deleted.is_some()),
            created: machine.and_then(|machine| machine.created).or(node.created),
            instance_type: node.labels.get(label::INSTANCE_TYPE).map(String::as_str),
        };
        if rules.admits(&candidate)
            && is_from_current_templates(snapshot, inputs, members, node, machine.map(|it| &**it))
                .await?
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
        Err(NoSample::NoCurrentNode)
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
) -> Result<bool, NoSample> {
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
            let object = found.map_err(|_| NoSample::MachinesUnreadable)?;
            sizing::is_current_clone(&inputs.group, &object.unwrap_or_default())
        }
        _ => true,
    })
}

/// Returns `None` if the node or the forecast names no instance type.
pub fn is_of_type(node: &Node, assessment: &Assessment) -> Option<bool> {
    let real = node.labels.get(label::INSTANCE_TYPE)?;
    let forecast = assessment.instance_type.as_ref()?;
    Some(real.eq_ignore_ascii_case(forecast))
}
