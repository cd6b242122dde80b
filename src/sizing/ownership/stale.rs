//! A size that nodecast wrote earlier, no longer keeps current, and the autoscaler still goes by.

use super::drift;
use crate::api::{Mode, Quantity};
use crate::autoscaler::annotations::parse_bounds;
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{self, Annotations, Change, Key};
use crate::model::text::joined;
use crate::model::{Code, Finding, Group, label};

const SIZES: [Key; 5] = [
    Key::Cpu,
    Key::Memory,
    Key::Disk,
    Key::MaxPods,
    Key::GpuCount,
];

/// `preview` are the annotations that the group would have in Apply mode.
pub fn finding(group: &Group, policy: &EffectivePolicy, preview: &Annotations) -> Option<Finding> {
    let current = group.values(|_| true);
    let is_scaled = parse_bounds(&current).is_ok_and(|(_, max)| max > 0);
    let was_written = group
        .annotations
        .iter()
        .any(|annotation| annotation.is_ours);
    if !is_scaled || !was_written || matches!(policy.mode, Some(Mode::Apply | Mode::Remove)) {
        return None;
    }
    let mut outdated = Vec::new();
    for change in annotation::changes(&current, preview) {
        let Change { key, before, after } = change;
        if SIZES.contains(&key)
            && group.annotation(key).is_none_or(|it| it.is_ours)
            && size_differs(&change)
        {
            outdated.push(format!(
                "{} is {}, not {}",
                key.short_name(),
                before.unwrap_or("unset"),
                after.unwrap_or("unset")
            ));
        }
        if key == Key::Labels
            && let (Some(before), Some(after)) = (architecture(before), architecture(after))
            && before != after
        {
            outdated.push(format!("the architecture is {before}, not {after}"));
        }
    }
    if outdated.is_empty() {
        return None;
    }
    let what = format!(
        "No policy keeps the group's annotations current, yet it has bounds, and they no longer describe its node: {}",
        joined(outdated, "; ")
    );
    let remedy = "Select the group with a policy in Apply mode, or take its annotations back with one in Remove mode";
    Some(Finding::new(Code::StaleAnnotations, what, remedy))
}

fn size_differs(change: &Change<'_>) -> bool {
    match (
        change.before.map(str::parse::<Quantity>),
        change.after.map(str::parse::<Quantity>),
    ) {
        (Some(Ok(written)), Some(Ok(forecast))) => {
            written.differs_from(forecast, drift::DRIFT_PERCENT)
        }
        _ => change.key == Key::GpuCount,
    }
}

fn architecture(labels: Option<&str>) -> Option<&str> {
    label::parse_labels(labels?)
        .find(|(key, _)| *key == label::ARCH)
        .map(|(_, value)| value)
}
