//! How a command ends.

use std::io;

use crate::snapshot::InputError;

/// Whether what was checked is in order.
pub type Passed = bool;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("cannot write the output: {0}")]
    Output(#[from] io::Error),
}

impl Error {
    pub fn lines(&self) -> Vec<String> {
        match self {
            Self::Input(InputError::File(error)) => error.lines(),
            other => vec![other.to_string()],
        }
    }

    pub fn unusable(why: String) -> Self {
        InputError::Unusable(why).into()
    }
}
