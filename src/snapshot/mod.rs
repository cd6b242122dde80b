//! What a command reads: files, a cluster or both.

mod autoscalers;
mod examiner;
pub mod files;
pub mod gotemplate;
mod live;
mod load;
mod machines;
mod openapi;
mod request;
mod rights;
mod standings;
mod state;
mod topology;
pub mod workload;

pub use examiner::Examiner;
pub use machines::FleetMachines;
pub use machines::Narrowing;
pub use request::{InputError, Observer, SnapshotRequest};
pub use state::Snapshot;
pub use topology::Edit;
