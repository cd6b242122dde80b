//! The autoscaler that is modelled: the one that can be seen, or else the newest known with its default flags.

use std::sync::Arc;

use super::flags::Flags;
use super::releases::AutoscalerRelease;
use super::{Autoscaler, Behaviour, is_always_passed_over};
use crate::model::ObjectKey;

#[derive(Clone)]
pub struct AutoscalerSettings {
    pub seen: Option<Arc<Autoscaler>>,
    pub release: AutoscalerRelease,
    pub flags: Flags,
}

impl AutoscalerSettings {
    pub fn of(seen: Option<&Arc<Autoscaler>>) -> Self {
        Self {
            release: seen
                .and_then(|it| it.release)
                .unwrap_or(AutoscalerRelease::NEWEST),
            flags: seen.map(|it| it.flags.clone()).unwrap_or_default(),
            seen: seen.cloned(),
        }
    }

    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.release.has(behaviour)
    }

    /// For a remedy that changes a flag.
    pub fn title(&self) -> String {
        self.seen
            .as_ref()
            .map_or("the autoscaler".into(), |it| it.title())
    }

    /// In the workload cluster.
    pub fn status_config_map(&self) -> ObjectKey {
        let flag = |name, default| self.flags.values(name).last().unwrap_or(default);
        ObjectKey::new(
            flag("namespace", "kube-system"),
            flag("status-config-map-name", "cluster-autoscaler-status"),
        )
    }

    /// Whether it takes this taint off the node that it simulates.
    pub fn passes_over_taint(&self, key: &str) -> bool {
        is_always_passed_over(key) || self.seen.as_ref().is_some_and(|it| it.ignores_taint(key))
    }

    /// A pod below this is expendable.
    pub fn priority_cutoff(&self) -> i32 {
        self.flags
            .parsed("expendable-pods-priority-cutoff")
            .unwrap_or(-10)
    }

    /// Whether a toleration's `Gt` and `Lt` mean anything.
    pub fn compares_taint_values(&self) -> bool {
        let mut gates = self
            .flags
            .values("feature-gates")
            .flat_map(|gates| gates.split(','));
        gates.any(|gate| gate.eq_ignore_ascii_case("TaintTolerationComparisonOperators=true"))
    }
}
