//! A workload cluster's claims, volumes and CSI objects, and which volume could serve which claim.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::{CSIDriver, CSINode, CSIStorageCapacity, StorageClass};
use k8s_openapi::apimachinery::pkg::api::resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::Node;
use super::label_index::{Anchor, LabelIndex, anchors};
use super::node_selector::{Unmet, unmet_terms};
use crate::api::Quantity;
use crate::model::{ObjectKey, label, selector};

const ZONE_LABELS: [(&str, &str); 4] = [
    (label::ZONE, label::ZONE),
    (label::REGION, label::REGION),
    ("failure-domain.beta.kubernetes.io/zone", label::ZONE),
    ("failure-domain.beta.kubernetes.io/region", label::REGION),
];

#[derive(Default)]
pub struct Storage {
    pub claims: BTreeMap<ObjectKey, PersistentVolumeClaim>,
    pub volumes: BTreeMap<String, PersistentVolume>,
    pub classes: BTreeMap<String, StorageClass>,
    pub drivers: BTreeMap<String, CSIDriver>,
    pub nodes: BTreeMap<String, CSINode>,
    pub capacities: Vec<CSIStorageCapacity>,
    index: OnceCell<StorageIndex>,
}

/// A cluster can have a free local volume, and a capacity, for every node.
#[derive(Default)]
struct StorageIndex {
    /// By class.
    free: HashMap<String, LabelIndex<Shelf>>,
    reserved: HashMap<ObjectKey, String>,
    capacities: HashMap<String, LabelIndex<usize>>,
}

/// The sizes and names of volumes that reach the same nodes, the largest first.
type Shelf = std::rc::Rc<[(Quantity, String)]>;

pub fn annotation<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.annotations.as_ref()?.get(key).map(String::as_str)
}

fn size(amount: Option<&resource::Quantity>) -> Quantity {
    amount
        .and_then(|amount| amount.0.parse().ok())
        .unwrap_or_default()
}

pub fn size_of(claim: &PersistentVolumeClaim) -> Quantity {
    size(
        claim
            .spec
            .as_ref()
            .and_then(|spec| spec.resources.as_ref()?.requests.as_ref()?.get("storage")),
    )
}

impl Storage {
    pub fn default_class(&self) -> Option<&str> {
        let is_default = |class: &StorageClass| {
            annotation(
                &class.metadata,
                "storageclass.kubernetes.io/is-default-class",
            ) == Some("true")
        };
        let defaults = self.classes.iter().filter(|(_, class)| is_default(class));
        defaults
            .max_by_key(|(_, class)| &class.metadata.creation_timestamp)
            .map(|(name, _)| name.as_str())
    }

    pub fn class_name<'a>(&'a self, claim: &'a PersistentVolumeClaim) -> Option<&'a str> {
        annotation(&claim.metadata, "volume.beta.kubernetes.io/storage-class")
            .or(claim
                .spec
                .as_ref()
                .and_then(|spec| spec.storage_class_name.as_deref()))
            .or_else(|| self.default_class())
    }

    /// The CSI driver that attaches the claim's volume.
    pub fn driver_of<'a>(&'a self, claim: &'a PersistentVolumeClaim) -> Option<&'a str> {
        match claim
            .spec
            .as_ref()?
            .volume_name
            .as_ref()
            .and_then(|name| self.volumes.get(name))
        {
            Some(volume) => Some(&volume.spec.as_ref()?.csi.as_ref()?.driver),
            None => Some(&self.classes.get(self.class_name(claim)?)?.provisioner),
        }
    }

    /// By driver, how many volumes a real node can have attached.
    pub fn attachment_limits(&self, node: &str) -> BTreeMap<String, i32> {
        let drivers = self
            .nodes
            .get(node)
            .into_iter()
            .flat_map(|node| &node.spec.drivers);
        drivers
            .filter_map(|driver| Some((driver.name.clone(), driver.allocatable.as_ref()?.count?)))
            .collect()
    }

    /// The volume that names this claim as its own.
    pub fn reserved_for(&self, claim: &ObjectKey) -> Option<&PersistentVolume> {
        self.volumes.get(self.index().reserved.get(claim)?)
    }

