//! Pod affinity and anti-affinity.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use k8s_openapi::api::core::v1::PodAffinityTerm;

use super::label_index::anchors;
use super::{ClusterState, FilterFailure, NodeInfo, Pod, Workload, WorkloadKind};
use crate::model::label::HOSTNAME;
use crate::model::selector::{self, Labels};

const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

/// Where the pods run that one pod wants to be near, or apart from.
pub struct Neighbours<'a> {
    pod: &'a Pod,
    workload: &'a Workload,
    /// For each affinity term, the values of its key where a pod meets all the terms.
    wanted: Vec<HashSet<String>>,
    /// By topology key and value, a pod that keeps it away.
    shunned: BTreeMap<String, HashMap<String, Rc<Pod>>>,
}

impl<'a> Neighbours<'a> {
    pub fn of(pod: &'a Pod, state: &ClusterState<'a>) -> Self {
        let wanted = vec![HashSet::new(); pod.affinity.len()];
        let mut neighbours = Self {
            pod,
            workload: state.workload,
            wanted,
            shunned: BTreeMap::new(),
        };
        for (other, info) in pod
            .affinity
            .iter()
            .take(1)
            .flat_map(|term| state.pods_near(term.label_selector.as_ref()))
        {
            if neighbours.is_companion(other) {
                for (term, values) in pod.affinity.iter().zip(&mut neighbours.wanted) {
                    values.extend(info.node.labels.get(&term.topology_key).cloned());
                }
            }
        }
        let disliked = pod
            .anti_affinity
            .iter()
            .flat_map(|term| state.pods_near(term.label_selector.as_ref()));
        for (other, info) in disliked.chain(state.wary_of(pod)) {
            for key in keys_between(pod, other, state.workload) {
                if let Some(value) = info.node.labels.get(key) {
                    neighbours
                        .shunned
                        .entry(key.clone())
                        .or_default()
                        .insert(value.clone(), other.clone());
                }
            }
        }
        neighbours
    }

    fn is_companion(&self, other: &Pod) -> bool {
        self.pod
            .affinity
            .iter()
            .all(|term| names(term, self.pod, other, self.workload))
    }

    pub fn failures<'n>(&'n self, info: &'n NodeInfo) -> impl Iterator<Item = FilterFailure<'n>> {
        let labels = &info.node.labels;
        let keyless = self
            .pod
            .affinity
            .iter()
            .filter(|term| !labels.contains_key(&term.topology_key));
        let in_topology = self.shunned.iter().filter_map(|(key, by_value)| {
            Some(FilterFailure::Repelled {
                by: by_value.get(labels.get(key)?)?,
                key,
            })
        });
        let on_node = info.unlisted_pods().filter_map(|by| {
            keys_between(self.pod, by, self.workload)
                .find(|key| labels.contains_key(*key))
                .map(|key| FilterFailure::Repelled { by, key })
        });
        let loneliness = std::iter::once_with(|| self.loneliness(info)).flatten();
        keyless
            .map(|term| FilterFailure::AffinityKey(&term.topology_key))
            .chain(loneliness)
            .chain(on_node)
            .chain(in_topology)
    }

    fn loneliness(&self, info: &NodeInfo) -> Option<FilterFailure<'a>> {
        let is_far = |(term, values): &(&PodAffinityTerm, &HashSet<String>)| {
            info.node
                .labels
                .get(&term.topology_key)
                .is_some_and(|value| !values.contains(value))
        };
        let far = || {
            self.pod
                .affinity
                .iter()
                .zip(&self.wanted)
                .filter(is_far)
                .map(|(term, _)| term.topology_key.as_str())
        };
        let key = far().find(|key| *key == HOSTNAME).or(far().next())?;
        // The first pod of its sort may be its own companion.
        let is_first = self.wanted.iter().all(HashSet::is_empty) && self.is_companion(self.pod);
        let is_certain = key == HOSTNAME || self.workload.knows(WorkloadKind::Pod);
        (!is_first && !info.unlisted_pods().any(|other| self.is_companion(other)))
            .then_some(FilterFailure::NoCompanion { key, is_certain })
    }

    pub fn not_considered(&self) -> Vec<String> {
        let Self { pod, workload, .. } = self;
        let terms = || pod.affinity.iter().chain(&pod.anti_affinity);
        let needs_labels = |term: &PodAffinityTerm| {
            anchors(term.namespace_selector.as_ref()).any(|(key, _)| key != NAMESPACE_NAME)
        };
        let reaches_other_nodes = terms().any(|term| term.topology_key != HOSTNAME)
            || !pod.affinity.is_empty() && self.is_companion(pod);

        let mut gaps = Vec::new();
        if reaches_other_nodes && !workload.knows(WorkloadKind::Pod) {
            gaps.push("the pods that already run, for its pod affinity or anti-affinity".into());
        }
        if terms().any(needs_labels) && !workload.knows(WorkloadKind::Namespace) {
            gaps.push("the labels of namespaces, for its namespaceSelector".into());
        }
        gaps
    }
}

/// The topology keys by which either pod's anti-affinity keeps the two apart.
fn keys_between<'p>(
    one: &'p Pod,
    other: &'p Pod,
    workload: &'p Workload,
) -> impl Iterator<Item = &'p String> {
    [(one, other), (other, one)]
        .into_iter()
        .flat_map(move |(owner, other)| {
            owner
                .anti_affinity
                .iter()
                .filter(move |term| names(term, owner, other, workload))
                .map(|term| &term.topology_key)
        })
}

/// Whether `owner`'s term is about `other`.
fn names(term: &PodAffinityTerm, owner: &Pod, other: &Pod, workload: &Workload) -> bool {
    let listed = term.namespaces.as_deref().unwrap_or_default();
    let is_in_namespace = || match &term.namespace_selector {
        None if listed.is_empty() => owner.namespace == other.namespace,
        wanted => {
            let mut labels: Labels = workload
                .namespaces
                .get(&other.namespace)
                .cloned()
                .unwrap_or_default();
            labels.insert(NAMESPACE_NAME.into(), other.namespace.clone());
            listed.contains(&other.namespace) || selector::matches(wanted.as_ref(), &labels)
        }
    };
    selector::matches(term.label_selector.as_ref(), &other.labels)
        && is_in_namespace()
        && !term
            .match_label_keys
            .iter()
            .flatten()
            .any(|key| owner.agrees_with(other, key) == Some(false))
        && !term
            .mismatch_label_keys
            .iter()
            .flatten()
            .any(|key| owner.agrees_with(other, key) == Some(true))
}
