//! Someone's annotation, where it says something else than nodecast would.

use std::collections::BTreeSet;

use super::adoption;
use crate::autoscaler::annotations;
use crate::sizing::capacity::Capacity;

use crate::api::Quantity;
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::Key;
use crate::model::text::{joined, quoted};
use crate::model::{Annotation, Code, Finding, Group, label, resource};

pub(super) const DRIFT_PERCENT: u8 = 15;
/// What the autoscaler takes a node to be unless a label says otherwise.
const DEFAULT_PLATFORM: [(&str, &str); 2] = [(label::OS, "linux"), (label::ARCH, "amd64")];

pub fn finding(
    group: &Group,
    theirs: &Annotation,
    policy: &EffectivePolicy,
    capacity: &Capacity,
) -> Option<Finding> {
    let forecast = capacity
        .annotations
        .as_ref()
        .and_then(|forecast| forecast.get(&theirs.key));
    let (what, remedy) = match forecast.or(policy.annotations.get(&theirs.key)) {
        Some(expected) if differs(theirs, expected) => {
            (format!("; nodecast would write {}", quoted(expected)), remedy(group, theirs, policy, capacity))
        }
        None if theirs.key == Key::Taints && capacity.are_taints_known && !entries(&theirs.value).is_empty() => (
            ", but nothing gives the node a lasting taint".into(),
            "Add the taints to the bootstrap config, or remove the annotation where it is set",
        ),
        None if theirs.key == Key::GpuCount && capacity.has_no_gpu && promises_gpus(group) => (
            ", but the instance type has no GPU, so a pod that asks for one buys nodes that it cannot run on".into(),
            "Remove the gpu-count and gpu-type annotations where they are set, or use an instance type with GPUs",
        ),
        _ => return None,
    };
    let by = match theirs.managers.as_slice() {
        [] if theirs.is_set_by_topology => "the Cluster's topology".to_owned(),
        [] => "someone else".to_owned(),
        managers => format!(
            "field manager {}",
            joined(managers.iter().map(|manager| quoted(manager)), " and ")
        ),
    };
    let what = format!(
        "{} is {}, set by {by}{what}",
        theirs.key,
        quoted(&theirs.value)
    );
    Some(Finding::new(Code::AnnotationDrift, what, remedy))
}

/// People also use the GPU annotations for other devices, of which a catalog knows nothing.
pub fn promises_gpus(group: &Group) -> bool {
    let theirs = group.values(|annotation| !annotation.is_ours);
    annotations::amount(&theirs, Key::GpuCount).is_some()
        && theirs
            .get(&Key::GpuType)
            .is_none_or(|name| is_gpu_name(name))
}

pub(super) fn is_gpu_name(name: &str) -> bool {
    resource::is_gpu(name) || name.starts_with("nvidia.com/")
}

fn entries(list: &str) -> BTreeSet<String> {
    list.split(',')
        .filter(|entry| !entry.is_empty())
        .map(|entry| entry.replace("=:", ":"))
        .collect()
}

fn differs(theirs: &Annotation, expected: &str) -> bool {
    match (
        theirs.key,
        theirs.value.parse::<Quantity>(),
        expected.parse(),
    ) {
        (Key::Labels, ..) => labels_differ(&theirs.value, expected),
        (Key::Taints | Key::CsiDriver, ..) => entries(&theirs.value) != entries(expected),
        (
            Key::Cpu | Key::Memory | Key::Disk | Key::MaxPods | Key::GpuCount,
            Ok(value),
            Ok(expected),
        ) => value.differs_from(expected, DRIFT_PERCENT),
        _ => *theirs.value != *expected,
    }
}

/// People list only the labels that their pods select, so one that nodecast would only add is no mistake.
fn labels_differ(theirs: &str, expected: &str) -> bool {
    let theirs: BTreeSet<_> = label::parse_labels(theirs).collect();
    let expected: BTreeSet<_> = label::parse_labels(expected).collect();
    let is_other_platform = |(key, value): &(&str, &str)| {
        DEFAULT_PLATFORM
            .iter()
            .any(|(platform, default)| platform == key && default != value)
    };
    !theirs.is_subset(&expected) || expected.difference(&theirs).any(is_other_platform)
}

fn remedy(
    group: &Group,
    theirs: &Annotation,
    policy: &EffectivePolicy,
    capacity: &Capacity,
) -> &'static str {
    let key = theirs.key;
    if theirs.is_set_by_topology {
        "If nodecast is right, correct or remove the annotation in the Cluster's topology entry or its worker class: Cluster \
         API undoes any other change, so adopt leaves it"
    } else if !adoption::lost(group, key, capacity).is_empty() {
        "If nodecast is right, remove the annotation where it is set: adopt leaves it, as it says what the forecast lacks \
         or only assumes"
    } else if !policy.adopt {
        "If nodecast is right, remove the annotation where it is set, or set adopt: true in a policy"
    } else if group
        .state()
        .is_some_and(|state| state.adopted.contains(key.full_name()))
    {
        "If nodecast is right, remove the annotation where it is set: adopt took it once, and it was set again"
    } else {
        "adopt has not taken it yet: see the Applied condition and the other findings"
    }
}
