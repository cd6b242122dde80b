//! Why Cluster API would refuse a class or a Cluster, or fail on it.

use std::fmt::Display;

/// The innermost check says what is wrong, and each caller on the way out adds where.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct TopologyError(String);

impl TopologyError {
    pub(super) fn new(what: impl Display) -> Self {
        Self(what.to_string())
    }

    /// Names the place before a colon, as in "entry web: its name is not valid".
    pub(super) fn within(self, place: impl Display) -> Self {
        Self(format!("{place}: {self}"))
    }

    /// Gives the sentence its subject, as in "jsonPatches[0] has no path".
    pub(super) fn said_of(self, subject: impl Display) -> Self {
        Self(format!("{subject} {self}"))
    }
}

/// Returns early with a [`TopologyError`], which is written as with `format!`.
macro_rules! refuse {
    ($($what:tt)+) => {
        return Err($crate::snapshot::topology::error::TopologyError::new(format!($($what)+)))
    };
}

pub(super) use refuse;
