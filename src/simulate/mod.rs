//! The autoscaler's view of a group, and whether a pod fits. It has no client in it.

mod fit;

pub use fit::{NOT_CONSIDERED, obstacles, pod_spec};
