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
mod source;

pub use admission::Admission;
pub use error::FileError;
use expand::expand;
pub use load::{ReadVersions, expand_and_index, index};
pub use object::{Object, Objects};
pub use overlay::Overlay;
pub use read::{Manifests, read, read_for_forecast};
pub use repository::Excluded;
pub use source::{TextStream, bytes_of, check_size, name_of, text_of};
