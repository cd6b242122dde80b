//! Where a pod's volumes let it run.

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim, PersistentVolumeClaimSpec};
use k8s_openapi::api::storage::v1::StorageClass;
use k8s_openapi::apimachinery::pkg::api::resource;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::node_selector::{Unmet, unmet_terms, unmet_topologies};
use super::pod::VolumeClaim;
use super::{Node, Workload, WorkloadKind};
use crate::api::Quantity;
use crate::model::{ObjectKey, label};

const ZONE_LABELS: [(&str, &str); 4] = [
    (label::ZONE, label::ZONE),
    (label::REGION, label::REGION),
    ("failure-domain.beta.kubernetes.io/zone", label::ZONE),
    ("failure-domain.beta.kubernetes.io/region", label::REGION),
];

pub enum Need<'a> {
    Bound(&'a PersistentVolume),
    /// One of these free volumes, or else a new one from the class.
    Waiting {
        class: &'a StorageClass,
        free: Vec<&'a PersistentVolume>,
    },
    /// No new node helps.
    Impossible(VolumeFault<'a>),
    /// What was not given.
    Unknown(String),
}

#[derive(Clone, Copy)]
pub enum VolumeFault<'a> {
    Missing(WorkloadKind, &'a str),
    ClaimDeleted,
    ProvisionedElsewhere,
    NoClass,
    BindsAtOnce,
}

pub fn annotation<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.annotations.as_ref()?.get(key).map(String::as_str)
}

impl<'a> Need<'a> {
    pub fn of(wanted: &'a VolumeClaim, namespace: &str, workload: &'a Workload) -> Self {
        let key = ObjectKey::new(namespace, &wanted.name);
        let Some(claim) = workload.storage.claims.get(&key).or(wanted.template.as_deref()) else {
            return Self::absent(WorkloadKind::PersistentVolumeClaim, &wanted.name, workload);
        };
        let volume_name =
            claim.spec.as_ref().and_then(|spec| spec.volume_name.as_deref()).filter(|name| !name.is_empty());
        if claim.metadata.deletion_timestamp.is_some() {
            Self::Impossible(VolumeFault::ClaimDeleted)
        } else if let Some(name) = volume_name {
            workload
                .storage
                .volumes
                .get(name)
                .map_or_else(|| Self::absent(WorkloadKind::PersistentVolume, name, workload), Self::Bound)
        } else if annotation(&claim.metadata, "volume.kubernetes.io/selected-node").is_some() {
            Self::Impossible(VolumeFault::ProvisionedElsewhere)
        } else {
            Self::of_unbound(claim, &key, workload)
        }
    }

    fn absent(kind: WorkloadKind, name: &'a str, workload: &Workload) -> Self {
        if workload.knows(kind) {
            return Self::Impossible(VolumeFault::Missing(kind, name));
        }
        Self::Unknown(format!("{kind} {name}, which nodecast was not given"))
    }

    fn of_unbound(claim: &'a PersistentVolumeClaim, key: &ObjectKey, workload: &'a Workload) -> Self {
        let named = annotation(&claim.metadata, "volume.beta.kubernetes.io/storage-class")
            .or(claim.spec.as_ref().and_then(|spec| spec.storage_class_name.as_deref()));
        let class_name = match named.or_else(|| default_class(workload)) {
            None if !workload.knows(WorkloadKind::StorageClass) => {
                return Self::Unknown(format!("the default StorageClass, for claim {}", key.name));
            }
            None | Some("") => return Self::Impossible(VolumeFault::NoClass),
            Some(name) => name,
        };
        let Some(class) = workload.storage.classes.get(class_name) else {
            return Self::absent(WorkloadKind::StorageClass, class_name, workload);
        };
        if class.volume_binding_mode.as_deref() != Some("WaitForFirstConsumer") {
            return Self::Impossible(VolumeFault::BindsAtOnce);
        }
        let spec = claim.spec.clone().unwrap_or_default();
        Self::Waiting {
            class,
            free: workload.storage.volumes.values().filter(|volume| suits(volume, &spec, key, class_name)).collect(),
        }
    }

    pub fn unmet(&self, node: &Node) -> Vec<Unmet<'a>> {
        match self {
            Self::Bound(volume) => out_of_reach(volume, node),
            Self::Waiting { free, .. } if free.iter().any(|volume| out_of_reach(volume, node).is_empty()) => Vec::new(),
            Self::Waiting { class, free } if class.provisioner == "kubernetes.io/no-provisioner" => {
                match free.first() {
                    Some(volume) => out_of_reach(volume, node),
                    None => vec![Unmet::Never("a node with a free volume of its class")],
                }
            }
            Self::Waiting { class, .. } => match class.allowed_topologies.as_deref() {
                None | Some([]) => Vec::new(),
                Some(terms) => unmet_topologies(terms, node),
            },
            Self::Impossible(_) | Self::Unknown(_) => Vec::new(),
        }
    }
}

fn default_class(workload: &Workload) -> Option<&str> {
    let is_default = |class: &StorageClass| {
        annotation(&class.metadata, "storageclass.kubernetes.io/is-default-class") == Some("true")
    };
    let defaults = workload.storage.classes.iter().filter(|(_, class)| is_default(class));
    defaults.max_by_key(|(_, class)| &class.metadata.creation_timestamp).map(|(name, _)| name.as_str())
}

fn size(amount: Option<&resource::Quantity>) -> Quantity {
    amount.and_then(|amount| amount.0.parse().ok()).unwrap_or_default()
}

fn suits(volume: &PersistentVolume, claim: &PersistentVolumeClaimSpec, key: &ObjectKey, class_name: &str) -> bool {
    let Some(spec) = &volume.spec else { return false };
    let wanted = claim.resources.as_ref().and_then(|resources| resources.requests.as_ref()?.get("storage"));
    let is_free = spec.claim_ref.as_ref().is_none_or(|holder| {
        holder.name.as_deref() == Some(&key.name) && holder.namespace.as_deref() == Some(&key.namespace)
    });
    spec.storage_class_name.as_deref() == Some(class_name)
        && is_free
        && size(spec.capacity.as_ref().and_then(|capacity| capacity.get("storage"))) >= size(wanted)
        && claim
            .access_modes
            .iter()
            .flatten()
            .all(|mode| spec.access_modes.iter().flatten().any(|offered| offered == mode))
}

fn out_of_reach<'a>(volume: &'a PersistentVolume, node: &Node) -> Vec<Unmet<'a>> {
    let required = volume.spec.as_ref().and_then(|spec| spec.node_affinity.as_ref()?.required.as_ref());
    let mut unmet = required.map(|required| unmet_terms(required, node)).unwrap_or_default();
    // Older volumes have their zone as a label, which a node without any zone is not held to.
    if unmet.is_empty() && ZONE_LABELS.iter().any(|(key, _)| node.labels.contains_key(*key)) {
        for (key, stable) in ZONE_LABELS {
            let Some(zones) = volume.metadata.labels.as_ref().and_then(|labels| labels.get(key)) else { continue };
            let key = if node.labels.contains_key(key) { key } else { stable };
            if !zones.split("__").any(|zone| node.labels.get(key).is_some_and(|own| own == zone)) {
                unmet.push(Unmet::Label { key, value: zones });
            }
        }
    }
    unmet
}
