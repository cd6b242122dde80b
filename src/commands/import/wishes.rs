//! What a group's hand-written annotations say, and its forecast and policies do not.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use crate::api::Source;
use crate::autoscaler::annotations::{amount, parse_bounds};
use crate::commands::policies::{self, Wishes};
use crate::forecast::policy;
use crate::model::annotation::{Annotations, Key};
use crate::model::{label, resource};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::files::Admission;

/// Each is a part of a policy's spec, with the annotation that it comes from.
fn of(inputs: &Inputs, assessment: &Assessment, warn: &dyn Fn(String)) -> Vec<(Key, Value)> {
    let theirs = inputs.group.values(|annotation| !annotation.is_ours);
    let (node, mut wishes) = (assessment.node.as_ref(), Vec::new());
    for (key, text) in theirs
        .iter()
        .filter(|(key, text)| assessment.policy.annotations.get(key) != Some(text))
    {
        let mut wish = |spec: Value| wishes.push((*key, spec));
        match key {
            Key::Min | Key::Max => {
                let field = if *key == Key::Min { "min" } else { "max" };
                match parse_bounds(&inputs.group.values(|_| true)) {
                    Ok((min, max)) => {
                        wish(json!({"bounds": {field: if *key == Key::Min { min } else { max }}}))
                    }
                    Err(why) => warn(format!(
                        "{}: {} is left as it is, since {why}",
                        inputs.key,
                        key.short_name()
                    )),
                }
            }
            Key::Labels => {
                let is_known = |key: &str, value: &str| {
                    node.and_then(|node| node.labels.get(key))
                        .is_some_and(|known| known.value == value)
                };
                let labels: BTreeMap<_, _> = label::parse_labels(text).collect();
                labels
                    .into_iter()
                    .filter(|(key, value)| !is_known(key, value))
                    .for_each(|(key, value)| wish(json!({"node": {"labels": {key: value}}})));
            }
            Key::Taints => {
                let known = || {
                    node.into_iter()
                        .flat_map(|node| &node.taints)
                        .map(|taint| (&taint.key, &taint.value, taint.effect))
                };
                // No policy can publish a start-up taint, so adoption leaves that annotation alone.
                let taints = text
                    .split(',')
                    .filter_map(label::parse_taint)
                    .filter(|taint| !label::is_startup_taint(&taint.key));
                let new = taints.filter(|taint| {
                    !known().any(|known| known == (&taint.key, &taint.value, taint.effect))
                });
                new.for_each(|taint| wish(json!({"node": {"taints": [taint]}})));
            }
            Key::CsiDriver => {
                let limits = label::parse_labels(text)
                    .map(|(driver, limit)| (driver, limit.parse::<i32>().ok()));
                let new = limits.filter(|(driver, limit)| {
                    assessment.policy.csi_drivers.get(*driver) != limit.as_ref()
                });
                new.for_each(|(driver, limit)| {
                    wish(json!({"node": {"csiDrivers": {driver: limit}}}))
                });
            }
            Key::DraDriver if assessment.policy.dra_driver.as_ref() != Some(text) => {
                wish(json!({"node": {"draDriver": text}}))
            }
            Key::GpuCount if assessment.has_false_gpus => warn(format!(
                "{}: gpu-count is left as it is, since its instance type has no GPU",
                inputs.key
            )),
            key => match policy::option_name(*key) {
                Some(name) => wish(json!({"autoscalerOptions": {name: text}})),
                None => size(*key, &theirs, assessment).into_iter().for_each(wish),
            },
        }
    }
    wishes
}

/// Only a size that nothing else knows. The annotation is what pods get, so nothing is deducted from it.
fn size(key: Key, theirs: &Annotations, assessment: &Assessment) -> Option<Value> {
    let gpu = || {
        theirs
            .get(&Key::GpuType)
            .map(String::as_str)
            .or(theirs.get(&Key::DraDriver).map(|_| resource::NVIDIA_GPU))
    };
    let (name, amount) = (
        if key == Key::GpuCount {
            gpu()?
        } else {
            key.resource()?
        },
        amount(theirs, key)?,
    );
    let known = assessment.node.as_ref()?.capacity.get(name);
    if known.is_some_and(|known| {
        known.origin.source != Source::Assumed || known.value == amount && key == Key::MaxPods
    }) {
        return None;
    }
    let mut node = json!({"capacity": {name: amount}});
    if resource::RESERVABLE.contains(&name) {
        node["reserved"] = json!({name: 0});
    }
    // Only one device can be published, and theirs says which the node offers: a MIG slice in place of the GPU, say.
    let devices = assessment
        .node
        .iter()
        .flat_map(|node| node.capacity.keys())
        .filter(|other| resource::is_extended(other));
    devices
        .filter(|_| key == Key::GpuCount)
        .for_each(|other| node["capacity"][other] = 0.into());
    Some(json!({"node": node}))
}

/// Each group's wishes, less those that no policy could say.
pub fn admitted(
    groups: &[Inputs],
    assess: &dyn Fn(&Inputs) -> Assessment,
    warn: &dyn Fn(String),
) -> Vec<Wishes> {
    let mut admission = Admission::new();
    let mut conditions = HashMap::new();
    let mut all = Vec::new();
    for inputs in groups {
        let mut own = Wishes::default();
        for (key, wish) in of(inputs, &assess(inputs), warn) {
            let verdict = conditions
                .entry(wish.to_string())
                .or_insert_with(|| admission.check(&policies::object("any", &wish)));
            if let Err(why) = verdict {
                warn(format!(
                    "{}: {} is left as it is, since no policy can say it: {why}",
                    inputs.key,
                    key.short_name()
                ));
            } else if key.is_bound() {
                own.bounds.insert(wish.to_string());
            } else {
                own.others.insert(wish.to_string());
            }
        }
        all.push(own);
    }
    all
}

pub fn warn_of_limits(inputs: &Inputs, warn: &dyn Fn(String)) {
    let is_above = |key, limit: Option<i32>| {
        let theirs = inputs.group.annotation(key).filter(|bound| !bound.is_ours);
        theirs
            .and_then(|bound| bound.value.parse::<i32>().ok())
            .zip(limit)
            .is_some_and(|(bound, limit)| bound > limit)
    };
    let mut limits = inputs
        .policies
        .iter()
        .map(|policy| &policy.spec.tenant_limits);
    if limits.any(|limits| is_above(Key::Min, limits.min) || is_above(Key::Max, limits.max)) {
        warn(format!(
            "{}: its bounds are above its tenantLimits, which do not bind an imported policy",
            inputs.key
        ));
    }
}
