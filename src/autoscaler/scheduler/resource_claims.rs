//! Whether a node has the devices that a pod's resource claims ask for.

use std::cell::Cell;

use k8s_openapi::api::core::v1::{NodeSelector, PodResourceClaim};
use k8s_openapi::api::resource::v1::{DeviceRequest, DeviceSelector, ResourceClaimSpec};

use super::node_selector::unmet_terms;
use super::{DeviceId, Devices, FilterFailure, NodeInfo, Pod, Workload, WorkloadKind};
use crate::model::ObjectKey;

pub struct DeviceNeeds<'a> {
    devices: &'a Devices,
    /// By the claim's name.
    needs: Vec<(&'a str, Need<'a>)>,
    /// Whether a selector that could not be evaluated was taken to match.
    has_guessed: Cell<bool>,
}

enum Need<'a> {
    /// It has its devices, which these nodes reach.
    Allocated(Option<&'a NodeSelector>),
    Open(&'a ResourceClaimSpec),
    Missing(WorkloadKind, &'a str),
    Unknown,
}

/// One way to meet a request.
struct Wish<'a> {
    class: &'a str,
    selectors: &'a [DeviceSelector],
    /// None for all that match.
    count: Option<usize>,
}

impl<'a> DeviceNeeds<'a> {
    pub fn of(pod: &'a Pod, workload: &'a Workload) -> Self {
        let need = |wanted: &'a PodResourceClaim| {
            (
                wanted
                    .resource_claim_name
                    .as_deref()
                    .unwrap_or(&wanted.name),
                Need::of(wanted, pod, workload),
            )
        };
        Self {
            devices: &workload.devices,
            needs: pod.resource_claims.iter().map(need).collect(),
            has_guessed: Cell::new(false),
        }
    }

    /// The objects that the pod's claims name, and that do not exist.
    pub fn missing(&self) -> impl Iterator<Item = (WorkloadKind, &'a str)> {
        self.needs.iter().filter_map(|(_, need)| {
            if let Need::Missing(kind, name) = need {
                Some((*kind, *name))
            } else {
                None
            }
        })
    }

    /// To be asked after the nodes have been tried.
    pub fn not_considered(&self) -> Option<String> {
        let is_unjudged = |(_, need): &(&str, Need<'_>)| match need {
            Need::Open(spec) => spec
                .devices
                .iter()
                .any(|devices| devices.constraints.iter().flatten().count() > 0),
            other => matches!(other, Need::Unknown),
        };
        (self.has_guessed.get() || self.needs.iter().any(is_unjudged))
            .then(|| "which devices its resource claims accept".into())
    }

    /// The devices that the pod would take on the node.
    pub fn allocate<'n>(&'n self, info: &'n NodeInfo) -> Result<Vec<DeviceId>, FilterFailure<'n>> {
        let mut taken = Vec::new();
        for (claim, need) in &self.needs {
            let is_met = match need {
                Need::Allocated(nodes) => {
                    nodes.is_none_or(|nodes| unmet_terms(nodes, &info.node).is_empty())
                }
                Need::Open(spec) => {
                    let mut requests = spec
                        .devices
                        .iter()
                        .flat_map(|devices| devices.requests.iter().flatten());
                    requests.all(|request| {
                        wishes(request)
                            .iter()
                            .any(|wish| self.take(wish, info, &mut taken))
                    })
                }
                Need::Missing(..) => true,
                // Nearly every claim is for a node's own devices, and a node that is made up from annotations has none.
                Need::Unknown => !info.node.is_described(),
            };
            if !is_met {
                return Err(FilterFailure::Devices {
                    claim,
                    is_certain: !matches!(need, Need::Unknown),
                });
            }
        }
        Ok(taken)
    }

    fn take(&self, wish: &Wish<'_>, info: &NodeInfo, taken: &mut Vec<DeviceId>) -> bool {
        let Self { devices, .. } = self;
        let of_class = devices
            .classes
            .get(wish.class)
            .into_iter()
            .flat_map(|class| {
                class
                    .spec
                    .iter()
                    .flat_map(|spec| spec.selectors.iter().flatten())
            });
        let selectors: Vec<_> = of_class
            .chain(wish.selectors)
            .filter_map(|selector| selector.cel.as_ref())
            .collect();
        let is_wanted = |device: &DeviceId| {
            selectors.iter().all(|cel| {
                devices
                    .is_selected(*device, &cel.expression)
                    .unwrap_or_else(|| {
                        self.has_guessed.set(true);
                        true
                    })
            })
        };
        // A copy of a node starts with all its own devices free.
        let local = devices.local_to(&info.node).map(|id| {
            (
                id,
                info.node.copy_of().is_some() || devices.holder(id).is_none(),
            )
        });
        let shared = devices
            .shared_with(&info.node)
            .map(|id| (id, devices.holder(id).is_none()));
        let matching: Vec<_> = local
            .chain(shared)
            .filter(|(id, _)| is_wanted(id))
            .collect();
        let free = matching.iter().filter(|(id, is_free)| {
            *is_free && !taken.contains(id) && !info.taken_devices.contains(id)
        });

        let count = wish.count.unwrap_or(matching.len().max(1));
        let chosen: Vec<_> = free.take(count).map(|(id, _)| *id).collect();
        let is_enough = chosen.len() == count;
        if is_enough {
            taken.extend(chosen);
        }
        is_enough
    }
}

