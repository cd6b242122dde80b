//! What is worth an Event: a changed value, a new problem and a recovery.

use super::audit::{CACHED_NODE, cached_node_remedy};
use super::{Assessment, Inputs, Scale};

use crate::api::Severity;
use crate::model::annotation::Change;
use crate::model::text::clipped;
use crate::model::{ConditionStatus, ConditionType, Problem};

#[derive(Clone, Hash)]
pub struct GroupEvent {
    pub is_warning: bool,
    pub reason: &'static str,
    pub note: String,
}

impl GroupEvent {
    fn normal(reason: &'static str, note: String) -> Self {
        Self {
            is_warning: false,
            reason,
            note,
        }
    }

    pub fn of_problem(problem: &Problem) -> Self {
        Self {
            is_warning: true,
            reason: problem.code.into(),
            note: problem.message(),
        }
    }

    pub fn of_scale(
        Scale {
            replicas,
            bounds: (min, max),
            ..
        }: &Scale,
    ) -> Self {
        Self::normal(
            "ReplicasEnforced",
            format!("Set replicas to {replicas} for the bounds {min} to {max}."),
        )
    }

    /// With a word on the autoscaler's memory, if the group has had nodes of another shape.
    pub(super) fn of_changes(inputs: &Inputs, changes: &[Change<'_>], told: &str) -> Self {
        let mut note = format!("{}.", clipped(told, 750));
        let had_nodes = inputs.group.replicas > Some(0)
            || inputs
                .previous
                .as_ref()
                .is_some_and(|report| report.last_node_shape.is_some());
        if had_nodes && changes.iter().any(|change| change.key.is_capacity()) {
            note = format!("{note} {CACHED_NODE}. {}.", cached_node_remedy());
        }
        Self::normal("AnnotationsChanged", note)
    }

    /// How the status is about to change. A first status is no change.
    pub(super) fn of_status(
        inputs: &Inputs,
        Assessment {
            ready, findings, ..
        }: &Assessment,
    ) -> Vec<Self> {
        let Some(previous) = &inputs.previous else {
            return Vec::new();
        };
        let Some(was) = previous.condition(ConditionType::Ready) else {
            return Vec::new();
        };
        let mut events = Vec::new();
        if !ready.holds() && was.reason != Some(ready.reason) {
            events.push(Self::of_problem(&Problem::from_message(
                ready.reason,
                &ready.message,
            )));
        } else if ready.holds() && was.status != ConditionStatus::True {
            events.push(Self::normal(
                "Recovered",
                "The group's sizing is Ready again.".into(),
            ));
        }
        for finding in findings
            .iter()
            .filter(|finding| finding.code.severity() != Severity::Info)
        {
            let reason = finding.code.into();
            if !previous.findings.contains(&finding.code)
                && events.iter().all(|event| event.reason != reason)
            {
                events.push(Self {
                    is_warning: true,
                    reason,
                    note: finding.message(),
                });
            }
        }
        events
    }
}
