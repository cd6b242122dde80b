//! Chooses the version at which to read a Kind.
//!
//! No answer depends on the order of a reply: everything is sorted on the way in.

mod crd;
mod resolved;
mod served;

pub use crd::Crd;
pub use resolved::{ResolvedKind, ServedResource, choose, choose_by_discovery};
pub use served::{ServedKinds, highest};
