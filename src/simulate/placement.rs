//! Topology spread and pod affinity. Of other pods, only those on the new node are known.

use serde_json::Value;

use super::node::Node;
use super::selectors::{self, Labels, Unmet};
use super::{Candidate, Obstacle, Pod};
use crate::model::json::Json;
use crate::model::label::HOSTNAME;

const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

fn terms<'a>(pod: &'a Pod, sort: &str) -> &'a [Value] {
    pod.spec["affinity"][sort].list("requiredDuringSchedulingIgnoredDuringExecution")
}

fn spreads(pod: &Pod) -> impl Iterator<Item = &Value> {
    pod.spec
        .list("topologySpreadConstraints")
        .iter()
        .filter(|constraint| constraint["whenUnsatisfiable"] != "ScheduleAnyway")
}

/// Whether `owner`'s term is about `other`.
fn names(term: &Value, owner: &Pod, other: &Pod) -> bool {
    let (listed, selector) = (term.list("namespaces"), &term["namespaceSelector"]);
    let is_in_namespace = match listed.is_empty() && selector.is_null() {
        true => owner.namespace == other.namespace,
        false => {
            listed.iter().any(|name| *name == *other.namespace)
                || selectors::matches(selector, &Labels::from([(NAMESPACE_NAME.into(), other.namespace.clone())]))
        }
    };
    let agrees =
        |key: &Value| owner.labels.get(key.text("")).map(|value| other.labels.get(key.text("")) == Some(value));
    is_in_namespace
        && selectors::matches(&term["labelSelector"], &other.labels)
        && !term.list("matchLabelKeys").iter().any(|key| agrees(key) == Some(false))
        && !term.list("mismatchLabelKeys").iter().any(|key| agrees(key) == Some(true))
}

pub fn obstacles(pod: &Pod, group: &Candidate<'_>, node: &Node<'_>) -> Vec<Obstacle> {
    let (name, affinity) = (&group.name, terms(pod, "podAffinity"));
    let has_key = |term: &Value| node.labels.contains_key(term.text("topologyKey"));
    let keyless = |kind, who, term: &Value| {
        group.lacks(kind, who, Unmet { key: term.text("topologyKey").into(), wanted: term.text("topologyKey").into() })
    };
    let mut obstacles: Vec<_> = spreads(pod)
        .filter(|term| !has_key(term))
        .map(|term| keyless("topologySpread", "its topology spread ", term))
        .collect();
    obstacles.extend(
        affinity.iter().filter(|term| !has_key(term)).map(|term| keyless("podAffinity", "its pod affinity ", term)),
    );

    // One pod must meet all the terms. The first of its sort may be that one itself.
    if !node.residents().chain([pod]).any(|other| affinity.iter().all(|term| names(term, pod, other))) {
        let is_certain = affinity.iter().any(|term| term["topologyKey"] == HOSTNAME);
        let what =
            format!("its pod affinity wants a pod beside it, and no DaemonSet puts such a pod on a new node of {name}");
        let change = if is_certain {
            "make the affinity preferred, or widen its topologyKey"
        } else {
            "it wakes the group only if one already runs in that topology"
        };
        obstacles.push(Obstacle { is_certain, ..Obstacle::new("podAffinity", what, change) });
    }
    let repels = |owner: &Pod, other: &Pod| {
        terms(owner, "podAntiAffinity").iter().any(|term| has_key(term) && names(term, owner, other))
    };
    for resident in node.residents().filter(|resident| repels(pod, resident) || repels(resident, pod)) {
        let what =
            format!("anti-affinity keeps it apart from {}, which runs on every node of {name}", resident.title());
        obstacles.push(Obstacle::new("podAntiAffinity", what, "narrow that term, or keep the DaemonSet off the group"));
    }
    obstacles
}

pub fn not_considered(pod: &Pod) -> impl Iterator<Item = String> {
    let is_wide = |term: &Value| term["topologyKey"] != HOSTNAME;
    let (affinity, anti_affinity) = (terms(pod, "podAffinity"), terms(pod, "podAntiAffinity"));
    let selects_namespaces = |term: &Value| {
        let selector = &term["namespaceSelector"];
        let keys = selector.entries("matchLabels").map(|(key, _)| key.as_str());
        keys.chain(selector.list("matchExpressions").iter().map(|requirement| requirement.text("key")))
            .any(|key| key != NAMESPACE_NAME)
    };
    let is_own_match = !affinity.is_empty() && affinity.iter().all(|term| names(term, pod, pod));
    let gaps = [
        (spreads(pod).any(is_wide), "the skew of its topology spread, which depends on the pods that already run"),
        (is_own_match || affinity.iter().any(is_wide), "the pods that already run, for its pod affinity"),
        (anti_affinity.iter().any(is_wide), "the pods that already run, for its pod anti-affinity"),
        (
            affinity.iter().chain(anti_affinity).any(selects_namespaces),
            "the labels of namespaces, for its namespaceSelector",
        ),
    ];
    gaps.into_iter().filter(|(applies, _)| *applies).map(|(_, gap)| gap.to_owned())
}
