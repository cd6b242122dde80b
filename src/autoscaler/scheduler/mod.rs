//! The scheduler's filters, which the autoscaler runs to see whether a pod fits a node.

mod affinity;
mod devices;
mod filters;
pub mod label_index;
mod node;
mod node_selector;
mod pod;
mod requests;
mod resource_claims;
mod spread;
mod state;
mod storage;
mod volumes;
mod workload;
mod workload_kind;

pub use devices::{DeviceId, Devices};
pub use filters::{CycleState, FilterFailure};
pub use node::{Node, NodeInfo, NodeOrigin, Readiness};
pub use node_selector::Unmet;
pub use pod::{ANNOTATION_PREFIX, ControllerRef, Pod, Unschedulable};
pub use requests::Requests;
pub use state::{ClusterState, NodeId};
pub use storage::Storage;
pub use volumes::VolumeFault;
pub use workload::Workload;
pub use workload_kind::WorkloadKind;
