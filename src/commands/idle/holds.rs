//! What makes Cluster API keep a Machine that the autoscaler has given up.

use serde::Serialize;

use crate::commands::observed::ObservedCluster;
use crate::model::text::{capitalized, first_few, lasting, with_remedy};
use crate::model::{DetailedMachine, MachineDetails, NODE_DUE_AFTER};
use crate::sizing::Inputs;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
pub enum HoldCode {
    Paused,
    ReplicasPinned,
    DeletionStuck,
    /// It is no fault as long as its owner answers.
    DeletionHook,
}

#[derive(Serialize)]
pub struct DeletionHold {
    pub code: HoldCode,
    pub message: String,
}

pub fn find(
    observed: &ObservedCluster,
    inputs: &Inputs,
    machine: Option<&DetailedMachine>,
) -> Vec<DeletionHold> {
    let (name, mut holds) = (inputs.key.short(), Vec::new());
    let mut add = |code, what: String, remedy: &str| {
        holds.push(DeletionHold {
            code,
            message: with_remedy(what, remedy),
        })
    };
    if let Some(pause) = inputs.pause() {
        let what = format!(
            "{} is paused, so no Machine is deleted",
            pause.object(inputs)
        );
        add(HoldCode::Paused, what, &capitalized(pause.remedy()));
    }
    if inputs.pinned_by().is_some() {
        let what = format!(
            "The Cluster's topology or another scaler sets the replicas of {name}, and puts them back"
        );
        add(
            HoldCode::ReplicasPinned,
            what,
            "See ReplicasPinned in nodecast's manual",
        );
    }
    let Some(MachineDetails {
        name,
        deleted,
        status_message,
        deletion_hooks,
        ..
    }) = machine.map(|machine| &machine.details)
    else {
        return holds;
    };
    let deleting_for = deleted
        .map(|deleted| observed.now.duration_since(deleted))
        .filter(|time| *time >= NODE_DUE_AFTER);
    let hooks = first_few(deletion_hooks);
    if let Some(time) = deleting_for {
        let says = status_message
            .as_ref()
            .map(|says| format!(": {says}"))
            .unwrap_or_default();
        let remedy = match deletion_hooks.is_empty() {
            true => {
                "Mend what that names. A drain has no timeout unless the group sets one".to_owned()
            }
            false => {
                format!("Mend what that names, or see why the owner of {hooks} has not removed it")
            }
        };
        add(
            HoldCode::DeletionStuck,
            format!(
                "Machine {name} has been deleting for {}{says}",
                lasting(time)
            ),
            &remedy,
        );
    } else if !deletion_hooks.is_empty() {
        add(
            HoldCode::DeletionHook,
            format!("The deletion of Machine {name} waits for {hooks}"),
            "It goes on once the hook's owner removes that annotation",
        );
    }
    holds
}
