//! The fields that an installed CRD lacks, because it came with an older release. The server drops them from every write.

use serde_json::Value;

use super::definition;

/// A path of field names, in which none stands for every item of a list or a map.
#[derive(Clone, Debug, PartialEq)]
pub struct PrunedField(Vec<Option<String>>);

const SCHEMA: &str = "/spec/versions/0/schema/openAPIV3Schema";

/// Empty for any CRD but nodecast's own.
pub fn pruned_fields(installed: &Value) -> Vec<PrunedField> {
    let mut pruned = Vec::new();
    if installed["spec"]["group"] == super::GROUP
        && let Some(kind) = installed["spec"]["names"]["kind"].as_str()
        && let Some(own) = definition(kind)
        && let (Some(own), Some(installed)) = (own.pointer(SCHEMA), installed.pointer(SCHEMA))
    {
        compare(own, installed, &mut Vec::new(), &mut pruned);
    }
    pruned
}

fn compare(
    own: &Value,
    installed: &Value,
    path: &mut Vec<Option<String>>,
    pruned: &mut Vec<PrunedField>,
) {
    let named = own["properties"].as_object().into_iter().flatten();
    let named =
        named.map(|(name, field)| (Some(name.clone()), field, &installed["properties"][name]));
    let others =
        ["items", "additionalProperties"].map(|keyword| (None, &own[keyword], &installed[keyword]));
    for (step, own_field, installed_field) in named
        .chain(others)
        .filter(|(_, field, _)| field.is_object())
    {
        path.push(step);
        if installed_field.is_object() {
            compare(own_field, installed_field, path, pruned);
        } else if installed["x-kubernetes-preserve-unknown-fields"] != true {
            pruned.push(PrunedField(path.clone()));
        }
        path.pop();
    }
}

/// Leaves of a status what the server would store.
pub fn prune_status(status: &mut Value, pruned: &[PrunedField]) {
    for PrunedField(path) in pruned
        .iter()
        .filter(|field| field.0[0].as_deref() == Some("status"))
    {
        remove(status, &path[1..]);
    }
}

fn remove(value: &mut Value, path: &[Option<String>]) {
    match (value, path) {
        (Value::Object(fields), [Some(name)]) => drop(fields.remove(name)),
        (Value::Object(fields), [Some(name), rest @ ..]) => fields
            .get_mut(name)
            .into_iter()
            .for_each(|field| remove(field, rest)),
        (Value::Object(fields), [None, rest @ ..]) => {
            fields.values_mut().for_each(|field| remove(field, rest))
        }
        (Value::Array(items), [None, rest @ ..]) => {
            items.iter_mut().for_each(|item| remove(item, rest))
        }
        _ => {}
    }
}
