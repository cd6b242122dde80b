//! A workload cluster's claims, volumes and CSI objects.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::{CSIDriver, CSINode, CSIStorageCapacity, StorageClass};

use crate::model::ObjectKey;

#[derive(Default)]
pub struct Storage {
    pub claims: BTreeMap<ObjectKey, PersistentVolumeClaim>,
    pub volumes: BTreeMap<String, PersistentVolume>,
    pub classes: BTreeMap<String, StorageClass>,
    pub drivers: BTreeMap<String, CSIDriver>,
    pub nodes: BTreeMap<String, CSINode>,
    pub capacities: Vec<CSIStorageCapacity>,
}
