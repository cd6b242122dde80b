//! What nodecast knows about providers: profiles and catalogs. May import `kubelet`, `model` and below.
//!
//! This is the only module that uses CEL.

mod catalog;
mod cel;
mod compiled;
mod defaults;
mod library;

pub use catalog::{Catalog, CatalogEntry, Catalogs};
pub use cel::{Expression, Scope};
pub use compiled::Profile;
pub use defaults::{DefaultField, Defaults};
pub use library::Library;
