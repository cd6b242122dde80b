//! Which nodes the autoscaler would remove in the end, and what keeps each of the others.

mod budgets;
mod drain;
mod options;
mod planner;
mod reason;
mod remedy;
#[cfg(test)]
mod tests;
mod utilization;

pub use options::{GroupOptions, switched_off};
pub use planner::{GroupNode, NodeOutcome, Planner, ShrinkingGroup};
pub use reason::{KeepCode, KeepReason};
pub use remedy::Remedy;
pub use utilization::Utilization;
