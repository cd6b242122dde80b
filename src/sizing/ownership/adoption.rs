//! Adoption loses nothing: it leaves an annotation that knows more than the forecast, and keeps the values that it replaces.

use serde_json::json;

use super::entry;
use crate::api::Source;
use crate::model::annotation::{Annotations, Key};
use crate::model::managed::FIELD_MANAGER;
use crate::model::originals::Originals;
use crate::model::program::PROGRAM;
use crate::model::text::{clipped, joined};
use crate::model::{Code, Finding, Group, label};
use crate::sizing::capacity::Capacity;

/// The entries that taking the annotation over would drop, or replace with an assumption.
pub fn lost<'a>(group: &'a Group, key: Key, capacity: &Capacity) -> Vec<&'a str> {
    let theirs = group
        .annotation(key)
        .filter(|annotation| !annotation.is_ours);
    let (Some(theirs), Some(forecast), Some(node)) =
        (theirs, &capacity.annotations, &capacity.node)
    else {
        return Vec::new();
    };
    let forecast = forecast
        .get(&key)
        .map(|value| entry::entries(key, value))
        .unwrap_or_default();
    let mut lost = Vec::new();
    for (name, text) in entry::entries(key, &theirs.value) {
        let is_lost = match forecast.get(&name) {
            None => !name.is_empty(),
            Some(own) => *own != text && entry::source(node, key, &name) == Some(Source::Assumed),
        };
        if is_lost {
            lost.push(text);
        }
    }
    lost
}

/// The values to keep once nodecast owns `owned`. If someone sets an adopted annotation again, their later value counts.
pub fn originals(group: &Group, owned: &Annotations) -> Originals {
    let mut originals = group.originals();
    for theirs in group.annotations.iter().filter(|it| !it.is_ours) {
        let is_new = match originals.get(&theirs.key) {
            // Nobody has set a value anew that nodecast still holds. Only the record of it was lost.
            Some(Some(_)) => !theirs.managers.iter().any(|it| it == FIELD_MANAGER),
            _ => owned.contains_key(&theirs.key),
        };
        if is_new {
            originals.insert(theirs.key, Some(theirs.value.to_string()));
        }
    }
    originals
}

/// What Remove leaves or puts back, of the annotations that nodecast owns or has adopted.
pub fn given_back(group: &Group) -> Annotations {
    let own = group.own_values();
    let mut given_back = Annotations::new();
    for (key, original) in group.originals() {
        // Without another manager, nobody has set it anew. Only the record of it was lost.
        let is_untouched = group
            .annotation(key)
            .is_none_or(|annotation| annotation.is_ours || !annotation.has_other_manager);
        if is_untouched && let Some(value) = original.or(own.get(&key).cloned()) {
            given_back.insert(key, value);
        }
    }
    given_back.extend(group.values(|annotation| annotation.is_claimed));
    given_back
}

pub fn findings(group: &Group, capacity: &Capacity) -> impl Iterator<Item = Finding> {
    [Key::Labels, Key::Taints]
        .into_iter()
        .filter_map(|key| finding(key, &lost(group, key, capacity)))
}

fn finding(key: Key, lost: &[&str]) -> Option<Finding> {
    if lost.is_empty() {
        return None;
    }
    let name = key.short_name();
    let keys: Vec<_> = lost.iter().map(|text| entry::key_of(text)).collect();
    let what = format!(
        "The {name} annotation has {}, which the forecast lacks, so adopt leaves it alone",
        clipped(&joined(&keys, ", "), 200)
    );
    if key == Key::Taints
        && let Some(taint) = keys.iter().find(|taint| label::is_startup_taint(taint))
    {
        let remedy = format!(
            "Delete {taint} from it: that taint goes after boot, and keeps pods from waking the group"
        );
        return Some(Finding::new(Code::AdoptionWouldLose, what, remedy));
    }
    let entries = match key {
        Key::Labels => lost
            .iter()
            .flat_map(|text| label::parse_labels(text))
            .collect(),
        _ => json!(
            lost.iter()
                .filter_map(|text| label::parse_taint(text))
                .collect::<Vec<_>>()
        ),
    };
    let remedy = format!(
        "Add node.{name}: {} to a policy, as {PROGRAM} import policies does, or delete those entries",
        clipped(&entries.to_string(), 400)
    );
    Some(Finding::new(Code::AdoptionWouldLose, what, remedy))
}
