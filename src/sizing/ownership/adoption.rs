//! What someone's own annotations know, and the forecast does not. `adopt` leaves such an annotation alone.

use serde_json::json;

use super::entry;
use crate::api::Source;
use crate::model::annotation::Key;
use crate::model::text::{clipped, joined};
use crate::model::{Code, Finding, Group, label};
use crate::sizing::capacity::Capacity;

/// The entries that taking the annotation over would drop, or replace with an assumption.
pub fn lost<'a>(group: &'a Group, key: Key, capacity: &Capacity) -> Vec<&'a str> {
    let theirs = group.annotation(key).filter(|annotation| !annotation.is_ours);
    let (Some(theirs), Some(forecast), Some(node)) = (theirs, &capacity.annotations, &capacity.node) else {
        return Vec::new();
    };
    let forecast = forecast.get(&key).map(|value| entry::entries(key, value)).unwrap_or_default();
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

pub fn findings(group: &Group, capacity: &Capacity) -> impl Iterator<Item = Finding> {
    [Key::Labels, Key::Taints].into_iter().filter_map(|key| finding(key, &lost(group, key, capacity)))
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
        let remedy =
            format!("Delete {taint} from it: that taint goes after boot, and keeps pods from waking the group");
        return Some(Finding::new(Code::AdoptionWouldLose, what, remedy));
    }
    let entries = match key {
        Key::Labels => lost.iter().flat_map(|text| label::parse_labels(text)).collect(),
        _ => json!(lost.iter().filter_map(|text| label::parse_taint(text)).collect::<Vec<_>>()),
    };
    let remedy = format!(
        "Add node.{name}: {} to a policy, as nodecast import policies does, or delete those entries",
        clipped(&entries.to_string(), 400)
    );
    Some(Finding::new(Code::AdoptionWouldLose, what, remedy))
}
