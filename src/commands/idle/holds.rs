//! What makes Cluster API keep a Machine that the autoscaler has given up.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::autoscaler::Member;
use crate::commands::observed::ObservedCluster;
use crate::model::text::{capitalized, first_few};
use crate::model::{Certainty, Diagnostic};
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

pub fn find(observed: &ObservedCluster, inputs: &Inputs, node: &str) -> Vec<DeletionHold> {
    let member = observed.roster_of(inputs).with_node(node);
    let of_machine = member.and_then(|it| stuck_deletion(observed, it).or_else(|| hooks(it)));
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

fn stuck_deletion(observed: &ObservedCluster, member: &Member) -> Option<DeletionHold> {
    let mut hold = member.stuck_deletion(observed.now)?;
    hold.what = member.with_message(hold.what);
    Some(hold.with_code(HoldCode::DeletionStuck))
}

/// A hook is no fault as long as its owner answers, so this hold is not certain.
fn hooks(member: &Member) -> Option<DeletionHold> {
    if member.deletion_hooks().is_empty() {
        return None;
    }
    let title = member.title();
    let what = format!(
        "The deletion of {title} waits for {}",
        first_few(member.deletion_hooks())
    );
    let remedy = "It goes on once the hook's owner removes that annotation";
    let hold = DeletionHold::new(HoldCode::DeletionHook, what, remedy);
    Some(hold.on(title).with_certainty(Certainty::Possible))
}
