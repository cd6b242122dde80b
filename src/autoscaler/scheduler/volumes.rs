//! Where a pod's volumes let it run. This stands for kube-scheduler's VolumeBinding, VolumeZone,
//! VolumeRestrictions and NodeVolumeLimits plugins.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::StorageClass;

use super::node_selector::unmet_topologies;
use super::pod::VolumeClaim;
use super::storage::annotation;
use super::volume_match::{claim_size, suits, unmet_to_reach};
use super::{ClusterState, FilterFailure, Node, NodeInfo, Pod, Storage, Workload, WorkloadKind};
use crate::model::ObjectKey;

/// What each of a pod's claims needs of a node.
pub struct VolumeNeeds<'a> {
    pod: &'a Pod,
    storage: &'a Storage,
    /// Each need is paired with the name of its claim.
    needs: Vec<(&'a str, Need<'a>)>,
}

enum Need<'a> {
    /// The node must reach this volume.
    Bound(&'a PersistentVolume),
    /// The node must reach a free volume, or else the class must be able to make one there.
    Waiting(WaitingClaim<'a>),
    /// No node can meet the claim.
    Impossible(VolumeFault<'a>),
    /// The claim cannot be judged. The text names what nodecast was not given.
    Unknown(String),
}

/// A claim that gets its volume only once its pod has a node.
struct WaitingClaim<'a> {
    claim: &'a PersistentVolumeClaim,
    class_name: &'a str,
    class: &'a StorageClass,
}

/// Why a claim keeps its pod off every node.
pub enum VolumeFault<'a> {
    /// The object of this Kind and name does not exist.
    Missing(WorkloadKind, &'a str),
    ClaimDeleted,
    /// The claim was bound to a volume that is gone, or is another claim's now.
    ClaimLost,
    /// The claim's volume is being made for a node that was chosen earlier.
    ProvisionedElsewhere,
    /// The claim has neither a volume nor a class.
    NoClass,
    /// The class binds a claim without waiting for a pod, and yet this claim has no volume.
    BindsAtOnce,
    /// The claim is `ReadWriteOncePod`, and this other pod has it.
    InUse(ObjectKey),
}

impl<'a> VolumeNeeds<'a> {
    pub fn new(pod: &'a Pod, state: &ClusterState<'a>) -> Self {
        let needs = pod
            .volume_claims
            .iter()
            .map(|claim| (claim.name.as_str(), Need::for_claim(claim, pod, state)))
            .collect();
        Self {
            pod,
            storage: &state.workload.storage,
            needs,
        }
    }

    /// Yields the claims that keep the pod off every node, each with its fault.
    pub fn faults(&self) -> impl Iterator<Item = (&'a str, &VolumeFault<'a>)> {
        self.needs.iter().filter_map(|(claim, need)| match need {
            Need::Impossible(fault) => Some((*claim, fault)),
            _ => None,
        })
    }

    pub(super) fn bound(&self) -> impl Iterator<Item = &'a PersistentVolume> {
        self.needs.iter().filter_map(|(_, need)| match need {
            Need::Bound(volume) => Some(*volume),
            _ => None,
        })
    }

    /// Yields what the claims depend on and nodecast was not given.
    pub fn not_considered(&self) -> impl Iterator<Item = String> {
        self.needs.iter().filter_map(|(_, need)| match need {
            Need::Unknown(what) => Some(what.clone()),
            _ => None,
        })
    }

    pub fn failures<'n>(&'n self, info: &'n NodeInfo) -> Vec<FilterFailure<'n>> {
        let mut failures = Vec::new();
        if self.needs.is_empty() {
            return failures;
        }
        let node = &*info.node;
        // Two claims of the pod cannot both have the same free volume.
        let mut chosen = Vec::new();
        for (claim, need) in &self.needs {
            match need {
                Need::Bound(volume) => {
                    for unmet in unmet_to_reach(volume, node) {
                        failures.push(FilterFailure::Volume { claim, unmet });
                    }
                }
                Need::Waiting(waiting) => {
                    let free_volume = self
                        .storage
                        .free_volumes_for(waiting.claim, waiting.class_name, node)
                        .find(|volume| !chosen.contains(volume));
                    match free_volume {
                        Some(volume) => chosen.push(volume),
                        None => self.check_provisioning(claim, waiting, node, &mut failures),
                    }
                }
                Need::Impossible(_) | Need::Unknown(_) => {}
            }
        }
        if let Some(failure) = self.attachment_failure(info) {
            failures.push(failure);
        }
        failures
    }

    /// Adds every reason that the claim's class cannot make a new volume for the node.
    fn check_provisioning(
        &self,
        claim: &'a str,
        waiting: &WaitingClaim<'a>,
        node: &Node,
        failures: &mut Vec<FilterFailure<'a>>,
    ) {
        let WaitingClaim {
            class_name, class, ..
        } = *waiting;
        if class.provisioner == "kubernetes.io/no-provisioner" {
            failures.push(FilterFailure::NoFreeVolume {
                claim,
                class: class_name,
            });
            return;
        }
        let topologies = class.allowed_topologies.as_deref().unwrap_or_default();
        if !topologies.is_empty() {
            for unmet in unmet_topologies(topologies, node) {
                failures.push(FilterFailure::Volume { claim, unmet });
            }
        }
        if !self
            .storage
            .has_capacity(class_name, class, claim_size(waiting.claim), node)
        {
            failures.push(FilterFailure::NoStorageCapacity {
                claim,
                class: class_name,
            });
        }
    }

    /// Finds a driver for which the pod would add volumes to the node, beyond the driver's limit.
    fn attachment_failure(&self, info: &NodeInfo) -> Option<FilterFailure<'a>> {
        let node = &*info.node;
        let limits = if node.is_template() {
            node.attachment_limits.clone()
        } else {
            self.storage.attachment_limits(&node.name)
        };
        for (driver, limit) in limits {
            let mut attached = HashSet::new();
            for pod in &info.pods {
                self.add_attachments(pod, &driver, &mut attached);
            }
            let before = attached.len();
            self.add_attachments(self.pod, &driver, &mut attached);
            let wanted = attached.len();
            if wanted > before && wanted as i64 > i64::from(limit) {
                return Some(FilterFailure::Attachments {
                    driver,
                    limit,
                    wanted,
                });
            }
        }
        None
    }

    /// Adds the pod's claims whose volumes this driver attaches. Claims are told apart by their
    /// address, since pods share a stored claim and each has its own copy of a template.
    fn add_attachments(
        &self,
        pod: &Pod,
        driver: &str,
        attached: &mut HashSet<*const PersistentVolumeClaim>,
    ) {
        for wanted in &pod.volume_claims {
            if let Some(claim) = find_claim(wanted, pod, self.storage)
                && self.storage.driver_of(claim) == Some(driver)
            {
                attached.insert(std::ptr::from_ref(claim));
            }
        }
    }
}

