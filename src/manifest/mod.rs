//! Manifests, as people have them. May import `index` and below.

mod admission;
mod error;
mod load;
mod object;
mod placeholder;
mod read;

pub use error::Error;
pub use load::index;
pub use object::{Object, Objects};
pub use read::read;
