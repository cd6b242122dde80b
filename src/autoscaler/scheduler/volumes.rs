//! Where a pod's volumes let it run.

use std::collections::HashSet;

use k8s_openapi::api::core::v1::{PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::api::storage::v1::StorageClass;

use super::node_selector::unmet_topologies;
use super::pod::VolumeClaim;
use super::storage::{annotation, out_of_reach, size_of, suits};
use super::{ClusterState, FilterFailure, NodeInfo, Pod, Storage, Workload, WorkloadKind};
use crate::model::ObjectKey;

pub struct VolumeNeeds<'a> {
    pod: &'a Pod,
    storage: &'a Storage,
    /// By the claim's name.
    needs: Vec<(&'a str, Need<'a>)>,
}

enum Need<'a> {
    Bound(&'a PersistentVolume),
    /// A free volume, or else a new one from the class.
    Waiting {
        claim: &'a PersistentVolumeClaim,
        class_name: &'a str,
        class: &'a StorageClass,
    },
    /// No node helps.
    Impossible(VolumeFault<'a>),
    /// What was not given.
    Unknown(String),
}

pub enum VolumeFault<'a> {
    Missing(WorkloadKind, &'a str),
    ClaimDeleted,
    ProvisionedElsewhere,
    NoClass,
    BindsAtOnce,
    /// It is `ReadWriteOncePod`, and this pod has it.
    InUse(ObjectKey),
}

fn find<'a>(
    wanted: &'a VolumeClaim,
    pod: &Pod,
    storage: &'a Storage,
) -> Option<&'a PersistentVolumeClaim> {
    storage
        .claims
        .get(&ObjectKey::new(&pod.namespace, &wanted.name))
        .or(wanted.template.as_deref())
}

impl<'a> VolumeNeeds<'a> {
    pub fn of(pod: &'a Pod, state: &ClusterState<'a>) -> Self {
        let needs = pod
            .volume_claims
            .iter()
            .map(|claim| (claim.name.as_str(), Need::of(claim, pod, state)));
        Self {
            pod,
            storage: &state.workload.storage,
            needs: needs.collect(),
        }
    }

    /// The claims that keep the pod off every node.
    pub fn faults(&self) -> impl Iterator<Item = (&'a str, &VolumeFault<'a>)> {
        self.needs.iter().filter_map(|(claim, need)| {
            if let Need::Impossible(fault) = need {
                Some((*claim, fault))
            } else {
                None
            }
        })
    }

    pub fn not_considered(&self) -> impl Iterator<Item = String> {
        self.needs.iter().filter_map(|(_, need)| {
            if let Need::Unknown(what) = need {
                Some(what.clone())
            } else {
                None
            }
        })
    }

    pub fn failures<'n>(&'n self, info: &'n NodeInfo) -> Vec<FilterFailure<'n>> {
        let (node, mut failures, mut chosen) = (&*info.node, Vec::new(), Vec::new());
        for (name, need) in &self.needs {
            let out_of_place = |unmet| FilterFailure::Volume { claim: name, unmet };
            match need {
                Need::Bound(volume) => {
                    failures.extend(out_of_reach(volume, node).into_iter().map(out_of_place))
                }
                Need::Waiting {
                    claim,
                    class_name,
                    class,
                } => {
                    if let Some(free) = self
                        .storage
                        .free_for(claim, class_name, node)
                        .find(|free| !chosen.contains(free))
                    {
                        chosen.push(free);
                    } else if class.provisioner == "kubernetes.io/no-provisioner" {
                        failures.push(FilterFailure::NoFreeVolume {
                            claim: name,
                            class: class_name,
                        });
                    } else {
                        let allowed = class
                            .allowed_topologies
                            .iter()
                            .filter(|terms| !terms.is_empty());
                        failures.extend(
                            allowed
                                .flat_map(|terms| unmet_topologies(terms, node))
                                .map(out_of_place),
                        );
                        if !self
                            .storage
                            .has_room(class_name, class, size_of(claim), node)
                        {
                            failures.push(FilterFailure::NoStorageCapacity {
                                claim: name,
                                class: class_name,
                            });
                        }
                    }
                }
                Need::Impossible(_) | Need::Unknown(_) => {}
            }
        }
        if !self.needs.is_empty() {
            failures.extend(self.over_attachment_limit(info));
        }
        failures
    }

    fn over_attachment_limit<'n>(&self, info: &'n NodeInfo) -> Option<FilterFailure<'n>> {
        let node = &*info.node;
        let limits = if node.is_template() {
            node.attachment_limits.clone()
        } else {
            self.storage.attachment_limits(&node.name)
        };
        limits.into_iter().find_map(|(driver, limit)| {
            // By address: pods share a stored claim, and each has its own copy of a template.
            let volumes = |pod: &Pod| -> Vec<*const PersistentVolumeClaim> {
                let claims = pod
                    .volume_claims
                    .iter()
                    .filter_map(|wanted| find(wanted, pod, self.storage));
                claims
                    .filter(|claim| self.storage.driver_of(claim) == Some(&driver))
                    .map(std::ptr::from_ref)
                    .collect()
            };
            let mut attached: HashSet<_> = info.pods.iter().flat_map(|pod| volumes(pod)).collect();
            let before = attached.len();
            attached.extend(volumes(self.pod));
            let wanted = attached.len();
            (wanted > before && wanted as i64 > limit.into()).then_some(
                FilterFailure::Attachments {
                    driver,
                    limit,
                    wanted,
                },
            )
        })
    }
}

impl<'a> Need<'a> {
    fn of(wanted: &'a VolumeClaim, pod: &Pod, state: &ClusterState<'a>) -> Self {
        let (workload, key) = (state.workload, ObjectKey::new(&pod.namespace, &wanted.name));
        let Some(claim) = find(wanted, pod, &workload.storage) else {
            return Self::absent(WorkloadKind::PersistentVolumeClaim, &wanted.name, workload);
        };
        let mut modes = claim
            .spec
            .iter()
            .flat_map(|spec| spec.access_modes.iter().flatten());
        let volume_name = claim
            .spec
            .as_ref()
            .and_then(|spec| spec.volume_name.as_deref())
            .filter(|name| !name.is_empty());
        if claim.metadata.deletion_timestamp.is_some() {
            Self::Impossible(VolumeFault::ClaimDeleted)
        } else if let Some(user) = state
            .user_of(&key)
            .filter(|_| modes.any(|mode| mode == "ReadWriteOncePod"))
        {
            Self::Impossible(VolumeFault::InUse(user.key()))
        } else if let Some(name) = volume_name {
            workload.storage.volumes.get(name).map_or_else(
                || Self::absent(WorkloadKind::PersistentVolume, name, workload),
                Self::Bound,
            )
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

    fn of_unbound(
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
            return Self::absent(WorkloadKind::StorageClass, class_name, workload);
        };
        if class.volume_binding_mode.as_deref() != Some("WaitForFirstConsumer") {
            return Self::Impossible(VolumeFault::BindsAtOnce);
        }
        let reserved = storage
            .reserved_for(key)
            .filter(|volume| suits(volume, claim));
        reserved.map_or(
            Self::Waiting {
                claim,
                class_name,
                class,
            },
            Self::Bound,
        )
    }
}
