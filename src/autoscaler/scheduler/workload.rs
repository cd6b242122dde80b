//! What is known of a workload cluster: the pods in question, and their surroundings.

use std::collections::BTreeMap;
use std::rc::Rc;

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::StorageClass;

use super::Pod;
use crate::model::ObjectKey;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
)]
pub enum WorkloadKind {
    Pod,
    DaemonSet,
    PersistentVolumeClaim,
    PersistentVolume,
    StorageClass,
}

impl WorkloadKind {
    pub fn api_group(self) -> &'static str {
        match self {
            Self::Pod | Self::PersistentVolumeClaim | Self::PersistentVolume => "",
            Self::DaemonSet => "apps",
            Self::StorageClass => "storage.k8s.io",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Coverage {
    #[default]
    NotGiven,
    Forbidden,
    /// What is absent does not exist.
    Complete,
}

#[derive(Default)]
pub struct Workload {
    pub pending: Vec<Rc<Pod>>,
    pub daemon_sets: Vec<Rc<Pod>>,
    pub volume_claims: BTreeMap<ObjectKey, PersistentVolumeClaim>,
    pub volumes: BTreeMap<String, PersistentVolume>,
    pub storage_classes: BTreeMap<String, StorageClass>,
    /// Whether `Gt` and `Lt` tolerate anything.
    pub compares_taint_values: bool,
    pub coverage: BTreeMap<WorkloadKind, Coverage>,
}

impl Workload {
    pub fn coverage_of(&self, kind: WorkloadKind) -> Coverage {
        self.coverage.get(&kind).copied().unwrap_or_default()
    }

    pub fn knows(&self, kind: WorkloadKind) -> bool {
        self.coverage_of(kind) == Coverage::Complete
    }
}
