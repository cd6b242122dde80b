//! `nodecast versions`: the version that each Kind is read at, and why.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::api::VersionReason;
use crate::cluster::index::{Index, Role, WatchedKind};
use crate::model::resolve::{self, Crd, ServedKinds};
use crate::model::text::joined;
use crate::model::{CLUSTER_API, GroupKind};
use crate::snapshot::{InputError, Snapshot};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KindVersions {
    pub api_group: String,
    pub kind: String,
    pub served: BTreeSet<String>,
    pub stored: BTreeSet<String>,
    pub deprecated: BTreeSet<String>,
    pub contract: Option<String>,
    pub chosen: Option<String>,
    pub reason: String,
    pub preferred: Option<String>,
    /// Whether the preferred version does not serve the Kind.
    pub skew: bool,
}

pub async fn versions(
    Snapshot {
        index,
        objects,
        served,
        mut reader,
        ..
    }: Snapshot,
) -> Result<Vec<KindVersions>, InputError> {
    let (mut rows, mut in_files) = (Vec::new(), objects.definitions());
    for kind in kinds(&index, &served) {
        let crd = match &mut reader {
            Some(reader) => reader
                .discovery
                .definition(&reader.client, &kind, None)
                .await
                .map_err(|failure| reader.error(&failure))?,
            None => in_files.remove(&kind),
        };
        rows.push(row(&kind, &index, &served, crd.as_ref()));
    }
    Ok(rows)
}

/// Cluster API's own Kinds, those that a group refers to, and those that one could.
fn kinds(index: &Index, discovery: &ServedKinds) -> BTreeSet<GroupKind> {
    let is_read = |kind: &GroupKind| {
        kind.group() == CLUSTER_API && WatchedKind::essential().any(|watched| watched.kind == *kind)
    };
    let is_providers = |kind: &GroupKind| {
        kind.group().ends_with(".cluster.x-k8s.io")
            && ["MachineTemplate", "MachinePool", "ConfigTemplate"]
                .iter()
                .any(|end| kind.kind().ends_with(end))
    };
    let in_files = index
        .tables()
        .filter(|(watched, table)| is_read(&watched.kind) && table.rows("").next().is_some());
    let known = discovery
        .kinds()
        .filter(|kind| is_read(kind) || is_providers(kind));
    known
        .chain(index.referenced_kinds())
        .chain(in_files.map(|(watched, _)| &watched.kind))
        .cloned()
        .collect()
}

fn row(
    kind: &GroupKind,
    index: &Index,
    discovery: &ServedKinds,
    definition: Option<&Crd>,
) -> KindVersions {
    let tables = index
        .tables()
        .filter(|(watched, _)| watched.kind == *kind && watched.role != Role::Crd);
    let resources: Vec<_> = tables.flat_map(|(_, table)| table.resources()).collect();
    let (chosen, reason) = match (
        resolve::choose(kind, discovery, definition),
        resources.first(),
    ) {
        (Ok(resolved), read)
            if read.is_none_or(|read| read.reason != VersionReason::ConversionFallback) =>
        {
            (Some(resolved.version), resolved.reason.to_string())
        }
        (_, Some(read)) => (
            Some(joined(
                resources
                    .iter()
                    .map(|read| &read.version)
                    .collect::<BTreeSet<_>>(),
                ",",
            )),
            read.reason.to_string(),
        ),
        (resolved, None) => (
            None,
            resolved
                .err()
                .map_or("", |problem| problem.code.into())
                .to_owned(),
        ),
    };
    KindVersions {
        api_group: kind.group().to_owned(),
        kind: kind.kind().to_owned(),
        served: discovery
            .served(kind)
            .map(|served| served.versions.clone())
            .unwrap_or_default(),
        stored: definition
            .map(|crd| crd.stored.iter().chain([&crd.storage]).cloned().collect())
            .unwrap_or_default(),
        deprecated: definition
            .map(|crd| crd.deprecated.clone())
            .unwrap_or_default(),
        contract: definition
            .and_then(|crd| crd.contract.as_ref())
            .map(|contract| format!("{}={}", contract.name, joined(&contract.versions, "_"))),
        chosen,
        reason,
        preferred: discovery.preferred_version(kind.group()).map(str::to_owned),
        skew: discovery.skew(kind).is_some(),
    }
}
