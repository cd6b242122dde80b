//! ClusterSizingPolicies, filed under what their selectors name, so that a group meets only those that may select it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::{Policy, PolicySubject};
use crate::api::{LabelRequirement, Operator, Selector};
use crate::model::json;

/// The most places that one policy is filed in. Namespaces multiply them.
const MAX_PLACES: usize = 2000;

/// Something that a group has, and that a selector can demand.
#[derive(Clone, Copy, Hash)]
enum Trait<'a> {
    Any,
    Name(&'a str),
    ClusterName(&'a str),
    Class(&'a str),
    Label(&'a str, &'a str),
    ClusterLabel(&'a str, &'a str),
}

/// By a hash of a namespace, which is empty for all, and a trait. A collision costs only a needless look at a policy.
#[derive(Default)]
pub struct PolicyIndex(HashMap<u64, Vec<Arc<Policy>>>);

impl PolicyIndex {
    /// Each part of a selector must match, so any one will do. It takes the one that the fewest others share.
    pub fn insert(&mut self, policy: &Arc<Policy>) {
        let crowd = |places: &Vec<u64>| {
            places
                .iter()
                .filter_map(|place| self.0.get(place))
                .map(Vec::len)
                .max()
        };
        for place in choices(&policy.spec.selector)
            .into_iter()
            .min_by_key(crowd)
            .unwrap_or_default()
        {
            self.0
                .entry(place)
                .or_insert_with(|| Vec::with_capacity(1))
                .push(policy.clone());
        }
    }

    pub fn remove(&mut self, policy: &Policy) {
        for place in choices(&policy.spec.selector).into_iter().flatten() {
            let Some(filed) = self.0.get_mut(&place) else {
                continue;
            };
            filed.retain(|other| other.key != policy.key);
            if filed.is_empty() {
                self.0.remove(&place);
            }
        }
    }

    /// In the order of their names.
    pub fn selecting(&self, subject: &PolicySubject<'_>) -> Vec<&Arc<Policy>> {
        let PolicySubject {
            key,
            group,
            cluster,
        } = subject;
        let mut traits = vec![
            Trait::Any,
            Trait::Name(&key.name),
            Trait::ClusterName(&group.cluster_name),
        ];
        traits.extend(
            group
                .labels
                .iter()
                .map(|(key, value)| Trait::Label(key, value)),
        );
        if let Some(cluster) = cluster {
            traits.extend(cluster.class.iter().map(|class| Trait::Class(&class.name)));
            traits.extend(
                cluster
                    .labels
                    .iter()
                    .map(|(key, value)| Trait::ClusterLabel(key, value)),
            );
        }
        let places = places(&["", &key.namespace], &traits);
        let mut found: Vec<_> = places
            .iter()
            .filter_map(|place| self.0.get(place))
            .flatten()
            .collect();
        found.retain(|policy| policy.selects(subject));
        found.sort_by_key(|policy| &policy.key);
        found.dedup_by_key(|policy| &policy.key);
        found
    }
}

/// Each is a set of places, in one of which every group that the selector takes will look.
fn choices(selector: &Selector) -> Vec<Vec<u64>> {
    let mut demands: Vec<Vec<Trait<'_>>> = vec![
        selector
            .names
            .iter()
            .flatten()
            .map(|name| Trait::Name(name))
            .collect(),
        selector
            .cluster_names
            .iter()
            .flatten()
            .map(|name| Trait::ClusterName(name))
            .collect(),
        selector
            .cluster_class
            .iter()
            .map(|class| Trait::Class(&class.name))
            .collect(),
    ];
    demands.extend(label_demands(
        &selector.match_labels,
        &selector.match_expressions,
        Trait::Label,
    ));
    if let Some(cluster) = &selector.cluster_selector {
        demands.extend(label_demands(
            &cluster.match_labels,
            &cluster.match_expressions,
            Trait::ClusterLabel,
        ));
    }
    demands.retain(|traits| !traits.is_empty());
    if demands.is_empty() {
        demands.push(vec![Trait::Any]);
    }
    let namespaces: Vec<_> = selector
        .namespaces
        .iter()
        .flatten()
        .map(String::as_str)
        .collect();
    let choice = |traits: &Vec<Trait<'_>>| match namespaces.len() * traits.len() {
        1..=MAX_PLACES => places(&namespaces, traits),
        _ => places(&[""], traits),
    };
    demands.iter().map(choice).collect()
}

fn label_demands<'a>(
    labels: &'a BTreeMap<String, String>,
    requirements: &'a Option<Vec<LabelRequirement>>,
    label: fn(&'a str, &'a str) -> Trait<'a>,
) -> Vec<Vec<Trait<'a>>> {
    let mut demands: Vec<_> = labels
        .iter()
        .map(|(key, value)| vec![label(key, value)])
        .collect();
    for requirement in requirements
        .iter()
        .flatten()
        .filter(|requirement| requirement.operator == Operator::In)
    {
        demands.push(
            requirement
                .values
                .iter()
                .map(|value| label(&requirement.key, value))
                .collect(),
        );
    }
    demands
}

fn places(namespaces: &[&str], traits: &[Trait<'_>]) -> Vec<u64> {
    namespaces
        .iter()
        .flat_map(|namespace| {
            traits
                .iter()
                .map(move |one| json::fingerprint(&(namespace, one)))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};
    use serde_json::json;

    use super::*;
    use crate::model::testing::{seeded, yaml};
    use crate::model::{Cluster, Group, NodeGroupKind, ObjectKey};

    const PARTS: [&str; 8] = [
        "names: [a, b]",
        "namespaces: [a, c]",
        "clusterNames: [b]",
        "clusterClass: {name: a}",
        "matchLabels: {k: a}",
        "matchExpressions: [{key: k, operator: In, values: [b, a]}, {key: j, operator: NotIn, values: [a]}]",
        "clusterSelector: {matchLabels: {k: b}}",
        "infrastructureKinds: []",
    ];

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn it_finds_what_asking_every_policy_would(
            selectors in prop::collection::vec((subsequence(&PARTS[..], 0..4), any::<bool>()), 0..12),
            [namespace, name, cluster, class, label, cluster_label] in [(); 6].map(|()| select(&["a", "b", "c"][..])),
        ) {
            let (mut index, mut kept) = (PolicyIndex::default(), Vec::new());
            for (position, (parts, is_removed)) in selectors.iter().enumerate() {
                let text = format!("{{metadata: {{name: p{position:02}}}, spec: {{selector: {{{}}}}}}}", parts.join(", "));
                let policy = Arc::new(Policy::read(&yaml(&text)));
                index.insert(&policy);
                if *is_removed { index.remove(&policy) } else { kept.push(policy) }
            }
            let group = json!({"metadata": {"labels": {"k": label}}, "spec": {"clusterName": cluster}});
            let cluster = json!({"metadata": {"labels": {"k": cluster_label}}, "spec": {"topology": {"class": class}}});
            let (group, cluster) = (Group::read(NodeGroupKind::Deployment, &group).unwrap(), Cluster::read(&cluster));
            let subject = PolicySubject { key: &ObjectKey::new(namespace, name), group: &group, cluster: Some(&cluster) };
            prop_assert_eq!(index.selecting(&subject), kept.iter().filter(|policy| policy.selects(&subject)).collect::<Vec<_>>());
        }
    }
}
