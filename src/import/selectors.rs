//! Selectors that take just the given groups, by their names.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::model::json;
use crate::policy::Policy;
use crate::sizing::Inputs;

/// Of the names in a selector.
const MOST_NAMES: usize = 1000;

/// Selectors that together take just these groups: one if it can, and else one for each part.
pub fn selectors(members: &[&Inputs], all: &[Inputs], warnings: &mut BTreeSet<String>) -> Vec<Value> {
    let keys: BTreeSet<_> = members.iter().map(|inputs| &inputs.key).collect();
    let is_exact = |selector: &Value| {
        let policy = Policy::read(&json!({"spec": {"selector": selector}}));
        all.iter().all(|inputs| policy.selects(&inputs.subject()) == keys.contains(&inputs.key))
    };
    if let Some(selector) = [false, true]
        .map(|with_kinds| selector(members, with_kinds))
        .into_iter()
        .find(|selector| members.len() <= MOST_NAMES && is_exact(selector))
    {
        return vec![selector];
    }
    let parts: Vec<_> = members.chunk_by(|a, b| a.key.object.namespace == b.key.object.namespace).collect();
    let parts = match (members, parts.len()) {
        ([only], _) => {
            warnings.insert(format!("{} is left out: no selector tells it from another group of its name", only.key));
            return Vec::new();
        }
        (_, 1) => members.chunks(members.len().div_ceil(2)).collect(),
        _ => parts,
    };
    parts.into_iter().flat_map(|part| selectors(part, all, warnings)).collect()
}

fn selector(members: &[&Inputs], with_kinds: bool) -> Value {
    let each = |field: &dyn Fn(&Inputs) -> Option<String>| {
        members.iter().map(|inputs| field(inputs)).collect::<Option<BTreeSet<_>>>()
    };
    let label = members.first().map_or("", |inputs| inputs.key.kind.entry_label());
    let mut selector = json!({"namespaces": each(&|inputs| Some(inputs.key.object.namespace.to_string()))});
    // A topology's groups have generated names.
    match each(&|inputs| inputs.group.labels.get(label).map(str::to_owned)) {
        Some(entries) => {
            selector["clusterNames"] = json!(each(&|inputs| Some(inputs.group.cluster_name.to_string())));
            selector["matchExpressions"] = json!([{"key": label, "operator": "In", "values": entries}]);
        }
        None => selector["names"] = json!(each(&|inputs| Some(inputs.key.object.name.to_string()))),
    }
    if with_kinds {
        selector["infrastructureKinds"] =
            json!(each(&|inputs| Some(inputs.group.infrastructure.as_ref()?.kind.kind().to_owned())));
    }
    json::drop_nulls(&mut selector);
    selector
}
