//! Renders the Machines and Nodes that are not in order, a line each.

use std::io::{self, Write};

use crate::cli::output::{self, cell};
use crate::commands::why::Answer;
use crate::model::text::{lasting, plain};

pub fn write_machines(answer: &Answer<'_>, out: &mut impl Write) -> io::Result<()> {
    let Some(group) = answer.concerned_groups.first() else {
        return Ok(());
    };
    if answer.machines.is_empty() {
        return Ok(());
    }
    writeln!(out, "  Not in order in {}:", plain(group))?;
    let mut rows = Vec::new();
    for member in answer.machines {
        let age = member.since.map(|since| answer.now.duration_since(since));
        let name = match member.node_name() {
            Some(node) if node != member.name => format!("{} (Node {node})", member.name),
            _ => member.name.clone(),
        };
        rows.push(vec![
            plain(&name),
            member.state.to_string(),
            cell(age.map(lasting)),
            plain(&member.message().unwrap_or_default()),
        ]);
    }
    output::table(out, "    ", rows)?;
    if answer.machines_left_out > 0 {
        writeln!(out, "    and {} more", answer.machines_left_out)?;
    }
    Ok(())
}
