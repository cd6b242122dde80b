//! A dump of a workload cluster.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use strum::IntoEnumIterator;

use super::WorkloadCluster;
use super::clock::DumpClock;
use super::dump_file::DumpFile;
use super::error::ObjectError;
use crate::autoscaler::scheduler::{Workload, WorkloadKind};
use crate::model::json::Json;
use crate::model::{GroupKind, ObjectKey, label, spelling};
use crate::snapshot::files::documents::{self, Collector, Compact, DocumentError};
use crate::snapshot::{InputError, Observer, files};

#[derive(Debug, thiserror::Error)]
enum DumpError {
    #[error(transparent)]
    Unreadable(DocumentError),
    #[error("{0}. Make it again")]
    Truncated(DocumentError),
    #[error("{object}: {what}. Correct it, or make the dump again")]
    InvalidObject { object: String, what: ObjectError },
    #[error(
        "it has no Node and no Pod, so it is no dump of a workload cluster. Make it in the \
         workload cluster, with the kubectl line in the manual's page on the command line"
    )]
    Empty,
    #[error(
        "its Nodes belong to Cluster {found}, not to {wanted}. Pass another dump, or --cluster"
    )]
    OtherCluster { found: String, wanted: String },
}

impl From<DocumentError> for DumpError {
    fn from(error: DocumentError) -> Self {
        match error {
            DocumentError::Truncated(_) => Self::Truncated(error),
            _ => Self::Unreadable(error),
        }
    }
}

/// A Kind that is absent from the dump is taken to have no objects.
pub fn read_dump(
    path: &Path,
    owner: &ObjectKey,
    observer: &dyn Observer,
) -> Result<WorkloadCluster, InputError> {
    read(path, owner, observer)
        .map_err(|error| InputError::Unusable(format!("{}: {error}", files::name_of(path))))
}

fn read(
    path: &Path,
    owner: &ObjectKey,
    observer: &dyn Observer,
) -> Result<WorkloadCluster, DumpError> {
    let dump = DumpFile::open(path, observer).map_err(DocumentError::Io)?;
    let DumpContent {
        mut cluster,
        clock,
        outcome,
    } = documents::read(&dump)?;
    outcome?;
    check_is_of(&cluster.workload, owner)?;
    cluster.rbac.is_complete = !cluster.rbac.cluster_role_bindings.is_empty();
    cluster.is_dump = true;
    cluster.taken = clock.time_of(&cluster);
    cluster.finish();
    Ok(cluster)
}

fn check_is_of(workload: &Workload, cluster: &ObjectKey) -> Result<(), DumpError> {
    if workload.nodes.is_empty() && workload.pending.is_empty() && workload.running.is_empty() {
        return Err(DumpError::Empty);
    }
    let owners: BTreeSet<_> = workload
        .nodes
        .values()
        .filter_map(|node| node.annotations.get(label::CLUSTER_NAME))
        .map(String::as_str)
        .collect();
    match owners.first() {
        Some(other) if !owners.contains(&*cluster.name) => Err(DumpError::OtherCluster {
            found: other.to_string(),
            wanted: cluster.name.to_string(),
        }),
        _ => Ok(()),
    }
}

/// The objects up to the first that is invalid.
struct DumpContent {
    cluster: WorkloadCluster,
    clock: DumpClock,
    outcome: Result<(), DumpError>,
}

impl Default for DumpContent {
    fn default() -> Self {
        let mut cluster = WorkloadCluster::default();
        cluster.workload.known.extend(WorkloadKind::iter());
        Self {
            cluster,
            clock: DumpClock::default(),
            outcome: Ok(()),
        }
    }
}

impl Collector for DumpContent {
    type Item = Box<RawValue>;

    fn add(&mut self, object: Box<RawValue>) {
        if self.outcome.is_ok()
            && let Err(what) = add(&mut self.cluster, &mut self.clock, object.get())
        {
            let object: Value = serde_json::from_str(object.get()).unwrap_or_default();
            let object = format!("{} {}", object.text("kind"), ObjectKey::of(&object));
            self.outcome = Err(DumpError::InvalidObject { object, what });
        }
    }
}

impl Compact for Box<RawValue> {
    fn from_tree(tree: Value) -> Self {
        to_raw_value(&tree).unwrap_or_default()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TypeFields {
    api_version: Option<String>,
    kind: String,
}

fn add(
    cluster: &mut WorkloadCluster,
    clock: &mut DumpClock,
    text: &str,
) -> Result<(), ObjectError> {
    let Ok(TypeFields { api_version, kind }) = serde_json::from_str(text) else {
        return Ok(());
    };
    let Some(api_version) = api_version else {
        return Err(ObjectError::NoVersion);
    };
    let (group, version) = api_version.split_once('/').unwrap_or(("", &api_version));
    if group.is_empty()
        && (spelling::meant(&kind, "Node Pod").is_some() || spelling::is_impossible_kind(&kind))
    {
        return Err(ObjectError::UnknownKind);
    }
    let kind = GroupKind::new(group, &kind);
    clock.note(&kind, text);
    cluster.add(&kind, version, text)
}
