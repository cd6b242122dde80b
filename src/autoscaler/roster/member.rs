//! One Machine with its Node, or either of them without the other.

use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::api::Taint;
use crate::autoscaler::scheduler::Node;
use crate::model::text::{first_few, lasting};
use crate::model::{DetailedMachine, Diagnostic, NODE_DUE_AFTER, Symptom};

/// The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
pub enum MemberState {
    /// Its provider gave the Machine up before it had a Node.
    Failed,
    /// The Machine had a Node, which no longer exists.
    NodeGone,
    NotReady,
    Deleting,
    /// The Machine has no instance yet.
    Provisioning,
    /// The instance has no Node yet.
    Joining,
    /// The Node is not ready, and is young enough for that.
    Starting,
    /// The Node has the taint that the autoscaler sets before it removes one.
    Removing,
    Cordoned,
    /// The Node has a taint that is not its group's.
    Tainted,
    /// It takes pods, and yet it has a symptom.
    Degraded,
    Ready,
}

#[derive(Clone)]
pub struct Member {
    /// This is the Machine's name. Without one, it is the Node's, or else the instance's ID.
    pub name: String,
    pub machine: Option<Rc<DetailedMachine>>,
    pub node: Option<Rc<Node>>,
    pub state: MemberState,
    pub since: Option<Timestamp>,
    /// The most telling comes first.
    pub symptoms: Vec<Symptom>,
    /// These taints keep pods off the Node, and are not the group's.
    pub stray_taints: Vec<Taint>,
    /// Whether one of those tells of the Node's state, and so would come back if it were removed.
    pub is_tainted_by_status: bool,
}

impl MemberState {
    /// Whether it has never had a Node.
    pub fn is_unregistered(self) -> bool {
        matches!(self, Self::Failed | Self::Provisioning | Self::Joining)
    }
}

impl Member {
    /// Names the Machine if there is one, as in "Machine web-1".
    pub fn title(&self) -> String {
        let kind = match (&self.machine, &self.node) {
            (Some(_), _) => "Machine",
            (None, Some(_)) => "Node",
            (None, None) => "Instance",
        };
        format!("{kind} {}", self.name)
    }

    pub fn node_name(&self) -> Option<&str> {
        match &self.node {
            Some(node) => Some(&node.name),
            None => self.machine.as_ref()?.node.as_deref(),
        }
    }

    pub fn created(&self) -> Option<Timestamp> {
        match &self.machine {
            Some(machine) => machine.created,
            None => self.node.as_ref()?.created,
        }
    }

    pub fn message(&self) -> Option<String> {
        Symptom::describe(&self.symptoms)
    }

    /// Ends a statement about it with its own words, if it has any.
    pub fn with_message(&self, statement: String) -> String {
        match self.message() {
            Some(message) => format!("{statement}: {message}"),
            None => statement,
        }
    }

    pub fn deletion_hooks(&self) -> &[String] {
        match &self.machine {
            Some(machine) => &machine.details.deletion_hooks,
            None => &[],
        }
    }

    /// Says so if its deletion has taken too long. The caller adds [`Self::message`].
    pub fn stuck_deletion(&self, now: Timestamp) -> Option<Diagnostic<()>> {
        let age = now.duration_since(self.since?);
        if self.state != MemberState::Deleting || age < NODE_DUE_AFTER {
            return None;
        }
        let hooks = self.deletion_hooks();
        let remedy = if !hooks.is_empty() {
            let hooks = first_few(hooks);
            format!("Mend what that names, or see why the owner of {hooks} has not removed it")
        } else if self.symptoms.is_empty() {
            "It does not say what it waits for, so nodecast cannot tell. The logs of Cluster API's \
             manager and of the provider would"
                .to_owned()
        } else {
            "Mend what that names. A drain has no timeout unless the group sets one".to_owned()
        };
        let what = format!("has been deleting for {}", lasting(age));
        Some(Diagnostic::new((), what, remedy).said_of(self.title()))
    }
}

impl Serialize for Member {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Member", 5)?;
        fields.serialize_field("name", &self.name)?;
        fields.serialize_field("node", &self.node_name())?;
        fields.serialize_field("state", &self.state)?;
        fields.serialize_field("since", &self.since)?;
        fields.serialize_field("message", &self.message().unwrap_or_default())?;
        fields.end()
    }
}
