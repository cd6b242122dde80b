//! Someone's annotation, where it says something else than nodecast would.

use std::collections::BTreeSet;

use super::adoption;
use super::capacity::Capacity;
use crate::model::annotation::Key;
use crate::model::{Annotation, Code, Finding, Group};
use crate::policy::Effective;
use crate::quantity::Quantity;
use crate::text::{joined, quoted};

const DRIFT_PERCENT: u8 = 15;

pub fn finding(group: &Group, theirs: &Annotation, policy: &Effective, capacity: &Capacity) -> Option<Finding> {
    let forecast = capacity.annotations.as_ref().and_then(|forecast| forecast.get(&theirs.key));
    let expected = forecast.or(policy.annotations.get(&theirs.key)).map(String::as_str);
    let no_taints = (theirs.key == Key::Taints && capacity.are_taints_known).then_some("");
    drift(theirs, expected.or(no_taints)?, drift_remedy(group, theirs.key, policy, capacity))
}

fn drift_remedy(group: &Group, key: Key, policy: &Effective, capacity: &Capacity) -> &'static str {
    if capacity.annotations.as_ref().is_some_and(|forecast| !adoption::lost(group, key, forecast).is_empty()) {
        "If nodecast is right, remove the annotation where it is set: adopt leaves it, as it has entries that the forecast lacks"
    } else if !policy.adopt {
        "If nodecast is right, remove the annotation where it is set, or set adopt: true in a policy"
    } else if group.state().is_some_and(|state| state.adopted.contains(key.full_name())) {
        "If nodecast is right, remove the annotation where it is set: adopt took it once, and it was set again"
    } else {
        "adopt has not taken it yet: see the Applied condition and the other findings"
    }
}

fn drift(theirs: &Annotation, expected: &str, remedy: &str) -> Option<Finding> {
    let entries = |list: &str| {
        list.split(',').filter(|entry| !entry.is_empty()).map(|entry| entry.replace("=:", ":")).collect::<BTreeSet<_>>()
    };
    let differs = match (theirs.key, theirs.value.parse::<Quantity>(), expected.parse()) {
        (Key::Labels | Key::Taints | Key::CsiDriver, ..) => entries(&theirs.value) != entries(expected),
        (Key::Cpu | Key::Memory | Key::Disk | Key::MaxPods | Key::GpuCount, Ok(value), Ok(expected)) => {
            value.differs_from(expected, DRIFT_PERCENT)
        }
        _ => *theirs.value != *expected,
    };
    differs.then(|| {
        let by = match theirs.managers.as_slice() {
            [] => "someone else".to_owned(),
            managers => format!("field manager {}", joined(managers.iter().map(|manager| quoted(manager)), " and ")),
        };
        if expected.is_empty() {
            return Finding::new(
                Code::AnnotationDrift,
                format_args!(
                    "{} is {}, set by {by}, but nothing gives the node a lasting taint",
                    theirs.key,
                    quoted(&theirs.value)
                ),
                "Add the taints to the bootstrap config, or remove the annotation where it is set",
            );
        }
        Finding::new(
            Code::AnnotationDrift,
            format_args!(
                "{} is {}, set by {by}; nodecast would write {}",
                theirs.key,
                quoted(&theirs.value),
                quoted(expected)
            ),
            remedy,
        )
    })
}
