//! Runs `why -A` and `idle -A`, and renders a line for each group.

use std::io::{self, Write};

use anstyle::Style;

use super::args::Format;
use super::output::{self, BAD, HEADING, WARY, cell, styled};
use super::{Error, Passed, idle, summary};
use crate::commands::fleet::FleetReport;
use crate::commands::idle::{IdleFleet, IdleSummary};
use crate::commands::why::{self, GroupAnswer, GroupOutlook};
use crate::model::program::PROGRAM;
use crate::model::text::{clipped, plain};
use crate::snapshot::SnapshotRequest;
use crate::snapshot::workload::WorkloadSource;

/// A cause is cut at this length, unless the output is wide.
const LONGEST_CAUSE: usize = 160;
const NOT_READ: &str = "The Cluster could not be read.";

pub async fn run_why(
    request: &SnapshotRequest,
    source: WorkloadSource,
    format: Format,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let fleet = why::ask_fleet(request, source, output::observer()).await?;
    if !output::structured(out, format, &fleet)? {
        write_lines(&fleet, "STATE PODS CODE", why_cells, format, out)?;
        writeln!(
            out,
            "For a Cluster's whole answer, run {PROGRAM} why -n NAMESPACE --cluster NAME."
        )?;
    }
    if fleet.answers().any(|it| it.state == GroupOutlook::Stuck) {
        return Ok(false);
    }
    summary::require_all_read(&fleet.unreachable)
}

pub async fn run_idle(
    request: &SnapshotRequest,
    source: WorkloadSource,
    format: Format,
    is_check: bool,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let report = IdleFleet::read(request, source, output::observer()).await?;
    let fleet = &report.fleet;
    if !output::structured(out, format, &report)? {
        let columns = "REPLICAS SETTLES-AT IDLE GPUS CPU MEMORY";
        write_lines(fleet, columns, idle_cells, format, out)?;
        let total = idle::total(report.idle, report.kept, report.confidence);
        writeln!(out, "{}", styled(HEADING, &total))?;
    }
    if is_check && !fleet.answers().all(|it| it.passes) {
        return Ok(false);
    }
    summary::require_all_read(&fleet.unreachable)
}

/// `cells` gives those of the `columns`, and the cause.
fn write_lines<Answer>(
    fleet: &FleetReport<Answer>,
    columns: &str,
    cells: fn(Option<&Answer>) -> (Vec<String>, &str),
    format: Format,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut rows = vec![output::header(&format!(
        "NAMESPACE CLUSTER GROUP {columns} CAUSE"
    ))];
    for line in &fleet.groups {
        let (own, cause) = cells(line.answer.as_ref());
        let mut row = vec![
            cell(Some(&line.namespace)),
            plain(&line.cluster),
            cell(line.group.as_ref()),
        ];
        row.extend(own);
        if format == Format::Wide {
            row.push(plain(cause));
        } else {
            row.push(plain(&clipped(cause, LONGEST_CAUSE)));
        }
        rows.push(row);
    }
    output::table(out, "", rows)?;
    writeln!(out)?;
    summary::write_unreachable(&fleet.unreachable, out)?;
    for line in summary::gap_lines(&fleet.not_read, &fleet.not_dumped, format == Format::Wide) {
        writeln!(out, "{}", plain(&line))?;
    }
    Ok(())
}

fn why_cells(answer: Option<&GroupAnswer>) -> (Vec<String>, &str) {
    let Some(answer) = answer else {
        let cells = vec![state_cell(GroupOutlook::Unknown), "-".into(), "-".into()];
        return (cells, NOT_READ);
    };
    let cells = vec![
        state_cell(answer.state),
        answer.pods.to_string(),
        cell(answer.code.map(|code| code.to_string())),
    ];
    (cells, &answer.message)
}

fn state_cell(state: GroupOutlook) -> String {
    let style = match state {
        GroupOutlook::Stuck | GroupOutlook::Blocked => BAD,
        GroupOutlook::Unknown | GroupOutlook::NotInOrder | GroupOutlook::InDoubt => WARY,
        _ => Style::new(),
    };
    styled(style, &state.to_string())
}

fn idle_cells(answer: Option<&IdleSummary>) -> (Vec<String>, &str) {
    let Some(answer) = answer else {
        return (vec!["-".into(); 6], NOT_READ);
    };
    let settles_at = if answer.confidence.has_gap() {
        "?".into()
    } else {
        answer.settles_at.to_string()
    };
    let cells = vec![
        answer.replicas.to_string(),
        settles_at,
        answer.idle.nodes.to_string(),
        answer.idle.gpus.to_string(),
        answer.idle.rounded_cpu().to_string(),
        format!("{}Gi", answer.idle.rounded_gibibytes()),
    ];
    (cells, &answer.cause)
}
