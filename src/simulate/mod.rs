//! The autoscaler's view of a group, and whether a pod fits. It has no client in it.
//!
//! It follows cluster-autoscaler 1.35, which runs the scheduler's filters against a node that it makes up.

mod fit;
mod mistakes;
mod node;
mod obstacle;
mod placement;
mod pod;
mod requests;
mod selectors;
mod volumes;
mod workload;

pub use fit::Question;
pub use node::Candidate;
pub use obstacle::Obstacle;
pub use pod::Pod;
pub use workload::{SURROUNDINGS, Workload};
