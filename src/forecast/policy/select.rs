//! Selectors.

use std::collections::BTreeMap;

use super::Policy;
use crate::api::LabelRequirement;
use crate::model::selector::Relation;
use crate::model::{Cluster, Group, ObjectKey, PackedLabels};

/// A group, as a selector sees it.
pub struct Subject<'a> {
    pub key: &'a ObjectKey,
    pub group: &'a Group,
    pub cluster: Option<&'a Cluster>,
}

impl Policy {
    pub fn selects(&self, Subject { key, group, cluster }: &Subject<'_>) -> bool {
        let selector = &self.spec.selector;
        let allows = |names: &[String], name: &str| names.is_empty() || names.iter().any(|listed| listed == name);
        let class = cluster.and_then(|cluster| cluster.class.as_ref());
        let kinds = &selector.infrastructure_kinds;

        (self.is_cluster_wide() || self.key.namespace == key.namespace)
            && allows(&selector.namespaces, &key.namespace)
            && allows(&selector.names, &key.name)
            && allows(&selector.cluster_names, &group.cluster_name)
            && matches(&selector.match_labels, &selector.match_expressions, &group.labels)
            && selector.cluster_selector.as_ref().is_none_or(|wanted| {
                cluster.is_some_and(|cluster| matches(&wanted.match_labels, &wanted.match_expressions, &cluster.labels))
            })
            && selector.cluster_class.as_ref().is_none_or(|wanted| {
                class.is_some_and(|class| {
                    *class.name == wanted.name && allows(wanted.namespace.as_slice(), &class.namespace)
                })
            })
            && (kinds.is_empty() || group.infrastructure.iter().any(|r| kinds.iter().any(|kind| r.kind.is_named(kind))))
    }
}

fn matches(wanted: &BTreeMap<String, String>, requirements: &[LabelRequirement], labels: &PackedLabels) -> bool {
    wanted.iter().all(|(key, value)| labels.get(key) == Some(value))
        && requirements.iter().all(|requirement| holds(requirement, labels))
}

pub fn holds(requirement: &LabelRequirement, labels: &PackedLabels) -> bool {
    Relation::from(requirement.operator).holds(labels.get(&requirement.key), &requirement.values)
}
