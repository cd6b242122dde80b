//! Renders `nodecast verify`.

use std::io::{self, Write};

use super::args::{VerifyArgs, VerifyFormat};
use super::output::{self, BAD, GOOD, HEADING, WARY, cell, styled};
use super::{Error, Passed, summary};
use crate::cluster::client::Connection;
use crate::commands::verify::{
    GroupVerdict, ResourceRow, Verification, VerifiedGroup, VerifyOptions,
};
use crate::model::text::{counted, first_few, plain};

pub async fn run(
    connection: &Connection,
    args: &VerifyArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let options = VerifyOptions {
        cluster: args.cluster.clone(),
        workload: args.workload.source().unwrap_or_default(),
        tolerance: args.tolerance,
        at: args.fleet.at,
    };
    let request = args.fleet.request(connection);
    let report = Verification::run(&request, &options, output::observer()).await?;
    match args.output {
        VerifyFormat::Table => write_report(&report, out)?,
        VerifyFormat::Json => output::write_json(out, &report)?,
        VerifyFormat::Yaml => output::write_yaml(out, &report)?,
        VerifyFormat::Policy => {
            output::write_documents(out, &report.corrections())?;
            for unread in &report.unreachable {
                output::note(&format!(
                    "warning: Cluster {}: {}",
                    unread.cluster, unread.message
                ));
            }
            for line in summary::unread_lines(&report.not_read) {
                output::note(&format!("warning: {line}"));
            }
            output::note(&summary(&report));
        }
    }
    if report.count(GroupVerdict::Differs) > 0 {
        return Ok(false);
    }
    summary::require_all_read(&report.unreachable)
}

fn write_report(report: &Verification, out: &mut impl Write) -> io::Result<()> {
    for alike in report.alike() {
        write_groups(&alike, out)?;
        writeln!(out)?;
    }
    summary::write_unreachable(&report.unreachable, out)?;
    for line in summary::unread_lines(&report.not_read) {
        writeln!(out, "{}", plain(&line))?;
    }
    if report.count(GroupVerdict::Differs) > 0 {
        writeln!(
            out,
            "Pass -o policy for the policies that correct this, and for what no policy can."
        )?;
    }
    writeln!(out, "{}", styled(HEADING, &summary(report)))
}

fn write_groups(alike: &[&VerifiedGroup], out: &mut impl Write) -> io::Result<()> {
    let names: Vec<_> = alike
        .iter()
        .map(|it| format!("{} in {}/{}", it.group, it.namespace, it.cluster))
        .collect();
    let names = styled(HEADING, &first_few(&names));
    let first = alike[0];
    let nodes = counted(alike.iter().map(|group| group.nodes).sum::<usize>(), "node");
    match first.verdict {
        GroupVerdict::NotCompared => {
            return writeln!(
                out,
                "{names}: not compared, since {}.",
                first.comparison.notes.concat()
            );
        }
        GroupVerdict::Matches => writeln!(out, "{names}: {} {nodes}", styled(GOOD, "matches"))?,
        GroupVerdict::Differs => writeln!(out, "{names}: {} {nodes}", styled(BAD, "differs from"))?,
    }
    let mut rows = vec![output::header("RESOURCE FORECAST ANNOTATED ACTUAL ERROR")];
    for position in 0..first.comparison.resources.len() {
        if let Some(row) = furthest_off(alike, position) {
            rows.push(cells(row));
        }
    }
    output::table(out, "  ", rows)?;
    for difference in &first.comparison.differences {
        writeln!(out, "  {}", styled(BAD, difference))?;
    }
    for note in &first.comparison.notes {
        writeln!(out, "  {}", styled(WARY, note))?;
    }
    Ok(())
}

/// Groups that are alike have the same resources in the same order, and the worst speaks for all.
fn furthest_off<'a>(alike: &[&'a VerifiedGroup], position: usize) -> Option<&'a ResourceRow> {
    let rows = alike
        .iter()
        .map(|group| &group.comparison.resources[position]);
    rows.max_by(|a, b| size_of_error(a).total_cmp(&size_of_error(b)))
}

fn size_of_error(row: &ResourceRow) -> f64 {
    row.error_percent.unwrap_or(0.0).abs()
}

fn cells(row: &ResourceRow) -> Vec<String> {
    vec![
        plain(&row.name),
        cell(row.forecast.map(|amount| amount.to_string())),
        cell(row.annotated.map(|amount| amount.to_string())),
        row.actual.to_string(),
        error_cell(row),
    ]
}

fn error_cell(row: &ResourceRow) -> String {
    let mut errors = Vec::new();
    if let Some(error) = row.error_percent {
        errors.push(format!("{error:+.1}%"));
    }
    if let Some(error) = row.annotated_error_percent
        && Some(error) != row.error_percent
    {
        errors.push(format!("annotated {error:+.1}%"));
    }
    if row.is_off {
        errors.push("off".to_owned());
        return styled(BAD, &errors.join(", "));
    }
    errors.join(", ")
}

fn summary(report: &Verification) -> String {
    let mut summary = format!(
        "{}: {} matching, {} differing, {} not compared.",
        counted(report.groups.len(), "group"),
        report.count(GroupVerdict::Matches),
        report.count(GroupVerdict::Differs),
        report.count(GroupVerdict::NotCompared)
    );
    if let Some(error) = &report.memory_error {
        summary += &format!(
            " The error in memory is {:.1}% at the median, and {:+.1}% at worst.",
            error.median_percent, error.worst_percent
        );
    }
    summary
}
