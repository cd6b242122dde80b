//! Which annotations nodecast should own next, in each mode that writes.

use super::retention::Retention;
use super::{Ownership, adoption};

use crate::autoscaler::annotations::parse_bounds;
use crate::sizing::capacity::Capacity;
use crate::sizing::{Inputs, bounds, pool, tenant_limits};

use crate::api::{LearnedNode, Mode, Quantity};
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::Key;
use crate::model::{Problem, Reason, resource};

/// Such a value is wrong whatever the node is, so it is not worth keeping.
fn is_implausible(key: Key, value: &str) -> bool {
    let largest = resource::largest(key.resource().unwrap_or_default());
    (key == Key::GpuCount || key.resource().is_some())
        && value.parse().is_ok_and(|amount: Quantity| amount > largest)
}

pub fn when_applied(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    capacity: &Capacity,
    learned: Option<&LearnedNode>,
) -> Ownership {
    let group = &*inputs.group;
    let current = group.own_values();
    let mut state = Ownership::current(group).state;
    let mut shortfall = None;

    // A group that cannot be read may have slipped out of a policy's selector, so its bounds stay too.
    let mut owned = if group.defect.is_some() {
        current.clone()
    } else {
        policy.annotations.clone()
    };
    pool::narrow(inputs, policy, &mut owned);
    match &capacity.annotations {
        Some(forecast) => owned.extend(forecast.clone()),
        None => {
            let deleted = group
                .record
                .iter()
                .flat_map(|record| record.deleted.iter().cloned());
            owned.extend(
                current
                    .clone()
                    .into_iter()
                    .chain(deleted)
                    .filter(|(key, value)| key.is_capacity() && !is_implausible(*key, value)),
            );
            let what = "The node cannot be forecast, so the capacity annotations stay as they are";
            shortfall = Some(Problem::new(
                Reason::Blocked,
                what,
                "See the Ready condition",
            ));
        }
    }

    let retention = Retention {
        inputs,
        policy,
        capacity,
        given: owned.clone(),
    };
    retention.keep(&mut owned);

    if !policy.adopt {
        state.adopted.clear();
    }
    let is_theirs = |key: Key| {
        group
            .annotation(key)
            .is_some_and(|annotation| !annotation.is_ours)
    };
    let only_adds = !inputs.fallbacks.is_empty();
    let loses_nothing = |key| adoption::lost(group, key, capacity).is_empty();
    let would_last = |key: Key| {
        group
            .annotation(key)
            .is_none_or(|annotation| !annotation.is_set_by_topology)
    };
    let is_first_time = |key: Key| !state.adopted.contains(key.full_name());
    let may_adopt = |key: Key| {
        policy.adopt && !only_adds && is_first_time(key) && would_last(key) && loses_nothing(key)
    };
    owned.retain(|key, _| !is_theirs(*key) || may_adopt(*key));
    // GPUs are offered one way or the other.
    for (ours, other) in [
        (Key::GpuType, Key::DraDriver),
        (Key::DraDriver, Key::GpuType),
    ] {
        if is_theirs(other) && capacity.annotations.is_some() {
            owned.remove(&ours);
        }
    }
    if only_adds
        && current
            .iter()
            .any(|(key, value)| owned.get(key) != Some(value))
    {
        owned.extend(current);
        let what = "Conversion fails, so annotations are added but not changed or removed";
        shortfall.get_or_insert(Problem::new(
            Reason::Blocked,
            what,
            "See the ConversionFallback finding",
        ));
    }

    let mut desired = Ownership {
        owned,
        state,
        shortfall,
        ..Ownership::default()
    };
    tenant_limits::lower_kept(inputs, policy, &mut desired);
    bounds::settle(inputs, policy, capacity, &mut desired, Mode::Apply);
    desired.state.adopted.extend(
        desired
            .owned
            .keys()
            .filter(|key| is_theirs(**key))
            .map(|key| key.full_name().to_owned()),
    );
    desired.originals = adoption::originals(group, &desired.owned);
    retention.note(&mut desired);
    desired.state.learned = learned.cloned();
    let pair = parse_bounds(&desired.result(group)).ok();
    if desired.state.enforced != pair {
        (desired.state.enforced, desired.state.enforced_until) = (None, None);
    }
    desired
}

pub fn when_removed(inputs: &Inputs, policy: &EffectivePolicy, capacity: &Capacity) -> Ownership {
    let mut desired = Ownership {
        given_back: adoption::given_back(&inputs.group),
        ..Ownership::default()
    };
    bounds::settle(inputs, policy, capacity, &mut desired, Mode::Remove);
    desired.originals = inputs.group.originals();
    desired
        .originals
        .retain(|key, _| desired.owned.contains_key(key));
    desired
}
