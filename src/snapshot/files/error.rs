//! What stops a command from reading its files.

use std::fmt;

use super::Object;
use crate::model::text::joined;

/// Input that cannot be used. Each of its lines names a file.
#[derive(Debug, thiserror::Error)]
#[error("{}", joined(.0, "; "))]
pub struct FileError(Vec<String>);

impl FileError {
    pub(super) fn new(file: &str, what: impl fmt::Display) -> Self {
        Self(vec![format!("{file}: {what}")])
    }

    pub(super) fn in_object(object: &Object, what: impl fmt::Display) -> Self {
        Self::new(&object.file, format_args!("{}: {what}", object.title()))
    }

    /// Fails with all of them, so that nobody mends one only to meet the next.
    pub fn unless_none(errors: impl IntoIterator<Item = Self>) -> Result<(), Self> {
        let mut lines: Vec<_> = errors.into_iter().flat_map(|error| error.0).collect();
        lines.sort();
        lines.dedup();
        if lines.is_empty() { Ok(()) } else { Err(Self(lines)) }
    }

    pub fn lines(&self) -> &[String] {
        &self.0
    }
}