impl<'a> Need<'a> {
    fn for_claim(wanted: &'a VolumeClaim, pod: &Pod, state: &ClusterState<'a>) -> Self {
        let workload = state.workload;
        let Some(claim) = find_claim(wanted, pod, &workload.storage) else {
            return Self::for_absent(WorkloadKind::PersistentVolumeClaim, &wanted.name, workload);
        };
        if claim.metadata.deletion_timestamp.is_some() {
            return Self::Impossible(VolumeFault::ClaimDeleted);
        }
        if claim
            .status
            .as_ref()
            .and_then(|status| status.phase.as_deref())
            == Some("Lost")
        {
            return Self::Impossible(VolumeFault::ClaimLost);
        }
        let key = ObjectKey::new(&pod.namespace, &wanted.name);
        if is_for_one_pod(claim)
            && let Some(user) = state.user_of(&key)
        {
            return Self::Impossible(VolumeFault::InUse(user.key()));
        }
        if let Some(name) = bound_volume_name(claim) {
            return match workload.storage.volumes.get(name) {
                Some(volume) => Self::Bound(volume),
                None => Self::for_absent(WorkloadKind::PersistentVolume, name, workload),
            };
        }
        if annotation(&claim.metadata, "volume.kubernetes.io/selected-node").is_some() {
            return Self::Impossible(VolumeFault::ProvisionedElsewhere);
        }
        Self::for_unbound(claim, &key, workload)
    }

    /// An object that was not found is missing only if nodecast has seen all of its Kind.
    fn for_absent(kind: WorkloadKind, name: &'a str, workload: &Workload) -> Self {
        if workload.knows(kind) {
            return Self::Impossible(VolumeFault::Missing(kind, name));
        }
        Self::Unknown(format!("{kind} {name}, which nodecast was not given"))
    }

    fn for_unbound(
        claim: &'a PersistentVolumeClaim,
        key: &ObjectKey,
        workload: &'a Workload,
    ) -> Self {
        let storage = &workload.storage;
        let class_name = match storage.class_name(claim) {
            None if !workload.knows(WorkloadKind::StorageClass) => {
                return Self::Unknown(format!("the default StorageClass, for claim {}", key.name));
            }
            None | Some("") => return Self::Impossible(VolumeFault::NoClass),
            Some(name) => name,
        };
        let Some(class) = storage.classes.get(class_name) else {
            return Self::for_absent(WorkloadKind::StorageClass, class_name, workload);
        };
        if class.volume_binding_mode.as_deref() != Some("WaitForFirstConsumer") {
            return Self::Impossible(VolumeFault::BindsAtOnce);
        }
        if let Some(volume) = storage.reserved_for(key)
            && suits(volume, claim)
        {
            return Self::Bound(volume);
        }
        Self::Waiting(WaitingClaim {
            claim,
            class_name,
            class,
        })
    }
}

/// Returns the stored claim, or else the template that the claim will be made from.
fn find_claim<'a>(
    wanted: &'a VolumeClaim,
    pod: &Pod,
    storage: &'a Storage,
) -> Option<&'a PersistentVolumeClaim> {
    let key = ObjectKey::new(&pod.namespace, &wanted.name);
    storage.claims.get(&key).or(wanted.template.as_deref())
}

fn is_for_one_pod(claim: &PersistentVolumeClaim) -> bool {
    let modes = claim
        .spec
        .as_ref()
        .and_then(|spec| spec.access_modes.as_deref());
    modes
        .unwrap_or_default()
        .iter()
        .any(|mode| mode == "ReadWriteOncePod")
}

fn bound_volume_name(claim: &PersistentVolumeClaim) -> Option<&str> {
    claim
        .spec
        .as_ref()?
        .volume_name
        .as_deref()
        .filter(|name| !name.is_empty())
}
