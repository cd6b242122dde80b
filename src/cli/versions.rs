//! Renders `nodecast versions`.

use std::collections::BTreeSet;
use std::io::Write;

use serde_json::json;

use super::args::VersionsArgs;
use super::output::{self, WARY, cell, styled};
use super::{Error, Passed};
use crate::cluster::client::Connection;
use crate::commands::versions::{KindVersions, versions};
use crate::model::text::joined;
use crate::snapshot::Snapshot;

pub async fn run(
    connection: &Connection,
    args: &VersionsArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let request = args.input.request(connection);
    let snapshot = Snapshot::read_groups(&request, output::observer()).await?;
    let rows = versions(snapshot).await?;
    if rows.is_empty() {
        output::note("No Kind of Cluster API or its providers was found.");
    }
    if !output::structured(out, args.output, &json!({"kinds": rows}))? && !rows.is_empty() {
        let header = output::header("KIND SERVED STORED DEPRECATED CONTRACT CHOSEN WHY PREFERRED");
        let mut table = vec![header];
        table.extend(rows.iter().map(cells));
        output::table(out, "", table)?;
    }
    Ok(true)
}

fn cells(row: &KindVersions) -> Vec<String> {
    let preferred = cell(row.preferred.as_ref());
    vec![
        cell(Some(format!("{}.{}", row.kind, row.api_group))),
        list(&row.served),
        list(&row.stored),
        list(&row.deprecated),
        cell(row.contract.as_ref()),
        cell(row.chosen.as_ref()),
        row.reason.clone(),
        if row.skew {
            styled(WARY, &format!("{preferred} (skew)"))
        } else {
            preferred
        },
    ]
}

fn list(versions: &BTreeSet<String>) -> String {
    cell(Some(joined(versions, ",")))
}
