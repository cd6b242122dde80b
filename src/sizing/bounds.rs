//! Min and max, judged as a pair: one bad pair makes the autoscaler see no group at all.

use crate::autoscaler::annotations::{BoundsError, parse_bounds};

use super::capacity::Capacity;
use super::inputs::Pin;
use super::ownership::Ownership;
use super::traps::{self, Trap};
use super::{Inputs, Scale, sight, tenant_limits};

use crate::api::{Enforce, Mode};
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{Annotations, Key};
use crate::model::text::quoted;
use crate::model::{Code, Finding, Group, Problem, Reason};

/// The bounds that the group has, or else those that a policy asks for.
pub fn wanted(policy: &EffectivePolicy, after: &Annotations) -> Option<(i64, i64)> {
    let asked = (policy.mode != Some(Mode::Remove)).then_some(&policy.annotations);
    [after]
        .into_iter()
        .chain(asked)
        .find_map(|annotations| parse_bounds(annotations).ok().filter(|(_, max)| *max > 0))
}

/// The annotations as they would be if nothing were withheld or lowered. The policies' findings judge these.
pub fn as_asked(group: &Group, policy: &EffectivePolicy, preview: &Annotations) -> Annotations {
    let mut asked = preview.clone();
    for (key, value) in policy.annotations.iter().filter(|(key, _)| key.is_bound()) {
        if group
            .annotation(*key)
            .is_none_or(|bound| bound.is_ours || policy.adopt && !bound.is_set_by_topology)
        {
            asked.insert(*key, value.clone());
        }
    }
    asked
}

/// The bounds that the group has or would get, but for those that will never be written because something else sets the replicas.
pub fn expected(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    after: &Annotations,
) -> Option<(i64, i64)> {
    match inputs.pinned_by() {
        Some(_) => parse_bounds(after).ok().filter(|(_, max)| *max > 0),
        None => wanted(policy, after),
    }
}

/// Puts the bounds back as they stand if the planned ones would do harm, and says why.
pub fn settle(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    capacity: &Capacity,
    desired: &mut Ownership,
    mode: Mode,
) {
    let Some(harm) = harm_in(inputs, policy, capacity, desired, mode) else {
        return;
    };
    desired.withheld = harm.finding();
    let mut ours = inputs.group.own_values();
    if let Some(lowered) = tenant_limits::lowered(inputs, policy) {
        ours = lowered.owned;
        desired.limited_by = Some(lowered.limited_by);
    }
    ours.retain(|key, _| key.is_bound());
    desired.owned.retain(|key, _| !key.is_bound());
    desired.given_back.retain(|key, _| !key.is_bound());
    desired.owned.extend(kept_bounds(inputs, ours));
}

/// Why planned bounds must not be written.
enum Harm {
    /// With what is wrong with the pair.
    InvalidPair(BoundsError),
    /// Taking nodecast's half away would leave someone else's half invalid.
    InvalidRemainder(BoundsError),
    Pinned,
    StrandedAtZero,
    Trap(Trap),
    /// They would be the Cluster's first, and another Cluster's autoscaler might take the group.
    First(Finding),
}

fn harm_in(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    capacity: &Capacity,
    desired: &Ownership,
    mode: Mode,
) -> Option<Harm> {
    let mut current = inputs.group.unheld_values();
    current.retain(|key, _| key.is_bound());
    let planned = desired.result(&inputs.group);
    let is_wanted = desired.owned.keys().any(|key| key.is_bound());
    let is_change = planned
        .iter()
        .filter(|(key, _)| key.is_bound())
        .ne(&current);
    let lowers_min = mode == Mode::Apply && parse_bounds(&current).is_ok_and(|(min, _)| min > 0);

    match parse_bounds(&planned) {
        Err(why) if is_wanted => Some(Harm::InvalidPair(why)),
        Err(why) if parse_bounds(&current).is_ok() => Some(Harm::InvalidRemainder(why)),
        _ if is_wanted && inputs.pinned_by().is_some() => Some(Harm::Pinned),
        Ok((0, 1..))
            if is_change
                && (is_wanted || lowers_min)
                && inputs.can_be_sized(&planned) != Some(true) =>
        {
            Some(Harm::StrandedAtZero)
        }
        _ if mode == Mode::Apply => {
            if let Some(trap) = traps::in_change(inputs, policy, capacity, &current, &planned) {
                return Some(Harm::Trap(trap));
            }
            if inputs.group.has_bounds() || !matches!(parse_bounds(&planned), Ok((_, 1..))) {
                return None;
            }
            sight::first_bounds_withheld(inputs, policy).map(Harm::First)
        }
        _ => None,
    }
}

