//! Renders `nodecast check`.

use std::io::{self, Write};

use anstyle::Style;

use super::args::{CheckArgs, CheckFormat};
use super::output::{self, BAD, GOOD, HEADING, WARY, styled};
use super::{Error, Passed};
use crate::cluster::client::Connection;
use crate::commands::check::{self, CheckLine, CheckedCluster, Checkup, Grade};
use crate::model::text::{joined, plain};

/// What follows a line's grade begins in this column.
const INDENT: &str = "           ";

pub async fn run(
    connection: &Connection,
    args: &CheckArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let request = args.fleet.request(connection);
    let name = args.cluster.as_deref();
    if args.output == CheckFormat::Values {
        let values = check::chart_values(&request, name, output::observer()).await?;
        write!(out, "{values}")?;
        return Ok(true);
    }
    let report = match &args.lease {
        Some(lease) => Checkup::of_install(&request, lease).await?,
        None => Checkup::run(&request, name, args.workload.source(), output::observer()).await?,
    };
    match args.output {
        CheckFormat::Json => output::write_json(out, &report)?,
        CheckFormat::Yaml => output::write_yaml(out, &report)?,
        CheckFormat::Table | CheckFormat::Values => write_report(&report, out)?,
    }
    Ok(report.count(Grade::Fail) == 0)
}

fn write_report(report: &Checkup, out: &mut impl Write) -> io::Result<()> {
    if !report.checks.is_empty() {
        write_section("nodecast", &report.checks, out)?;
    }
    for cluster in &report.clusters {
        write_section(&heading(cluster), &cluster.checks, out)?;
    }
    writeln!(
        out,
        "Checks: {} passed, {} failed, {} warned, {} unknown.",
        report.count(Grade::Pass),
        report.count(Grade::Fail),
        report.count(Grade::Warn),
        report.count(Grade::Unknown)
    )
}

fn heading(cluster: &CheckedCluster) -> String {
    let name = format!("Cluster {}/{}", cluster.namespace, cluster.name);
    match &cluster.autoscaler {
        Some(autoscaler) => format!("{name}, with the autoscaler in {autoscaler}"),
        None => name,
    }
}

/// The worst come first, and the checks that are unknown for one reason share a line.
fn write_section(heading: &str, lines: &[CheckLine], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{}", styled(HEADING, heading))?;
    let mut rows: Vec<Vec<&CheckLine>> = Vec::new();
    for line in lines {
        let mut unknown = rows.iter_mut().filter(|row| row[0].grade == Grade::Unknown);
        match unknown.find(|row| row[0].grade == line.grade && row[0].notes == line.notes) {
            Some(row) => row.push(line),
            None => rows.push(vec![line]),
        }
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row[0].grade));
    for row in rows {
        write_row(&row, out)?;
    }
    writeln!(out)
}

fn write_row(row: &[&CheckLine], out: &mut impl Write) -> io::Result<()> {
    let grade = row[0].grade;
    let style = match grade {
        Grade::Pass => GOOD,
        Grade::Unknown => Style::new(),
        Grade::Warn => WARY,
        Grade::Fail => BAD,
    };
    let mut lead = format!("  {}", styled(style, &format!("{grade:<9}")));
    // A code names a fault, so beside a pass it would mislead.
    match row {
        _ if grade == Grade::Pass => {}
        [_] | [_, _] | [_, _, _] => {
            lead += &format!("{}: ", joined(row.iter().map(|it| it.code), ", "))
        }
        _ => lead += &format!("{} checks: ", row.len()),
    }
    for note in &row[0].notes {
        writeln!(out, "{lead}{}", note.sentence())?;
        if !note.remedy.is_empty() {
            writeln!(out, "{INDENT}-> {}.", plain(&note.remedy))?;
        }
        lead = INDENT.to_owned();
    }
    Ok(())
}
