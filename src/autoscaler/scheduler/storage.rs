//! A workload cluster's claims, volumes and CSI objects, with the look-ups that the filters need.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::{CSIDriver, CSINode, CSIStorageCapacity, StorageClass};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::Node;
use super::label_index::{LabelIndex, anchors};
use super::volume_match::{
    VolumePlace, claim_size, parse_size, suits, unmet_to_reach, volume_anchor, volume_size,
};
use crate::api::Quantity;
use crate::model::{ObjectKey, selector};

const IS_DEFAULT_CLASS: &str = "storageclass.kubernetes.io/is-default-class";
const BETA_CLASS: &str = "volume.beta.kubernetes.io/storage-class";

#[derive(Default)]
pub struct Storage {
    pub claims: BTreeMap<ObjectKey, PersistentVolumeClaim>,
    pub volumes: BTreeMap<String, PersistentVolume>,
    pub classes: BTreeMap<String, StorageClass>,
    pub drivers: BTreeMap<String, CSIDriver>,
    pub nodes: BTreeMap<String, CSINode>,
    pub capacities: Vec<CSIStorageCapacity>,
    /// The index is built at its first use, so every object must have been added by then.
    index: OnceCell<StorageIndex>,
}

/// A cluster can have a free local volume and a capacity for every node. That is too many to go
/// through for each pod on each node.
#[derive(Default)]
struct StorageIndex {
    /// For each class, this finds the free volumes by a node's labels.
    free: HashMap<String, LabelIndex<ColocatedVolumes>>,
    /// For each claim, this is the name of the volume whose `claimRef` points at it.
    reserved: HashMap<ObjectKey, String>,
    /// For each class, this finds positions in `Storage::capacities` by a node's labels.
    capacities: HashMap<String, LabelIndex<usize>>,
}

/// Free volumes of one class that the same nodes reach. There is at least one, and the largest
/// comes first.
type ColocatedVolumes = Rc<[FreeVolume]>;

struct FreeVolume {
    name: String,
    size: Quantity,
}

pub fn annotation<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.annotations.as_ref()?.get(key).map(String::as_str)
}

impl Storage {
    /// If several classes are marked as the default, the newest wins.
    fn default_class(&self) -> Option<&str> {
        self.classes
            .iter()
            .filter(|(_, class)| annotation(&class.metadata, IS_DEFAULT_CLASS) == Some("true"))
            .max_by_key(|(_, class)| &class.metadata.creation_timestamp)
            .map(|(name, _)| name.as_str())
    }

    pub fn class_name<'a>(&'a self, claim: &'a PersistentVolumeClaim) -> Option<&'a str> {
        let in_spec = claim
            .spec
            .as_ref()
            .and_then(|spec| spec.storage_class_name.as_deref());
        annotation(&claim.metadata, BETA_CLASS)
            .or(in_spec)
            .or_else(|| self.default_class())
    }

    /// Returns the CSI driver that attaches the claim's volume, or that will once there is one.
    pub fn driver_of<'a>(&'a self, claim: &'a PersistentVolumeClaim) -> Option<&'a str> {
        if let Some(name) = &claim.spec.as_ref()?.volume_name
            && let Some(volume) = self.volumes.get(name)
        {
            return Some(&volume.spec.as_ref()?.csi.as_ref()?.driver);
        }
        let class = self.classes.get(self.class_name(claim)?)?;
        Some(&class.provisioner)
    }

    /// Returns how many volumes each CSI driver can attach to a real node.
    pub fn attachment_limits(&self, node: &str) -> BTreeMap<String, i32> {
        let Some(csi_node) = self.nodes.get(node) else {
            return BTreeMap::new();
        };
        csi_node
            .spec
            .drivers
            .iter()
            .filter_map(|driver| {
                let limit = driver.allocatable.as_ref()?.count?;
                Some((driver.name.clone(), limit))
            })
            .collect()
    }

    /// Returns the volume that names this claim as its own.
    pub fn reserved_for(&self, claim: &ObjectKey) -> Option<&PersistentVolume> {
        self.volumes.get(self.index().reserved.get(claim)?)
    }

