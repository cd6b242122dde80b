//! Settings on which the kubelet exits, so that no node would join. The flags were tried on kubelet 1.34.

use serde_json::Value;

use crate::model::json::{Json, scalar_text};
use crate::model::text::{looks_like_placeholder, without_placeholders};
use crate::model::{Facts, Provenance, Threshold, label};

const RESERVABLE: [&str; 4] = ["cpu", "memory", "ephemeral-storage", "pid"];
const EVICTION_SIGNALS: [&str; 9] = [
    "memory.available",
    "allocatableMemory.available",
    "nodefs.available",
    "nodefs.inodesFree",
    "imagefs.available",
    "imagefs.inodesFree",
    "containerfs.available",
    "containerfs.inodesFree",
    "pid.available",
];

/// Whether the kubelet gets this very text, and not something that is put in its place at boot.
pub fn is_literal(value: &Value) -> bool {
    scalar_text(value).is_some_and(|text| !looks_like_placeholder(&text))
}

pub fn check_taints(taints: &Value, from: &Provenance, facts: &mut Facts) {
    let flag = without_placeholders(taints.text(""));
    let mut entries = flag
        .split(',')
        .map(str::trim)
        .filter(|entry| !entry.is_empty() && !looks_like_placeholder(entry));
    if entries.any(|entry| label::parse_taint(entry).is_none()) {
        facts.refused(
            format_args!("{from} has an invalid taint"),
            "Write each as key=value:Effect or key:Effect",
        );
    }
}

pub fn check_map<'a>(
    entries: impl Iterator<Item = (&'a String, &'a String)>,
    is_eviction: bool,
    from: &Provenance,
    facts: &mut Facts,
) {
    let (keys, example) = if is_eviction {
        (&EVICTION_SIGNALS[..], "memory.available<500Mi")
    } else {
        (&RESERVABLE[..], "memory=500Mi")
    };
    for (key, value) in entries
        .filter(|(key, value)| !looks_like_placeholder(key) && !looks_like_placeholder(value))
    {
        let is_amount = Threshold::parse(value)
            .is_some_and(|amount| is_eviction || matches!(amount, Threshold::Fixed(_)));
        if !keys.contains(&key.as_str()) {
            let remedy = format!(
                "Write entries such as {example}, for any of {}",
                keys.join(", ")
            );
            facts.refused(
                format_args!("{from} has an entry that the kubelet does not know"),
                remedy,
            );
        } else if !is_amount {
            facts.refused(
                format_args!("The {key} of {from} is not a valid amount"),
                format_args!("Write it as in {example}"),
            );
        }
    }
}
