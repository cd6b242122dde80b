//! Whether a node has the devices that a pod's resource claims ask for, as in kube-scheduler's
//! DynamicResources plugin.

use std::cell::Cell;

use k8s_openapi::api::core::v1::{NodeSelector, PodResourceClaim};
use k8s_openapi::api::resource::v1::{
    AllocationResult, DeviceRequest, DeviceSelector, ResourceClaim, ResourceClaimSpec,
};

use super::node_selector::unmet_terms;
use super::{DeviceId, Devices, FilterFailure, Node, NodeInfo, Pod, Workload, WorkloadKind};
use crate::model::ObjectKey;

/// What each of a pod's resource claims needs of a node.
pub struct DeviceNeeds<'a> {
    devices: &'a Devices,
    /// Each need is paired with the name of its claim.
    needs: Vec<(&'a str, Need<'a>)>,
    /// This is set once a selector that could not be evaluated has been taken to match.
    has_guessed: Cell<bool>,
}

enum Need<'a> {
    /// The claim asks nothing of a node.
    Nothing,
    /// The claim has its devices already, and only these nodes reach them.
    Allocated(&'a NodeSelector),
    /// The node must have free devices for every request of this claim.
    Unallocated(&'a ResourceClaimSpec),
    /// The object of this Kind and name does not exist.
    Missing(WorkloadKind, &'a str),
    /// nodecast was not given an object that the claim depends on.
    Unknown,
}

/// One way to meet a request: its `exactly`, or an entry of its `firstAvailable`.
struct SubRequest<'a> {
    class: &'a str,
    selectors: &'a [DeviceSelector],
    count: DeviceCount,
}

enum DeviceCount {
    /// The request takes every device that matches, and needs at least one.
    All,
    Exactly(usize),
}

impl<'a> DeviceNeeds<'a> {
    pub fn new(pod: &'a Pod, workload: &'a Workload) -> Self {
        let needs = pod
            .resource_claims
            .iter()
            .map(|wanted| {
                let name = wanted
                    .resource_claim_name
                    .as_deref()
                    .unwrap_or(&wanted.name);
                if workload.ignores_devices {
                    return (name, Need::Nothing);
                }
                (name, Need::for_claim(wanted, pod, workload))
            })
            .collect();
        Self {
            devices: &workload.devices,
            needs,
            has_guessed: Cell::new(false),
        }
    }

    /// Yields the objects that the pod's claims name, and that do not exist.
    pub fn missing(&self) -> impl Iterator<Item = (WorkloadKind, &'a str)> {
        self.needs.iter().filter_map(|(_, need)| match need {
            Need::Missing(kind, name) => Some((*kind, *name)),
            _ => None,
        })
    }

    /// Whether a claim has a part that nodecast could not judge. Ask this after the nodes have
    /// been tried, since only then has every selector been evaluated.
    pub fn is_partly_unjudged(&self) -> bool {
        self.has_guessed.get() || self.needs.iter().any(|(_, need)| need.is_partly_unjudged())
    }

    /// Returns the devices that the pod would take on the node.
    pub fn allocate<'n>(&'n self, info: &'n NodeInfo) -> Result<Vec<DeviceId>, FilterFailure<'n>> {
        let mut taken = Vec::new();
        for (claim, need) in &self.needs {
            let is_met = match need {
                // A missing object is no fault of this node, and is reported by `missing`.
                Need::Nothing | Need::Missing(..) => true,
                Need::Allocated(nodes) => unmet_terms(nodes, &info.node).is_empty(),
                Need::Unallocated(spec) => self.take_for_claim(spec, info, &mut taken),
                // Nearly every claim is for a node's own devices, and a template that is built
                // from annotations has none.
                Need::Unknown => !info.node.is_described(),
            };
            if !is_met {
                let is_certain = !matches!(need, Need::Unknown);
                return Err(FilterFailure::Devices { claim, is_certain });
            }
        }
        Ok(taken)
    }

    /// Meets each request in the first way that works. Returns false if one cannot be met.
    fn take_for_claim(
        &self,
        spec: &ResourceClaimSpec,
        info: &NodeInfo,
        taken: &mut Vec<DeviceId>,
    ) -> bool {
        for request in device_requests(spec) {
            if !sub_requests(request).any(|way| self.take(&way, info, taken)) {
                return false;
            }
        }
        true
    }

    /// Adds the devices for a request to `taken`. If too few are free, it adds none and returns
    /// false.
    fn take(&self, request: &SubRequest<'_>, info: &NodeInfo, taken: &mut Vec<DeviceId>) -> bool {
        let mut matching = 0;
        let mut free = Vec::new();
        for (device, is_unclaimed) in self.devices_reached_from(&info.node) {
            if !self.matches(device, request) {
                continue;
            }
            matching += 1;
            if is_unclaimed && !taken.contains(&device) && !info.taken_devices.contains(&device) {
                free.push(device);
            }
        }
        let count = match request.count {
            DeviceCount::All => matching.max(1),
            DeviceCount::Exactly(count) => count,
        };
        if free.len() < count {
            return false;
        }
        taken.extend(&free[..count]);
        true
    }

    /// Yields each device that the node reaches, and whether no stored claim holds it.
    fn devices_reached_from<'n>(
        &'n self,
        node: &'n Node,
    ) -> impl Iterator<Item = (DeviceId, bool)> {
        let devices = self.devices;
        // A copy of a node starts with all its own devices free.
        let is_copy = node.copy_of().is_some();
        let local = devices
            .local_to(node)
            .map(move |id| (id, is_copy || devices.holder(id).is_none()));
        let shared = devices
            .shared_with(node)
            .map(|id| (id, devices.holder(id).is_none()));
        local.chain(shared)
    }

    /// Whether the device passes the selectors of the request's class, and the request's own.
    fn matches(&self, device: DeviceId, request: &SubRequest<'_>) -> bool {
        let class = self.devices.classes.get(request.class);
        let of_class = class.and_then(|class| class.spec.as_ref()?.selectors.as_deref());
        for selector in of_class.unwrap_or_default().iter().chain(request.selectors) {
            let Some(cel) = &selector.cel else {
                continue;
            };
            match self.devices.is_selected(device, &cel.expression) {
                Some(true) => {}
                Some(false) => return false,
                None => self.has_guessed.set(true),
            }
        }
        true
    }
}

