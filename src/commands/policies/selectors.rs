//! Selectors that take just the given groups, by their names.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::forecast::policy::Policy;
use crate::sizing::Inputs;

/// A selector may list no more names than this.
const MAX_NAMES: usize = 1000;

pub struct Selectors<'a> {
    /// These are the groups that a selector can reach with a namespace and a name. Each group is
    /// listed under its own name and under its Cluster's.
    neighbours: BTreeMap<(&'a str, &'a str), Vec<&'a Inputs>>,
}

impl<'a> Selectors<'a> {
    pub fn among(groups: &'a [Inputs]) -> Self {
        let mut neighbours = BTreeMap::<_, Vec<_>>::new();
        for inputs in groups {
            for name in [&*inputs.key.object.name, &*inputs.group.cluster_name] {
                neighbours
                    .entry((&*inputs.key.object.namespace, name))
                    .or_default()
                    .push(inputs);
            }
        }
        Self { neighbours }
    }

    /// Makes selectors that together take just these groups. If one cannot, the groups are split.
    pub fn taking(&self, members: &[&Inputs], warnings: &mut BTreeSet<String>) -> Vec<Value> {
        if members.len() <= MAX_NAMES {
            let mut selector = by_names(members);
            if self.is_exact(&selector, members) {
                return vec![selector];
            }
            if let Some(kinds) = infrastructure_kinds(members) {
                selector["infrastructureKinds"] = json!(kinds);
                if self.is_exact(&selector, members) {
                    return vec![selector];
                }
            }
        }
        if let [only] = members {
            warnings.insert(format!(
                "{} is left out: no selector tells it from another group of its name.",
                only.key
            ));
            return Vec::new();
        }
        let mut parts: Vec<_> = members
            .chunk_by(|a, b| a.key.object.namespace == b.key.object.namespace)
            .collect();
        if parts.len() == 1 {
            parts = members.chunks(members.len().div_ceil(2)).collect();
        }
        parts
            .into_iter()
            .flat_map(|part| self.taking(part, warnings))
            .collect()
    }

    /// Whether the selector takes all the members, and no other group.
    fn is_exact(&self, selector: &Value, members: &[&Inputs]) -> bool {
        let policy = Policy::read(&json!({"spec": {"selector": selector}}));
        let keys: BTreeSet<_> = members.iter().map(|inputs| &inputs.key).collect();
        let selector = &policy.spec.selector;
        for namespace in selector.namespaces.iter().flatten() {
            for name in selector
                .names
                .iter()
                .chain(&selector.cluster_names)
                .flatten()
            {
                let reached = self.neighbours.get(&(namespace.as_str(), name.as_str()));
                for inputs in reached.into_iter().flatten() {
                    if !keys.contains(&inputs.key) && policy.selects(&inputs.subject()) {
                        return false;
                    }
                }
            }
        }
        members
            .iter()
            .all(|inputs| policy.selects(&inputs.subject()))
    }
}

fn by_names(members: &[&Inputs]) -> Value {
    let namespaces = distinct(members, |inputs| &inputs.key.object.namespace);
    let label = members
        .first()
        .map_or("", |inputs| inputs.key.kind.entry_label());
    let entries: Option<BTreeSet<_>> = members
        .iter()
        .map(|inputs| inputs.group.labels.get(label))
        .collect();
    match entries {
        // A topology's groups have generated names, so they go by their Cluster and entry.
        Some(entries) => json!({
            "namespaces": namespaces,
            "clusterNames": distinct(members, |inputs| &inputs.group.cluster_name),
            "matchExpressions": [{"key": label, "operator": "In", "values": entries}],
        }),
        None => json!({
            "namespaces": namespaces,
            "names": distinct(members, |inputs| &inputs.key.object.name),
        }),
    }
}

fn distinct<'a>(members: &[&'a Inputs], field: fn(&Inputs) -> &str) -> BTreeSet<&'a str> {
    members.iter().map(|inputs| field(inputs)).collect()
}

/// Returns `None` if a member has no infrastructure reference.
fn infrastructure_kinds<'a>(members: &[&'a Inputs]) -> Option<BTreeSet<&'a str>> {
    members
        .iter()
        .map(|inputs| Some(inputs.group.infrastructure.as_ref()?.kind.kind()))
        .collect()
}
