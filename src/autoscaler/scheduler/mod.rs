//! The scheduler's filters, which the autoscaler runs to see whether a pod fits a node.

mod affinity;
mod filters;
mod node;
mod node_selector;
mod pod;
mod requests;
mod volumes;
mod workload;

pub use filters::{Misfit, Question};
pub use node::{Node, NodeInfo};
pub use node_selector::Unmet;
pub use pod::{ANNOTATION_PREFIX, Pod};
pub use volumes::VolumeFault;
pub use workload::{Coverage, Workload, WorkloadKind};
