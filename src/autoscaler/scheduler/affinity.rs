//! Required pod affinity and anti-affinity, as in kube-scheduler's InterPodAffinity plugin.
//!
//! A domain is the set of nodes that have the same value for a term's topology key. A companion
//! of a pod is another pod that all of its affinity terms select.

use std::collections::BTreeMap;
use std::iter::once_with;
use std::rc::Rc;

use k8s_openapi::api::core::v1::PodAffinityTerm;

use super::label_index::anchors;
use super::pod_selector::{NAMESPACE_NAME, PodSelector};
use super::tally::{Distribution, DomainLimit};
use super::topology::DomainRule;
use super::{ClusterState, FilterFailure, Node, NodeInfo, Pod, Workload, WorkloadKind};
use crate::model::label::HOSTNAME;

/// The domains that one pod must run in, and those that it must stay out of.
pub struct AffinityState<'a> {
    pod: &'a Pod,
    workload: &'a Workload,
    companion: Rc<PodSelector>,
    /// For each affinity term, this is where the companions run.
    companions: Vec<Distribution>,
    /// This has the selector of each anti-affinity term.
    avoided: Vec<Rc<PodSelector>>,
    /// For each topology key, these are the pods that keep this one out of their domains.
    opponents: BTreeMap<String, Vec<Distribution>>,
}

impl<'a> AffinityState<'a> {
    pub fn new(pod: &'a Pod, state: &ClusterState<'a>) -> Self {
        let selectors = pod.affinity.iter().map(|it| PodSelector::for_term(it, pod));
        let companion = Rc::new(selectors.fold(PodSelector::default(), PodSelector::and));
        let mut companions = Vec::new();
        for term in &pod.affinity {
            let rule = DomainRule::for_all_nodes(&term.topology_key);
            companions.push(state.distribution(&companion, rule));
        }

        // Anti-affinity holds both ways, whichever of the two pods declares it.
        let mut all_opponents = state.repelling(pod);
        let mut avoided = Vec::new();
        for term in &pod.anti_affinity {
            let selector = Rc::new(PodSelector::for_term(term, pod));
            let rule = DomainRule::for_all_nodes(&term.topology_key);
            all_opponents.push(state.distribution(&selector, rule));
            avoided.push(selector);
        }
        let mut opponents = BTreeMap::<_, Vec<_>>::new();
        for pods in all_opponents {
            let key = pods.topology.key().to_owned();
            opponents.entry(key).or_default().push(pods);
        }
        Self {
            pod,
            workload: state.workload,
            companion,
            companions,
            avoided,
            opponents,
        }
    }

    fn is_companion(&self, other: &Pod) -> bool {
        self.companion.selects(other, self.workload)
    }

    /// The first pod of its sort may be its own companion, or no such pod could ever start.
    fn is_first(&self) -> bool {
        self.companions.iter().all(Distribution::is_empty) && self.is_companion(self.pod)
    }

    /// Says the same as `failures` about the state's own nodes, in a form that is quicker to test.
    pub fn limits(&self) -> Vec<DomainLimit> {
        let mut limits = Vec::new();
        for pods in self.opponents.values().flatten() {
            limits.push(DomainLimit {
                pods: pods.clone(),
                allowed: 0..=0,
                admits_node_without_domain: true,
            });
        }
        for pods in &self.companions {
            limits.push(DomainLimit {
                pods: pods.clone(),
                allowed: usize::from(!self.is_first())..=usize::MAX,
                admits_node_without_domain: false,
            });
        }
        limits
    }

    pub fn failures<'n>(&'n self, info: &'n NodeInfo) -> impl Iterator<Item = FilterFailure<'n>> {
        let labels = &info.node.labels;
        let missing_keys = self
            .pod
            .affinity
            .iter()
            .filter(|term| !labels.contains_key(&term.topology_key))
            .map(|term| FilterFailure::AffinityKey(&term.topology_key));
        let no_companion = once_with(|| self.companion_failure(info)).flatten();
        let repelled_on_node = info.unindexed_pods().iter().filter_map(|by| {
            let key = self
                .separating_keys(by)
                .find(|key| labels.contains_key(*key))?;
            Some(FilterFailure::Repelled { by, key })
        });
        let repelled_in_domain = self.opponents.iter().filter_map(|(key, all)| {
            let in_domain = all.iter().filter_map(|pods| pods.last_around(&info.node));
            let (_, by) = in_domain.max_by_key(|(id, _)| **id)?;
            Some(FilterFailure::Repelled { by, key })
        });
        missing_keys
            .chain(no_companion)
            .chain(repelled_on_node)
            .chain(repelled_in_domain)
    }

    /// Yields the topology keys by which either pod's anti-affinity keeps the two apart.
    fn separating_keys<'p>(&'p self, other: &'p Pod) -> impl Iterator<Item = &'p String> {
        let own = self.pod.anti_affinity.iter().zip(&self.avoided);
        let own = own.filter(|(_, selector)| selector.selects(other, self.workload));
        let theirs = other
            .anti_affinity
            .iter()
            .filter(|term| PodSelector::for_term(term, other).selects(self.pod, self.workload));
        let terms = own.map(|(term, _)| term).chain(theirs);
        terms.map(|term| &term.topology_key)
    }

    fn companion_failure(&self, info: &NodeInfo) -> Option<FilterFailure<'a>> {
        let key = self.key_without_companion(&info.node)?;
        if self.is_first()
            || info
                .unindexed_pods()
                .iter()
                .any(|other| self.is_companion(other))
        {
            return None;
        }
        let is_certain = key == HOSTNAME || self.workload.knows(WorkloadKind::Pod);
        Some(FilterFailure::NoCompanion { key, is_certain })
    }

    /// Returns a topology key by which the node is in a domain that has no companion. The
    /// hostname is preferred, since that failure is certain even if the running pods are unknown.
    fn key_without_companion(&self, node: &Node) -> Option<&'a str> {
        let mut first = None;
        for (term, pods) in self.pod.affinity.iter().zip(&self.companions) {
            let key = term.topology_key.as_str();
            if !node.labels.contains_key(key) || pods.last_around(node).is_some() {
                continue;
            }
            if key == HOSTNAME {
                return Some(key);
            }
            first = first.or(Some(key));
        }
        first
    }

    /// Lists what the pod's terms depend on and nodecast was not given.
    pub fn not_considered(&self) -> Vec<String> {
        let has_wider_domains = self.terms().any(|term| term.topology_key != HOSTNAME);
        let may_be_first = !self.pod.affinity.is_empty() && self.is_companion(self.pod);

        let mut gaps = Vec::new();
        if (has_wider_domains || may_be_first) && !self.workload.knows(WorkloadKind::Pod) {
            gaps.push("the pods that already run, for its pod affinity or anti-affinity".into());
        }
        if self.terms().any(needs_namespace_labels) && !self.workload.knows(WorkloadKind::Namespace)
        {
            gaps.push("the labels of namespaces, for its namespaceSelector".into());
        }
        gaps
    }

    fn terms(&self) -> impl Iterator<Item = &'a PodAffinityTerm> {
        self.pod.affinity.iter().chain(&self.pod.anti_affinity)
    }
}

/// Whether the term selects namespaces by a label other than their name.
fn needs_namespace_labels(term: &PodAffinityTerm) -> bool {
    anchors(term.namespace_selector.as_ref()).any(|anchor| anchor.key != NAMESPACE_NAME)
}
