//! The `Autoscalable` condition.

use crate::autoscaler::annotations::{first_fatal, invalid_bounds, parse_bounds};

use super::{Condition, Inputs, bounds};

use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::Annotations;
use crate::model::{ConditionStatus, Problem, Reason};

pub fn verdict(inputs: &Inputs, policy: &EffectivePolicy, after: &Annotations) -> Condition {
    let problem = match (parse_bounds(after), bounds::pinned(inputs, policy, after)) {
        (Err(why), _) => invalid_bounds(&why),
        (_, Some(pinned)) => pinned,
        (Ok((_, 0)), _) => Problem::new(
            Reason::NoBounds,
            "The group has no max size above 0, so the autoscaler leaves it alone",
            "To autoscale it, set spec.bounds in a policy in Apply mode",
        ),
        (Ok((1.., _)), _) if inputs.group.replicas != Some(0) || inputs.can_be_sized(after) == Some(true) => {
            return Condition::of(None, Reason::AboveZero, "The autoscaler can scale the group, but not to zero.");
        }
        (Ok(_), _) => first_fatal(after).unwrap_or_else(|| {
            let what = "The autoscaler finds no cpu and memory, so it cannot wake the group when it is empty";
            Problem::new(Reason::NoCapacity, what, "See the CapacityKnown and Applied conditions")
        }),
    };
    match (problem.reason, inputs.can_be_sized(after)) {
        (Reason::NoCapacity, Some(true)) => {
            Condition::of(None, Reason::FromZero, "The autoscaler can scale the group to and from zero.")
        }
        (Reason::NoCapacity, None) => {
            let what = "The annotations give no size, and nodecast cannot see whether the template's status does";
            Condition {
                status: ConditionStatus::Unknown,
                ..Condition::against(&Problem::new(Reason::ReferencesUnresolved, what, "See ReferencesResolved"))
            }
        }
        _ => Condition::against(&problem),
    }
}
