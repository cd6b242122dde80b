//! Bounds that are valid, and that would cost Machines or money all the same.

use super::capacity::Capacity;
use super::{Inputs, pool};
use crate::autoscaler::annotations::parse_bounds;
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{Annotations, Key};
use crate::model::{Code, NodeGroupKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Trap {
    PoolCannotShrink,
    KubeletWouldRefuse,
    DraCannotWake,
    BoundsOnlyAtTimes,
    /// The templates cannot be read, so none of the others can be ruled out.
    NotForecast,
}

impl Trap {
    /// The finding that tells of it.
    pub fn code(self) -> Option<Code> {
        match self {
            Self::PoolCannotShrink => Some(Code::PoolCannotShrink),
            Self::KubeletWouldRefuse => Some(Code::KubeletWouldRefuse),
            Self::DraCannotWake => Some(Code::DraCannotWake),
            Self::BoundsOnlyAtTimes => Some(Code::BoundsOnlyAtTimes),
            Self::NotForecast => None,
        }
    }

    /// What would happen under the bounds.
    pub fn harm(self) -> &'static str {
        match self {
            Self::PoolCannotShrink => "the pool could grow and never shrink",
            Self::KubeletWouldRefuse => {
                "the group could lose its last node, and no new one would join"
            }
            Self::DraCannotWake => "the group could lose its last node, and no claim would wake it",
            Self::BoundsOnlyAtTimes => "nothing would replace a timed bound when its window closes",
            Self::NotForecast => {
                "nodecast cannot tell whether the group could shrink and grow again"
            }
        }
    }

    pub fn remedy(self) -> &'static str {
        match self {
            Self::PoolCannotShrink => {
                "Follow the finding PoolCannotShrink, or accept it in ignoreFindings"
            }
            Self::KubeletWouldRefuse => {
                "Correct what the finding KubeletWouldRefuse names, or set min to 1 or more"
            }
            Self::DraCannotWake => {
                "Set min to 1 or more, or accept DraCannotWake in ignoreFindings"
            }
            Self::BoundsOnlyAtTimes => {
                "Follow the finding BoundsOnlyAtTimes, or accept it in ignoreFindings"
            }
            Self::NotForecast => "See the conditions ReferencesResolved and CapacityKnown",
        }
    }
}

/// What these annotations would lead the group into, whether or not a policy accepts it.
pub fn under(inputs: &Inputs, capacity: &Capacity, annotations: &Annotations) -> Vec<Trap> {
    let Ok((min, 1..)) = parse_bounds(annotations) else {
        return Vec::new();
    };
    let mut traps = Vec::new();
    if pool::cannot_shrink(inputs) {
        traps.push(Trap::PoolCannotShrink);
    }
    if min == 0 && capacity.would_kubelet_refuse {
        traps.push(Trap::KubeletWouldRefuse);
    }
    if min == 0
        && annotations
            .get(&Key::DraDriver)
            .is_some_and(|driver| !driver.is_empty())
    {
        traps.push(Trap::DraCannotWake);
    }
    if capacity.node.is_none() && (min == 0 || inputs.key.kind == NodeGroupKind::Pool) {
        traps.push(Trap::NotForecast);
    }
    traps
}

/// Why the group's bounds must not change from `current` to `planned`, unless a policy has accepted it.
pub fn in_change(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    capacity: &Capacity,
    current: &Annotations,
    planned: &Annotations,
) -> Option<Trap> {
    let is_change = [Key::Min, Key::Max]
        .iter()
        .any(|key| current.get(key) != planned.get(key));
    let mut traps = Vec::new();
    if is_change && !only_lowers_max(current, planned) {
        traps = under(inputs, capacity, planned);
    }
    // A bound that the group lacks is withheld outside its window too, so that a check fails at any hour.
    if policy
        .timed_bounds(&inputs.group)
        .any(|(key, _)| is_change || !current.contains_key(key))
    {
        traps.push(Trap::BoundsOnlyAtTimes);
    }
    traps
        .into_iter()
        .find(|trap| trap.code().is_none_or(|code| !policy.hides(code)))
}

/// That leads no further into a trap, and it is what someone on call does to stop the spending.
fn only_lowers_max(current: &Annotations, planned: &Annotations) -> bool {
    match (parse_bounds(current), parse_bounds(planned)) {
        (Ok((old_min, old_max)), Ok((min, max))) => min == old_min && max < old_max,
        _ => false,
    }
}
