//! Manifests, as people have them.

mod admission;
pub mod documents;
mod error;
mod expand;
mod load;
mod object;
mod overlay;
mod parallel;
mod placeholder;
mod read;
mod rendering;
mod repository;

pub use admission::Admission;
pub use error::FileError;
use expand::expand;
pub use load::{ReadVersions, expand_and_index, index};
pub use object::{Object, Objects};
pub use overlay::Overlay;
pub use read::{Manifests, bytes_of, check_size, name_of, read, read_for_forecast, text_of};
pub use repository::Excluded;
