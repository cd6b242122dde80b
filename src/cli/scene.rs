//! Renders what holds for every answer about one Cluster.

use std::io::{self, Write};

use super::output::{BAD, WARY, styled};
use crate::autoscaler::Blocker;
use crate::commands::scene::{ModelledAutoscaler, SceneSummary};
use crate::model::text::{joined, plain};
use crate::snapshot::workload::Unread;

fn write_blocker(
    lead: &str,
    Blocker {
        code,
        object,
        message,
        ..
    }: &Blocker,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(
        out,
        "{lead}: {code}, on {}\n  {}",
        plain(object),
        plain(message)
    )
}

/// What is certain to stop the autoscaler, which comes before all else.
pub fn write_opening(summary: &SceneSummary, out: &mut impl Write) -> io::Result<()> {
    for blocker in summary.blockers.iter().filter(|blocker| blocker.is_certain) {
        write_blocker(&styled(BAD, "The autoscaler is blocked"), blocker, out)?;
        writeln!(out)?;
    }
    Ok(())
}

/// What is in doubt.
pub fn write_closing(
    SceneSummary {
        blockers,
        autoscaler,
        not_read,
    }: &SceneSummary,
    out: &mut impl Write,
) -> io::Result<()> {
    for blocker in blockers.iter().filter(|blocker| !blocker.is_certain) {
        write_blocker(&format!("\n{}", styled(WARY, "Check this")), blocker, out)?;
    }
    let mut lines = unread_lines(not_read);
    let ModelledAutoscaler {
        deployment,
        release,
        is_release_assumed,
    } = autoscaler;
    lines.extend(is_release_assumed.then(|| match deployment {
        Some(name) => {
            format!("The image of Deployment {name} names no release, so the autoscaler is taken to be {release}.")
        }
        None => format!("No autoscaler's Deployment was seen, so it is taken to be {release} with its default flags."),
    }));
    if !lines.is_empty() {
        writeln!(out)?;
    }
    lines
        .iter()
        .try_for_each(|line| writeln!(out, "{}", plain(line)))
}

/// One for each thing that cannot be ruled out.
pub fn unread_lines(not_read: &[Unread]) -> Vec<String> {
    let mut sorted: Vec<_> = not_read.iter().collect();
    sorted.sort_by_key(|unread| {
        not_read
            .iter()
            .position(|other| other.cannot_rule_out == unread.cannot_rule_out)
    });
    let line = |alike: &[&Unread]| {
        let names = joined(alike.iter().map(|unread| &unread.what), ", ");
        format!(
            "You could not read {names}, so nodecast cannot rule out {}.",
            alike[0].cannot_rule_out
        )
    };
    sorted
        .chunk_by(|a, b| a.cannot_rule_out == b.cannot_rule_out)
        .map(line)
        .collect()
}
