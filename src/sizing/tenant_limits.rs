//! `tenantLimits` on bounds that are written already. A tenant cannot keep them by stopping nodecast's other writes.

use super::Inputs;
use crate::autoscaler::annotations::parse_bounds;

use super::ownership::Ownership;
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{Annotations, Key};
use crate::model::managed::Giver;

pub struct Lowered {
    /// All that nodecast owns, with the bounds lowered.
    pub owned: Annotations,
    /// The title of the policy whose limit it is.
    pub limited_by: String,
}

/// None if nodecast's bounds are within the limits, or if lowering them would do harm.
pub fn lowered(inputs: &Inputs, policy: &EffectivePolicy) -> Option<Lowered> {
    // Nothing is changed while conversion fails, nor on a group that may have slipped out of a selector.
    if !inputs.fallbacks.is_empty() || inputs.group.defect.is_some() {
        return None;
    }
    let current = inputs.group.unheld_values();
    let (min, max) = parse_bounds(&current).ok()?;
    let mut owned = inputs.group.own_values();
    let [min_ceiling, max_ceiling] = [Key::Min, Key::Max].map(|key| {
        if is_left_by_administrator(inputs, key) {
            None
        } else {
            policy.ceiling(key, owned.get(&key)?.parse().ok()?)
        }
    });
    let limited_by = max_ceiling
        .as_ref()
        .or(min_ceiling.as_ref())?
        .policy
        .clone();

    // Someone else's min stays, and an empty group that cannot be sized never wakes.
    let lowest_min = if owned.contains_key(&Key::Min) {
        min.min((inputs.can_be_sized(&current) != Some(true)).into())
    } else {
        min
    };
    let new_max = max_ceiling
        .map_or(max, |ceiling| ceiling.value.into())
        .max(lowest_min);
    let new_min = min_ceiling
        .map_or(min, |ceiling| ceiling.value.into())
        .clamp(lowest_min, new_max);
    for (key, old, new) in [(Key::Min, min, new_min), (Key::Max, max, new_max)] {
        if new != old {
            owned.insert(key, new.to_string());
        }
    }
    ((new_min, new_max) != (min, max)).then_some(Lowered { owned, limited_by })
}

/// The one write that is made although a SizingPolicy says Observe or is invalid.
pub fn when_refused(inputs: &Inputs, policy: &EffectivePolicy) -> Option<Ownership> {
    let Lowered { owned, limited_by } = lowered(inputs, policy)?;
    Some(Ownership {
        owned,
        limited_by: Some(limited_by),
        ..Ownership::current(&inputs.group)
    })
}

/// Nor can a tenant keep bounds above the limits by deleting the policy that gave them.
pub fn lower_kept(inputs: &Inputs, policy: &EffectivePolicy, desired: &mut Ownership) {
    let Some(Lowered { owned, limited_by }) = lowered(inputs, policy) else {
        return;
    };
    for (key, value) in owned
        .into_iter()
        .filter(|(key, _)| key.is_bound() && !policy.annotations.contains_key(key))
    {
        if let Some(kept) = desired.owned.get_mut(&key) {
            *kept = value;
            desired.limited_by = Some(limited_by.clone());
        }
    }
}

/// Whether a ClusterSizingPolicy gave the bound, and no longer selects the group.
fn is_left_by_administrator(inputs: &Inputs, key: Key) -> bool {
    let Some(giver @ Giver::Policy { name, .. }) = inputs.group.giver(key.short_name()) else {
        return false;
    };
    name.starts_with("ClusterSizingPolicy/")
        && !inputs.policies.iter().any(|policy| policy.is(giver))
}
