//! What is worth an Event: a changed value, a new problem and a recovery.

use super::audit::{CACHED_NODE, CACHED_NODE_REMEDY};
use super::{Decision, Inputs, Scale};
use crate::api::Severity;
use crate::model::annotation::Change;
use crate::model::{ConditionType, Truth};
use crate::text::{clipped, joined, plain};

#[derive(Clone)]
pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub note: String,
    is_new_shape: bool,
}

impl Event {
    fn new(is_warning: bool, reason: &str, note: &str) -> Self {
        Self { is_warning, reason: reason.to_owned(), note: note.to_owned(), is_new_shape: false }
    }

    pub fn of_scale(scale: &Scale) -> Self {
        let (min, max) = scale.bounds;
        Self::new(
            false,
            "ReplicasEnforced",
            &format!("Set replicas to {} for the bounds {min} to {max}.", scale.replicas),
        )
    }

    /// With a word on the autoscaler's memory, if the group has had nodes.
    pub fn for_group(mut self, inputs: &Inputs) -> Self {
        let had_nodes = inputs.group.replicas > Some(0)
            || inputs.previous.as_ref().is_some_and(|report| report.last_node_shape.is_some());
        if self.is_new_shape && had_nodes {
            self.note = format!("{} {CACHED_NODE}. {CACHED_NODE_REMEDY}.", self.note);
        }
        self
    }

    /// How the status is about to change. A first status is no change.
    pub fn of_status(inputs: &Inputs, decision: &Decision) -> Vec<Self> {
        let Some(previous) = &inputs.previous else { return Vec::new() };
        let (Some(was), Some(ready)) =
            (previous.condition(ConditionType::Ready), decision.status.condition(ConditionType::Ready.into()))
        else {
            return Vec::new();
        };
        let mut events = Vec::new();
        if !decision.is_ready() && was.reason != ready.reason.parse().ok() {
            events.push(Self::new(true, &ready.reason, &ready.message));
        } else if decision.is_ready() && was.truth != Truth::True {
            events.push(Self::new(false, "Recovered", "The group's sizing is Ready again."));
        }
        for finding in decision.status.findings.iter().filter(|finding| finding.severity != Severity::Info) {
            let is_known = finding.code.parse().is_ok_and(|code| previous.findings.contains(&code));
            if !is_known && events.iter().all(|event| event.reason != finding.code) {
                events.push(Self::new(true, &finding.code, &finding.message));
            }
        }
        events
    }
}

pub fn of_changes(changes: &[Change<'_>]) -> Option<Event> {
    let note = format!("{}.", clipped(&plain(&joined(changes, "; ")), 750));
    let is_new_shape = changes.iter().any(|change| change.key.is_capacity());
    (!changes.is_empty()).then(|| Event { is_new_shape, ..Event::new(false, "AnnotationsChanged", &note) })
}
