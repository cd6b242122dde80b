//! The custom resources of `nodecast.dev/v1alpha1`.
//!
//! Doc comments here are what `kubectl explain` shows. The schemas are the only statement of what is valid: files are
//! checked against them too.

mod catalog;
mod crds;
mod defaults;
mod policy;
mod profile;
mod pruning;
mod quantity;
mod schema;
mod sizing;
mod status;

pub use catalog::*;
pub use crds::{definition, definitions, kinds};
pub use defaults::*;
pub use policy::*;
pub use profile::*;
pub use pruning::{PrunedField, prune_status, pruned_fields};
pub use quantity::{NotAQuantity, Quantity};
pub use sizing::*;
pub use status::*;

pub const GROUP: &str = "nodecast.dev";
pub const API_VERSION: &str = "nodecast.dev/v1alpha1";