impl Harm {
    fn finding(&self) -> Option<Finding> {
        let (what, remedy) = match self {
            Self::InvalidPair(why) => (
                format!("The policy's bounds are not written, because then {why}"),
                "Correct or delete any half that was set by hand, or make the policies give a valid min and max",
            ),
            Self::InvalidRemainder(why) => (
                format!("nodecast keeps its half of the bounds, because without it {why}"),
                "Delete the other half, or set this one by hand",
            ),
            Self::StrandedAtZero => (
                "The policy's bounds are not written: min would be 0, and the autoscaler could not size the group once \
                 it is empty"
                    .into(),
                "Make cpu and memory known and every capacity annotation valid, or set min to 1 or more",
            ),
            Self::Trap(trap) => (format!("The policy's bounds are not written, because {}", trap.harm()), trap.remedy()),
            Self::First(finding) => return Some(finding.clone()),
            // `ReplicasPinned` tells of this one.
            Self::Pinned => return None,
        };
        Some(Finding::new(Code::BoundsWithheld, what, remedy))
    }
}

/// What nodecast keeps of its own bounds while new ones are withheld: both, unless withdrawing some repairs the pair.
pub fn kept_bounds(inputs: &Inputs, both: Annotations) -> Annotations {
    // Nothing is removed while conversion fails.
    if !inputs.fallbacks.is_empty() {
        return both;
    }
    let is_valid = |ours: &Annotations| {
        let mut all = inputs.group.values(|annotation| !annotation.is_ours);
        all.extend(ours.clone());
        parse_bounds(&all).is_ok()
    };
    let neither = Annotations::new();
    // Beside another scaler, any bounds make the autoscaler ask for nodes that never come.
    if inputs.pinned_by() == Some(Pin::ExternalScaler) && is_valid(&neither) {
        return neither;
    }
    let mut only_max = both.clone();
    only_max.remove(&Key::Min);
    [both.clone(), only_max, neither]
        .into_iter()
        .find(is_valid)
        .unwrap_or(both)
}

pub fn only_at_times(group: &Group, policy: &EffectivePolicy) -> impl Iterator<Item = Finding> {
    policy.timed_bounds(group).map(|(key, title)| {
        let what = format!(
            "Only {title} gives the group's {}, and outside its activeDuring nothing does",
            key.short_name()
        );
        Finding::new(
            Code::BoundsOnlyAtTimes,
            what,
            "Give the bound for the other hours in a policy of lower priority",
        )
    })
}

/// It lasts only until the write is made, and then lives on as an Event.
pub fn removed(group: &Group, after: &Annotations) -> Option<Finding> {
    let is_scaled =
        |annotations: &Annotations| parse_bounds(annotations).is_ok_and(|(_, max)| max > 0);
    (is_scaled(&group.values(|_| true)) && !is_scaled(after)).then(|| {
        let what = "The policies no longer give the group a max above 0, so the autoscaler no longer scales it, and its nodes stay";
        Finding::new(Code::BoundsRemoved, what, "If that is not meant, give it bounds in a policy")
    })
}

pub fn pinned(inputs: &Inputs, policy: &EffectivePolicy, after: &Annotations) -> Option<Problem> {
    let pin = inputs.pinned_by().filter(|_| {
        after
            .keys()
            .chain(policy.annotations.keys())
            .any(|key| key.is_bound())
    })?;
    let Pin::TopologyEntry(entry) = pin else {
        return Some(Problem::new(
            Reason::ReplicasPinned,
            "The annotation cluster.x-k8s.io/replicas-managed-by says that something else scales the group, so no policy's bounds are written",
            "Leave the group out of the policies that give bounds, or turn the other scaler off and remove that annotation",
        ));
    };
    Some(Problem::new(
        Reason::ReplicasPinned,
        format_args!(
            "The topology entry {} of Cluster {} sets replicas, which undoes every scaling, so no policy's bounds are written",
            quoted(entry),
            inputs.group.cluster_name,
        ),
        "In one edit, remove replicas from that entry and give it min and max annotations around the current size; \
         removing replicas alone resets the group to one node",
    ))
}

/// The scaling that is due, which `desired` then records. `owed` is one that was recorded but could not be made.
pub fn enforce(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    desired: &mut Ownership,
    owed: Option<Scale>,
) -> Option<Scale> {
    let bounds @ (min, max) = parse_bounds(&desired.result(&inputs.group)).ok()?;
    // A max of 0 takes the group away from the autoscaler; it does not ask for an empty group.
    if desired.withheld.is_some() || inputs.pinned_by().is_some() || max == 0 {
        return None;
    }
    let from = inputs.group.replicas?;
    let replicas = match policy.enforce {
        Enforce::Min | Enforce::Both if from < min => min,
        Enforce::Both if from > max => max,
        _ => return None,
    };
    let scale = Scale {
        from,
        replicas,
        bounds,
    };
    let until = policy.bounds_until.map(|time| time.to_string());
    let was_recorded =
        desired.state.enforced == Some(bounds) && desired.state.enforced_until == until;
    (desired.state.enforced, desired.state.enforced_until) = (Some(bounds), until);
    let is_owed = owed.is_some_and(|owed| owed.bounds == bounds);
    (!was_recorded || is_owed).then_some(scale)
}
