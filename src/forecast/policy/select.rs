//! Selectors.

use std::collections::BTreeMap;

use super::Policy;
use crate::api::{ClassSelector, LabelRequirement};
use crate::model::selector::Relation;
use crate::model::{Cluster, Group, ObjectKey, PackedLabels};

/// A group, as a selector sees it.
pub struct PolicySubject<'a> {
    pub key: &'a ObjectKey,
    pub group: &'a Group,
    pub cluster: Option<&'a Cluster>,
}

impl Policy {
    pub fn selects(
        &self,
        PolicySubject {
            key,
            group,
            cluster,
        }: &PolicySubject<'_>,
    ) -> bool {
        let selector = &self.spec.selector;
        let class = cluster.and_then(|cluster| cluster.class.as_ref());

        (self.is_cluster_wide() || self.key.namespace == key.namespace)
            && allows(&selector.namespaces, &key.namespace)
            && allows(&selector.names, &key.name)
            && allows(&selector.cluster_names, &group.cluster_name)
            && matches(
                &selector.match_labels,
                &selector.match_expressions,
                &group.labels,
            )
            && selector.cluster_selector.as_ref().is_none_or(|wanted| {
                cluster.is_some_and(|cluster| {
                    matches(
                        &wanted.match_labels,
                        &wanted.match_expressions,
                        &cluster.labels,
                    )
                })
            })
            && selector
                .cluster_class
                .as_ref()
                .is_none_or(|wanted| class.is_some_and(|class| is_class(wanted, class)))
            && selector.infrastructure_kinds.as_ref().is_none_or(|kinds| {
                group
                    .infrastructure
                    .iter()
                    .any(|reference| kinds.iter().any(|kind| reference.kind.is_named(kind)))
            })
    }
}

/// A list that is left out allows every name, and one that is empty allows none.
fn allows(names: &Option<Vec<String>>, name: &str) -> bool {
    names
        .as_ref()
        .is_none_or(|names| names.iter().any(|listed| listed == name))
}

fn is_class(wanted: &ClassSelector, class: &ObjectKey) -> bool {
    *class.name == wanted.name
        && wanted
            .namespace
            .as_ref()
            .is_none_or(|namespace| **namespace == *class.namespace)
}

fn matches(
    wanted: &BTreeMap<String, String>,
    requirements: &Option<Vec<LabelRequirement>>,
    labels: &PackedLabels,
) -> bool {
    wanted
        .iter()
        .all(|(key, value)| labels.get(key) == Some(value))
        && requirements.as_ref().is_none_or(|requirements| {
            !requirements.is_empty()
                && requirements
                    .iter()
                    .all(|requirement| holds(requirement, labels))
        })
}

fn holds(requirement: &LabelRequirement, labels: &PackedLabels) -> bool {
    Relation::from(requirement.operator).holds(labels.get(&requirement.key), &requirement.values)
}
