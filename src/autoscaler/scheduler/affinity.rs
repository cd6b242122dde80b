//! Required pod affinity and anti-affinity, as in kube-scheduler's InterPodAffinity plugin.
//!
//! A domain is the set of nodes that have the same value for a term's topology key. A companion
//! of a pod is another pod that all of its affinity terms select.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::iter::once_with;
use std::rc::Rc;

use k8s_openapi::api::core::v1::PodAffinityTerm;

use super::label_index::anchors;
use super::{ClusterState, FilterFailure, Node, NodeInfo, Pod, Workload, WorkloadKind};
use crate::model::label::HOSTNAME;
use crate::model::selector;

const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

/// The domains that one pod must run in, and those that it must stay out of.
pub struct AffinityState<'a> {
    pod: &'a Pod,
    workload: &'a Workload,
    /// For each affinity term, these are the domains in which a companion runs.
    companion_domains: Vec<HashSet<String>>,
    /// For each topology key and each domain, this is a pod there that keeps this one out.
    forbidden_domains: BTreeMap<String, HashMap<String, Rc<Pod>>>,
}

impl<'a> AffinityState<'a> {
    pub fn new(pod: &'a Pod, state: &ClusterState<'a>) -> Self {
        let mut affinity = Self {
            pod,
            workload: state.workload,
            companion_domains: vec![HashSet::new(); pod.affinity.len()],
            forbidden_domains: BTreeMap::new(),
        };
        // A companion matches every term, so the first term's selector finds them all.
        if let Some(term) = pod.affinity.first() {
            for (other, info) in state.pods_that_may_match(term.label_selector.as_ref()) {
                if affinity.is_companion(other) {
                    affinity.add_companion_on(&info.node);
                }
            }
        }
        // Anti-affinity holds both ways, whichever of the two pods declares it.
        for term in &pod.anti_affinity {
            for (other, info) in state.pods_that_may_match(term.label_selector.as_ref()) {
                affinity.forbid_domains_of(other, &info.node);
            }
        }
        for (other, info) in state.pods_that_may_repel(pod) {
            affinity.forbid_domains_of(other, &info.node);
        }
        affinity
    }

    fn add_companion_on(&mut self, node: &Node) {
        for (term, domains) in self.pod.affinity.iter().zip(&mut self.companion_domains) {
            if let Some(domain) = node.labels.get(&term.topology_key) {
                domains.insert(domain.clone());
            }
        }
    }

    /// Notes the domains, if any, that another pod on this node keeps the pod out of.
    fn forbid_domains_of(&mut self, other: &Rc<Pod>, node: &Node) {
        for key in separating_keys(self.pod, other, self.workload) {
            if let Some(domain) = node.labels.get(key) {
                let domains = self.forbidden_domains.entry(key.clone()).or_default();
                domains.insert(domain.clone(), other.clone());
            }
        }
    }

    fn is_companion(&self, other: &Pod) -> bool {
        self.pod
            .affinity
            .iter()
            .all(|term| term_selects(term, self.pod, other, self.workload))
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
            let key = separating_keys(self.pod, by, self.workload)
                .find(|key| labels.contains_key(*key))?;
            Some(FilterFailure::Repelled { by, key })
        });
        let repelled_in_domain = self.forbidden_domains.iter().filter_map(|(key, domains)| {
            let by = domains.get(labels.get(key)?)?;
            Some(FilterFailure::Repelled { by, key })
        });
        missing_keys
            .chain(no_companion)
            .chain(repelled_on_node)
            .chain(repelled_in_domain)
    }

    fn companion_failure(&self, info: &NodeInfo) -> Option<FilterFailure<'a>> {
        let key = self.key_without_companion(&info.node)?;
        // The first pod of its sort may be its own companion, or no such pod could ever start.
        let is_first =
            self.companion_domains.iter().all(HashSet::is_empty) && self.is_companion(self.pod);
        if is_first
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
        for (term, domains) in self.pod.affinity.iter().zip(&self.companion_domains) {
            let key = term.topology_key.as_str();
            if node
                .labels
                .get(key)
                .is_none_or(|domain| domains.contains(domain))
            {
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

/// Yields the topology keys by which either pod's anti-affinity keeps the two apart.
fn separating_keys<'p>(
    one: &'p Pod,
    other: &'p Pod,
    workload: &'p Workload,
) -> impl Iterator<Item = &'p String> {
    repelling_keys(one, other, workload).chain(repelling_keys(other, one, workload))
}

fn repelling_keys<'p>(
    owner: &'p Pod,
    other: &'p Pod,
    workload: &'p Workload,
) -> impl Iterator<Item = &'p String> {
    owner
        .anti_affinity
        .iter()
        .filter(|term| term_selects(term, owner, other, workload))
        .map(|term| &term.topology_key)
}

/// Whether a term that `owner` declares selects the pod `other`.
fn term_selects(term: &PodAffinityTerm, owner: &Pod, other: &Pod, workload: &Workload) -> bool {
    let must_agree = term.match_label_keys.as_deref().unwrap_or_default();
    let must_differ = term.mismatch_label_keys.as_deref().unwrap_or_default();
    selector::matches(term.label_selector.as_ref(), &other.labels)
        && term_covers_namespace(term, owner, &other.namespace, workload)
        && !must_agree
            .iter()
            .any(|key| owner.agrees_with(other, key) == Some(false))
        && !must_differ
            .iter()
            .any(|key| owner.agrees_with(other, key) == Some(true))
}

/// A term that neither lists nor selects namespaces covers only that of its owner.
fn term_covers_namespace(
    term: &PodAffinityTerm,
    owner: &Pod,
    namespace: &String,
    workload: &Workload,
) -> bool {
    let listed = term.namespaces.as_deref().unwrap_or_default();
    if listed.is_empty() && term.namespace_selector.is_none() {
        return owner.namespace == *namespace;
    }
    if listed.contains(namespace) {
        return true;
    }
    let mut labels = workload
        .namespaces
        .get(namespace)
        .cloned()
        .unwrap_or_default();
    labels.insert(NAMESPACE_NAME.into(), namespace.clone());
    selector::matches(term.namespace_selector.as_ref(), &labels)
}
