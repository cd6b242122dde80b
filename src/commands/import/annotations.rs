//! What a group's hand-written annotations say, and its forecast and policies do not.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde_json::{Value, json};

use crate::api::{Source, Taint};
use crate::autoscaler::annotations::{amount, parse_bounds};
use crate::forecast::policy;
use crate::model::annotation::{Annotations, Key};
use crate::model::{label, resource};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::Observer;

/// Turns the annotations into parts of a policy's spec. Each part has the key that it comes from.
pub fn as_parts(
    inputs: &Inputs,
    assessment: &Assessment,
    observer: &dyn Observer,
) -> Vec<(Key, Value)> {
    let theirs = inputs.group.values(|annotation| !annotation.is_ours);
    let mut all = Vec::new();
    for (&key, text) in &theirs {
        if assessment.policy.annotations.get(&key) == Some(text) {
            continue;
        }
        let parts = match key {
            Key::Min | Key::Max => match parse_bounds(&inputs.group.values(|_| true)) {
                Ok((min, _)) if key == Key::Min => vec![json!({"bounds": {"min": min}})],
                Ok((_, max)) => vec![json!({"bounds": {"max": max}})],
                Err(why) => {
                    warn_of_left(observer, inputs, key, why);
                    continue;
                }
            },
            Key::Labels => new_labels(text, assessment),
            Key::Taints => new_taints(text, assessment),
            Key::CsiDriver => new_csi_drivers(text, assessment),
            Key::DraDriver if assessment.policy.dra_driver.as_ref() != Some(text) => {
                vec![json!({"node": {"draDriver": text}})]
            }
            Key::GpuCount if assessment.has_false_gpus => {
                warn_of_left(observer, inputs, key, "its instance type has no GPU");
                continue;
            }
            _ => match policy::option_name(key) {
                Some(name) => vec![json!({"autoscalerOptions": {name: text}})],
                None => Vec::from_iter(new_size(key, &theirs, assessment)),
            },
        };
        all.extend(parts.into_iter().map(|part| (key, part)));
    }
    all
}

/// Says that an annotation is not imported.
pub fn warn_of_left(observer: &dyn Observer, inputs: &Inputs, key: Key, why: impl Display) {
    let group = &inputs.key;
    let name = key.short_name();
    observer.warn(&format!("{group}: {name} is left as it is, since {why}."));
}

fn new_labels(text: &str, assessment: &Assessment) -> Vec<Value> {
    // Of two values for one key, the last counts.
    let labels: BTreeMap<_, _> = label::parse_labels(text).collect();
    let mut parts = Vec::new();
    for (key, value) in labels {
        let forecast = assessment
            .node
            .as_ref()
            .and_then(|node| node.labels.get(key));
        if forecast.is_none_or(|forecast| forecast.value != value) {
            parts.push(json!({"node": {"labels": {key: value}}}));
        }
    }
    parts
}

fn new_taints(text: &str, assessment: &Assessment) -> Vec<Value> {
    let mut parts = Vec::new();
    for taint in text.split(',').filter_map(label::parse_taint) {
        // No policy can publish a start-up taint, so adoption leaves that annotation alone.
        if !label::is_startup_taint(&taint.key) && !is_forecast(&taint, assessment) {
            parts.push(json!({"node": {"taints": [taint]}}));
        }
    }
    parts
}

fn is_forecast(taint: &Taint, assessment: &Assessment) -> bool {
    let mut forecast = assessment.node.iter().flat_map(|node| &node.taints);
    forecast.any(|known| {
        known.key == taint.key && known.value == taint.value && known.effect == taint.effect
    })
}

fn new_csi_drivers(text: &str, assessment: &Assessment) -> Vec<Value> {
    let mut parts = Vec::new();
    for (driver, limit) in label::parse_labels(text) {
        let limit = limit.parse::<i32>().ok();
        if assessment.policy.csi_drivers.get(driver) != limit.as_ref() {
            parts.push(json!({"node": {"csiDrivers": {driver: limit}}}));
        }
    }
    parts
}

/// A size is imported only if nothing else knows it.
fn new_size(key: Key, theirs: &Annotations, assessment: &Assessment) -> Option<Value> {
    let name = match key {
        Key::GpuCount => gpu_resource(theirs)?,
        _ => key.resource()?,
    };
    let amount = amount(theirs, key)?;
    let forecast = &assessment.node.as_ref()?.capacity;
    if let Some(known) = forecast.get(name) {
        let is_assumed = known.origin.source == Source::Assumed;
        let is_the_assumed_pod_limit = key == Key::MaxPods && known.value == amount;
        if !is_assumed || is_the_assumed_pod_limit {
            return None;
        }
    }
    let mut node = json!({"capacity": {name: amount}});
    // The annotation is what pods get, so nothing may be deducted from it.
    if resource::RESERVABLE.contains(&name) {
        node["reserved"] = json!({name: 0});
    }
    // Only one device can be published, and the annotation says which one the node offers. It may
    // be a MIG slice in place of the GPU, for example.
    if key == Key::GpuCount {
        for other in forecast.keys().filter(|other| resource::is_extended(other)) {
            node["capacity"][other] = 0.into();
        }
    }
    Some(json!({"node": node}))
}

fn gpu_resource(theirs: &Annotations) -> Option<&str> {
    match theirs.get(&Key::GpuType) {
        Some(name) => Some(name),
        None if theirs.contains_key(&Key::DraDriver) => Some(resource::NVIDIA_GPU),
        None => None,
    }
}
