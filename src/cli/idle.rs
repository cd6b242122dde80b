//! Renders `nodecast idle`.

use std::io::{self, Write};

use k8s_openapi::jiff::SignedDuration;

use super::args::{Format, IdleArgs};
use super::output::{self, BAD, GOOD, HEADING, WARY, styled};
use super::{Error, Passed, summary};
use crate::cluster::client::Connection;
use crate::commands::idle::{Idle, IdleGroup, IdleNode};
use crate::model::text::{counted, first_few, lasting, plain};

/// This many of each group's nodes are shown, unless the output is wide.
const MAX_NODES: usize = 5;

pub async fn run(
    connection: &Connection,
    args: &IdleArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let request = args.fleet.request(connection);
    let source = args.workload.source().unwrap_or_default();
    let idle = Idle::read(
        &request,
        args.cluster.as_deref(),
        &source,
        output::observer(),
    )
    .await?;
    if !output::structured(out, args.output, &idle)? {
        summary::write_opening(&idle.summary, out)?;
        write_groups(&idle, args.output == Format::Wide, out)?;
        summary::write_closing(&idle.summary, out)?;
    }
    Ok(!args.check || idle.passes())
}

fn write_groups(idle: &Idle, is_wide: bool, out: &mut impl Write) -> io::Result<()> {
    let mut at_min = Vec::new();
    let mut not_autoscaled = Vec::new();
    for group in &idle.groups {
        let has_nodes_to_show = idle
            .nodes_of(group)
            .any(|node| node.is_removable || is_wide);
        if group.stays_above_min() || has_nodes_to_show || !group.warnings.is_empty() {
            write_group(idle, group, is_wide, out)?;
            writeln!(out)?;
        } else if group.is_autoscaled {
            at_min.push(&group.group);
        } else {
            not_autoscaled.push(&group.group);
        }
    }
    write_names("At their min", &at_min, out)?;
    write_names("Not autoscaled", &not_autoscaled, out)?;
    writeln!(out, "{}", styled(HEADING, &total(&idle.nodes)))
}

/// An empty list is left out.
fn write_names(heading: &str, names: &[&String], out: &mut impl Write) -> io::Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    writeln!(out, "{heading}: {}.", plain(&first_few(names)))
}

fn total(nodes: &[IdleNode]) -> String {
    let going = nodes
        .iter()
        .filter(|it| it.is_removable && !it.is_held())
        .count();
    let at_risk = nodes
        .iter()
        .filter(|it| !it.is_removable && !it.is_certain && !it.is_by_chance)
        .count();
    let mut total = format!("{going} of {} would go.", counted(nodes.len(), "node"));
    if at_risk > 0 {
        total += &format!(" {at_risk} more can be lost in a stalled rollout.");
    }
    total
}

fn write_group(
    idle: &Idle,
    group: &IdleGroup,
    is_wide: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    writeln!(
        out,
        "{} {}",
        styled(HEADING, &group.group),
        outlook_of_group(group)
    )?;
    for warning in &group.warnings {
        writeln!(out, "  {}", styled(WARY, warning))?;
    }
    if let Some(lottery) = &group.by_chance {
        writeln!(out, "  {}", plain(&lottery.sentence()))?;
    }
    let mut easiest = None;
    if group.stays_above_min() || is_wide {
        easiest = group.fewest_changes.as_ref();
    }
    write_nodes(idle, group, easiest.map(|it| &it.node), is_wide, out)?;
    if let Some(candidates) = group.candidates
        && group.replicas > 0
    {
        let candidates = counted(candidates, "candidate");
        writeln!(out, "  The autoscaler's status counts {candidates}.")?;
    }
    if let Some(easiest) = easiest {
        writeln!(out, "  To free {}:", plain(&easiest.node))?;
        for change in &easiest.changes {
            writeln!(out, "    {}", plain(&change.to_string()))?;
        }
    }
    Ok(())
}

fn outlook_of_group(group: &IdleGroup) -> String {
    let IdleGroup {
        replicas,
        min,
        settles_at,
        ..
    } = group;
    if group.is_at_risk {
        let outlook = format!("can fall from {replicas} to its min of {min}, and lose busy nodes");
        return styled(BAD, &outlook);
    }
    if !group.is_autoscaled {
        return format!("is not autoscaled, and stays at {replicas}");
    }
    let course = if settles_at == replicas {
        format!("stays at {replicas}")
    } else {
        format!("would go from {replicas} to {settles_at}")
    };
    if group.stays_above_min() {
        styled(BAD, &format!("{course}, above its min of {min}"))
    } else {
        styled(GOOD, &format!("{course}, with a min of {min}"))
    }
}

/// `easiest` names the node that the fewest changes would free, which is shown first.
fn write_nodes(
    idle: &Idle,
    group: &IdleGroup,
    easiest: Option<&String>,
    is_wide: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut notable = Vec::new();
    let mut busy = Vec::new();
    for node in idle.nodes_of(group) {
        let is_wasted = node.is_underused && group.stays_above_min();
        if is_wide || easiest == Some(&node.name) || node.is_removable || is_wasted {
            notable.push(node);
        } else {
            busy.push(&node.name);
        }
    }
    notable.sort_by_key(|node| {
        (
            easiest != Some(&node.name),
            !node.is_held(),
            node.is_removable,
        )
    });
    let limit = if is_wide { usize::MAX } else { MAX_NODES };
    for node in notable.iter().take(limit) {
        write_node(node, out)?;
    }
    if notable.len() > limit {
        writeln!(out, "  Pass -o wide for {} more.", notable.len() - limit)?;
    }
    if group.stays_above_min() {
        write_names("  Above the threshold", &busy, out)?;
    }
    Ok(())
}

fn write_node(node: &IdleNode, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "  {} {}",
        plain(&node.name),
        plain(&outlook_of_node(node))
    )?;
    for reason in &node.reasons {
        writeln!(out, "    {}: {}", reason.code, plain(&reason.render()))?;
    }
    for hold in &node.held_by {
        writeln!(out, "    {}: {}", hold.code, hold.message())?;
    }
    for evidence in &node.evidence {
        writeln!(out, "    {}", plain(evidence))?;
    }
    for gap in &node.not_considered {
        writeln!(out, "    Not considered: {}.", plain(gap))?;
    }
    Ok(())
}

fn outlook_of_node(node: &IdleNode) -> String {
    let usage = &node.usage;
    if node.is_by_chance && !node.is_held() {
        format!("may go or stay. Pods request {usage}.")
    } else if !node.is_removable && node.is_certain {
        format!("stays. Pods request {usage}.")
    } else if !node.is_removable {
        format!("should stay by the rules, but can be lost in the rollout. Pods request {usage}.")
    } else if node.is_held() {
        "is held by Cluster API, although the autoscaler lets it go.".into()
    } else if !node.is_certain {
        "should go by the rules, but nodecast cannot tell that it will.".into()
    } else if node.wait_seconds == 0 {
        "goes now.".into()
    } else {
        let wait = lasting(SignedDuration::from_secs(node.wait_seconds));
        format!("would go, once it has been unneeded for {wait}.")
    }
}
