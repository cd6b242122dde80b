//! Manifests, as people have them. May import `index` and below.

mod admission;
mod load;
mod object;
mod placeholder;
mod read;

pub use load::index;
pub use object::{Object, Objects};
pub use read::read;

/// Input that cannot be used. It reads as one line that names the file.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {what}")]
pub struct Error {
    file: String,
    what: String,
}

impl Error {
    fn new(file: &str, what: impl std::fmt::Display) -> Self {
        Self { file: file.to_owned(), what: what.to_string() }
    }

    fn in_object(object: &Object, what: impl std::fmt::Display) -> Self {
        Self::new(&object.file, format_args!("{}: {what}", object.title()))
    }
}
