//! A dump of a workload cluster, in one file or many.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use strum::IntoEnumIterator;

use super::WorkloadCluster;
use super::clock::DumpClock;
use super::copies::Copies;
use super::coverage::Coverage;
use super::dump_file::DumpFile;
use super::dumped::{Dumped, Header};
use super::error::ObjectError;
use crate::autoscaler::scheduler::{Workload, WorkloadKind};
use crate::model::text::first_few;
use crate::model::yaml::Fields;
use crate::model::{GroupKind, ObjectKey, label, spelling};
use crate::snapshot::files::documents::{self, Collector, DocumentError};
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
         workload cluster, with the kubectl line in the manual's section on dumps"
    )]
    Empty,
    #[error(
        "its Nodes belong to Cluster {found}, not to {wanted}. Pass another dump, or --cluster"
    )]
    OtherCluster { found: String, wanted: String },
    #[error("its files have Nodes of several Clusters: {}. Pass only those of one", first_few(.0))]
    SeveralClusters(Vec<String>),
}

impl From<DocumentError> for DumpError {
    fn from(error: DocumentError) -> Self {
        match error {
            DocumentError::Truncated(_) => Self::Truncated(error),
            _ => Self::Unreadable(error),
        }
    }
}

impl DumpError {
    fn at(self, paths: &[impl AsRef<Path>]) -> InputError {
        let names: Vec<_> = paths.iter().map(|it| files::name_of(it.as_ref())).collect();
        InputError::Unusable(format!("{}: {self}", first_few(&names)))
    }
}

/// Reads files and folders as one dump. Of two copies of an object, the later counts.
pub fn read_dump(
    roots: &[PathBuf],
    owner: &ObjectKey,
    observer: &dyn Observer,
) -> Result<WorkloadCluster, InputError> {
    let mut paths = Vec::new();
    for root in roots {
        let warn = &|warning: String| observer.warn(&warning);
        paths.extend(files::files_below(
            root,
            is_part,
            &Default::default(),
            warn,
        )?);
    }
    let mut dump_files = Vec::new();
    for path in &paths {
        let opened = DumpFile::open(path, observer);
        dump_files.push(opened.map_err(|why| DumpError::Unreadable(why.into()).at(&[path]))?);
    }

    let mut content = DumpContent::new(Copies::default());
    content.read(&dump_files)?;
    if let Some(copies) = content.copies.for_second_reading() {
        content = DumpContent::new(copies);
        content.read(&dump_files)?;
    }
    check_is_of(&content.cluster.workload, owner, paths.len()).map_err(|error| error.at(roots))?;
    Ok(content.finish())
}

/// A packed part is refused, since to pass over it would leave a hole in the dump.
fn is_part(file: &Path) -> bool {
    files::is_manifest(file) || files::is_packed_manifest(file)
}

fn check_is_of(workload: &Workload, cluster: &ObjectKey, files: usize) -> Result<(), DumpError> {
    if workload.nodes.is_empty() && workload.pending.is_empty() && workload.running.is_empty() {
        return Err(DumpError::Empty);
    }
    let owners: BTreeSet<_> = workload
        .nodes
        .values()
        .filter_map(|node| node.annotations.get(label::CLUSTER_NAME))
        .map(String::as_str)
        .collect();
    if owners.len() > 1 && files > 1 {
        let names = owners.into_iter().map(str::to_owned).collect();
        return Err(DumpError::SeveralClusters(names));
    }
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
    copies: Copies,
    coverage: Coverage,
    invalid: Option<DumpError>,
}

impl DumpContent {
    fn new(copies: Copies) -> Self {
        let mut cluster = WorkloadCluster::default();
        cluster.workload.known.extend(WorkloadKind::iter());
        Self {
            cluster,
            clock: DumpClock::default(),
            copies,
            coverage: Coverage::default(),
            invalid: None,
        }
    }

    fn read(&mut self, files: &[DumpFile<'_>]) -> Result<(), InputError> {
        for file in files {
            let unreadable = documents::read(file, self).err().map(DumpError::from);
            if let Some(error) = unreadable.or(self.invalid.take()) {
                return Err(error.at(&[file.path]));
            }
        }
        Ok(())
    }

    fn add_object(&mut self, object: &Dumped) -> Result<(), ObjectError> {
        let Header {
            api_version,
            kind,
            metadata,
        } = &object.header;
        let name = metadata.name.as_str();
        match (kind.as_str(), name) {
            ("", None) => return Ok(()),
            ("", Some(_)) => return Err(ObjectError::NoKind),
            _ => {}
        }
        if api_version.is_empty() {
            return Err(ObjectError::NoVersion);
        }
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        if group.is_empty()
            && (spelling::meant(kind, "Node Pod").is_some() || spelling::is_impossible_kind(kind))
        {
            return Err(ObjectError::UnknownKind);
        }
        let kind = GroupKind::new(group, kind);
        self.coverage.note_object(&kind, metadata);
        let namespace = metadata.namespace.as_str().unwrap_or("default");
        if name.is_some()
            && self
                .copies
                .is_replaced(&(group, kind.kind(), namespace, name))
        {
            return Ok(());
        }
        self.clock.note(&kind, object.text.get());
        self.cluster.add(&kind, version, object.text.get())
    }

    fn finish(self) -> WorkloadCluster {
        let mut cluster = self.cluster;
        self.coverage.apply_to(&mut cluster);
        cluster.is_dump = true;
        cluster.taken = self.clock.time_of(&cluster);
        cluster.finish();
        cluster
    }
}

impl Collector for DumpContent {
    type Item = Dumped;

    fn add(&mut self, object: Dumped) {
        if self.invalid.is_none()
            && let Err(what) = self.add_object(&object)
        {
            let object = object.title();
            self.invalid = Some(DumpError::InvalidObject { object, what });
        }
    }

    fn end_list(&mut self, list: &Fields) {
        self.coverage.note_list(list);
    }

    /// What comes again replaces what has come, as any later copy does.
    fn start_over(&mut self) {}
}
