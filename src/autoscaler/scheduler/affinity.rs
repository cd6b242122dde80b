//! Topology spread and pod affinity. Of other pods, only those on the new node are known.

use k8s_openapi::api::core::v1::PodAffinityTerm;

use super::{Misfit, NodeInfo, Pod};
use crate::model::label::HOSTNAME;
use crate::model::selector::{self, Labels};

const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

/// Whether `owner`'s term is about `other`.
fn names(term: &PodAffinityTerm, owner: &Pod, other: &Pod) -> bool {
    let listed = term.namespaces.as_deref().unwrap_or_default();
    let is_in_namespace = match &term.namespace_selector {
        None if listed.is_empty() => owner.namespace == other.namespace,
        wanted => {
            listed.contains(&other.namespace)
                || selector::matches(wanted.as_ref(), &Labels::from([(NAMESPACE_NAME.into(), other.namespace.clone())]))
        }
    };
    let agrees = |key: &String| owner.labels.get(key).map(|value| other.labels.get(key) == Some(value));
    is_in_namespace
        && selector::matches(term.label_selector.as_ref(), &other.labels)
        && !term.match_label_keys.iter().flatten().any(|key| agrees(key) == Some(false))
        && !term.mismatch_label_keys.iter().flatten().any(|key| agrees(key) == Some(true))
}

pub fn misfits<'a>(pod: &'a Pod, info: &'a NodeInfo) -> Vec<Misfit<'a>> {
    let has_key = |key: &String| info.node.labels.contains_key(key);
    let mut misfits = Vec::new();
    for spread in pod.spreads.iter().filter(|spread| !has_key(&spread.topology_key)) {
        misfits.push(Misfit::SpreadKey(&spread.topology_key));
    }
    for term in pod.affinity.iter().filter(|term| !has_key(&term.topology_key)) {
        misfits.push(Misfit::AffinityKey(&term.topology_key));
    }
    // One pod must meet all the terms. The first of its sort may be that one itself.
    let mut others = info.pods.iter().map(|other| &**other).chain([pod]);
    if !others.any(|other| pod.affinity.iter().all(|term| names(term, pod, other))) {
        misfits
            .push(Misfit::NoCompanion { is_per_node: pod.affinity.iter().any(|term| term.topology_key == HOSTNAME) });
    }
    let repels = |owner: &Pod, other: &Pod| {
        owner.anti_affinity.iter().any(|term| has_key(&term.topology_key) && names(term, owner, other))
    };
    for resident in info.pods.iter().filter(|resident| repels(pod, resident) || repels(resident, pod)) {
        misfits.push(Misfit::Repelled(resident));
    }
    misfits
}

pub fn not_considered(pod: &Pod) -> Vec<String> {
    let is_wide = |term: &PodAffinityTerm| term.topology_key != HOSTNAME;
    let selects_namespaces = |term: &PodAffinityTerm| {
        let Some(wanted) = &term.namespace_selector else { return false };
        let keys = wanted.match_labels.iter().flatten().map(|(key, _)| key);
        keys.chain(wanted.match_expressions.iter().flatten().map(|it| &it.key)).any(|key| key != NAMESPACE_NAME)
    };
    let is_own_match = !pod.affinity.is_empty() && pod.affinity.iter().all(|term| names(term, pod, pod));
    let mut gaps = Vec::new();
    if pod.spreads.iter().any(|spread| spread.topology_key != HOSTNAME) {
        gaps.push("the skew of its topology spread, which depends on the pods that already run".into());
    }
    if is_own_match || pod.affinity.iter().any(is_wide) {
        gaps.push("the pods that already run, for its pod affinity".into());
    }
    if pod.anti_affinity.iter().any(is_wide) {
        gaps.push("the pods that already run, for its pod anti-affinity".into());
    }
    if pod.affinity.iter().chain(&pod.anti_affinity).any(selects_namespaces) {
        gaps.push("the labels of namespaces, for its namespaceSelector".into());
    }
    gaps
}
