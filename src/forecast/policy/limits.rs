//! `tenantLimits`: how far an administrator lets a SizingPolicy go.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use super::Policy;
use crate::api::{Setting, TenantLimits};
use crate::model::annotation::Key;
use crate::model::{Code, Finding};

pub struct Limit<'a, T> {
    pub field: &'static str,
    pub value: T,
    pub policy: &'a Policy,
}

/// The lowest binds, whatever its policy's priority.
pub fn lowest<'a, T: Ord + Copy>(
    policies: &'a [Arc<Policy>],
    field: &'static str,
    pick: impl Fn(&TenantLimits) -> Option<T>,
) -> Option<Limit<'a, T>> {
    let own = |policy: &'a Arc<Policy>| {
        Some(Limit {
            field,
            value: pick(&policy.spec.tenant_limits)?,
            policy,
        })
    };
    policies
        .iter()
        .filter(|policy| policy.is_cluster_wide())
        .filter_map(own)
        .min_by_key(|limit| limit.value)
}

impl<T: Ord + Copy + Display> Limit<'_, T> {
    /// Lowers the setting to this limit, and says so if it was above.
    pub fn lower(
        &self,
        name: &str,
        value: &mut T,
        settings: &mut BTreeMap<String, Setting>,
    ) -> Option<Finding> {
        let setting = settings.get_mut(name).filter(|_| *value > self.value)?;
        let (
            Self {
                field,
                value: limit,
                ..
            },
            title,
        ) = (self, self.policy.title());
        let what = format!(
            "{} gives {name} as {value}, and tenantLimits.{field} of {title} lowers it to {limit}",
            setting.policy
        );
        *value = *limit;
        *setting = Setting {
            value: limit.to_string(),
            policy: title,
        };
        Some(Finding::new(
            Code::Limited,
            what,
            "Lower it, or ask the cluster's administrator to raise the limit",
        ))
    }
}

pub struct Ceiling {
    pub value: i32,
    /// The title of the policy whose limit it is.
    pub policy: String,
}

/// `policies` are strongest first. A written value that an administrator's policy gives
/// counts as theirs, and none is lowered further than Apply mode would lower it.
pub fn ceiling(policies: &[Arc<Policy>], key: Key, written: i32) -> Option<Ceiling> {
    let is_min = key == Key::Min;
    let given_by = |policy: &Arc<Policy>| {
        if is_min {
            policy.spec.bounds.min
        } else {
            policy.spec.bounds.max
        }
    };
    let limit = lowest(
        policies,
        "",
        |limits| if is_min { limits.min } else { limits.max },
    )?;
    let is_administrators =
        |policy: &Arc<Policy>| policy.is_cluster_wide() && given_by(policy) == Some(written);
    if policies.iter().any(is_administrators) {
        return None;
    }
    let value = match policies
        .iter()
        .find_map(|policy| Some((policy, given_by(policy)?)))
    {
        Some((strongest, value)) if strongest.is_cluster_wide() => value.max(limit.value),
        _ => limit.value,
    };
    (written > value).then(|| Ceiling {
        value,
        policy: limit.policy.title(),
    })
}
