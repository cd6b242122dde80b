//! Topology spread constraints that must hold.

use std::collections::HashMap;

use k8s_openapi::api::core::v1::TopologySpreadConstraint;

use super::{ClusterState, FilterFailure, Node, NodeInfo, Pod};
use crate::model::selector;

/// One constraint, and the pods that count towards it.
pub struct Spread<'a> {
    pod: &'a Pod,
    constraint: &'a TopologySpreadConstraint,
    /// By the value of the topology key.
    counts: HashMap<String, usize>,
    /// The two lowest of those. A new node can raise the first.
    lowest: Vec<(usize, String)>,
}

impl<'a> Spread<'a> {
    pub fn of<'s>(
        pod: &'a Pod,
        constraint: &'a TopologySpreadConstraint,
        state: &'s ClusterState<'_>,
    ) -> Self {
        let takes_part = |node: &Node| {
            pod.spreads
                .iter()
                .all(|spread| node.labels.contains_key(&spread.topology_key))
                && (constraint.node_affinity_policy.as_deref() == Some("Ignore")
                    || node.is_selected_by(pod))
                && (constraint.node_taints_policy.as_deref() != Some("Honor")
                    || node.is_tolerated_by(pod, state.workload.compares_taint_values))
        };
        let domain = |node: &'s Node| {
            node.labels
                .get(&constraint.topology_key)
                .filter(|_| takes_part(node))
        };
        let mut counts = HashMap::new();
        for (_, NodeInfo { node, .. }) in state.nodes() {
            if let Some(domain) = node.labels.get(&constraint.topology_key)
                && !counts.contains_key(domain)
                && takes_part(node)
            {
                counts.insert(domain.clone(), 0);
            }
        }
        let mut spread = Self {
            pod,
            constraint,
            counts,
            lowest: Vec::new(),
        };
        for (other, info) in state.pods_near(constraint.label_selector.as_ref()) {
            if let Some(domain) = spread
                .counts_pod(other)
                .then(|| domain(&info.node))
                .flatten()
            {
                *spread.counts.entry(domain.clone()).or_default() += 1;
            }
        }
        let ranked = || spread.counts.iter().map(|(domain, count)| (*count, domain));
        let first = ranked().min();
        let second = ranked().filter(|other| Some(*other) != first).min();
        spread.lowest = first
            .into_iter()
            .chain(second)
            .map(|(count, domain)| (count, domain.clone()))
            .collect();
        spread
    }

    fn selects(&self, other: &Pod) -> bool {
        selector::matches(self.constraint.label_selector.as_ref(), &other.labels)
            && !self
                .constraint
                .match_label_keys
                .iter()
                .flatten()
                .any(|key| self.pod.agrees_with(other, key) == Some(false))
    }

    /// An empty selector counts no pod.
    fn counts_pod(&self, other: &Pod) -> bool {
        let TopologySpreadConstraint {
            label_selector,
            match_label_keys,
            ..
        } = self.constraint;
        let has_terms = label_selector.iter().any(|it| {
            it.match_labels.iter().flatten().count() + it.match_expressions.iter().flatten().count()
                > 0
        }) || match_label_keys
            .iter()
            .flatten()
            .any(|key| self.pod.labels.contains_key(key));
        has_terms
            && other.namespace == self.pod.namespace
            && other.deleted.is_none()
            && self.selects(other)
    }

    pub fn failure<'n>(&'n self, info: &'n NodeInfo) -> Option<FilterFailure<'n>> {
        let key = &self.constraint.topology_key;
        let Some(domain) = info.node.labels.get(key) else {
            return Some(FilterFailure::SpreadKey(key));
        };
        let here = self.counts.get(domain).unwrap_or(&0)
            + info
                .unlisted_pods()
                .filter(|other| self.counts_pod(other))
                .count();
        let domains = self.counts.len() + usize::from(!self.counts.contains_key(domain));
        let elsewhere = self.lowest.iter().find(|(_, other)| other != domain);
        let (fewest, emptiest) = match elsewhere {
            _ if (domains as i64) < self.constraint.min_domains.unwrap_or(1).into() => (0, None),
            Some((count, other)) if *count < here => (*count, Some(other.as_str())),
            _ => (here, None),
        };
        let skew = here + usize::from(self.selects(self.pod)) - fewest;
        (skew as i64 > self.constraint.max_skew.into()).then_some(FilterFailure::Skew {
            key,
            skew,
            emptiest,
        })
    }
}
