//! Renders the Machines and Nodes that are not in order, a line each.

use std::io::{self, Write};

use crate::cli::{members, output};
use crate::commands::why::Answer;
use crate::model::text::plain;

const MAX_LINES: usize = 5;

pub fn write_machines(answer: &Answer<'_>, is_wide: bool, out: &mut impl Write) -> io::Result<()> {
    let Some(group) = answer.concerned_groups.first() else {
        return Ok(());
    };
    if answer.machines.is_empty() {
        return Ok(());
    }
    writeln!(out, "  Not in order in {}:", plain(group))?;
    let mut rows = Vec::new();
    let limit = if is_wide { usize::MAX } else { MAX_LINES };
    for member in answer.machines.iter().take(limit) {
        let message = if answer.has_quoted(member) {
            "(see above)".into()
        } else {
            member.message().unwrap_or_default()
        };
        rows.push(members::row(member, &message, answer.now));
    }
    let left_out = answer.machines.len() - rows.len() + answer.machines_left_out;
    output::table(out, "    ", rows)?;
    if left_out > 0 {
        writeln!(out, "    and {left_out} more")?;
    }
    Ok(())
}
