//! Selectors that take just the given groups, by their names.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::forecast::policy::Policy;
use crate::model::json;
use crate::sizing::Inputs;

/// Of the names in a selector.
const MAX_NAMES: usize = 1000;

pub struct Selectors<'a> {
    /// By namespace and name, and by namespace and Cluster: all that a selector with such a name can reach.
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

    /// Selectors that together take just these groups: one if it can, and else one for each part.
    pub fn taking(&self, members: &[&Inputs], warnings: &mut BTreeSet<String>) -> Vec<Value> {
        if members.len() <= MAX_NAMES {
            let mut candidates = [false, true]
                .into_iter()
                .map(|with_kinds| selector(members, with_kinds));
            if let Some(selector) = candidates.find(|selector| self.is_exact(selector, members)) {
                return vec![selector];
            }
        }
        if let [only] = members {
            warnings.insert(format!(
                "{} is left out: no selector tells it from another group of its name",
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

    fn is_exact(&self, selector: &Value, members: &[&Inputs]) -> bool {
        let policy = Policy::read(&json!({"spec": {"selector": selector}}));
        let selects = |inputs: &Inputs| policy.selects(&inputs.subject());
        let keys: BTreeSet<_> = members.iter().map(|inputs| &inputs.key).collect();
        let selector = &policy.spec.selector;
        for namespace in selector.namespaces.iter().flatten() {
            for name in selector
                .names
                .iter()
                .chain(&selector.cluster_names)
                .flatten()
            {
                let mut reached = self
                    .neighbours
                    .get(&(namespace.as_str(), name.as_str()))
                    .into_iter()
                    .flatten();
                if reached.any(|inputs| selects(inputs) && !keys.contains(&inputs.key)) {
                    return false;
                }
            }
        }
        members.iter().all(|inputs| selects(inputs))
    }
}

fn selector(members: &[&Inputs], with_kinds: bool) -> Value {
    let each = |field: &dyn Fn(&Inputs) -> Option<String>| {
        members
            .iter()
            .map(|inputs| field(inputs))
            .collect::<Option<BTreeSet<_>>>()
    };
    let label = members
        .first()
        .map_or("", |inputs| inputs.key.kind.entry_label());
    let mut selector =
        json!({"namespaces": each(&|inputs| Some(inputs.key.object.namespace.to_string()))});
    // A topology's groups have generated names.
    match each(&|inputs| inputs.group.labels.get(label).map(str::to_owned)) {
        Some(entries) => {
            selector["clusterNames"] =
                json!(each(&|inputs| Some(inputs.group.cluster_name.to_string())));
            selector["matchExpressions"] =
                json!([{"key": label, "operator": "In", "values": entries}]);
        }
        None => selector["names"] = json!(each(&|inputs| Some(inputs.key.object.name.to_string()))),
    }
    if with_kinds {
        selector["infrastructureKinds"] = json!(each(&|inputs| Some(
            inputs.group.infrastructure.as_ref()?.kind.kind().to_owned()
        )));
    }
    json::drop_nulls(&mut selector);
    selector
}
