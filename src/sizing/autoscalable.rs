//! The `Autoscalable` condition.

use super::traps::Trap;
use super::{Condition, Inputs, bounds, sight};
use crate::autoscaler::annotations::{amount, first_fatal, invalid_bounds, parse_bounds};
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{Annotations, Key};
use crate::model::text::quoted;
use crate::model::{ConditionStatus, Problem, Reason};

/// `traps` are those of the bounds that the group has, and of those that its policies ask for.
pub fn verdict(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    after: &Annotations,
    traps: &[Trap],
) -> Condition {
    let (min, max) = match parse_bounds(after) {
        Ok(bounds) => bounds,
        Err(why) => return Condition::against(&invalid_bounds(&why)),
    };
    let problem = bounds::pinned(inputs, policy, after)
        .or_else(|| traps.iter().find_map(|trap| caught(*trap, min)));
    if let Some(problem) = problem {
        return Condition::against(&problem);
    }
    if max == 0 {
        return Condition::against(&Problem::new(
            Reason::NoBounds,
            "The group has no max size above 0, so the autoscaler leaves it alone",
            "To autoscale it, set spec.bounds in a policy in Apply mode",
        ));
    }
    if let Some(fault) = sight::fault(inputs, policy) {
        return Condition::against(&fault);
    }
    let can_be_sized = inputs.can_be_sized(after);
    if min > 0 && (inputs.group.replicas != Some(0) || can_be_sized == Some(true)) {
        return Condition::of(
            None,
            Reason::AboveZero,
            "The autoscaler can scale the group, but not to zero.",
        );
    }
    match can_be_sized {
        Some(true) => Condition::of(
            None,
            Reason::FromZero,
            "The autoscaler can scale the group to and from zero.",
        ),
        Some(false) => {
            Condition::against(&first_fatal(after).unwrap_or_else(|| no_capacity(after)))
        }
        None => {
            let what = "The annotations give no size, and nodecast cannot see whether the template's status does";
            let problem =
                Problem::new(Reason::ReferencesUnresolved, what, "See ReferencesResolved");
            Condition {
                status: ConditionStatus::Unknown,
                ..Condition::against(&problem)
            }
        }
    }
}

fn caught(trap: Trap, min: i64) -> Option<Problem> {
    let (reason, what) = match trap {
        Trap::PoolCannotShrink => (
            Reason::PoolCannotShrink,
            "The autoscaler cannot remove a node of this pool",
        ),
        Trap::KubeletWouldRefuse if min == 0 => (
            Reason::KubeletWouldRefuse,
            "No new node of the group would join",
        ),
        Trap::DraCannotWake if min == 0 => (
            Reason::DraCannotWake,
            "No claim wakes the group once it is empty",
        ),
        _ => return None,
    };
    Some(Problem::new(
        reason,
        what,
        format_args!("See the finding {reason:?}"),
    ))
}

fn no_capacity(annotations: &Annotations) -> Problem {
    let what =
        "The autoscaler finds no cpu and memory, so it cannot wake the group when it is empty";
    for key in [Key::Cpu, Key::Memory] {
        if let Some(text) = annotations
            .get(&key)
            .filter(|_| amount(annotations, key).is_none())
        {
            let what = format!(
                "{what}: it takes {key}, which is {}, for unset",
                quoted(text)
            );
            return Problem::new(
                Reason::NoCapacity,
                what,
                "Delete that annotation where it is set, or give it an amount",
            );
        }
    }
    Problem::new(
        Reason::NoCapacity,
        what,
        "See the CapacityKnown and Applied conditions",
    )
}
