//! `nodecast preflight`.

use std::io::Write;

use serde_json::json;

use super::args::PreflightArgs;
use super::output::{self, HEADING, styled};
use super::{Error, Passed};
use crate::api::Severity;
use crate::cluster::client::Connection;
use crate::commands::preflight::{self, Inventory};
use crate::model::text::plain;
use crate::snapshot::Snapshot;

pub async fn run(connection: &Connection, args: &PreflightArgs, out: &mut impl Write) -> Result<Passed, Error> {
    let request = args.input.request(connection);
    let inventory = Inventory::gather(Snapshot::open(&request, output::observer()).await?).await?;
    if inventory.is_empty() {
        output::note(
            "No object or CRD of Cluster API was found, so nothing was checked. Check -f, or the kubeconfig's context.",
        );
    }
    let findings = preflight::check(&inventory, &args.target, args.from.clone(), &request.namespace_or(""));
    let count = |severity| findings.iter().filter(|finding| finding.severity == severity).count();
    let errors = count(Severity::Error);

    if !output::structured(out, args.output, &json!({"findings": findings}))? {
        for finding in &findings {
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
            "Upgrade to {}: errors {errors}, warnings {}, notes {}.",
            args.target,
            count(Severity::Warning),
            count(Severity::Info)
        )?;
    }
    Ok(errors == 0 && !inventory.is_empty())
}