/// In the order of preference.
fn wishes<'a>(request: &'a DeviceRequest) -> Vec<Wish<'a>> {
    let wish = |class: &'a String,
                selectors: &'a Option<Vec<_>>,
                mode: &Option<String>,
                count: Option<i64>| Wish {
        class,
        selectors: selectors.as_deref().unwrap_or_default(),
        count: (mode.as_deref() != Some("All")).then_some(count.unwrap_or(1).max(1) as usize),
    };
    let exact = request.exactly.iter().map(|it| {
        wish(
            &it.device_class_name,
            &it.selectors,
            &it.allocation_mode,
            it.count,
        )
    });
    let listed = request.first_available.iter().flatten();
    exact
        .chain(listed.map(|it| {
            wish(
                &it.device_class_name,
                &it.selectors,
                &it.allocation_mode,
                it.count,
            )
        }))
        .collect()
}

impl<'a> Need<'a> {
    fn of(wanted: &'a PodResourceClaim, pod: &Pod, workload: &'a Workload) -> Self {
        let devices = &workload.devices;
        let absent = |kind, name| {
            if workload.knows(kind) {
                Self::Missing(kind, name)
            } else {
                Self::Unknown
            }
        };
        let spec = match (
            &wanted.resource_claim_name,
            &wanted.resource_claim_template_name,
        ) {
            (Some(name), _) => {
                let Some(claim) = devices.claims.get(&ObjectKey::new(&pod.namespace, name)) else {
                    return absent(WorkloadKind::ResourceClaim, name);
                };
                let status = claim.status.as_ref();
                // A pod that moves gives up what is reserved for it alone.
                let is_released = pod.node_name.is_some()
                    && status
                        .iter()
                        .flat_map(|it| it.reserved_for.iter().flatten())
                        .count()
                        <= 1;
                match status
                    .and_then(|status| status.allocation.as_ref())
                    .filter(|_| !is_released)
                {
                    Some(allocation) => return Self::Allocated(allocation.node_selector.as_ref()),
                    None => claim.spec.as_ref(),
                }
            }
            (None, Some(name)) => {
                match devices.templates.get(&ObjectKey::new(&pod.namespace, name)) {
                    Some(template) => template.spec.as_ref().and_then(|it| it.spec.as_ref()),
                    None => return absent(WorkloadKind::ResourceClaimTemplate, name),
                }
            }
            (None, None) => return Self::Allocated(None),
        };
        let Some(spec) = spec else {
            return Self::Allocated(None);
        };
        let mut all = spec
            .devices
            .iter()
            .flat_map(|devices| devices.requests.iter().flatten())
            .flat_map(wishes);
        match all.find(|wish| !devices.classes.contains_key(wish.class)) {
            Some(wish) => absent(WorkloadKind::DeviceClass, wish.class),
            None if workload.knows(WorkloadKind::ResourceSlice) => Self::Open(spec),
            None => Self::Unknown,
        }
    }
}
