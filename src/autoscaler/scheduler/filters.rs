//! Whether a pod fits a node, and every reason that it does not.
//!
//! The failures come as lazy iterators. A caller that needs only a yes or a no stops at the
//! first failure, and so does not pay for the costly filters, which come last.

use std::iter::once_with;

use super::affinity::AffinityState;
use super::node_selector::{unmet_labels, unmet_terms};
use super::pod::HostPort;
use super::requests::cpu_and_memory;
use super::resource_claims::DeviceNeeds;
use super::spread::SpreadState;
use super::tally::DomainLimit;
use super::volumes::VolumeNeeds;
use super::{ClusterState, FilterFailure, Node, NodeId, NodeInfo, Pod, Workload, WorkloadKind};
use crate::api::{Effect, Quantity, Taint};
use crate::model::label;

/// What is worked out once for a pod, before any node is tried, as in kube-scheduler's PreFilter
/// phase. It is out of date as soon as the [`ClusterState`] changes. Drop it before that, or the
/// state has to copy the counts that the two share.
pub struct CycleState<'a> {
    pub pod: &'a Pod,
    workload: &'a Workload,
    pub volumes: VolumeNeeds<'a>,
    pub devices: DeviceNeeds<'a>,
    cpu_and_memory: [Quantity; 2],
    affinity: AffinityState<'a>,
    spreads: Vec<SpreadState<'a>>,
    domain_limits: Vec<DomainLimit>,
}

impl<'a> CycleState<'a> {
    pub fn new(pod: &'a Pod, state: &ClusterState<'a>) -> Self {
        let workload = state.workload;
        let spreads: Vec<_> = pod
            .spreads
            .iter()
            .map(|constraint| SpreadState::new(pod, constraint, state))
            .collect();
        let affinity = AffinityState::new(pod, state);
        let mut domain_limits = affinity.limits();
        domain_limits.extend(spreads.iter().map(SpreadState::limit));
        Self {
            pod,
            workload,
            volumes: VolumeNeeds::new(pod, state),
            devices: DeviceNeeds::new(pod, workload),
            cpu_and_memory: cpu_and_memory(&pod.requests),
            affinity,
            spreads,
            domain_limits,
        }
    }

