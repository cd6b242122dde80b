//! What a Cluster could give to a pod before a change, and cannot after it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::autoscaler::annotations::SimulatedNode;
use crate::model::annotation::Key;
use crate::model::text::first_few;
use crate::model::{Code, Finding, ObjectKey, label, resource};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::Snapshot;

/// They follow from the instance type or the zone, and nobody chose them for a pod to select.
const DERIVED_LABELS: [&str; 4] = [
    label::INSTANCE_TYPE,
    label::ZONE,
    label::REGION,
    "cloud.google.com/gke-accelerator",
];

/// What each Cluster offers after the change, once that has been asked.
#[derive(Default)]
pub struct Capabilities(RefCell<BTreeMap<ObjectKey, BTreeSet<String>>>);

impl Capabilities {
    /// `inputs` and `was` are of the group before the change, and `now` of the same group after it, unless it is deleted.
    pub fn lost(
        &self,
        snapshot: &Snapshot,
        inputs: &Inputs,
        was: &Assessment,
        now: Option<(&Inputs, &Assessment)>,
    ) -> Option<Finding> {
        // What cannot be forecast is not known to be gone, and has an error of its own.
        if now.is_some_and(|(_, it)| !it.resolved.holds())
            || now
                .map_or(was, |(_, it)| it)
                .policy
                .hides(Code::CapabilityLost)
        {
            return None;
        }
        let mut lost = &offered(inputs, was)
            - &now
                .map(|(inputs, it)| offered(inputs, it))
                .unwrap_or_default();
        let cluster = inputs.cluster_key();
        if !lost.is_empty() {
            let of_cluster = || {
                snapshot
                    .groups_of(&cluster)
                    .flat_map(|other| offered(&other, &snapshot.assess(&other)))
                    .collect()
            };
            lost = &lost
                - self
                    .0
                    .borrow_mut()
                    .entry(cluster.clone())
                    .or_insert_with(of_cluster);
        }
        (!lost.is_empty()).then(|| {
            let lost = first_few(&Vec::from_iter(lost));
            let what = format!(
                "After this change, no group of Cluster {} that can scale offers {lost}",
                cluster.name
            );
            Finding::new(
                Code::CapabilityLost,
                what,
                "Make sure that no pod asks for that, or keep a group that has it",
            )
        })
    }
}

/// Nothing, for a group that cannot scale.
fn offered(inputs: &Inputs, assessment: &Assessment) -> BTreeSet<String> {
    if assessment.bounds.is_none() {
        return BTreeSet::new();
    }
    let node = SimulatedNode::of(inputs.published(), &assessment.preview);
    let forecast = assessment
        .node
        .iter()
        .flat_map(|node| node.allocatable.keys());
    let devices = node
        .resources
        .keys()
        .chain(forecast)
        .filter(|name| resource::is_extended(name));
    let driver = assessment
        .preview
        .get(&Key::DraDriver)
        .map(|driver| format!("devices of {driver}"));

    let is_derived = |key: &String| {
        DERIVED_LABELS.contains(&key.as_str()) || assessment.policy.zone_labels.contains(key)
    };
    let labels = node
        .labels
        .iter()
        .filter(|(key, _)| !is_derived(key))
        .map(|(key, value)| format!("{key}={value}"));
    devices.cloned().chain(driver).chain(labels).collect()
}
