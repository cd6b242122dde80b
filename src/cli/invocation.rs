//! How the program was called.

use std::ffi::OsString;
use std::path::Path;

use crate::model::text::plain;

pub struct Invocation {
    /// The file's name without its folder, which is what a shell completes.
    pub file_name: String,
}

impl Invocation {
    pub fn new(first_argument: Option<&OsString>) -> Self {
        let file_name = first_argument.and_then(|path| Path::new(path).file_name()?.to_str());
        Self {
            file_name: plain(file_name.unwrap_or("nodecast")),
        }
    }

    /// What a person types. kubectl runs the file `kubectl-node_cast` for `kubectl node-cast`.
    pub fn command(&self) -> String {
        if self.file_name.starts_with("kubectl-") {
            self.file_name.replace('-', " ").replace('_', "-")
        } else {
            self.file_name.clone()
        }
    }
}
