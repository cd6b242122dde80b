//! The reconcilers.

mod clock;
mod config_status;
mod conflicts;
mod dispatch;
mod group;
mod node_group;
mod orphans;
mod pass;
mod queue;

pub use config_status::ConfigReconciler;
pub use dispatch::dispatch;
pub use group::GroupReconciler;
pub use orphans::OrphanSweeper;
pub use queue::{Lane, Queue};
