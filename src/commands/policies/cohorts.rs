//! The groups that one entry name makes in the Clusters of one ClusterClass. The next Cluster's group will join them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::Wishes;
use crate::model::text::quoted;
use crate::model::{NodeGroupKind, ObjectKey};
use crate::sizing::Inputs;

pub struct Cohort<'a> {
    class: &'a ObjectKey,
    kind: NodeGroupKind,
    entry: &'a str,
    /// Positions among all the groups.
    pub members: Vec<usize>,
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
    let cohort = |((class, _, entry), members): (_, Vec<usize>)| Cohort {
        class,
        kind: groups[members[0]].key.kind,
        entry,
        members,
    };
    members.into_iter().map(cohort).collect()
}

impl Cohort<'_> {
    /// For the names of its policies.
    pub fn title(&self, namespace: &str) -> String {
        let scope = if namespace.is_empty() {
            &self.class.namespace
        } else {
            namespace
        };
        format!("{scope}-{}-{}", self.class.name, self.entry)
    }

    /// `namespace` is the only one that was read, or empty.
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

    /// Takes from the members the wishes that all of them have. The bounds count as one, since half a pair is no use.
    pub fn take_common(&self, wishes: &mut [Wishes]) -> Wishes {
        let mut common = Wishes {
            own: BTreeSet::new(),
            ..wishes[self.members[0]].clone()
        };
        for member in &self.members {
            common
                .others
                .retain(|wish| wishes[*member].others.contains(wish));
            if wishes[*member].bounds != common.bounds {
                common.bounds.clear();
            }
        }
        for member in &self.members {
            let own = &mut wishes[*member];
            own.others.retain(|wish| !common.others.contains(wish));
            own.bounds.retain(|wish| !common.bounds.contains(wish));
        }
        common
    }

    /// Where the members' bounds differ, the commonest, for a new Cluster. The error says why it gets none.
    pub fn usual_bounds(&self, wishes: &[Wishes]) -> Result<Option<BTreeSet<String>>, String> {
        let mut counts = BTreeMap::<_, usize>::new();
        self.members
            .iter()
            .for_each(|member| *counts.entry(&wishes[*member].bounds).or_default() += 1);
        if counts.keys().all(|bounds| bounds.is_empty()) {
            return Ok(None);
        }
        // A policy for the whole cohort would also give bounds to a member that has none today.
        if counts.keys().any(|bounds| bounds.len() < 2) {
            return Err(format!(
                "a new Cluster of ClusterClass {} gets no imported bounds for its entry {}, since only some Clusters set \
                 both there. Give them in its topology, or in a policy of your own",
                self.class,
                quoted(self.entry)
            ));
        }
        Ok(counts
            .into_iter()
            .max_by_key(|(_, count)| *count)
            .map(|(bounds, _)| bounds.clone()))
    }
}
