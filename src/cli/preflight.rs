//! Renders `nodecast preflight`.

use std::io::{self, Write};

use super::args::PreflightArgs;
use super::output::{self, HEADING, styled};
use super::{Error, Passed};
use crate::api::Severity;
use crate::cluster::client::Connection;
use crate::commands::preflight::{Hazard, Preflight};
use crate::model::text::plain;
use crate::snapshot::Snapshot;

pub async fn run(
    connection: &Connection,
    args: &PreflightArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let request = args.input.request(connection);
    let snapshot = Snapshot::open(&request, output::observer()).await?;
    let namespace = request.namespace_or("");
    let report = Preflight::check(snapshot, &args.target, args.from.clone(), &namespace).await?;
    if report.is_empty {
        output::note(
            "No object or CRD of Cluster API was found, so nothing was checked. Check -f, or the \
             kubeconfig's context.",
        );
    }
    if !output::structured(out, args.output, &serde_json::json!(report))? {
        for hazard in &report.findings {
            write_hazard(hazard, out)?;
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

fn write_hazard(hazard: &Hazard, out: &mut impl Write) -> io::Result<()> {
    let severity = output::severity(hazard.severity);
    let code = styled(HEADING, hazard.diagnostic.code.into());
    let place = plain(format!("{}  {}", hazard.object(), hazard.path).trim());
    let message = hazard.diagnostic.message();
    writeln!(out, "{severity} {code}  {place}\n  {message}\n")
}
