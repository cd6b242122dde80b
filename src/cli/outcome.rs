//! How a command ends.

use std::io;

use crate::snapshot::files;

/// Whether what was checked is in order.
pub type Passed = bool;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Unusable(String),
    #[error(transparent)]
    Manifest(#[from] files::FileError),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}
