//! What makes Cluster API keep a Machine that the autoscaler has given up.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::commands::observed::ObservedCluster;
use crate::model::text::{capitalized, first_few, lasting};
use crate::model::{Certainty, DetailedMachine, Diagnostic, MachineDetails, NODE_DUE_AFTER};
use crate::sizing::Inputs;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
pub enum HoldCode {
    Paused,
    ReplicasPinned,
    DeletionStuck,
    DeletionHook,
}

pub type DeletionHold = Diagnostic<HoldCode>;

impl Serialize for DeletionHold {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("DeletionHold", 2)?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("message", &self.message())?;
        fields.end()
    }
}

pub fn find(
    observed: &ObservedCluster,
    inputs: &Inputs,
    machine: Option<&DetailedMachine>,
) -> Vec<DeletionHold> {
    let of_machine = machine.and_then(|machine| {
        stuck_deletion(observed, &machine.details).or_else(|| hooks(&machine.details))
    });
    let found = [paused(inputs), pinned(inputs), of_machine];
    found.into_iter().flatten().collect()
}

fn paused(inputs: &Inputs) -> Option<DeletionHold> {
    let pause = inputs.pause()?;
    let what = "is paused, so no Machine is deleted";
    let hold = DeletionHold::new(HoldCode::Paused, what, capitalized(pause.remedy()));
    Some(hold.said_of(pause.object(inputs)))
}

fn pinned(inputs: &Inputs) -> Option<DeletionHold> {
    inputs.pinned_by()?;
    let name = inputs.key.short();
    let what = format!(
        "The Cluster's topology or another scaler sets the replicas of {name}, and puts them back"
    );
    let remedy = "See ReplicasPinned in nodecast's manual";
    Some(DeletionHold::new(HoldCode::ReplicasPinned, what, remedy).on(name))
}

fn stuck_deletion(observed: &ObservedCluster, machine: &MachineDetails) -> Option<DeletionHold> {
    let age = observed.age(machine.deleted?);
    if age < NODE_DUE_AFTER {
        return None;
    }
    let mut what = format!("has been deleting for {}", lasting(age));
    if let Some(message) = &machine.status_message {
        what += &format!(": {message}");
    }
    let remedy = if machine.deletion_hooks.is_empty() {
        "Mend what that names. A drain has no timeout unless the group sets one".to_owned()
    } else {
        let hooks = first_few(&machine.deletion_hooks);
        format!("Mend what that names, or see why the owner of {hooks} has not removed it")
    };
    let hold = DeletionHold::new(HoldCode::DeletionStuck, what, remedy);
    Some(hold.said_of(format_args!("Machine {}", machine.name)))
}

/// A hook is no fault as long as its owner answers, so this hold is not certain.
fn hooks(machine: &MachineDetails) -> Option<DeletionHold> {
    if machine.deletion_hooks.is_empty() {
        return None;
    }
    let title = format!("Machine {}", machine.name);
    let what = format!(
        "The deletion of {title} waits for {}",
        first_few(&machine.deletion_hooks)
    );
    let remedy = "It goes on once the hook's owner removes that annotation";
    let hold = DeletionHold::new(HoldCode::DeletionHook, what, remedy);
    Some(hold.on(title).with_certainty(Certainty::Possible))
}
