//! A workload cluster, from a dump or from its API server.

mod clock;
mod cluster;
mod controllers;
mod copies;
mod coverage;
mod decode;
mod dump;
mod dump_file;
mod dump_lines;
mod dumped;
mod error;
mod gap;
mod parse;
mod pod_file;
mod pods;
mod server;
mod strict;

use std::path::PathBuf;
use std::rc::Rc;

pub use self::cluster::{Unread, WorkloadCluster};
pub use self::controllers::{ControllerKey, ControllerKind, CreationFailure, PodController};
pub use self::decode::{RBAC, RBAC_KINDS};
pub use self::dump::read_dump;
pub use self::gap::{Gap, Gaps};
pub use self::pod_file::read_pod_file;
pub use self::server::WorkloadServer;
use super::{InputError, Snapshot};
use crate::cluster::client::Connection;
use crate::cluster::{Reader, SecretError};
use crate::model::ObjectKey;

pub enum WorkloadSource {
    /// These files and folders make up one dump.
    Dump(Vec<PathBuf>),
    Server(WorkloadAccess),
}

pub enum WorkloadAccess {
    Kubeconfig(Connection),
    /// The kubeconfig is in the management cluster's Secret `CLUSTER-kubeconfig`.
    Secret,
    /// It has been reached already.
    Open(Rc<Reader>),
}

impl Default for WorkloadSource {
    fn default() -> Self {
        Self::Server(WorkloadAccess::Secret)
    }
}

impl WorkloadAccess {
    pub async fn connect(
        &self,
        snapshot: &Snapshot,
        cluster: &ObjectKey,
    ) -> Result<Rc<Reader>, InputError> {
        match (self, &snapshot.reader) {
            (Self::Open(reader), _) => Ok(reader.clone()),
            (Self::Kubeconfig(connection), _) => Ok(Reader::for_workload(connection).await?.into()),
            (Self::Secret, Some(management)) => match management.through_secret(cluster).await {
                Ok(reader) => Ok(reader.into()),
                Err(SecretError::Other(error)) => Err(error.into()),
                Err(forbidden) => {
                    let further = snapshot.further_missing_rights().await;
                    Err(InputError::Unusable(format!("{forbidden}{further}")))
                }
            },
            (Self::Secret, None) => Err(InputError::Unusable(
                "with -f there is no Secret to reach the workload cluster by. Pass a dump of it \
                 with --workload, or its kubeconfig with --workload-kubeconfig"
                    .into(),
            )),
        }
    }
}
