//! A dump of a workload cluster. It can be hundreds of megabytes, so JSON is read as a stream.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};
use strum::IntoEnumIterator;

use super::WorkloadCluster;
use super::error::ObjectError;
use crate::autoscaler::scheduler::{Workload, WorkloadKind};
use crate::model::json::Json;
use crate::model::{GroupKind, ObjectKey, label, spelling};
use crate::snapshot::files::TextStream;
use crate::snapshot::files::documents::{self, Collector, Compact, DocumentError, Text};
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
    let dump = Dump::open(path, observer).map_err(DocumentError::Io)?;
    let DumpContent {
        mut cluster,
        outcome,
    } = documents::read(&dump)?;
    outcome?;
    check_is_of(&cluster.workload, owner)?;
    cluster.rbac.is_complete = !cluster.rbac.cluster_role_bindings.is_empty();
    cluster.taken = dump.written;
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

struct Dump<'a> {
    path: &'a Path,
    observer: &'a dyn Observer,
    /// A pipe's bytes are kept, because it cannot be read a second time.
    piped: Option<Vec<u8>>,
    written: Option<Timestamp>,
}

impl<'a> Dump<'a> {
    fn open(path: &'a Path, observer: &'a dyn Observer) -> io::Result<Self> {
        if !path.is_file() {
            let bytes = files::bytes_of(path)?;
            return Ok(Self {
                path,
                observer,
                piped: Some(bytes),
                written: None,
            });
        }
        let metadata = path.metadata()?;
        files::check_size(metadata.len())?;
        let modified = metadata.modified().ok();
        Ok(Self {
            path,
            observer,
            piped: None,
            written: modified.and_then(|time| time.try_into().ok()),
        })
    }

    fn stream(&self) -> io::Result<impl Read> {
        let bytes: Box<dyn Read> = match &self.piped {
            Some(bytes) => Box::new(&bytes[..]),
            None => Box::new(File::open(self.path)?),
        };
        let counted = Counted {
            bytes,
            so_far: 0,
            observer: self.observer,
        };
        Ok(BufReader::with_capacity(1 << 16, TextStream::new(counted)))
    }
}

impl Text for Dump<'_> {
    fn json(&self) -> io::Result<impl serde_json::de::Read<'_>> {
        Ok(serde_json::de::IoRead::new(self.stream()?))
    }

    fn yaml(&self) -> io::Result<Cow<'_, str>> {
        Ok(io::read_to_string(self.stream()?)?.into())
    }
}

/// The objects up to the first that is invalid.
struct DumpContent {
    cluster: WorkloadCluster,
    outcome: Result<(), DumpError>,
}

impl Default for DumpContent {
    fn default() -> Self {
        let mut cluster = WorkloadCluster::default();
        cluster.workload.known.extend(WorkloadKind::iter());
        Self {
            cluster,
            outcome: Ok(()),
        }
    }
}

impl Collector for DumpContent {
    type Item = Box<RawValue>;

    fn add(&mut self, object: Box<RawValue>) {
        if self.outcome.is_ok()
            && let Err(what) = add(&mut self.cluster, object.get())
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

fn add(cluster: &mut WorkloadCluster, text: &str) -> Result<(), ObjectError> {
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
    cluster.add(&GroupKind::new(group, &kind), version, text)
}

/// Tells the observer how much has been read.
struct Counted<'a> {
    bytes: Box<dyn Read + 'a>,
    so_far: usize,
    observer: &'a dyn Observer,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.so_far += length;
        self.observer.progress("MiB of the dump", self.so_far >> 20);
        Ok(length)
    }
}
