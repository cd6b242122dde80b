//! Findings about the annotations that a group has, whoever set them.

use super::capacity::Capacity;
use super::ownership::drift;
use super::{Inputs, bounds};
use crate::autoscaler::Flag;
use crate::autoscaler::annotations;

use crate::api::Enforce;
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{Annotations, Key, by_full_name};
use crate::model::managed::RecordFault;
use crate::model::text::quoted;
use crate::model::{Annotation, Code, Finding, json};

/// 16 MiB: a bare number below this was meant as Ki, Mi or Gi.
const FEWEST_PLAUSIBLE_BYTES: i64 = 1 << 24;

pub const CACHED_NODE: &str =
    "The autoscaler may go on using its memory of the group's last real node";

pub fn cached_node_remedy() -> String {
    format!(
        "Restart the autoscaler, or shorten its {}",
        Flag::NodeInfoCacheExpireTime
    )
}

pub fn findings(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    capacity: &Capacity,
    will_scale: bool,
    after: &Annotations,
) -> Vec<Finding> {
    let group = &inputs.group;
    let mut findings = Vec::new();
    match annotations::parse_bounds(after) {
        Err(why) => findings.push(annotations::invalid_bounds(&why).with_code(Code::InvalidBounds)),
        Ok(pair) if !will_scale => findings.extend(out_of_bounds(group.replicas, pair, policy)),
        Ok(_) => {}
    }
    findings.extend(
        bounds::pinned(inputs, policy, after)
            .map(|problem| problem.with_code(Code::ReplicasPinned)),
    );
    if group
        .record
        .as_ref()
        .is_some_and(|record| record.fault == Some(RecordFault::Corrupt))
    {
        let what =
            "nodecast.dev/managed cannot be read, so every annotation counts as someone else's";
        findings.push(Finding::new(
            Code::RecordUnreadable,
            what,
            "Set adopt: true in a policy to take them back",
        ));
    }

    for theirs in group
        .annotations
        .iter()
        .filter(|annotation| !annotation.is_ours)
    {
        if after
            .get(&theirs.key)
            .is_none_or(|value| *value != *theirs.value)
        {
            continue;
        }
        if let Some(problem) = annotations::fault(theirs.key, &theirs.value) {
            findings.push(problem.with_code(Code::InvalidAnnotation));
            continue;
        }
        findings.extend(drift::finding(group, theirs, policy, capacity));
        findings.extend(unitless(theirs));
    }
    findings
}

fn out_of_bounds(
    replicas: Option<i64>,
    (min, max): (i64, i64),
    policy: &EffectivePolicy,
) -> Option<Finding> {
    // Without the count, so that scaling outside the bounds does not rewrite the status at every step.
    let stays = "and the autoscaler will not move them into the bounds by itself";
    let (what, needed) = match replicas.filter(|_| max > 0)? {
        replicas if replicas < min - 1 => (
            format!(
                "Replicas are more than one below min {min}. The autoscaler refuses any step that ends below min, so the \
                 group cannot grow at all unless pending pods need enough nodes to reach it"
            ),
            Enforce::Min,
        ),
        replicas if replicas < min => (
            format!("Replicas are below min {min}, {stays}"),
            Enforce::Min,
        ),
        replicas if replicas > max => (
            format!("Replicas are above max {max}, {stays}"),
            Enforce::Both,
        ),
        _ => return None,
    };
    let remedy = match policy.forbids(needed) {
        _ if policy.enforce >= needed => {
            "Scale the group: bounds.enforce acts at most once per pair of bounds".into()
        }
        Some(title) => format!(
            "Scale the group: tenantLimits.enforce of {title} keeps a SizingPolicy from doing it"
        ),
        None => {
            format!(
                "Scale the group, or set bounds.enforce: {needed} in a policy, which acts once per pair of bounds"
            )
        }
    };
    Some(Finding::new(Code::ReplicasOutOfBounds, what, remedy))
}

fn unitless(theirs: &Annotation) -> Option<Finding> {
    let number = theirs
        .value
        .parse::<f64>()
        .ok()
        .filter(|_| matches!(theirs.key, Key::Memory | Key::Disk))?;
    (number > 0.0 && number < FEWEST_PLAUSIBLE_BYTES as f64).then(|| {
        let what = format!(
            "{} is {}, which the autoscaler reads as bytes",
            theirs.key,
            quoted(&theirs.value)
        );
        Finding::new(
            Code::UnitlessQuantity,
            what,
            "Add the unit, such as Mi or Gi",
        )
    })
}

/// The digest to keep in the status, and a finding if the empty group's shape has changed since.
pub fn last_node_shape(
    inputs: &Inputs,
    capacity: &Capacity,
    findings: &mut Vec<Finding>,
) -> Option<String> {
    let last = inputs
        .previous
        .as_ref()
        .and_then(|report| report.last_node_shape.as_deref())
        .map(str::to_owned);
    let has_replicas = inputs.group.replicas.is_some_and(|replicas| replicas > 0);
    let Some(forecast) = capacity
        .annotations
        .as_ref()
        .filter(|_| has_replicas || last.is_some())
    else {
        return last;
    };
    let shape = json::digest(&serde_json::json!(by_full_name(forecast)).to_string());
    if has_replicas {
        return Some(shape);
    }
    if last.as_ref() != Some(&shape) {
        let what = format!("The group's shape has changed since it last had nodes. {CACHED_NODE}");
        findings.push(Finding::new(
            Code::CachedNodeShape,
            what,
            cached_node_remedy(),
        ));
    }
    last
}
