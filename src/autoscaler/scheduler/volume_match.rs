//! Whether one PersistentVolume suits a claim, and which nodes can reach it.

use k8s_openapi::api::core::v1::{NodeSelector, PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::apimachinery::pkg::api::resource;

use super::Node;
use super::label_index::Anchor;
use super::node_selector::{Unmet, unmet_terms};
use crate::api::Quantity;
use crate::model::label;
use crate::model::selector::{self, Labels};

/// An older volume gives its place by these labels. Each is paired with its stable name.
const ZONE_LABELS: [(&str, &str); 4] = [
    (label::ZONE, label::ZONE),
    (label::REGION, label::REGION),
    ("failure-domain.beta.kubernetes.io/zone", label::ZONE),
    ("failure-domain.beta.kubernetes.io/region", label::REGION),
];

/// Everything that decides which nodes reach a volume, in a form that can be a map's key.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct VolumePlace<'a> {
    /// This is the affinity's debug text, since the type itself has no order.
    node_affinity: String,
    zones: [Option<&'a str>; 4],
}

impl<'a> VolumePlace<'a> {
    pub fn new(volume: &'a PersistentVolume) -> Self {
        let node_affinity = volume
            .spec
            .as_ref()
            .and_then(|spec| spec.node_affinity.as_ref());
        Self {
            node_affinity: format!("{node_affinity:?}"),
            zones: ZONE_LABELS.map(|(key, _)| label_of(volume, key)),
        }
    }
}

/// A size that is absent or does not parse is zero.
pub fn parse_size(amount: Option<&resource::Quantity>) -> Quantity {
    amount
        .and_then(|amount| amount.0.parse().ok())
        .unwrap_or_default()
}

pub fn claim_size(claim: &PersistentVolumeClaim) -> Quantity {
    let resources = claim.spec.as_ref().and_then(|spec| spec.resources.as_ref());
    parse_size(resources.and_then(|resources| resources.requests.as_ref()?.get("storage")))
}

pub fn volume_size(volume: &PersistentVolume) -> Quantity {
    let capacity = volume.spec.as_ref().and_then(|spec| spec.capacity.as_ref());
    parse_size(capacity.and_then(|capacity| capacity.get("storage")))
}

/// Whether the volume has the mode, the access modes and the labels that the claim asks for. Its
/// class, its size and its place are left to the caller.
pub fn suits(volume: &PersistentVolume, claim: &PersistentVolumeClaim) -> bool {
    let (Some(offered), Some(wanted)) = (&volume.spec, &claim.spec) else {
        return false;
    };
    let offered_mode = offered.volume_mode.as_deref().unwrap_or("Filesystem");
    let wanted_mode = wanted.volume_mode.as_deref().unwrap_or("Filesystem");
    let offered_access = offered.access_modes.as_deref().unwrap_or_default();
    let wanted_access = wanted.access_modes.as_deref().unwrap_or_default();
    let no_labels = Labels::new();
    let labels = volume.metadata.labels.as_ref().unwrap_or(&no_labels);
    offered_mode == wanted_mode
        && wanted_access
            .iter()
            .all(|mode| offered_access.contains(mode))
        && (wanted.selector.is_none() || selector::matches(wanted.selector.as_ref(), labels))
}

/// Returns what the node lacks to reach the volume. The list is empty if the node reaches it.
pub fn unmet_to_reach<'a>(volume: &'a PersistentVolume, node: &Node) -> Vec<Unmet<'a>> {
    if let Some(required) = required_nodes(volume) {
        let unmet = unmet_terms(required, node);
        if !unmet.is_empty() {
            return unmet;
        }
    }
    unmet_zone_labels(volume, node)
}

fn unmet_zone_labels<'a>(volume: &'a PersistentVolume, node: &Node) -> Vec<Unmet<'a>> {
    let mut unmet = Vec::new();
    // A node that has neither a zone nor a region is not held to the volume's.
    if !ZONE_LABELS
        .iter()
        .any(|(key, _)| node.labels.contains_key(*key))
    {
        return unmet;
    }
    for (volume_key, stable_key) in ZONE_LABELS {
        let Some(zones) = label_of(volume, volume_key) else {
            continue;
        };
        let key = if node.labels.contains_key(volume_key) {
            volume_key
        } else {
            stable_key
        };
        // A volume that spans several zones joins their names with two underscores.
        let is_in_zone = node
            .labels
            .get(key)
            .is_some_and(|own| zones.split("__").any(|zone| zone == own));
        if !is_in_zone {
            unmet.push(Unmet::Label { key, value: zones });
        }
    }
    unmet
}

/// Returns a label that every node that reaches the volume must have, if there is one.
pub fn volume_anchor(volume: &PersistentVolume) -> Option<Anchor<'_>> {
    let [only_term] = required_nodes(volume)?.node_selector_terms.as_slice() else {
        return None;
    };
    // A zone or a region is the last choice, since many nodes share it.
    let narrowest = only_term
        .match_expressions
        .iter()
        .flatten()
        .filter(|expression| expression.operator == "In")
        .min_by_key(|expression| ZONE_LABELS.iter().any(|(key, _)| *key == expression.key))?;
    Some(Anchor {
        key: &narrowest.key,
        values: narrowest.values.as_deref()?,
    })
}

pub fn required_nodes(volume: &PersistentVolume) -> Option<&NodeSelector> {
    volume
        .spec
        .as_ref()?
        .node_affinity
        .as_ref()?
        .required
        .as_ref()
}

fn label_of<'a>(volume: &'a PersistentVolume, key: &str) -> Option<&'a str> {
    volume
        .metadata
        .labels
        .as_ref()?
        .get(key)
        .map(String::as_str)
}
