//! Reads manifests as people have them: in files and folders, in JSON or YAML, rendered or not.

mod admission;
mod archive;
mod chart;
pub mod documents;
mod error;
mod expand;
mod kustomize;
mod lists;
mod load;
mod object;
mod objects;
mod overlay;
mod parallel;
mod placeholder;
mod read;
mod rendering;
mod repository;
mod source;
mod templater;

pub use admission::Admission;
pub use archive::is_packed_manifest;
pub use error::FileError;
use expand::expand;
pub use lists::item_type;
pub use load::{ReadVersions, expand_and_index, index};
pub use object::Object;
pub use objects::Objects;
pub use overlay::Overlay;
pub use read::{Manifests, read, read_for_forecast};
pub use repository::{Excluded, files_below, is_manifest};
pub use source::{TextStream, bytes_of, check_size, name_of, text_of};
