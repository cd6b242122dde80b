//! The groups and templates that Cluster API would make from a Cluster and its ClusterClass. It has
//! no client in it.
//!
//! An error here means that Cluster API would refuse the Cluster or fail on it. What a file cannot
//! tell is a caveat.

mod class;
mod definition;
mod error;
mod expand;
mod group;
mod patches;
mod variables;

pub use class::{Class, TemplateRef};
pub use expand::{Expansion, TemplateSource, Worker, entries, expand};
pub use patches::Edit;