impl<'a> Need<'a> {
    fn for_claim(wanted: &'a PodResourceClaim, pod: &Pod, workload: &'a Workload) -> Self {
        let devices = &workload.devices;
        if let Some(name) = &wanted.resource_claim_name {
            let Some(claim) = devices.claims.get(&ObjectKey::new(&pod.namespace, name)) else {
                return Self::for_absent(WorkloadKind::ResourceClaim, name, workload);
            };
            let Some(allocation) = lasting_allocation(claim, pod) else {
                return Self::for_unallocated(claim.spec.as_ref(), workload);
            };
            return match &allocation.node_selector {
                Some(nodes) => Self::Allocated(nodes),
                None => Self::Nothing,
            };
        }
        if let Some(name) = &wanted.resource_claim_template_name {
            let key = ObjectKey::new(&pod.namespace, name);
            let Some(template) = devices.templates.get(&key) else {
                return Self::for_absent(WorkloadKind::ResourceClaimTemplate, name, workload);
            };
            let spec = template
                .spec
                .as_ref()
                .and_then(|template| template.spec.as_ref());
            return Self::for_unallocated(spec, workload);
        }
        Self::Nothing
    }

    fn for_unallocated(spec: Option<&'a ResourceClaimSpec>, workload: &Workload) -> Self {
        let Some(spec) = spec else {
            return Self::Nothing;
        };
        for request in device_requests(spec).iter().flat_map(sub_requests) {
            if !workload.devices.classes.contains_key(request.class) {
                return Self::for_absent(WorkloadKind::DeviceClass, request.class, workload);
            }
        }
        if workload.knows(WorkloadKind::ResourceSlice) {
            Self::Unallocated(spec)
        } else {
            Self::Unknown
        }
    }

    /// An object that was not found is missing only if nodecast has seen all of its Kind.
    fn for_absent(kind: WorkloadKind, name: &'a str, workload: &Workload) -> Self {
        if workload.knows(kind) {
            Self::Missing(kind, name)
        } else {
            Self::Unknown
        }
    }

    /// nodecast does not evaluate the constraints between a claim's devices.
    fn is_partly_unjudged(&self) -> bool {
        match self {
            Self::Unallocated(spec) => {
                let claim = spec.devices.as_ref();
                let constraints = claim.and_then(|claim| claim.constraints.as_ref());
                constraints.is_some_and(|constraints| !constraints.is_empty())
            }
            Self::Unknown => true,
            Self::Nothing | Self::Allocated(_) | Self::Missing(..) => false,
        }
    }
}

impl DeviceCount {
    fn new(allocation_mode: Option<&str>, count: Option<i64>) -> Self {
        if allocation_mode == Some("All") {
            return Self::All;
        }
        Self::Exactly(count.unwrap_or(1).max(1) as usize)
    }
}

/// Returns the claim's allocation, unless the pod would give it up. A pod that moves from its
/// node gives up what is reserved for it alone.
fn lasting_allocation<'a>(claim: &'a ResourceClaim, pod: &Pod) -> Option<&'a AllocationResult> {
    let status = claim.status.as_ref()?;
    let consumers = status.reserved_for.as_deref().unwrap_or_default();
    if pod.node_name.is_some() && consumers.len() <= 1 {
        return None;
    }
    status.allocation.as_ref()
}

fn device_requests(spec: &ResourceClaimSpec) -> &[DeviceRequest] {
    let requests = spec
        .devices
        .as_ref()
        .and_then(|claim| claim.requests.as_deref());
    requests.unwrap_or_default()
}

/// Yields the ways to meet a request, in the order of preference.
fn sub_requests(request: &DeviceRequest) -> impl Iterator<Item = SubRequest<'_>> {
    let exact = request.exactly.iter().map(|exact| SubRequest {
        class: &exact.device_class_name,
        selectors: exact.selectors.as_deref().unwrap_or_default(),
        count: DeviceCount::new(exact.allocation_mode.as_deref(), exact.count),
    });
    let listed = request
        .first_available
        .iter()
        .flatten()
        .map(|listed| SubRequest {
            class: &listed.device_class_name,
            selectors: listed.selectors.as_deref().unwrap_or_default(),
            count: DeviceCount::new(listed.allocation_mode.as_deref(), listed.count),
        });
    exact.chain(listed)
}
