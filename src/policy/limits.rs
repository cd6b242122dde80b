//! `tenantLimits`: how far an administrator lets a SizingPolicy go.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use super::Policy;
use crate::api::{Setting, TenantLimits};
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
    let own = |policy: &'a Arc<Policy>| Some(Limit { field, value: pick(&policy.spec.tenant_limits)?, policy });
    policies.iter().filter(|policy| policy.is_cluster_wide()).filter_map(own).min_by_key(|limit| limit.value)
}

impl<T: Ord + Copy + Display> Limit<'_, T> {
    /// Lowers the setting to this limit, and says so if it was above.
    pub fn lower(&self, name: &str, value: &mut T, settings: &mut BTreeMap<String, Setting>) -> Option<Finding> {
        let setting = settings.get_mut(name).filter(|_| *value > self.value)?;
        let (Self { field, value: limit, .. }, title) = (self, self.policy.title());
        let what = format!(
            "{} gives {name} as {value}, and tenantLimits.{field} of {title} lowers it to {limit}",
            setting.policy
        );
        *value = *limit;
        *setting = Setting { value: limit.to_string(), policy: title };
        Some(Finding::new(Code::Limited, what, "Lower it, or ask the cluster's administrator to raise the limit"))
    }
}
