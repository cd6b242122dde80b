//! What other objects show of a Machine that has no Node, or does not go.

use std::collections::HashSet;
use std::rc::Rc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::autoscaler::Members;
use crate::autoscaler::scheduler::{Node, Workload};
use crate::model::json::Json;
use crate::model::{DetailedMachine, ObjectKey, Symptom};
use crate::sizing::Inputs;
use crate::snapshot::Snapshot;

/// Each Machine costs two requests, and those of one group mostly fail alike.
const MAX_FETCHED_PER_GROUP: usize = 3;
/// A provider that runs has written the status of a new object within this time.
const SEEN_WITHIN: SignedDuration = SignedDuration::from_mins(2);

pub async fn add_symptoms_to_machines(
    snapshot: &Snapshot,
    workload: &Workload,
    groups: &mut [(Inputs, Members)],
    now: Timestamp,
) {
    let strays = nodes_of_no_group(workload, groups);
    for (inputs, members) in groups {
        let mut unfinished = Vec::from_iter(members.machines.iter_mut());
        unfinished.retain(|it| it.node.is_none() || it.details.deleted.is_some());
        unfinished.sort_by_key(|machine| machine.created);
        for machine in unfinished.into_iter().take(MAX_FETCHED_PER_GROUP) {
            let mut more = of_parts(snapshot, &inputs.key.object, machine, now).await;
            more.extend(unmatched_node(machine, &strays));
            let symptoms = &mut Rc::make_mut(machine).details.symptoms;
            // Of two that are as grave, the one from the source says more.
            symptoms.splice(..0, more);
            Symptom::rank(symptoms);
        }
    }
}

/// A Machine repeats only one condition of its bootstrap config, and one of its provider's object.
async fn of_parts(
    snapshot: &Snapshot,
    group: &ObjectKey,
    machine: &DetailedMachine,
    now: Timestamp,
) -> Vec<Symptom> {
    let is_new = machine
        .created
        .is_none_or(|it| now.duration_since(it) < SEEN_WITHIN);
    let mut symptoms = Vec::new();
    for reference in machine
        .details
        .bootstrap
        .iter()
        .chain(&machine.infrastructure)
    {
        let Some(part) = snapshot.referenced(reference, group).await else {
            continue;
        };
        let kind = reference.kind.kind();
        if !part.has("status") && !is_new && !machine.details.has_instance {
            symptoms.push(Symptom::seen(format!(
                "no provider has given its {kind} a status"
            )));
        }
        for mut symptom in Symptom::all_of(&part) {
            symptom.source = format!("{} of its {kind}", symptom.source);
            symptoms.push(symptom);
        }
    }
    symptoms
}

fn nodes_of_no_group<'a>(workload: &'a Workload, groups: &[(Inputs, Members)]) -> Vec<&'a Node> {
    let members = groups.iter().flat_map(|(_, members)| &members.nodes);
    let names: HashSet<_> = members.map(|(node, _)| &node.name).collect();
    let nodes = workload.nodes.values().map(|node| &**node);
    nodes.filter(|node| !names.contains(&node.name)).collect()
}

/// Cluster API finds a Machine's Node by its provider ID alone.
fn unmatched_node(machine: &DetailedMachine, strays: &[&Node]) -> Option<Symptom> {
    if machine.node.is_some() || !machine.details.has_instance {
        return None;
    }
    let namesake = strays.iter().find(|node| node.name == machine.details.name);
    let mut later = strays.iter().filter(|node| node.created >= machine.created);
    let node = namesake.or_else(|| later.find(|node| node.provider_id.is_none()))?;
    let name = &node.name;
    Some(Symptom::seen(match &node.provider_id {
        Some(id) => format!("Node {name} has registered with another provider ID, {id}"),
        None => format!(
            "Node {name} has registered without a provider ID, which the cloud controller \
             manager should set"
        ),
    }))
}
