//! Every write but the Lease's.
//!
//! Each one passes the same gate: it is made only by the leader, within a deadline, and not over and over.

mod events;
mod gate;
mod group;
mod limiter;
#[cfg(test)]
mod tests;

pub use gate::{WRITE_DEADLINE, WriteError, WriteGate};
pub use group::GroupWriter;
pub use limiter::{Intent, WriteKind};
