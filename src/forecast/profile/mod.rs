//! What nodecast knows about providers: profiles and catalogs.

mod catalog;
mod compiled;
mod defaults;
mod profiles;

pub use catalog::{Catalog, CatalogEntry, Catalogs};
pub use compiled::Profile;
pub use defaults::{DefaultField, Defaults};
pub use profiles::Profiles;
