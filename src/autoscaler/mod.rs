//! What nodecast knows of the cluster autoscaler. It has no client in it.

pub mod annotations;
mod deployment;
mod discovery;
mod flags;
mod rights;
mod seen;
mod span;
mod taints;

pub use deployment::Autoscaler;
pub use rights::Rbac;
pub use seen::SeenAutoscalers;
pub use span::{SPAN_REMEDY, Span};
pub use taints::is_always_passed_over;
