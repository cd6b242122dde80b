//! What stops a command from reading its files.

use std::fmt;

use super::Object;
use crate::model::text::joined;

/// Input that cannot be used. Each of its lines names a file.
#[derive(Debug, thiserror::Error)]
#[error("{}", joined(.0, "; "))]
pub struct FileError(Vec<Fault>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Fault {
    file: String,
    /// Whether the remedy is for the whole file, so that one such fault is enough to tell.
    needs_rendering: bool,
    what: String,
}

impl FileError {
    pub(super) fn new(file: &str, what: impl fmt::Display) -> Self {
        Self(vec![Fault {
            file: file.to_owned(),
            needs_rendering: false,
            what: what.to_string(),
        }])
    }

    pub(super) fn in_object(object: &Object, what: impl fmt::Display) -> Self {
        Self::new(&object.file, format_args!("{}: {what}", object.title()))
    }

    pub(super) fn unrendered(object: &Object, what: impl fmt::Display) -> Self {
        Self(vec![Fault {
            file: object.file.to_string(),
            needs_rendering: true,
            what: format!("{}: {what}", object.title()),
        }])
    }

    /// Fails with all of them, so that nobody mends one only to meet the next.
    pub fn unless_none(errors: impl IntoIterator<Item = Self>) -> Result<(), Self> {
        let all = Self::in_order(errors);
        if all.0.is_empty() { Ok(()) } else { Err(all) }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self::in_order([self, other])
    }

    fn in_order(errors: impl IntoIterator<Item = Self>) -> Self {
        let mut faults: Vec<_> = errors.into_iter().flat_map(|error| error.0).collect();
        faults.sort();
        faults
            .dedup_by(|a, b| a == b || a.file == b.file && a.needs_rendering && b.needs_rendering);
        Self(faults)
    }

    /// Keeps only the faults that rendering the file would mend.
    pub(super) fn only_unrendered(mut self) -> Self {
        self.0.retain(|fault| fault.needs_rendering);
        self
    }

    pub fn lines(&self) -> Vec<String> {
        self.0.iter().map(Fault::to_string).collect()
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, self.what)
    }
}
