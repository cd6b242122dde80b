//! The scheduler's filters, which the autoscaler runs to see whether a pod fits a node.
//!
//! A [`Workload`] is what was read from a workload cluster, and it does not change. A
//! [`ClusterState`] starts from it, and records where a simulation has put each pod. To try a pod,
//! make its [`CycleState`], and ask that for the [`FilterFailure`]s on each [`NodeInfo`].

mod affinity;
mod census;
mod destinations;
mod devices;
mod failure;
mod filters;
mod label_index;
mod node;
mod node_filter;
mod node_info;
mod node_selector;
mod pod;
mod pod_index;
mod pod_selector;
mod requests;
mod resize;
mod resource_claims;
mod room;
mod spread;
mod state;
mod storage;
mod tally;
#[cfg(test)]
mod tests;
mod topology;
mod volume_match;
mod volumes;
mod workload;
mod workload_kind;

pub use destinations::Destinations;
pub use devices::{DeviceId, DevicePool, Devices};
pub use failure::FilterFailure;
pub use filters::CycleState;
pub use node::{Node, NodeOrigin, Readiness};
pub use node_info::NodeInfo;
pub use node_selector::Unmet;
pub use pod::{ANNOTATION_PREFIX, ControllerRef, Pod, PodOwner, Unschedulable};
pub use pod_selector::PodSelector;
pub use requests::{InvalidQuantity, Requests, total_requests};
pub use resize::ContainerAllocation;
pub use state::{Checkpoint, ClusterState, NodeId};
pub use storage::Storage;
pub use volumes::VolumeFault;
pub use workload::Workload;
pub use workload_kind::WorkloadKind;