    /// Yields the names of the free volumes that suit the claim and that the node reaches. Among
    /// volumes in the same place, the smallest that is large enough comes first.
    pub fn free_volumes_for<'a>(
        &'a self,
        claim: &'a PersistentVolumeClaim,
        class: &str,
        node: &'a Node,
    ) -> impl Iterator<Item = &'a str> {
        let wanted = claim_size(claim);
        let of_class = self.index().free.get(class);
        of_class
            .into_iter()
            .flat_map(|index| index.candidates(&node.labels))
            .filter(|volumes| self.is_reached_from(&volumes[0].name, node))
            .flat_map(move |volumes| {
                let large_enough = volumes.partition_point(|volume| volume.size >= wanted);
                volumes[..large_enough].iter().rev()
            })
            .map(|volume| volume.name.as_str())
            .filter(|name| {
                self.volumes
                    .get(*name)
                    .is_some_and(|volume| suits(volume, claim))
            })
    }

    fn is_reached_from(&self, volume: &str, node: &Node) -> bool {
        self.volumes
            .get(volume)
            .is_some_and(|volume| unmet_to_reach(volume, node).is_empty())
    }

    /// Whether the class can make a volume of this size for the node. A driver that reports its
    /// capacity makes one only where it has reported enough.
    pub fn has_capacity(
        &self,
        class_name: &str,
        class: &StorageClass,
        wanted: Quantity,
        node: &Node,
    ) -> bool {
        let driver = self.drivers.get(&class.provisioner);
        let reports = driver.is_some_and(|driver| driver.spec.storage_capacity == Some(true));
        if !reports || !wanted.is_positive() {
            return true;
        }
        let Some(of_class) = self.index().capacities.get(class_name) else {
            return false;
        };
        of_class.candidates(&node.labels).any(|&position| {
            let report = &self.capacities[position];
            let largest = report
                .maximum_volume_size
                .as_ref()
                .or(report.capacity.as_ref());
            parse_size(largest) >= wanted
                && selector::matches(report.node_topology.as_ref(), &node.labels)
        })
    }

    fn index(&self) -> &StorageIndex {
        self.index.get_or_init(|| {
            let mut index = StorageIndex::default();
            index.add_volumes(&self.volumes);
            index.add_capacities(&self.capacities);
            index
        })
    }
}

impl StorageIndex {
    fn add_volumes(&mut self, volumes: &BTreeMap<String, PersistentVolume>) {
        let mut by_class_and_place = BTreeMap::new();
        for (name, volume) in volumes {
            let Some(spec) = &volume.spec else {
                continue;
            };
            if volume.metadata.deletion_timestamp.is_some() {
                continue;
            }
            if let Some(claim) = &spec.claim_ref {
                let key = ObjectKey::new(
                    claim.namespace.as_deref().unwrap_or_default(),
                    claim.name.as_deref().unwrap_or_default(),
                );
                self.reserved.insert(key, name.clone());
            } else if is_available(volume) {
                let class = spec.storage_class_name.as_deref().unwrap_or_default();
                let (_, colocated) = by_class_and_place
                    .entry((class, VolumePlace::new(volume)))
                    .or_insert_with(|| (volume_anchor(volume), Vec::new()));
                colocated.push(FreeVolume {
                    name: name.clone(),
                    size: volume_size(volume),
                });
            }
        }
        for ((class, _), (anchor, mut colocated)) in by_class_and_place {
            colocated.sort_by_key(|volume| Reverse(volume.size));
            let of_class = self.free.entry(class.to_owned()).or_default();
            of_class.insert(anchor, colocated.into());
        }
    }

    fn add_capacities(&mut self, capacities: &[CSIStorageCapacity]) {
        for (position, capacity) in capacities.iter().enumerate() {
            let anchor = anchors(capacity.node_topology.as_ref()).next();
            let of_class = self
                .capacities
                .entry(capacity.storage_class_name.clone())
                .or_default();
            of_class.insert(anchor, position);
        }
    }
}

/// A volume in a manifest has no phase yet, and is taken to be available.
fn is_available(volume: &PersistentVolume) -> bool {
    let phase = volume
        .status
        .as_ref()
        .and_then(|status| status.phase.as_deref());
    phase.is_none_or(|phase| phase == "Available")
}
