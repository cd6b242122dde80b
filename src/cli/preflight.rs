//! Renders `nodecast preflight`.

use std::io::Write;

use super::args::PreflightArgs;
use super::output::{self, HEADING, styled};
use super::{Error, Passed};
use crate::api::Severity;
use crate::cluster::client::Connection;
use crate::commands::preflight::Preflight;
use crate::model::text::plain;
use crate::snapshot::Snapshot;

pub async fn run(
    connection: &Connection,
    args: &PreflightArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let request = args.input.request(connection);
    let snapshot = Snapshot::open(&request, output::observer()).await?;
    let report = Preflight::of(
        snapshot,
        &args.target,
        args.from.clone(),
        &request.namespace_or(""),
    )
    .await?;
    if report.is_empty {
        output::note(
            "No object or CRD of Cluster API was found, so nothing was checked. Check -f, or the kubeconfig's context.",
        );
    }
    if !output::structured(out, args.output, &serde_json::json!(report))? {
        for finding in &report.findings {
            let place = plain(format!("{}  {}", finding.object, finding.path).trim());
            writeln!(
                out,
                "{} {}  {place}\n  {}\n",
                output::severity(finding.severity),
                styled(HEADING, finding.code.into()),
                finding.message
            )?;
        }
        writeln!(
            out,
            "Upgrade to {}: errors {}, warnings {}, notes {}.",
            args.target,
            report.count(Severity::Error),
            report.count(Severity::Warning),
            report.count(Severity::Info)
        )?;
    }
    Ok(report.passes())
}
