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

/// The version that a Kind is read at, if it can be read, and why.
struct Choice {
    version: Option<String>,
    reason: String,
}

pub async fn versions(snapshot: Snapshot) -> Result<Vec<KindVersions>, InputError> {
    let Snapshot {
        index,
        objects,
        served,
        mut reader,
        ..
    } = snapshot;
    let mut in_files = objects.definitions();
    let mut rows = Vec::new();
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

/// Lists Cluster API's own Kinds, those that a group refers to, and those that one could.
fn kinds(index: &Index, discovery: &ServedKinds) -> BTreeSet<GroupKind> {
    let mut kinds: BTreeSet<_> = index.referenced_kinds().cloned().collect();
    for kind in discovery.kinds() {
        if is_essential(kind) || could_be_referenced(kind) {
            kinds.insert(kind.clone());
        }
    }
    // Files may have objects of a Kind without its CRD.
    for (watched, table) in index.tables() {
        if is_essential(&watched.kind) && table.rows("").next().is_some() {
            kinds.insert(watched.kind.clone());
        }
    }
    kinds
}

/// Whether it is one of Cluster API's own Kinds that nodecast always reads.
fn is_essential(kind: &GroupKind) -> bool {
    kind.group() == CLUSTER_API && WatchedKind::essential().any(|watched| watched.kind == *kind)
}

fn could_be_referenced(kind: &GroupKind) -> bool {
    kind.group().ends_with(".cluster.x-k8s.io")
        && ["MachineTemplate", "MachinePool", "ConfigTemplate"]
            .iter()
            .any(|end| kind.kind().ends_with(end))
}

fn choice(
    kind: &GroupKind,
    index: &Index,
    discovery: &ServedKinds,
    definition: Option<&Crd>,
) -> Choice {
    let read_as: Vec<_> = index
        .tables()
        .filter(|(watched, _)| watched.kind == *kind && watched.role != Role::Crd)
        .flat_map(|(_, table)| table.resources())
        .collect();
    let resolved = resolve::choose(kind, discovery, definition);
    // How the objects were really read counts if it is not how discovery would have them read.
    if let Some(first) = read_as.first()
        && (resolved.is_err() || first.reason == VersionReason::ConversionFallback)
    {
        let versions: BTreeSet<_> = read_as.iter().map(|read| &read.version).collect();
        return Choice {
            version: Some(joined(versions, ",")),
            reason: first.reason.to_string(),
        };
    }
    match resolved {
        Ok(resolved) => Choice {
            version: Some(resolved.version),
            reason: resolved.reason.to_string(),
        },
        Err(problem) => Choice {
            version: None,
            reason: <&str>::from(problem.code).to_owned(),
        },
    }
}

fn row(
    kind: &GroupKind,
    index: &Index,
    discovery: &ServedKinds,
    definition: Option<&Crd>,
) -> KindVersions {
    let choice = choice(kind, index, discovery, definition);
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
        chosen: choice.version,
        reason: choice.reason,
        preferred: discovery.preferred_version(kind.group()).map(str::to_owned),
        skew: discovery.skew(kind).is_some(),
    }
}
