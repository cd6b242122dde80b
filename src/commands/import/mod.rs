//! Policies and catalogs made from what people already have. Nothing here writes.

mod cohorts;
mod flavors;
mod policies;
mod selectors;
mod wishes;

pub use flavors::catalog;
pub use policies::policies;
