//! What someone's own `labels` and `taints` annotations know, and the forecast does not.

use serde_json::json;

use crate::model::annotation::{Annotations, Key};
use crate::model::text::{clipped, joined};
use crate::model::{Code, Finding, Group, label};

/// A label's key, or a taint's key and effect.
fn identity(entry: &str) -> (&str, &str) {
    let (rest, effect) = entry.trim().rsplit_once(':').unwrap_or((entry.trim(), ""));
    (rest.split('=').next().unwrap_or(rest), effect)
}

/// The entries that taking the annotation over would drop.
pub fn lost<'a>(group: &'a Group, key: Key, forecast: &Annotations) -> Vec<&'a str> {
    let theirs =
        group.annotation(key).filter(|annotation| !annotation.is_ours && matches!(key, Key::Labels | Key::Taints));
    let Some(theirs) = theirs else { return Vec::new() };
    let known: Vec<_> = forecast.get(&key).into_iter().flat_map(|list| list.split(',')).map(identity).collect();
    theirs.value.split(',').filter(|entry| entry.contains(['=', ':']) && !known.contains(&identity(entry))).collect()
}

pub fn findings(group: &Group, forecast: &Annotations) -> impl Iterator<Item = Finding> {
    [Key::Labels, Key::Taints].into_iter().filter_map(|key| {
        let lost = lost(group, key, forecast);
        let entries = match key {
            Key::Labels => lost.iter().flat_map(|entry| label::parse_labels(entry.trim())).collect(),
            _ => json!(lost.iter().filter_map(|entry| label::parse_taint(entry.trim())).collect::<Vec<_>>()),
        };
        let (name, keys) = (key.short_name(), clipped(&joined(lost.iter().map(|entry| identity(entry).0), ", "), 200));
        let what = format!("The {name} annotation has {keys}, which the forecast lacks, so adopt leaves it alone");
        let remedy = format!(
            "Add node.{name}: {} to a policy, as nodecast import policies does, or delete those entries",
            clipped(&entries.to_string(), 400)
        );
        let is_startup = |entry: &&str| key == Key::Taints && label::is_startup_taint(identity(entry).0);
        let remedy = match lost.iter().copied().find(is_startup) {
            Some(entry) => format!(
                "Delete {} from it: that taint goes after boot, and keeps pods from waking the group",
                identity(entry).0
            ),
            None => remedy,
        };
        (!lost.is_empty()).then(|| Finding::new(Code::AdoptionWouldLose, what, remedy))
    })
}
