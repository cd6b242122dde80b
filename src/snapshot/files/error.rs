//! What stops a command from reading its files.

use super::Object;

/// Input that cannot be used. It reads as one line that names the file.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {what}")]
pub struct FileError {
    file: String,
    what: String,
}

impl FileError {
    pub(super) fn new(file: &str, what: impl std::fmt::Display) -> Self {
        Self { file: file.to_owned(), what: what.to_string() }
    }

    pub(super) fn in_object(object: &Object, what: impl std::fmt::Display) -> Self {
        Self::new(&object.file, format_args!("{}: {what}", object.title()))
    }
}