    /// Keeps only the part that does not depend on where the other pods are.
    pub fn into_devices(self) -> DeviceNeeds<'a> {
        self.devices
    }

    /// Lists what the pod depends on and nodecast was not given, so that no filter could judge it.
    pub fn not_considered(&self) -> Vec<String> {
        let mut gaps = self.affinity.not_considered();
        let spreads_beyond_nodes = self
            .pod
            .spreads
            .iter()
            .any(|spread| spread.topology_key != label::HOSTNAME);
        let knows_placement =
            self.workload.knows(WorkloadKind::Pod) && self.workload.knows(WorkloadKind::Node);
        if spreads_beyond_nodes && !knows_placement {
            let gap = "the skew of its topology spread, which depends on the pods that already run";
            gaps.push(gap.into());
        }
        gaps.extend(self.volumes.not_considered());
        if self.devices.is_partly_unjudged() {
            gaps.push("which devices its resource claims accept".into());
        }
        gaps
    }

    /// Whether the pod passes the filters that look at nothing but this node and its pods.
    pub fn may_fit(&self, info: &NodeInfo) -> bool {
        self.failures_by_node_alone(info).next().is_none()
    }

    /// Whether the pod passes every filter.
    pub fn fits(&self, info: &NodeInfo) -> bool {
        !self.is_quickly_ruled_out(info)
            && !self.fits_nowhere()
            && self.failures(info).next().is_none()
    }

    /// Whether one of the pod's claims keeps it off every node.
    pub(super) fn fits_nowhere(&self) -> bool {
        self.volumes.faults().next().is_some() || self.devices.missing().next().is_some()
    }

    /// Whether the pod's affinities and spreads allow it on this node of the state.
    pub(super) fn is_within_domain_limits(&self, node: NodeId) -> bool {
        self.domain_limits.iter().all(|limit| limit.admits(node))
    }

    /// Repeats the cheap filters ahead of the others, because they rule out most nodes.
    pub fn is_quickly_ruled_out(&self, info: &NodeInfo) -> bool {
        let [cpu, memory] = &self.cpu_and_memory;
        let [free_cpu, free_memory] = &info.free_cpu_and_memory;
        cpu > free_cpu
            || memory > free_memory
            || info.id.is_some_and(|id| !self.is_within_domain_limits(id))
            || unmet_labels(&self.pod.node_selector, &info.node)
                .next()
                .is_some()
    }

    /// Yields every reason that the pod does not fit the node.
    pub fn failures<'n>(&'n self, info: &'n NodeInfo) -> impl Iterator<Item = FilterFailure<'n>> {
        let volumes = once_with(|| self.volumes.failures(info)).flatten();
        let spreads = self
            .spreads
            .iter()
            .filter_map(|spread| spread.failure(info));
        let devices = once_with(|| self.devices.allocate(info).err()).flatten();
        self.failures_by_node_alone(info)
            .chain(volumes)
            .chain(spreads)
            .chain(self.affinity.failures(info))
            .chain(devices)
    }

    /// Yields the reasons that lie in the node and its pods, whatever runs on other nodes.
    pub fn failures_by_node_alone<'n>(
        &'n self,
        info: &'n NodeInfo,
    ) -> impl Iterator<Item = FilterFailure<'n>> {
        let pod = self.pod;
        let node = &*info.node;
        let cordon = self.cordon_failure(node).into_iter();
        let selector = unmet_labels(&pod.node_selector, node).map(FilterFailure::NodeSelector);
        let node_affinity = pod
            .node_affinity
            .iter()
            .flat_map(|affinity| unmet_terms(affinity, node))
            .map(FilterFailure::NodeAffinity);
        let taints = node
            .taints
            .iter()
            .filter(|taint| self.is_kept_off_by(taint))
            .map(FilterFailure::Taint);
        let resources = pod
            .requests
            .iter()
            .filter(|(name, wanted)| **wanted > info.free(name))
            .map(|(name, &wanted)| FilterFailure::Resource { name, wanted });
        let pod_slots = once_with(|| pod_slots_failure(info)).flatten();
        let ports = pod
            .ports
            .iter()
            .filter_map(|port| host_port_failure(port, info));
        cordon
            .chain(selector)
            .chain(node_affinity)
            .chain(taints)
            .chain(resources)
            .chain(pod_slots)
            .chain(ports)
    }

    fn is_kept_off_by(&self, taint: &Taint) -> bool {
        self.pod
            .is_kept_off_by(taint, self.workload.compares_taint_values)
    }

    /// A cordon acts as a taint, which a pod can tolerate.
    fn cordon_failure(&self, node: &Node) -> Option<FilterFailure<'a>> {
        if !node.is_cordoned {
            return None;
        }
        let taint = Taint {
            key: "node.kubernetes.io/unschedulable".into(),
            value: String::new(),
            effect: Effect::NoSchedule,
        };
        if self.is_kept_off_by(&taint) {
            return Some(FilterFailure::Cordoned);
        }
        None
    }
}

fn pod_slots_failure(info: &NodeInfo) -> Option<FilterFailure<'_>> {
    if info.free_pod_slots() <= 0 {
        return Some(FilterFailure::PodSlots);
    }
    None
}

fn host_port_failure<'n>(port: &'n HostPort, info: &'n NodeInfo) -> Option<FilterFailure<'n>> {
    let holder = info
        .pods
        .iter()
        .find(|other| other.ports.iter().any(|taken| taken.clashes(port)))?;
    Some(FilterFailure::HostPort { port, holder })
}
