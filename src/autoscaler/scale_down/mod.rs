//! Which nodes the autoscaler would remove in the end, and what keeps each of the others.

mod budgets;
mod change;
mod drain;
mod options;
mod planner;
mod reason;
#[cfg(test)]
mod tests;
mod utilization;

pub use change::Remedy;
pub use options::{GroupOptions, switched_off};
pub use planner::{GroupNode, NodeFate, Planner, ShrinkingGroup};
pub use reason::{KeepCode, KeepReason};
pub use utilization::Utilization;
