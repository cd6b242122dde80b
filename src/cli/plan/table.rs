//! Renders a plan for a terminal: a table, each group's changes, the remarks and a tally.

use std::io::{self, Write};
use std::ops::Range;

use super::PREVIEW;
use crate::cli::args::PlanFormat;
use crate::cli::output::{self, BAD, GOOD, HEADING, WARY, cell, styled};
use crate::commands::plan::{
    Difference, Heading, Outcome, Plan, PlannedGroup, Selection, SharedRemark, Tally,
};
use crate::model::Reason;
use crate::model::text::{counted, first_few, plain};
use crate::sizing::Condition;

const COLUMNS: [&str; 15] = [
    "NAMESPACE",
    "NAME",
    "CLUSTER",
    "CPU",
    "MEMORY",
    "GPUS",
    "MIN",
    "MAX",
    "REPLICAS",
    "READY",
    "REASON",
    "APPLIED",
    "AUTOSCALABLE",
    "TEMPLATE",
    "VERSION",
];
/// Only `-o wide` shows this many of the last columns.
const WIDE_COLUMNS: usize = 2;
/// A remark that several groups share is wrapped at this width.
const WIDTH: usize = 118;

pub fn write(plan: &Plan, format: PlanFormat, out: &mut impl Write) -> io::Result<Outcome> {
    let columns = shown_columns(plan, format);
    let header = COLUMNS[columns.clone()].iter().map(ToString::to_string);
    let mut rows = vec![header.collect()];
    let mut paragraphs = Vec::new();
    let outcome = plan.run(|planned| {
        rows.push(row(planned).drain(columns.clone()).collect());
        if let Some(paragraph) = changes(planned, plan.options.only_problems) {
            paragraphs.push(paragraph);
        }
        io::Result::Ok(())
    })?;
    if outcome.tally.groups == 0 && plan.deleted.is_empty() {
        // If no group was found at all, a note on standard error says so.
        if plan.selection() == Selection::SomeGroups {
            writeln!(out, "The files change no node group.")?;
        }
        return Ok(outcome);
    }

    for group in &plan.deleted {
        paragraphs.push(styled(BAD, &format!("{} (deleted)", group.key)));
    }
    paragraphs.extend(outcome.digest.remarks().map(remark));
    if rows.len() > 1 {
        output::table(out, "", rows)?;
    }
    for paragraph in paragraphs {
        writeln!(out, "\n{paragraph}")?;
    }
    write_tally(&outcome.tally, plan.deleted.len(), out)?;
    Ok(outcome)
}

fn shown_columns(plan: &Plan, format: PlanFormat) -> Range<usize> {
    let mut columns = 0..COLUMNS.len();
    let has_one_namespace = !plan.snapshot.namespace.is_empty();
    if has_one_namespace {
        columns.start += 1;
    }
    if format != PlanFormat::Wide {
        columns.end -= WIDE_COLUMNS;
    }
    columns
}

/// Makes a cell for each of the [`COLUMNS`].
fn row(planned: &PlannedGroup) -> Vec<String> {
    let inputs = &planned.inputs;
    let assessment = &planned.assessment;
    let summary = assessment.summary();
    let ready = match assessment.ready.reason {
        Reason::Ready => styled(GOOD, "True"),
        Reason::ExternalPatch => styled(WARY, "Unknown"),
        _ => styled(BAD, "False"),
    };
    let applied = if assessment.pending.is_some() {
        "Pending".to_owned()
    } else {
        reason(&assessment.applied)
    };
    let reference = inputs.group.infrastructure.as_ref();
    let referenced = inputs.infrastructure.as_ref();
    let resource = referenced.and_then(|referenced| referenced.resource.as_ref());
    vec![
        plain(&inputs.key.object.namespace),
        plain(&inputs.key.sizing().name),
        cell(Some(&inputs.group.cluster_name)),
        cell(summary.cpu),
        cell(summary.memory),
        cell(summary.gpus),
        cell(summary.min),
        cell(summary.max),
        cell(inputs.group.replicas.map(|replicas| replicas.to_string())),
        ready,
        reason(&assessment.ready),
        applied,
        reason(&assessment.autoscalable),
        cell(reference.map(|reference| reference.kind.kind())),
        cell(resource.map(|resource| &resource.version)),
    ]
}

fn reason(condition: &Condition) -> String {
    <&str>::from(condition.reason).to_owned()
}

/// Makes a paragraph of the group's changes, if it has any.
fn changes(planned: &PlannedGroup, only_problems: bool) -> Option<String> {
    let mut differences = Vec::new();
    if !only_problems {
        differences = planned.annotation_differences();
    }
    let shows_preview = planned.is_preview() && !differences.is_empty();
    differences.extend(planned.other_differences());
    if differences.is_empty() {
        return None;
    }

    let mut title = planned.inputs.key.to_string();
    if planned.is_new {
        title += " (new)";
    }
    let mut paragraph = styled(HEADING, &title);
    if shows_preview {
        paragraph += &format!(" ({PREVIEW})");
    }
    for difference in &differences {
        paragraph += &format!("\n  {}", difference_line(difference));
    }
    Some(paragraph)
}

fn difference_line(difference: &Difference) -> String {
    let what = &difference.what;
    match (difference.before.as_deref(), difference.after.as_deref()) {
        (Some(before), Some(after)) => styled(WARY, &format!("~ {what}: {before} -> {after}")),
        (None, Some(after)) => styled(GOOD, format!("+ {what}: {after}").trim_end()),
        (before, None) => styled(
            BAD,
            format!("- {what}: {}", before.unwrap_or("")).trim_end(),
        ),
    }
}

fn remark(shared: &SharedRemark) -> String {
    let severity = output::severity(shared.remark.severity);
    let code = shared.remark.diagnostic.code;
    let message = shared.remark.diagnostic.message();
    if let [only] = &shared.groups[..] {
        return format!(
            "{severity} {code}, on {}\n  {message}",
            plain(&only.to_string())
        );
    }
    let names: Vec<_> = shared.groups.iter().map(|key| key.sizing()).collect();
    let paragraph = format!(
        "{severity} {code}, on {} groups\n{}\n{}",
        names.len(),
        wrapped(&format!("{}. For the first:", first_few(&names))),
        wrapped(&message)
    );
    paragraph.trim_end().to_owned()
}

/// Wraps and indents the text. Names stay whole, so that they can be copied.
fn wrapped(text: &str) -> String {
    let options = textwrap::Options::new(WIDTH)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::indent(&textwrap::fill(&plain(text), options), "  ")
}

fn write_tally(tally: &Tally, deleted: usize, out: &mut impl Write) -> io::Result<()> {
    let mut sentences = Vec::new();
    if tally.groups > 0 {
        sentences.push(format!(
            "{}: {} Ready, {} autoscalable.",
            counted(tally.groups, "group"),
            tally.without(Heading::NotReady),
            tally.without(Heading::CannotWake)
        ));
    }
    if deleted > 0 {
        sentences.push(format!("{} would be deleted.", counted(deleted, "group")));
    }
    writeln!(out, "\n{}", styled(HEADING, &sentences.join(" ")))?;
    let mut rows = Vec::new();
    for ((heading, reason), names) in &tally.problems {
        let heading = match heading {
            Heading::CannotWake => "Cannot wake",
            Heading::NotReady => "Not Ready",
            Heading::Warning => "Warning",
        };
        let count = names.len().to_string();
        rows.push(
            [heading, reason, &count, &first_few(names)]
                .map(plain)
                .into(),
        );
    }
    output::table(out, "  ", rows)
}
