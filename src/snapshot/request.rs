//! What a command asks to have read, and how the reading can end.

use std::path::PathBuf;

use globset::{Glob, GlobSet};
use k8s_openapi::jiff::Timestamp;

use super::files::{Excluded, FileError};
use crate::cluster::ReadError;
use crate::cluster::client::Connection;

#[derive(Clone, Default)]
pub struct SnapshotRequest {
    pub connection: Connection,
    /// If there are none, the cluster is read.
    pub files: Vec<PathBuf>,
    pub exclude: Vec<Glob>,
    /// The files that `files` are compared with.
    pub base: Vec<PathBuf>,
    /// Whether the files are laid over the cluster.
    pub is_overlay: bool,
    pub namespace: Option<String>,
    pub all_namespaces: bool,
    pub at: Option<Timestamp>,
    /// Whether the command goes on without the policies, and whatever else it may not read beside
    /// the groups. It then says what it did without.
    pub needs_only_groups: bool,
}

/// An observer is told what a person should hear before the reading ends.
pub trait Observer {
    fn warn(&self, warning: &str);
    fn note(&self, note: &str);
    fn progress(&self, what: &str, count: usize);
}

/// Each error reads as one line, with a remedy.
#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("{0}")]
    Unusable(String),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Cluster(#[from] ReadError),
}

impl SnapshotRequest {
    pub(super) fn excluded(&self) -> Result<Excluded, InputError> {
        let globs = GlobSet::new(&self.exclude)
            .map_err(|why| InputError::Unusable(format!("--exclude: {why}")))?;
        Ok(Excluded {
            globs,
            counterparts: self
                .base
                .iter()
                .cloned()
                .zip(self.files.iter().cloned())
                .collect(),
        })
    }

    pub fn needing_only_groups(&self) -> Self {
        Self {
            needs_only_groups: true,
            ..self.clone()
        }
    }

    /// An empty result stands for all namespaces.
    pub fn namespace_or(&self, default: &str) -> String {
        if self.all_namespaces {
            return String::new();
        }
        self.namespace.as_deref().unwrap_or(default).to_owned()
    }
}
