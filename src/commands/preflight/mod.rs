//! Hazards in upgrading Cluster API.
//!
//! `rules` is the table of what is checked, and `releases` holds every fact about a release.

mod autoscalers;
mod classes;
mod crds;
mod fields;
mod inventory;
mod kubeadm;
mod links;
mod moves;
mod references;
mod releases;
mod rewrites;
mod rule;
mod rules;
mod writers;

pub use inventory::Inventory;
pub use releases::Release;
pub use rewrites::half_migrated;
pub use rules::check;

use self::rule::Check;
