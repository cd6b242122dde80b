//! The node that a group would make.
//!
//! Sources are ranked once, and each value comes from the first that has it.

mod allocatable;
pub mod cel;
mod defaults;
mod disk;
mod facts;
mod instance_type;
pub mod kubelet;
mod node;
pub mod policy;
pub mod profile;
mod publish;
mod sources;
mod zone;

pub use node::forecast;
pub use publish::{Publishing, annotations};
pub use sources::{Resolved, Sources};
