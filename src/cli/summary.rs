//! Renders what holds for every answer about one Cluster.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::output::{BAD, WARY, styled};
use super::{Error, Passed};
use crate::autoscaler::{Blocker, DoubtCause};
use crate::commands::clusters::UnreachableCluster;
use crate::commands::observed::{ClusterSummary, ModelledAutoscaler};
use crate::model::text::{counted, first_few, joined, plain};
use crate::snapshot::workload::Unread;

/// More lines on missing rights would bury the answer, so they become one.
const MOST_UNREAD_LINES: usize = 3;
const REMAKE_DUMP: &str = "Make it again with the kubectl line in the manual's section on dumps, which has -A and every Kind.";

fn write_blocker(lead: &str, blocker: &Blocker, out: &mut impl Write) -> io::Result<()> {
    let object = plain(blocker.object());
    let diagnostic = &blocker.diagnostic;
    writeln!(
        out,
        "{lead} ({}, on {object}): {}",
        blocker.code(),
        diagnostic.sentence()
    )?;
    if diagnostic.remedy.is_empty() {
        return Ok(());
    }
    writeln!(out, "  {}.", plain(&diagnostic.remedy))
}

/// Writes what is certain to stop the autoscaler, which comes before all else.
pub fn write_opening(summary: &ClusterSummary, out: &mut impl Write) -> io::Result<()> {
    for blocker in summary.blockers.iter().filter(|it| it.blocks_all()) {
        write_blocker(&styled(BAD, "The autoscaler is blocked"), blocker, out)?;
        writeln!(out)?;
    }
    Ok(())
}

/// Writes what is in doubt, or stops only a part of the autoscaler's work.
pub fn write_closing(
    summary: &ClusterSummary,
    is_wide: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    write_caveats(summary, &summary.not_read, true, is_wide, out)
}

/// The doubts about the autoscaler are left out for an answer that does not rest on its model.
pub fn write_caveats(
    summary: &ClusterSummary,
    not_read: &[Unread],
    rests_on_model: bool,
    is_wide: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut lines = gap_lines(not_read, &summary.not_dumped, is_wide);
    if rests_on_model {
        for blocker in summary.blockers.iter().filter(|it| !it.blocks_all()) {
            writeln!(out)?;
            write_blocker(&styled(WARY, "Check this"), blocker, out)?;
        }
        lines.extend(assumptions(&summary.autoscaler));
    }
    if !lines.is_empty() {
        writeln!(out)?;
    }
    for line in lines {
        writeln!(out, "{}", plain(&line))?;
    }
    Ok(())
}

fn assumptions(autoscaler: &ModelledAutoscaler) -> Vec<String> {
    let release = &autoscaler.release;
    let Some(name) = &autoscaler.deployment else {
        return vec![format!(
            "No autoscaler's Deployment was seen, so it is taken to be {release} with its default flags."
        )];
    };
    let mut lines = Vec::new();
    if autoscaler.is_release_assumed {
        lines.push(format!(
            "The image of Deployment {name} names no release, so the autoscaler is taken to be {release}."
        ));
    }
    for (cause, lead) in [
        (DoubtCause::Unreadable, "cannot read the value of"),
        (DoubtCause::NotModelled, "does not model"),
    ] {
        let doubts = autoscaler
            .not_understood
            .iter()
            .filter(|it| it.cause == cause);
        let arguments = joined(doubts.map(|doubt| &doubt.argument), ", ");
        if !arguments.is_empty() {
            lines.push(format!(
                "nodecast {lead} {arguments} in Deployment {name}, which could change this answer."
            ));
        }
    }
    lines
}

/// `not_dumped` has those of `not_read` that a better dump would have.
pub fn gap_lines(not_read: &[Unread], not_dumped: &[Unread], is_wide: bool) -> Vec<String> {
    let (not_dumped, forbidden): (Vec<_>, Vec<_>) = not_read
        .iter()
        .cloned()
        .partition(|unread| not_dumped.contains(unread));
    let mut lines = unread_lines(&forbidden);
    if !is_wide && lines.len() > MOST_UNREAD_LINES {
        let names = BTreeSet::from_iter(forbidden.iter().map(|unread| &unread.what));
        lines = vec![format!(
            "You could not read {}, which may change this answer. Pass -o wide to see how.",
            first_few(&Vec::from_iter(names))
        )];
    }
    if !not_dumped.is_empty() {
        lines.extend(doubts("The dump lacks", &not_dumped));
        lines.push(REMAKE_DUMP.into());
    }
    lines
}

pub fn unread_lines(not_read: &[Unread]) -> Vec<String> {
    doubts("You could not read", not_read)
}

/// Makes one line for each thing that cannot be ruled out, in the order in which they came up.
fn doubts(lead: &str, not_read: &[Unread]) -> Vec<String> {
    let mut doubts = Vec::new();
    for unread in not_read {
        if !doubts.contains(&unread.cannot_rule_out) {
            doubts.push(unread.cannot_rule_out);
        }
    }
    let mut lines = Vec::new();
    for doubt in doubts {
        let alike = not_read.iter().filter(|it| it.cannot_rule_out == doubt);
        let names = joined(alike.map(|unread| &unread.what), ", ");
        lines.push(format!(
            "{lead} {names}, so nodecast cannot rule out {doubt}."
        ));
    }
    lines
}

pub fn write_unreachable(clusters: &[UnreachableCluster], out: &mut impl Write) -> io::Result<()> {
    for UnreachableCluster { cluster, message } in clusters {
        let lead = styled(BAD, "Not read: Cluster");
        writeln!(out, "{lead} {}: {}\n", plain(cluster), plain(message))?;
    }
    Ok(())
}

/// What holds for the Clusters that were read is no pass for the fleet.
pub fn require_all_read(unreachable: &[UnreachableCluster]) -> Result<Passed, Error> {
    if unreachable.is_empty() {
        return Ok(true);
    }
    let clusters = counted(unreachable.len(), "Cluster");
    Err(Error::unusable(format!("{clusters} could not be read")))
}
