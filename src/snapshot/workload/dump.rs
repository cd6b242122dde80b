//! A dump of a workload cluster. It can be hundreds of megabytes, so it is read as a stream.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use serde_saphyr::Spanned;
use strum::IntoEnumIterator;

use super::WorkloadCluster;
use crate::autoscaler::scheduler::WorkloadKind;
use crate::model::json::Json;
use crate::model::{GroupKind, ObjectKey, label, spelling};
use crate::snapshot::files::documents::{self, Collected, Compact};
use crate::snapshot::{InputError, Observer, files};

/// A Kind that is absent from it has no objects.
pub fn read_dump(
    path: &Path,
    of: &ObjectKey,
    observer: &dyn Observer,
) -> Result<WorkloadCluster, InputError> {
    let failure = |what: String| InputError::Unusable(format!("{}: {what}", files::name_of(path)));
    let dump = Dump::open(path).map_err(|why| failure(why.to_string()))?;
    let mut cluster = dump.read(observer).map_err(failure)?;
    let workload = &cluster.workload;
    if workload.nodes.is_empty() && workload.pending.is_empty() && workload.running.is_empty() {
        let remedy = "Make it in the workload cluster, with the kubectl line in the manual's page on the command line";
        return Err(failure(format!(
            "it has no Node and no Pod, so it is no dump of a workload cluster. {remedy}"
        )));
    }
    let owners: BTreeSet<_> = workload
        .nodes
        .values()
        .filter_map(|node| node.annotations.get(label::CLUSTER_NAME))
        .collect();
    if let Some(other) = owners
        .first()
        .filter(|_| owners.iter().all(|name| **name != *of.name))
    {
        return Err(failure(format!(
            "its Nodes belong to Cluster {other}, not to {}. Pass another dump, or --cluster",
            of.name
        )));
    }
    cluster.rbac.is_complete = !cluster.rbac.cluster_role_bindings.is_empty();
    cluster.taken = dump.written;
    cluster.finish();
    Ok(cluster)
}

struct Dump<'a> {
    path: &'a Path,
    /// A pipe cannot be read a second time, as YAML.
    piped: Option<Vec<u8>>,
    size: usize,
    written: Option<Timestamp>,
}

impl<'a> Dump<'a> {
    fn open(path: &'a Path) -> io::Result<Self> {
        let Some(metadata) = path.metadata().ok().filter(|metadata| metadata.is_file()) else {
            let bytes = files::bytes_of(path)?;
            return Ok(Self {
                path,
                size: bytes.len(),
                piped: Some(bytes),
                written: None,
            });
        };
        files::check_size(metadata.len())?;
        let written = metadata
            .modified()
            .ok()
            .and_then(|time| time.try_into().ok());
        Ok(Self {
            path,
            piped: None,
            size: metadata.len() as usize,
            written,
        })
    }

    fn text<'s>(&'s self, observer: &'s dyn Observer) -> Result<impl Read + 's, String> {
        let bytes: Box<dyn Read> = match &self.piped {
            Some(bytes) => Box::new(&bytes[..]),
            None => Box::new(File::open(self.path).map_err(|why| why.to_string())?),
        };
        let counted = Counted {
            bytes,
            so_far: 0,
            observer,
        };
        let text = DecodeReaderBytesBuilder::new()
            .encoding(Some(UTF_8))
            .bom_override(true)
            .build(counted);
        Ok(BufReader::with_capacity(1 << 16, text))
    }

    fn read(&self, observer: &dyn Observer) -> Result<WorkloadCluster, String> {
        let (mut cluster, mut outcome) = (empty(), Ok(()));
        let mut each = |object: Box<RawValue>| {
            if outcome.is_ok() {
                outcome = add(&mut cluster, object.get());
            }
        };
        let not_json = match documents::from_json(self.text(observer)?, &mut each) {
            Ok(()) => return outcome.map(|()| cluster),
            Err(why) if why.is_eof() => {
                return Err(format!(
                    "it breaks off at line {}. Make it again",
                    why.line()
                ));
            }
            Err(why) => why,
        };

        let (mut cluster, mut text) = (empty(), self.text(observer)?);
        for document in
            serde_saphyr::read_with_options(&mut text, documents::yaml_options(self.size))
        {
            let document: Spanned<Collected<Box<str>>> =
                document.map_err(|why| documents::describe(&not_json, &why))?;
            documents::items_of(document)?
                .into_iter()
                .try_for_each(|object| add(&mut cluster, &object))?;
        }
        Ok(cluster)
    }
}

impl Compact for Box<str> {
    fn add(item: Value, kept: &mut Vec<Self>) {
        kept.push(item.to_string().into());
    }
}

fn empty() -> WorkloadCluster {
    let mut cluster = WorkloadCluster {
        events: Some(Default::default()),
        ..WorkloadCluster::default()
    };
    cluster.workload.known.extend(WorkloadKind::iter());
    cluster
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TypeMeta {
    api_version: Option<String>,
    kind: String,
}

fn add(cluster: &mut WorkloadCluster, text: &str) -> Result<(), String> {
    let Ok(TypeMeta { api_version, kind }) = serde_json::from_str(text) else {
        return Ok(());
    };
    let outcome = match api_version
        .as_deref()
        .map(|both| both.split_once('/').unwrap_or(("", both)))
    {
        Some(("", _))
            if spelling::meant(&kind, "Node Pod").is_some()
                || spelling::is_impossible_kind(&kind) =>
        {
            Err("Kubernetes has no such Kind".into())
        }
        Some((group, version)) => cluster.add(&GroupKind::new(group, &kind), version, text),
        None => Err("apiVersion is missing".into()),
    };
    outcome.map_err(|what| {
        let object: Value = serde_json::from_str(text).unwrap_or_default();
        format!(
            "{} {}: {what}. Correct it, or make the dump again",
            object.text("kind"),
            ObjectKey::of(&object)
        )
    })
}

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
