//! Whether a pod fits a node, and every reason that it does not.

use std::iter::once_with;

use super::affinity::Neighbours;
use super::node_selector::{Unmet, unmet_labels, unmet_terms};
use super::pod::HostPort;
use super::requests::cpu_and_memory;
use super::resource_claims::DeviceNeeds;
use super::spread::Spread;
use super::volumes::VolumeNeeds;
use super::{ClusterState, NodeInfo, Pod, Workload, WorkloadKind};
use crate::api::{Effect, Quantity, Taint};
use crate::model::{label, resource};

pub enum FilterFailure<'a> {
    Cordoned,
    NodeSelector(Unmet<'a>),
    NodeAffinity(Unmet<'a>),
    Taint(&'a Taint),
    Resource {
        name: &'a str,
        wanted: Quantity,
    },
    PodSlots,
    HostPort {
        port: &'a HostPort,
        holder: &'a Pod,
    },
    Volume {
        claim: &'a str,
        unmet: Unmet<'a>,
    },
    NoFreeVolume {
        claim: &'a str,
        class: &'a str,
    },
    NoStorageCapacity {
        claim: &'a str,
        class: &'a str,
    },
    Attachments {
        driver: String,
        limit: i32,
        wanted: usize,
    },
    /// The node lacks this topology key.
    SpreadKey(&'a str),
    /// `emptiest` is None where there are fewer domains than `minDomains`.
    Skew {
        key: &'a str,
        skew: usize,
        emptiest: Option<&'a str>,
    },
    AffinityKey(&'a str),
    NoCompanion {
        key: &'a str,
        is_certain: bool,
    },
    Repelled {
        by: &'a Pod,
        key: &'a str,
    },
    Devices {
        claim: &'a str,
        is_certain: bool,
    },
}

/// One pod, with what can be worked out before any node is looked at. It holds until the cluster's state changes.
pub struct CycleState<'a> {
    pub pod: &'a Pod,
    workload: &'a Workload,
    pub volumes: VolumeNeeds<'a>,
    pub devices: DeviceNeeds<'a>,
    cpu_and_memory: [Quantity; 2],
    neighbours: Neighbours<'a>,
    spreads: Vec<Spread<'a>>,
}

impl<'a> CycleState<'a> {
    pub fn new(pod: &'a Pod, state: &ClusterState<'a>) -> Self {
        let workload = state.workload;

        Self {
            pod,
            workload,
            volumes: VolumeNeeds::of(pod, state),
            devices: DeviceNeeds::of(pod, workload),
            cpu_and_memory: cpu_and_memory(&pod.requests),
            neighbours: Neighbours::of(pod, state),
            spreads: pod
                .spreads
                .iter()
                .map(|constraint| Spread::of(pod, constraint, state))
                .collect(),
        }
    }

    /// What the pod uses, and the filters were not given.
    pub fn not_considered(&self) -> Vec<String> {
        let mut gaps = self.neighbours.not_considered();
        let spreads_over_nodes = self
            .pod
            .spreads
            .iter()
            .any(|spread| spread.topology_key != label::HOSTNAME);
        if spreads_over_nodes
            && ![WorkloadKind::Pod, WorkloadKind::Node]
                .into_iter()
                .all(|kind| self.workload.knows(kind))
        {
            gaps.push(
                "the skew of its topology spread, which depends on the pods that already run"
                    .into(),
            );
        }
        gaps.extend(
            self.volumes
                .not_considered()
                .chain(self.devices.not_considered()),
        );
        gaps
    }

    /// Whatever runs on other nodes.
    pub fn may_fit(&self, info: &NodeInfo) -> bool {
        self.failures_by_node_alone(info).next().is_none()
    }

    pub fn fits(&self, info: &NodeInfo) -> bool {
        self.cpu_and_memory
            .iter()
            .zip(&info.room)
            .all(|(wanted, free)| wanted <= free)
            && unmet_labels(&self.pod.node_selector, &info.node)
                .next()
                .is_none()
            && self.failures(info).next().is_none()
            && self.volumes.faults().next().is_none()
            && self.devices.missing().next().is_none()
    }

    pub fn failures<'n>(&'n self, info: &'n NodeInfo) -> impl Iterator<Item = FilterFailure<'n>> {
        self.failures_by_node_alone(info)
            .chain(once_with(|| self.volumes.failures(info)).flatten())
            .chain(
                self.spreads
                    .iter()
                    .filter_map(|spread| spread.failure(info)),
            )
            .chain(self.neighbours.failures(info))
            .chain(once_with(|| self.devices.allocate(info).err()).flatten())
    }

    pub fn failures_by_node_alone<'n>(
        &'n self,
        info: &'n NodeInfo,
    ) -> impl Iterator<Item = FilterFailure<'n>> {
        let (pod, node) = (self.pod, &*info.node);
        let is_kept_off_by =
            |taint: &Taint| pod.is_kept_off_by(taint, self.workload.compares_taint_values);
        let cordon = || Taint {
            key: "node.kubernetes.io/unschedulable".into(),
            value: String::new(),
            effect: Effect::NoSchedule,
        };
        let clash = |port: &'n HostPort| {
            let holder = info
                .pods
                .iter()
                .find(|other| other.ports.iter().any(|taken| taken.clashes(port)))?;
            Some(FilterFailure::HostPort { port, holder })
        };
        (node.is_cordoned && is_kept_off_by(&cordon()))
            .then_some(FilterFailure::Cordoned)
            .into_iter()
            .chain(unmet_labels(&pod.node_selector, node).map(FilterFailure::NodeSelector))
            .chain(
                pod.node_affinity
                    .iter()
                    .flat_map(|affinity| unmet_terms(affinity, node))
                    .map(FilterFailure::NodeAffinity),
            )
            .chain(
                node.taints
                    .iter()
                    .filter(move |taint| is_kept_off_by(taint))
                    .map(FilterFailure::Taint),
            )
            .chain(self.shortages(info))
            .chain(pod.ports.iter().filter_map(clash))
    }

    fn shortages<'n>(&'n self, info: &'n NodeInfo) -> impl Iterator<Item = FilterFailure<'n>> {
        let short = self
            .pod
            .requests
            .iter()
            .filter(|(name, wanted)| **wanted > info.free(name));
        let is_full = || {
            info.pods.len() as i64
                >= info
                    .node
                    .allocatable
                    .get(resource::PODS)
                    .map_or(0, |slots| slots.whole())
        };
        let slots = once_with(move || is_full().then_some(FilterFailure::PodSlots)).flatten();
        short
            .map(|(name, wanted)| FilterFailure::Resource {
                name,
                wanted: *wanted,
            })
            .chain(slots)
    }
}
