//! Renders a plan for a comment on a pull request.

use std::io::{self, Write};

use super::PREVIEW;
use crate::commands::plan::{Digest, Outcome, Plan, PlannedGroup, SharedRemark};
use crate::model::program::PROGRAM;
use crate::model::text::{clipped, counted, first_few, plain};

/// GitHub refuses a comment of more than 65,536 characters.
const LONGEST_PART: usize = 28_000;

pub fn write(plan: &Plan, out: &mut impl Write) -> io::Result<Outcome> {
    let mut rows = Vec::new();
    let outcome = plan.run(|planned| {
        rows.extend(table_rows(planned));
        io::Result::Ok(())
    })?;

    let mut title = counted(outcome.tally.groups + plan.deleted.len(), "node group");
    if plan.snapshot.before.is_some() {
        title += " would change";
    }
    writeln!(out, "### nodecast: {title}\n")?;
    write_part(&list_items(plan, &outcome.digest), out)?;
    if !rows.is_empty() {
        writeln!(out, "| Group | What | Before | After |\n|---|---|---|---|")?;
    }
    write_part(&rows, out)?;
    Ok(outcome)
}

fn table_rows(planned: &PlannedGroup) -> Vec<String> {
    let name = cell(Some(planned.inputs.key.sizing().to_string()));
    let group = match (planned.is_new, planned.is_preview()) {
        (true, true) => format!("{name} (new; {PREVIEW})"),
        (true, false) => format!("{name} (new)"),
        (false, true) => format!("{name} ({PREVIEW})"),
        (false, false) => name,
    };
    let mut differences = planned.annotation_differences();
    differences.extend(planned.other_differences());
    let mut rows = Vec::new();
    for difference in differences {
        let what = cell(Some(difference.what));
        let before = cell(difference.before);
        let after = cell(difference.after);
        rows.push(format!("| {group} | {what} | {before} | {after} |"));
    }
    rows
}

fn list_items(plan: &Plan, digest: &Digest) -> Vec<String> {
    let mut items = Vec::new();
    if let Some(failure) = plan.base_failure() {
        items.push(format!("- **Warning:** {}", code(&clipped(failure, 1000))));
    }
    if plan.selection().is_empty() {
        items.push("- **No node group was found in the files.**".to_owned());
    }
    for problem in &plan.problems {
        items.push(format!("- **Error:** {}", code(&problem.message())));
    }
    for group in &plan.deleted {
        let name = code(&group.key.to_string());
        items.push(format!("- **Deleted, with its Machines:** {name}"));
    }
    items.extend(digest.remarks().map(remark_item));
    items
}

fn remark_item(shared: &SharedRemark) -> String {
    let diagnostic = &shared.remark.diagnostic;
    let names: Vec<_> = shared
        .groups
        .iter()
        .map(|key| code(&key.sizing().to_string()))
        .collect();
    format!(
        "- **{} {}** on {}: {}",
        shared.remark.severity,
        diagnostic.code,
        first_few(&names),
        code(&diagnostic.message())
    )
}

/// Writes as many of the lines as fit in [`LONGEST_PART`], and then an empty one.
fn write_part(lines: &[String], out: &mut impl Write) -> io::Result<()> {
    let mut length = 0;
    for (written, line) in lines.iter().enumerate() {
        length += line.len() + 1;
        if length > LONGEST_PART {
            let left = lines.len() - written;
            return writeln!(
                out,
                "\nThere are {left} more, which `{PROGRAM} plan` lists.\n"
            );
        }
        writeln!(out, "{line}")?;
    }
    if !lines.is_empty() {
        writeln!(out)?;
    }
    Ok(())
}

/// Puts text in a code span. Only there is it safe from links, mentions and HTML.
fn code(text: &str) -> String {
    if text.is_empty() {
        return "(empty)".into();
    }
    let text = plain(text);
    let most_backticks = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    if most_backticks == 0 {
        return format!("`{text}`");
    }
    let fence = "`".repeat(most_backticks + 1);
    format!("{fence} {text} {fence}")
}

fn cell(text: Option<String>) -> String {
    match text {
        Some(text) => code(&clipped(&text, 300)).replace('|', "\\|"),
        None => String::new(),
    }
}
