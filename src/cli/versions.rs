//! `nodecast versions`.

use std::collections::BTreeSet;
use std::io::Write;

use serde::Serialize;
use serde_json::json;

use super::args::VersionsArgs;
use super::output::{self, WARY, cell, styled};
use super::{Error, Passed};
use crate::api::VersionReason;
use crate::cluster::client::Connection;
use crate::cluster::index::{Index, Role, WatchedKind};
use crate::model::resolve::{self, Crd, ServedKinds};
use crate::model::text::joined;
use crate::model::{CLUSTER_API, GroupKind};
use crate::snapshot::{InputError, Snapshot};

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Row {
    api_group: String,
    kind: String,
    served: BTreeSet<String>,
    stored: BTreeSet<String>,
    deprecated: BTreeSet<String>,
    contract: Option<String>,
    chosen: Option<String>,
    reason: String,
    preferred: Option<String>,
    /// Whether the preferred version does not serve the Kind.
    skew: bool,
}

pub async fn run(connection: &Connection, args: &VersionsArgs, out: &mut impl Write) -> Result<Passed, Error> {
    let Snapshot { index, objects, served, mut reader, .. } =
        Snapshot::read_groups(&args.input.request(connection), output::observer()).await?;
    let (mut rows, mut in_files) = (Vec::new(), objects.definitions());
    for kind in kinds(&index, &served) {
        let crd = match &mut reader {
            Some(reader) => reader
                .discovery
                .definition(&reader.client, &kind, None)
                .await
                .map_err(|failure| InputError::from(reader.error(&failure)))?,
            None => in_files.remove(&kind),
        };
        rows.push(row(&kind, &index, &served, crd.as_ref()));
    }
    if rows.is_empty() {
        output::note("No Kind of Cluster API or its providers was found.");
    }
    if !output::structured(out, args.output, &json!({"kinds": rows}))? && !rows.is_empty() {
        let header = output::header("KIND SERVED STORED DEPRECATED CONTRACT CHOSEN WHY PREFERRED");
        output::table(out, "", std::iter::once(header).chain(rows.iter().map(cells)))?;
    }
    Ok(true)
}

/// Cluster API's own Kinds, those that a group refers to, and those that one could.
fn kinds(index: &Index, discovery: &ServedKinds) -> BTreeSet<GroupKind> {
    let is_read =
        |kind: &GroupKind| kind.group() == CLUSTER_API && WatchedKind::essential().any(|watched| watched.kind == *kind);
    let is_providers = |kind: &GroupKind| {
        kind.group().ends_with(".cluster.x-k8s.io")
            && ["MachineTemplate", "MachinePool", "ConfigTemplate"].iter().any(|end| kind.kind().ends_with(end))
    };
    let in_files = index.tables().filter(|(watched, table)| is_read(&watched.kind) && table.rows("").next().is_some());
    let known = discovery.kinds().filter(|kind| is_read(kind) || is_providers(kind));
    known.chain(index.referenced_kinds()).chain(in_files.map(|(watched, _)| &watched.kind)).cloned().collect()
}

fn row(kind: &GroupKind, index: &Index, discovery: &ServedKinds, definition: Option<&Crd>) -> Row {
    let tables = index.tables().filter(|(watched, _)| watched.kind == *kind && watched.role != Role::Crd);
    let resources: Vec<_> = tables.flat_map(|(_, table)| table.resources()).collect();
    let (chosen, reason) = match (resolve::choose(kind, discovery, definition), resources.first()) {
        (Ok(resolved), read) if read.is_none_or(|read| read.reason != VersionReason::ConversionFallback) => {
            (Some(resolved.version), resolved.reason.to_string())
        }
        (_, Some(read)) => (
            Some(joined(resources.iter().map(|read| &read.version).collect::<BTreeSet<_>>(), ",")),
            read.reason.to_string(),
        ),
        (resolved, None) => (None, resolved.err().map_or("", |problem| problem.reason.into()).to_owned()),
    };
    Row {
        api_group: kind.group().to_owned(),
        kind: kind.kind().to_owned(),
        served: discovery.served(kind).map(|served| served.versions.clone()).unwrap_or_default(),
        stored: definition.map(|crd| crd.stored.iter().chain([&crd.storage]).cloned().collect()).unwrap_or_default(),
        deprecated: definition.map(|crd| crd.deprecated.clone()).unwrap_or_default(),
        contract: definition
            .and_then(|crd| crd.contract.as_ref())
            .map(|contract| format!("{}={}", contract.name, joined(&contract.versions, "_"))),
        chosen,
        reason,
        preferred: discovery.preferred_version(kind.group()).map(str::to_owned),
        skew: discovery.skew(kind).is_some(),
    }
}

fn cells(row: &Row) -> Vec<String> {
    let list = |versions| cell(Some(joined(versions, ",")));
    let preferred = cell(row.preferred.as_ref());
    vec![
        cell(Some(format!("{}.{}", row.kind, row.api_group))),
        list(&row.served),
        list(&row.stored),
        list(&row.deprecated),
        cell(row.contract.as_ref()),
        cell(row.chosen.as_ref()),
        row.reason.clone(),
        if row.skew { styled(WARY, &format!("{preferred} (skew)")) } else { preferred },
    ]
}
