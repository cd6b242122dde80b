//! What the autoscalers that can be seen mean for one Cluster.

use super::rule::Hazard;
use super::{Check, Inventory, Release, rules};
use crate::autoscaler::Autoscaler;
use crate::model::{Group, ObjectKey};

const STOPPING_RULES: [&str; 2] = ["AutoscalerHangs", "AutoscalerMayNotReadTemplates"];

pub struct Autoscalers<'a> {
    inventory: &'a Inventory,
    are_any_seen: bool,
    /// Those whose discovery does not name another Cluster or namespace.
    own: Vec<Autoscaler>,
}

impl<'a> Autoscalers<'a> {
    pub fn of(inventory: &'a Inventory, cluster: &ObjectKey) -> Self {
        let mut own = inventory.snapshot.objects.autoscalers();
        let are_any_seen = !own.is_empty();
        own.retain(|autoscaler| autoscaler.discovery.may_take_a_group_of(cluster));
        Self { inventory, are_any_seen, own }
    }

    /// None if no autoscaler can be seen.
    pub fn discover(&self, key: &ObjectKey, group: &Group) -> Option<bool> {
        self.are_any_seen.then(|| self.own.iter().any(|autoscaler| autoscaler.discovery.may_take(key, group)))
    }

    pub fn are_seen(&self) -> bool {
        self.are_any_seen
    }

    pub fn ignored_taints(&self) -> Vec<String> {
        self.own.iter().flat_map(Autoscaler::ignored_taints).map(str::to_owned).collect()
    }

    /// What makes them hang.
    pub fn findings(&self) -> Vec<Hazard> {
        let (inventory, target, mut findings) = (self.inventory, &Release::newest(), Vec::new());
        for rule in rules::RULES.iter().filter(|rule| STOPPING_RULES.contains(&rule.code)) {
            (rule.find)(&mut Check { inventory, target, current: None, namespace: "", rule, findings: &mut findings });
        }
        findings.retain(|finding| self.own.iter().any(|autoscaler| autoscaler.title() == finding.object));
        findings
    }
}
