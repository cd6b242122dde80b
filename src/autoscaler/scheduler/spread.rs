//! Topology spread constraints that must hold, as in kube-scheduler's PodTopologySpread plugin.
//!
//! A domain is the set of nodes that have the same value for the constraint's topology key.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::TopologySpreadConstraint;

use super::{ClusterState, FilterFailure, Node, NodeInfo, Pod, Workload};
use crate::model::selector;

/// One constraint of a pod, with the number of pods that count towards it in each domain.
pub struct SpreadState<'a> {
    pod: &'a Pod,
    constraint: &'a TopologySpreadConstraint,
    counts: HashMap<String, usize>,
    /// These are the two lowest counts, with their domains. The second is needed when the node
    /// that is tried lies in the first.
    lowest: Vec<(usize, String)>,
}

impl<'a> SpreadState<'a> {
    pub fn new(
        pod: &'a Pod,
        constraint: &'a TopologySpreadConstraint,
        state: &ClusterState<'_>,
    ) -> Self {
        let mut spread = Self {
            pod,
            constraint,
            counts: HashMap::new(),
            lowest: Vec::new(),
        };
        // A domain counts even if no pod runs in it.
        for (_, info) in state.nodes() {
            if let Some(domain) = info.node.labels.get(&constraint.topology_key)
                && !spread.counts.contains_key(domain)
                && spread.counts_node(&info.node, state.workload)
            {
                spread.counts.insert(domain.clone(), 0);
            }
        }
        for (other, info) in state.pods_that_may_match(constraint.label_selector.as_ref()) {
            if spread.counts_pod(other)
                && let Some(domain) = info.node.labels.get(&constraint.topology_key)
                && spread.counts_node(&info.node, state.workload)
            {
                *spread.counts.entry(domain.clone()).or_default() += 1;
            }
        }
        spread.lowest = two_lowest(&spread.counts);
        spread
    }

    /// A node takes part if it has the keys of all the pod's constraints, and if this
    /// constraint's policies for node affinity and taints admit it.
    fn counts_node(&self, node: &Node, workload: &Workload) -> bool {
        let pod = self.pod;
        let ignores_affinity = self.constraint.node_affinity_policy.as_deref() == Some("Ignore");
        let honors_taints = self.constraint.node_taints_policy.as_deref() == Some("Honor");
        pod.spreads
            .iter()
            .all(|spread| node.labels.contains_key(&spread.topology_key))
            && (ignores_affinity || node.is_selected_by(pod))
            && (!honors_taints || node.is_tolerated_by(pod, workload.compares_taint_values))
    }

    fn counts_pod(&self, other: &Pod) -> bool {
        !self.has_empty_selector()
            && other.namespace == self.pod.namespace
            && other.deleted.is_none()
            && self.selects(other)
    }

    /// An empty selector matches every pod, and yet the scheduler counts none for it.
    fn has_empty_selector(&self) -> bool {
        let has_requirements = self
            .constraint
            .label_selector
            .as_ref()
            .is_some_and(|selector| {
                selector
                    .match_labels
                    .as_ref()
                    .is_some_and(|labels| !labels.is_empty())
                    || selector
                        .match_expressions
                        .as_ref()
                        .is_some_and(|list| !list.is_empty())
            });
        !has_requirements
            && !self
                .match_label_keys()
                .iter()
                .any(|key| self.pod.labels.contains_key(key))
    }

    fn selects(&self, other: &Pod) -> bool {
        selector::matches(self.constraint.label_selector.as_ref(), &other.labels)
            && !self
                .match_label_keys()
                .iter()
                .any(|key| self.pod.agrees_with(other, key) == Some(false))
    }

    fn match_label_keys(&self) -> &[String] {
        self.constraint
            .match_label_keys
            .as_deref()
            .unwrap_or_default()
    }

    pub fn failure<'n>(&'n self, info: &'n NodeInfo) -> Option<FilterFailure<'n>> {
        let key = &self.constraint.topology_key;
        let Some(domain) = info.node.labels.get(key) else {
            return Some(FilterFailure::SpreadKey(key));
        };
        let unindexed = info
            .unindexed_pods()
            .iter()
            .filter(|other| self.counts_pod(other))
            .count();
        let here = self.counts.get(domain).unwrap_or(&0) + unindexed;

        // The skew is measured against the emptiest domain, or against zero if there are too few.
        let mut fewest = here;
        let mut emptiest = None;
        if self.has_too_few_domains_with(domain) {
            fewest = 0;
        } else if let Some((count, other)) = self.lowest.iter().find(|(_, other)| other != domain)
            && *count < here
        {
            fewest = *count;
            emptiest = Some(other.as_str());
        }

        let skew = here + usize::from(self.selects(self.pod)) - fewest;
        if skew as i64 > i64::from(self.constraint.max_skew) {
            return Some(FilterFailure::Skew {
                key,
                skew,
                emptiest,
            });
        }
        None
    }

    /// The node that is tried may be the first of its domain.
    fn has_too_few_domains_with(&self, domain: &str) -> bool {
        let domains = self.counts.len() + usize::from(!self.counts.contains_key(domain));
        (domains as i64) < i64::from(self.constraint.min_domains.unwrap_or(1))
    }
}

/// Equal counts are ordered by the domain's name, so that the answer is the same in every run.
fn two_lowest(counts: &HashMap<String, usize>) -> Vec<(usize, String)> {
    let ranked = counts.iter().map(|(domain, count)| (*count, domain));
    let first = ranked.clone().min();
    let second = ranked.filter(|other| Some(*other) != first).min();
    [first, second]
        .into_iter()
        .flatten()
        .map(|(count, domain)| (count, domain.clone()))
        .collect()
}
