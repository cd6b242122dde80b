//! Which pods an affinity term, a spread constraint or a disruption budget is about.
//!
//! A [`PodSelector`] no longer depends on the pod that declared it, so the replicas of a workload
//! have equal ones, and what is counted for one replica serves them all.

use k8s_openapi::api::core::v1::{PodAffinityTerm, TopologySpreadConstraint};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::{Pod, Workload};
use crate::model::json::fingerprint;
use crate::model::selector::Relation;

pub const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

/// The default selects every pod.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct PodSelector {
    labels: Vec<Requirement>,
    /// A pod must be in all of these.
    scopes: Vec<NamespaceScope>,
    skips_deleted: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Requirement {
    key: String,
    relation: Relation,
    values: Vec<String>,
}

/// The namespaces that are listed, together with those that are selected.
#[derive(Clone, PartialEq, Eq, Hash)]
struct NamespaceScope {
    listed: Vec<String>,
    selector: Option<Vec<Requirement>>,
}

/// The fingerprint of something by which a pod can be looked up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature(u64);

impl Feature {
    fn namespace(name: &str) -> Self {
        Self(fingerprint(&("namespace", name)))
    }

    fn key(key: &str) -> Self {
        Self(fingerprint(&("key", key)))
    }

    fn label(key: &str, value: &str) -> Self {
        Self(fingerprint(&("label", key, value)))
    }

    pub fn all_of(pod: &Pod) -> impl Iterator<Item = Self> {
        pod.labels
            .iter()
            .flat_map(|(key, value)| [Self::key(key), Self::label(key, value)])
            .chain([Self::namespace(&pod.namespace)])
    }
}

impl PodSelector {
    pub fn in_namespace(namespace: &str, selector: Option<&LabelSelector>) -> Self {
        Self {
            labels: requirements(selector),
            scopes: vec![NamespaceScope::only(namespace)],
            skips_deleted: false,
        }
    }

    /// A term that neither lists nor selects namespaces covers only that of its owner.
    pub fn for_term(term: &PodAffinityTerm, owner: &Pod) -> Self {
        let mut selector = Self::in_namespace(&owner.namespace, term.label_selector.as_ref());
        selector.add_own_labels(owner, Relation::In, term.match_label_keys.as_deref());
        selector.add_own_labels(owner, Relation::NotIn, term.mismatch_label_keys.as_deref());
        let listed = term.namespaces.clone().unwrap_or_default();
        let by_labels = term.namespace_selector.as_ref();
        if !listed.is_empty() || by_labels.is_some() {
            selector.scopes = vec![NamespaceScope {
                listed,
                selector: by_labels.map(|it| requirements(Some(it))),
            }];
        }
        selector
    }

    /// Selects the pods that count towards the constraint's skew.
    pub fn for_spread(constraint: &TopologySpreadConstraint, owner: &Pod) -> Self {
        let mut selector = Self::in_namespace(&owner.namespace, constraint.label_selector.as_ref());
        selector.add_own_labels(owner, Relation::In, constraint.match_label_keys.as_deref());
        selector.skips_deleted = true;
        // An empty selector matches every pod, and yet the scheduler counts none for it.
        if selector.labels.is_empty() {
            selector.labels.push(Requirement::never());
        }
        selector
    }

    /// A key that the owner lacks is passed over.
    fn add_own_labels(&mut self, owner: &Pod, relation: Relation, keys: Option<&[String]>) {
        for key in keys.unwrap_or_default() {
            if let Some(value) = owner.labels.get(key) {
                self.labels.push(Requirement::new(key, relation, value));
            }
        }
    }

    /// Selects the pods that both select.
    pub fn and(mut self, other: Self) -> Self {
        self.labels.extend(other.labels);
        self.scopes.extend(other.scopes);
        self.skips_deleted |= other.skips_deleted;
        self
    }

    pub fn selects(&self, pod: &Pod, workload: &Workload) -> bool {
        if self.skips_deleted && pod.deleted.is_some() {
            return false;
        }
        self.labels
            .iter()
            .all(|wanted| wanted.holds(pod.labels.get(&wanted.key)))
            && self
                .scopes
                .iter()
                .all(|scope| scope.covers(&pod.namespace, workload))
    }

    /// Yields lists of features. A pod that is selected has one feature of every list.
    pub fn anchors(&self) -> impl Iterator<Item = Vec<Feature>> {
        let by_label = self.labels.iter().filter_map(Requirement::anchor);
        by_label.chain(self.scopes.iter().filter_map(NamespaceScope::anchor))
    }
}

impl Requirement {
    fn new(key: &str, relation: Relation, value: &str) -> Self {
        Self {
            key: key.to_owned(),
            relation,
            values: vec![value.to_owned()],
        }
    }

    fn never() -> Self {
        Self {
            key: String::new(),
            relation: Relation::In,
            values: Vec::new(),
        }
    }

    fn holds(&self, label: Option<&String>) -> bool {
        self.relation.holds(label.map(String::as_str), &self.values)
    }

    fn anchor(&self) -> Option<Vec<Feature>> {
        let key = &self.key;
        match self.relation {
            Relation::In => Some(
                self.values
                    .iter()
                    .map(|it| Feature::label(key, it))
                    .collect(),
            ),
            Relation::Exists | Relation::Gt | Relation::Lt => Some(vec![Feature::key(key)]),
            Relation::NotIn | Relation::DoesNotExist => None,
        }
    }
}

impl NamespaceScope {
    fn only(namespace: &str) -> Self {
        Self {
            listed: vec![namespace.to_owned()],
            selector: None,
        }
    }

    fn covers(&self, namespace: &String, workload: &Workload) -> bool {
        if self.listed.contains(namespace) {
            return true;
        }
        let Some(selector) = &self.selector else {
            return false;
        };
        let labels = workload.namespaces.get(namespace);
        selector.iter().all(|wanted| {
            if wanted.key == NAMESPACE_NAME {
                wanted.holds(Some(namespace))
            } else {
                wanted.holds(labels.and_then(|labels| labels.get(&wanted.key)))
            }
        })
    }

    fn anchor(&self) -> Option<Vec<Feature>> {
        let mut names: Vec<_> = self.listed.iter().collect();
        if let Some(selector) = &self.selector {
            let by_name = selector
                .iter()
                .find(|it| it.key == NAMESPACE_NAME && it.relation == Relation::In)?;
            names.extend(&by_name.values);
        }
        Some(names.into_iter().map(|it| Feature::namespace(it)).collect())
    }
}

/// An absent selector matches nothing, and nor does one with an unknown operator.
fn requirements(selector: Option<&LabelSelector>) -> Vec<Requirement> {
    let Some(selector) = selector else {
        return vec![Requirement::never()];
    };
    let mut all = Vec::new();
    for (key, value) in selector.match_labels.iter().flatten() {
        all.push(Requirement::new(key, Relation::In, value));
    }
    for expression in selector.match_expressions.iter().flatten() {
        let Ok(relation) = expression.operator.parse() else {
            return vec![Requirement::never()];
        };
        all.push(Requirement {
            key: expression.key.clone(),
            relation,
            values: expression.values.clone().unwrap_or_default(),
        });
    }
    all
}
