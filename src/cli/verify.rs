//! Renders `nodecast verify`.

use std::io::{self, Write};

use super::args::{Format, VerifyArgs, VerifyFormat};
use super::output::{self, BAD, GOOD, HEADING, WARY, cell, styled};
use super::{Error, Passed, scene};
use crate::cluster::client::Connection;
use crate::commands::verify::{
    FleetError, GroupVerdict, ResourceRow, Verification, VerifiedGroup, VerifyOptions,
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
    };
    let report = Verification::of(
        &args.fleet.request(connection),
        &options,
        output::observer(),
    )
    .await?;
    match args.output {
        VerifyFormat::Table => write_report(&report, out)?,
        VerifyFormat::Json => drop(output::structured(out, Format::Json, &report)?),
        VerifyFormat::Yaml => drop(output::structured(out, Format::Yaml, &report)?),
        VerifyFormat::Policy => {
            for policy in report.corrections() {
                write!(out, "---\n{}", output::yaml(&policy)?)?;
            }
            report.unreachable.iter().for_each(|it| {
                output::note(&format!("warning: Cluster {}: {}", it.cluster, it.message))
            });
            output::note(&summary(&report));
        }
    }
    match (
        report.count(GroupVerdict::Differs),
        report.unreachable.len(),
    ) {
        (0, unread @ 1..) => Err(Error::unusable(format!(
            "{} could not be read",
            counted(unread, "Cluster")
        ))),
        (differing, _) => Ok(differing == 0),
    }
}

fn write_report(report: &Verification, out: &mut impl Write) -> io::Result<()> {
    for alike in report.alike() {
        write_groups(&alike, out)?;
        writeln!(out)?;
    }
    for cluster in &report.unreachable {
        writeln!(
            out,
            "{} {}: {}\n",
            styled(BAD, "Not read: Cluster"),
            plain(&cluster.cluster),
            plain(&cluster.message)
        )?;
    }
    scene::unread_lines(&report.not_read)
        .iter()
        .try_for_each(|line| writeln!(out, "{}", plain(line)))?;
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
    let (first, names) = (alike[0], styled(HEADING, &first_few(&names)));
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
    let furthest = |position: usize| {
        let rows = alike
            .iter()
            .map(|group| &group.comparison.resources[position]);
        rows.max_by(|a, b| {
            a.error_percent
                .unwrap_or(0.0)
                .abs()
                .total_cmp(&b.error_percent.unwrap_or(0.0).abs())
        })
    };
    let rows = (0..first.comparison.resources.len())
        .filter_map(furthest)
        .map(row);
    output::table(
        out,
        "  ",
        std::iter::once(output::header("RESOURCE FORECAST ANNOTATED ACTUAL ERROR")).chain(rows),
    )?;
    first
        .comparison
        .differences
        .iter()
        .try_for_each(|line| writeln!(out, "  {}", styled(BAD, line)))?;
    first
        .comparison
        .notes
        .iter()
        .try_for_each(|line| writeln!(out, "  {}", styled(WARY, line)))
}

fn row(row: &ResourceRow) -> Vec<String> {
    let mut errors = Vec::from_iter(row.error_percent.map(|error| format!("{error:+.1}%")));
    let annotated = row
        .annotated_error_percent
        .filter(|error| Some(*error) != row.error_percent);
    errors.extend(annotated.map(|error| format!("annotated {error:+.1}%")));
    errors.extend(row.is_off.then(|| "off".to_owned()));
    let [forecast, annotated] =
        [row.forecast, row.annotated].map(|amount| cell(amount.map(|it| it.to_string())));
    let errors = if row.is_off {
        styled(BAD, &errors.join(", "))
    } else {
        errors.join(", ")
    };
    vec![
        plain(&row.name),
        forecast,
        annotated,
        row.actual.to_string(),
        errors,
    ]
}

fn summary(report: &Verification) -> String {
    let [matching, differing, others] = [
        GroupVerdict::Matches,
        GroupVerdict::Differs,
        GroupVerdict::NotCompared,
    ]
    .map(|it| report.count(it));
    let error = report.memory_error.as_ref().map(|FleetError { median_percent, worst_percent }| {
        format!(" The error in memory is {median_percent:.1}% at the median, and {worst_percent:+.1}% at worst.")
    });
    format!(
        "{}: {matching} matching, {differing} differing, {others} not compared.{}",
        counted(report.groups.len(), "group"),
        error.unwrap_or_default()
    )
}
