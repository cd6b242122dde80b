//! The records of every watched or listed object, and who depends on them.
//!
//! ```text
//! Cluster ──┐                     ┌── infrastructure template ◄── profiles
//!           ├──► node group ◄─────┤
//! policies ─┘        │            └── bootstrap template ◄─────── profiles
//!                    └── NodeGroupSizing, Machines
//! ```
//!
//! Only a table whose list is complete and whose watch is running may say that an object is missing.

mod autoscalers;
mod dependents;
mod deployment;
mod kind;
mod record;
mod snapshot;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod unreferenced;
mod unwatched;

pub use autoscalers::Standings;
pub use deployment::DeploymentRecord;
pub use kind::{Role, WatchedKind};
pub use record::{ConfigRecord, DecodeFault, Entry, Record, Rules};
pub use store::Index;
pub use table::{Health, Table, Via};
