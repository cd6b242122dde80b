//! Which nodes the autoscaler would remove in the end, and what keeps each of the others.
//!
//! The [`Planner`] takes [`ShrinkingGroup`]s, and hands their nodes one by one to the `simulator`.
//! That applies the rules in `node_rules` and `drain`, and looks for a place for each pod. Every
//! node ends as a [`NodeOutcome`], whose [`KeepReason`]s each carry a [`Remedy`].

mod budgets;
mod chance;
mod drain;
mod group;
mod ledger;
mod node_rules;
mod options;
mod outcome;
mod planner;
mod reason;
mod remedy;
mod simulator;
#[cfg(test)]
mod tests;
mod utilization;

pub use group::{GroupNode, ShrinkingGroup};
pub use options::GroupOptions;
pub use outcome::NodeOutcome;
pub use planner::{Planner, RemovalPlan};
pub use reason::{KeepCode, KeepReason};
pub use remedy::Remedy;
pub use utilization::Utilization;
