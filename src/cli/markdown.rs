//! Renders a plan for a comment on a pull request.

use std::io::{self, Write};

use crate::commands::plan::{Difference, Plan, Remark, Selection, SharedRemark};
use crate::model::text::{clipped, counted, first_few, plain};

/// GitHub refuses a comment of more than 65,536 characters.
const LONGEST_PART: usize = 28_000;

pub fn write_plan(plan: &Plan, out: &mut impl Write) -> io::Result<()> {
    let mut rows = Vec::new();
    let remarks = plan.remarks(|planned| {
        let name = format!(
            "{}{}",
            cell(Some(planned.inputs.key.sizing().to_string())),
            match (planned.is_new, planned.is_preview()) {
                (true, true) => " (new; preview: nothing is written)",
                (true, false) => " (new)",
                (false, true) => " (preview: nothing is written)",
                (false, false) => "",
            }
        );
        let differences = planned
            .annotation_differences()
            .into_iter()
            .chain(planned.other_differences());
        rows.extend(differences.map(
            |Difference {
                 what,
                 before,
                 after,
             }| {
                format!(
                    "| {name} | {} | {} | {} |",
                    cell(Some(what)),
                    cell(before),
                    cell(after)
                )
            },
        ));
    });
    let deleted = plan.deleted.iter().map(|group| {
        format!(
            "- **Deleted, with its Machines:** {}",
            code(&group.key.to_string())
        )
    });
    let problems = plan
        .problems
        .iter()
        .map(|problem| format!("- **Error:** {}", code(&problem.message())));
    let base = plan
        .base_failure()
        .map(|failure| format!("- **Warning:** {}", code(&clipped(failure, 1000))));
    let is_empty = matches!(
        plan.selection(),
        Selection::NoGroupExists | Selection::NoGroupMatches
    );
    let none = is_empty.then(|| "- **No node group was found in the files.**".to_owned());
    let items: Vec<_> = base
        .into_iter()
        .chain(none)
        .chain(problems)
        .chain(deleted)
        .chain(remarks.iter().map(item))
        .collect();

    let groups = counted(plan.tally().groups + plan.deleted.len(), "node group");
    writeln!(
        out,
        "### nodecast: {groups}{}\n",
        if plan.snapshot.before.is_some() {
            " would change"
        } else {
            ""
        }
    )?;
    write_part(&items, out)?;
    if !rows.is_empty() {
        writeln!(out, "| Group | What | Before | After |\n|---|---|---|---|")?;
    }
    write_part(&rows, out)
}

fn item(
    SharedRemark {
        remark: Remark {
            severity,
            name,
            message,
        },
        groups,
    }: &SharedRemark,
) -> String {
    let names: Vec<_> = groups
        .iter()
        .map(|key| code(&key.sizing().to_string()))
        .collect();
    format!(
        "- **{severity} {name}** on {}: {}",
        first_few(&names),
        code(message)
    )
}

fn write_part(lines: &[String], out: &mut impl Write) -> io::Result<()> {
    let mut length = 0;
    for (written, line) in lines.iter().enumerate() {
        length += line.len() + 1;
        if length > LONGEST_PART {
            return writeln!(
                out,
                "\nThere are {} more, which `nodecast plan` lists.\n",
                lines.len() - written
            );
        }
        writeln!(out, "{line}")?;
    }
    if lines.is_empty() {
        Ok(())
    } else {
        writeln!(out)
    }
}

/// Only inside a code span is text safe from links, mentions and HTML.
fn code(text: &str) -> String {
    let text = plain(text);
    match text.split(|c| c != '`').map(str::len).max().unwrap_or(0) {
        _ if text.is_empty() => "(empty)".into(),
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

fn cell(text: Option<String>) -> String {
    text.map(|text| code(&clipped(&text, 300)).replace('|', "\\|"))
        .unwrap_or_default()
}
