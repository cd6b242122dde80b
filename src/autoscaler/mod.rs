//! What nodecast knows of the cluster autoscaler. It has no client in it. May import `model` and below.

mod deployment;
mod discovery;
mod flags;
mod taints;

pub use deployment::Autoscaler;
pub use taints::is_always_passed_over;