    /// The free volumes that suit the claim, and that the node reaches.
    pub fn free_for<'a>(
        &'a self,
        claim: &'a PersistentVolumeClaim,
        class: &str,
        node: &'a Node,
    ) -> impl Iterator<Item = &'a str> {
        let (wanted, of_class) = (size_of(claim), self.index().free.get(class));
        let is_reached = |name: &str| {
            self.volumes
                .get(name)
                .is_some_and(|volume| out_of_reach(volume, node).is_empty())
        };
        let shelves = of_class
            .into_iter()
            .flat_map(|index| index.candidates(&node.labels))
            .filter(move |shelf| is_reached(&shelf[0].1));
        // The smallest that will do comes first.
        let large_enough = shelves.flat_map(move |shelf| {
            shelf[..shelf.partition_point(|(size, _)| *size >= wanted)]
                .iter()
                .rev()
        });
        large_enough.map(|(_, name)| name.as_str()).filter(|name| {
            self.volumes
                .get(*name)
                .is_some_and(|volume| suits(volume, claim))
        })
    }

    /// A driver that reports its capacity makes a volume only where it has reported enough.
    pub fn has_room(
        &self,
        class_name: &str,
        class: &StorageClass,
        wanted: Quantity,
        node: &Node,
    ) -> bool {
        let reports = self
            .drivers
            .get(&class.provisioner)
            .is_some_and(|driver| driver.spec.storage_capacity == Some(true));
        let mut near = self
            .index()
            .capacities
            .get(class_name)
            .into_iter()
            .flat_map(|index| index.candidates(&node.labels));
        !reports
            || !wanted.is_positive()
            || near.any(|position| {
                let CSIStorageCapacity {
                    maximum_volume_size,
                    capacity,
                    node_topology,
                    ..
                } = &self.capacities[*position];
                size(maximum_volume_size.as_ref().or(capacity.as_ref())) >= wanted
                    && selector::matches(node_topology.as_ref(), &node.labels)
            })
    }

    fn index(&self) -> &StorageIndex {
        self.index.get_or_init(|| {
            let (mut index, mut shelves) = (
                StorageIndex::default(),
                BTreeMap::<_, (Option<Anchor<'_>>, Vec<_>)>::new(),
            );
            for (name, volume) in self
                .volumes
                .iter()
                .filter(|(_, volume)| volume.metadata.deletion_timestamp.is_none())
            {
                let Some(spec) = &volume.spec else { continue };
                if let Some(holder) = &spec.claim_ref {
                    let [namespace, claim] = [&holder.namespace, &holder.name]
                        .map(|text| text.as_deref().unwrap_or_default());
                    index
                        .reserved
                        .insert(ObjectKey::new(namespace, claim), name.clone());
                } else if volume
                    .status
                    .as_ref()
                    .and_then(|status| status.phase.as_deref())
                    .is_none_or(|phase| phase == "Available")
                {
                    let zones = ZONE_LABELS.map(|(key, _)| {
                        volume
                            .metadata
                            .labels
                            .as_ref()
                            .and_then(|labels| labels.get(key))
                    });
                    let place = (
                        spec.storage_class_name.clone().unwrap_or_default(),
                        format!("{:?}", spec.node_affinity),
                        zones,
                    );
                    let size = size(
                        spec.capacity
                            .as_ref()
                            .and_then(|capacity| capacity.get("storage")),
                    );
                    shelves
                        .entry(place)
                        .or_insert((anchor_of(volume), Vec::new()))
                        .1
                        .push((size, name.clone()));
                }
            }
            for ((class, ..), (anchor, mut shelf)) in shelves {
                shelf.sort_by_key(|(size, _)| Reverse(*size));
                index
                    .free
                    .entry(class)
                    .or_default()
                    .insert(anchor, shelf.into());
            }
            for (position, capacity) in self.capacities.iter().enumerate() {
                let of_class = index
                    .capacities
                    .entry(capacity.storage_class_name.clone())
                    .or_default();
                of_class.insert(anchors(capacity.node_topology.as_ref()).next(), position);
            }
            index
        })
    }
}

fn anchor_of(volume: &PersistentVolume) -> Option<Anchor<'_>> {
    let [only] = &volume
        .spec
        .as_ref()?
        .node_affinity
        .as_ref()?
        .required
        .as_ref()?
        .node_selector_terms[..]
    else {
        return None;
    };
    let listed = only
        .match_expressions
        .iter()
        .flatten()
        .filter(|wanted| wanted.operator == "In");
    let narrowest =
        listed.min_by_key(|wanted| ZONE_LABELS.iter().any(|(key, _)| *key == wanted.key))?;
    Some((&narrowest.key, narrowest.values.as_deref()?))
}

/// In all but its class, its size and its place.
pub fn suits(volume: &PersistentVolume, claim: &PersistentVolumeClaim) -> bool {
    let (Some(offered), Some(wanted)) = (&volume.spec, &claim.spec) else {
        return false;
    };
    let [offered_mode, wanted_mode] = [&offered.volume_mode, &wanted.volume_mode]
        .map(|mode| mode.as_deref().unwrap_or("Filesystem"));
    offered_mode == wanted_mode
        && wanted
            .access_modes
            .iter()
            .flatten()
            .all(|mode| offered.access_modes.iter().flatten().any(|own| own == mode))
        && wanted.selector.iter().all(|it| {
            selector::matches(
                Some(it),
                volume
                    .metadata
                    .labels
                    .as_ref()
                    .unwrap_or(&Default::default()),
            )
        })
}

pub fn out_of_reach<'a>(volume: &'a PersistentVolume, node: &Node) -> Vec<Unmet<'a>> {
    let required = volume
        .spec
        .as_ref()
        .and_then(|spec| spec.node_affinity.as_ref()?.required.as_ref());
    let mut unmet = required
        .map(|required| unmet_terms(required, node))
        .unwrap_or_default();
    // Older volumes have their zone as a label, which a node without any zone is not held to.
    if unmet.is_empty()
        && ZONE_LABELS
            .iter()
            .any(|(key, _)| node.labels.contains_key(*key))
    {
        for (key, stable) in ZONE_LABELS {
            let Some(zones) = volume
                .metadata
                .labels
                .as_ref()
                .and_then(|labels| labels.get(key))
            else {
                continue;
            };
            let key = if node.labels.contains_key(key) {
                key
            } else {
                stable
            };
            if !zones
                .split("__")
                .any(|zone| node.labels.get(key).is_some_and(|own| own == zone))
            {
                unmet.push(Unmet::Label { key, value: zones });
            }
        }
    }
    unmet
}
