//! Topology spread constraints that must hold, as in kube-scheduler's PodTopologySpread plugin.
//!
//! A domain is the set of nodes that have the same value for the constraint's topology key.

use std::rc::Rc;

use k8s_openapi::api::core::v1::TopologySpreadConstraint;

use super::node_filter::NodeFilter;
use super::pod_selector::PodSelector;
use super::tally::{Distribution, DomainLimit};
use super::topology::DomainRule;
use super::{ClusterState, FilterFailure, NodeInfo, Pod, Workload};
use crate::model::selector;

/// One constraint of a pod, with the number of pods that count towards it in each domain.
pub struct SpreadState<'a> {
    constraint: &'a TopologySpreadConstraint,
    workload: &'a Workload,
    selector: Rc<PodSelector>,
    pods: Distribution,
    /// This is 1 if the constraint selects the pod itself, and otherwise 0.
    own_weight: usize,
}

impl<'a> SpreadState<'a> {
    pub fn new(
        pod: &'a Pod,
        constraint: &'a TopologySpreadConstraint,
        state: &ClusterState<'a>,
    ) -> Self {
        let workload = state.workload;
        let selector = Rc::new(PodSelector::for_spread(constraint, pod));
        let selects_itself = selector::matches(constraint.label_selector.as_ref(), &pod.labels);
        Self {
            constraint,
            workload,
            pods: state.distribution(&selector, domain_rule(pod, constraint, workload)),
            selector,
            own_weight: usize::from(selects_itself),
        }
    }

    /// Says the same as `failure` about the state's own nodes, in a form that is quicker to test.
    pub fn limit(&self) -> DomainLimit {
        let mut fewest = self.pods.fewest_outside(None).unwrap_or(0);
        if self.are_too_few(self.pods.topology.domain_count()) {
            fewest = 0;
        }
        let max_skew = usize::try_from(self.constraint.max_skew).unwrap_or(0);
        DomainLimit {
            pods: self.pods.clone(),
            allowed: 0..=(fewest + max_skew).saturating_sub(self.own_weight),
            admits_node_without_domain: false,
        }
    }

    pub fn failure<'n>(&'n self, info: &'n NodeInfo) -> Option<FilterFailure<'n>> {
        let key = &self.constraint.topology_key;
        if !info.node.labels.contains_key(key) {
            return Some(FilterFailure::SpreadKey(key));
        }
        let domain = self.pods.domain_around(&info.node);
        let unindexed = info
            .unindexed_pods()
            .iter()
            .filter(|other| self.selector.selects(other, self.workload))
            .count();
        let here = self.pods.count_in(domain) + unindexed;

        // The skew is measured against the emptiest domain, or against zero if there are too few.
        // The node that is tried may be the first of its domain.
        let domains = self.pods.topology.domain_count() + usize::from(domain.is_none());
        let mut fewest = here;
        let mut is_emptier_elsewhere = false;
        if self.are_too_few(domains) {
            fewest = 0;
        } else if let Some(count) = self.pods.fewest_outside(domain)
            && count < here
        {
            fewest = count;
            is_emptier_elsewhere = true;
        }

        let skew = here + self.own_weight - fewest;
        if skew as i64 <= i64::from(self.constraint.max_skew) {
            return None;
        }
        let mut emptiest = None;
        if is_emptier_elsewhere {
            emptiest = self.pods.first_outside(domain, fewest);
        }
        Some(FilterFailure::Skew {
            key,
            skew,
            emptiest,
        })
    }

    fn are_too_few(&self, domains: usize) -> bool {
        (domains as i64) < i64::from(self.constraint.min_domains.unwrap_or(1))
    }
}

/// A node takes part if it has the keys of all the pod's constraints, and if this constraint's
/// policies for node affinity and taints admit it.
fn domain_rule(
    pod: &Pod,
    constraint: &TopologySpreadConstraint,
    workload: &Workload,
) -> DomainRule {
    let mut filter = NodeFilter::default();
    if constraint.node_affinity_policy.as_deref() != Some("Ignore") {
        filter.selector.clone_from(&pod.node_selector);
        filter.affinity.clone_from(&pod.node_affinity);
    }
    if constraint.node_taints_policy.as_deref() == Some("Honor") {
        filter.tolerations = Some(pod.tolerations.clone());
        filter.compares_taint_values = workload.compares_taint_values;
    }
    let keys = pod.spreads.iter().map(|spread| &spread.topology_key);
    DomainRule {
        key: constraint.topology_key.clone(),
        other_keys: keys
            .filter(|key| **key != constraint.topology_key)
            .cloned()
            .collect(),
        filter,
    }
}
