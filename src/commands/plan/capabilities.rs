//! What a Cluster could give to a pod before a change, and cannot after it.

use std::collections::{BTreeMap, BTreeSet};

use crate::autoscaler::annotations::SimulatedNode;
use crate::model::annotation::Key;
use crate::model::text::first_few;
use crate::model::{Code, Finding, ObjectKey, label, resource};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::Snapshot;

/// These follow from the instance type or the zone. Nobody chose them for a pod to select.
const DERIVED_LABELS: [&str; 4] = [
    label::INSTANCE_TYPE,
    label::ZONE,
    label::REGION,
    "cloud.google.com/gke-accelerator",
];

/// A group on one side of a change.
#[derive(Clone, Copy)]
pub struct GroupState<'a> {
    pub inputs: &'a Inputs,
    pub assessment: &'a Assessment,
}

/// Remembers what each Cluster offers after the change, since that takes all its groups to tell.
#[derive(Default)]
pub struct Capabilities(BTreeMap<ObjectKey, BTreeSet<String>>);

impl Capabilities {
    /// Finds what the Cluster loses by the change to one group. A deleted group has no `after`.
    pub fn lost(
        &mut self,
        snapshot: &Snapshot,
        before: GroupState<'_>,
        after: Option<GroupState<'_>>,
    ) -> Option<Finding> {
        let latest = after.unwrap_or(before);
        if latest.assessment.policy.hides(Code::CapabilityLost) {
            return None;
        }
        let mut lost = offered(before.inputs, before.assessment);
        if let Some(after) = after {
            // What cannot be forecast is not known to be gone, and has an error of its own.
            if !after.assessment.resolved.holds() {
                return None;
            }
            lost = &lost - &offered(after.inputs, after.assessment);
        }
        if lost.is_empty() {
            return None;
        }
        let cluster = before.inputs.cluster_key();
        let lost: Vec<_> = lost
            .difference(self.offered_by(&cluster, snapshot))
            .collect();
        if lost.is_empty() {
            return None;
        }
        let what = format!(
            "After this change, no group of Cluster {} that can scale offers {}",
            cluster.name,
            first_few(&lost)
        );
        let remedy = "Make sure that no pod asks for that, or keep a group that has it";
        Some(Finding::new(Code::CapabilityLost, what, remedy))
    }

    fn offered_by(&mut self, cluster: &ObjectKey, snapshot: &Snapshot) -> &BTreeSet<String> {
        self.0.entry(cluster.clone()).or_insert_with(|| {
            snapshot
                .groups_of(cluster)
                .flat_map(|inputs| offered(&inputs, &snapshot.assess(&inputs)))
                .collect()
        })
    }
}

/// Names the devices and labels that a pod can get from the group, if the group can scale.
fn offered(inputs: &Inputs, assessment: &Assessment) -> BTreeSet<String> {
    let mut offers = BTreeSet::new();
    if assessment.bounds.is_none() {
        return offers;
    }
    let node = SimulatedNode::new(inputs.published(), &assessment.preview);
    let forecast = assessment
        .node
        .iter()
        .flat_map(|node| node.allocatable.keys());
    for name in node.resources.keys().chain(forecast) {
        if resource::is_extended(name) {
            offers.insert(name.clone());
        }
    }
    if let Some(driver) = assessment.preview.get(&Key::DraDriver) {
        offers.insert(format!("devices of {driver}"));
    }
    for (key, value) in &node.labels {
        let is_derived =
            DERIVED_LABELS.contains(&key.as_str()) || assessment.policy.zone_labels.contains(key);
        if !is_derived {
            offers.insert(format!("{key}={value}"));
        }
    }
    offers
}
