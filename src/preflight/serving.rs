//! What the autoscalers that can be seen mean for one Cluster.

use super::autoscalers::{self, Autoscaler};
use super::rule::Finding;
use super::{Check, Inventory, Release, rules};
use crate::model::{Group, ObjectKey};

const STOPPING_RULES: [&str; 2] = ["AutoscalerHangs", "AutoscalerMayNotReadTemplates"];

pub struct Autoscalers<'a> {
    inventory: &'a Inventory,
    are_any_seen: bool,
    /// Those whose discovery does not name another Cluster or namespace.
    own: Vec<Autoscaler<'a>>,
}

impl<'a> Autoscalers<'a> {
    pub fn of(inventory: &'a Inventory, cluster: &ObjectKey) -> Self {
        let mut own = autoscalers::all(inventory);
        let are_any_seen = !own.is_empty();
        own.retain(|autoscaler| autoscaler.discovers(&cluster.namespace, &cluster.name, None));
        Self { inventory, are_any_seen, own }
    }

    /// None if no autoscaler can be seen.
    pub fn discover(&self, key: &ObjectKey, group: &Group) -> Option<bool> {
        let discovers = |autoscaler: &Autoscaler<'_>| {
            autoscaler.discovers(&key.namespace, &group.cluster_name, Some(&group.labels))
        };
        self.are_any_seen.then(|| self.own.iter().any(discovers))
    }

    pub fn are_seen(&self) -> bool {
        self.are_any_seen
    }

    pub fn ignored_taints(&self) -> Vec<String> {
        let named = |autoscaler| {
            ["startup-taint", "status-taint", "ignore-taint"]
                .into_iter()
                .flat_map(move |flag| Autoscaler::flag(autoscaler, flag))
        };
        self.own.iter().flat_map(named).map(str::to_owned).collect()
    }

    /// What makes them hang.
    pub fn findings(&self) -> Vec<Finding> {
        let (inventory, target, mut findings) = (self.inventory, &Release::newest(), Vec::new());
        for rule in rules::RULES.iter().filter(|rule| STOPPING_RULES.contains(&rule.code)) {
            (rule.find)(&mut Check { inventory, target, current: None, namespace: "", rule, findings: &mut findings });
        }
        findings.retain(|finding| self.own.iter().any(|autoscaler| autoscaler.object.title() == finding.object));
        findings
    }
}
