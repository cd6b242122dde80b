//! A cohort is the groups that one topology entry's name makes in the Clusters of one ClusterClass.
//! The next Cluster's group will join them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::SpecParts;
use crate::model::text::quoted;
use crate::model::{NodeGroupKind, ObjectKey};
use crate::sizing::Inputs;

pub struct Cohort<'a> {
    class: &'a ObjectKey,
    kind: NodeGroupKind,
    entry: &'a str,
    /// Each member is given by its position among all the groups.
    pub members: Vec<usize>,
}

/// A policy for the whole cohort would also give bounds to a member that has none today.
#[derive(Debug, thiserror::Error)]
#[error(
    "a new Cluster of ClusterClass {class} gets no imported bounds for its entry {}, since only \
     some Clusters set both there. Give them in its topology, or in a policy of your own",
    quoted(entry)
)]
pub struct SomeLackBounds {
    class: ObjectKey,
    entry: String,
}

pub fn cohorts(groups: &[Inputs]) -> Vec<Cohort<'_>> {
    let mut members = BTreeMap::<_, Vec<usize>>::new();
    for (position, inputs) in groups.iter().enumerate() {
        let class = inputs
            .cluster
            .as_ref()
            .and_then(|cluster| cluster.class.as_ref());
        let entry = inputs.group.labels.get(inputs.key.kind.entry_label());
        if let (Some(class), Some(entry)) = (class, entry) {
            members
                .entry((class, inputs.key.kind.entry_label(), entry))
                .or_default()
                .push(position);
        }
    }
    members
        .into_iter()
        .map(|((class, _, entry), members)| Cohort {
            class,
            kind: groups[members[0]].key.kind,
            entry,
            members,
        })
        .collect()
}

impl Cohort<'_> {
    /// The names of the cohort's policies are made from this.
    pub fn title(&self, namespace: &str) -> String {
        let scope = if namespace.is_empty() {
            &self.class.namespace
        } else {
            namespace
        };
        format!("{scope}-{}-{}", self.class.name, self.entry)
    }

    /// `namespace` is the only one that was read. It is empty if all were.
    pub fn selector(&self, namespace: &str) -> Value {
        let mut selector = json!({
            "clusterClass": {"name": self.class.name, "namespace": self.class.namespace},
            "matchLabels": {self.kind.entry_label(): self.entry},
        });
        if !namespace.is_empty() {
            selector["namespaces"] = json!([namespace]);
        }
        selector
    }

    /// Takes from the members the parts that all of them have. The bounds count as one part,
    /// since half a pair is no use.
    pub fn take_common(&self, parts: &mut [SpecParts]) -> SpecParts {
        let mut common = SpecParts {
            private: BTreeSet::new(),
            ..parts[self.members[0]].clone()
        };
        for member in &self.members {
            let own = &parts[*member];
            common.shareable.retain(|part| own.shareable.contains(part));
            if own.bounds != common.bounds {
                common.bounds.clear();
            }
        }
        for member in &self.members {
            let own = &mut parts[*member];
            own.shareable
                .retain(|part| !common.shareable.contains(part));
            own.bounds.retain(|part| !common.bounds.contains(part));
        }
        common
    }

    /// Picks the commonest of the bounds that the members have left, for a new Cluster to get.
    /// The list is empty if they have none left.
    pub fn usual_bounds(&self, parts: &[SpecParts]) -> Result<Vec<String>, SomeLackBounds> {
        let mut counts = BTreeMap::<_, usize>::new();
        for member in &self.members {
            *counts.entry(&parts[*member].bounds).or_default() += 1;
        }
        let has_any = counts.keys().any(|bounds| !bounds.is_empty());
        if has_any && counts.keys().any(|bounds| bounds.len() < 2) {
            return Err(SomeLackBounds {
                class: self.class.clone(),
                entry: self.entry.to_owned(),
            });
        }
        match counts.into_iter().max_by_key(|(_, count)| *count) {
            Some((bounds, _)) => Ok(bounds.iter().cloned().collect()),
            None => Ok(Vec::new()),
        }
    }
}
