//! Renders `nodecast idle`.

use std::collections::HashMap;
use std::io::{self, Write};

use k8s_openapi::jiff::SignedDuration;

use super::args::{Format, IdleArgs};
use super::output::{self, BAD, GOOD, HEADING, WARY, styled};
use super::{Error, Passed, fleet, members, summary};
use crate::cluster::client::Connection;
use crate::commands::idle::{Confidence, Idle, IdleAmount, IdleGroup, IdleNode};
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
    if request.all_namespaces && args.cluster.is_none() && args.group.is_none() {
        return fleet::run_idle(&request, source, args.output, args.check, out).await;
    }
    let idle = Idle::read(
        &request,
        args.cluster.as_deref(),
        args.group.as_ref(),
        &source,
        output::observer(),
    )
    .await?;
    if !output::structured(out, args.output, &idle)? {
        summary::write_opening(&idle.summary, out)?;
        write_groups(&idle, args.output == Format::Wide, out)?;
        summary::write_closing(&idle.summary, args.output == Format::Wide, out)?;
        let total = total(idle.idle, idle.kept, idle.confidence);
        writeln!(out, "\n{}", styled(HEADING, &total))?;
    }
    Ok(!args.check || idle.passes())
}

fn write_groups(idle: &Idle, is_wide: bool, out: &mut impl Write) -> io::Result<()> {
    let mut in_use = Vec::new();
    let mut at_min = Vec::new();
    let mut not_autoscaled = Vec::new();
    for group in &idle.groups {
        let is_listed = is_wide && idle.nodes_of(group).next().is_some();
        if group.needs_a_look() || is_listed {
            write_group(idle, group, is_wide, out)?;
            writeln!(out)?;
        } else if group.stays_above_min() {
            in_use.push(group);
        } else if group.is_autoscaled {
            at_min.push(&group.group);
        } else {
            not_autoscaled.push(&group.group);
        }
    }
    for group in in_use {
        writeln!(
            out,
            "{} {}. {}",
            plain(&group.group),
            outlook_of_group(group),
            plain(&group.cause)
        )?;
    }
    write_names("At their min, with nothing idle", &at_min, out)?;
    write_names("Not autoscaled, with nothing idle", &not_autoscaled, out)?;
    writeln!(out, "{}", removals(&idle.nodes))
}

pub fn total(idle: IdleAmount, kept: IdleAmount, confidence: Confidence) -> String {
    let doubt = match confidence {
        Confidence::Certain if idle.is_zero() => return "No node stands idle.".into(),
        _ if idle.is_zero() => return "nodecast cannot tell whether any node stands idle.".into(),
        Confidence::PodsUnseen => {
            return "nodecast cannot tell what stands idle, since it did not see all pods.".into();
        }
        Confidence::RestsOnGap => {
            return format!("In all: {idle}. nodecast cannot tell how much of that would go.");
        }
        Confidence::Uncertain => " That is not certain.",
        Confidence::Certain => "",
    };
    let rest = if kept.is_zero() {
        "All of it would go".into()
    } else if kept == idle {
        "None of it would go".into()
    } else {
        format!("Of that, {kept} would stay")
    };
    format!("In all: {idle}. {rest}.{doubt}")
}

/// An empty list is left out.
fn write_names(heading: &str, names: &[&String], out: &mut impl Write) -> io::Result<()> {
    if names.is_empty() {
        return Ok(());
    }
    writeln!(out, "{heading}: {}.", plain(&first_few(names)))
}

fn removals(nodes: &[IdleNode]) -> String {
    let going = nodes
        .iter()
        .filter(|it| it.would_go() && !it.rests_on_gap)
        .count();
    let at_risk = nodes
        .iter()
        .filter(|it| !it.is_removable && !it.is_certain && !it.is_by_chance && !it.rests_on_gap)
        .count();
    let all = counted(nodes.len(), "node");
    let unsure = nodes.iter().filter(|it| it.rests_on_gap).count();
    let mut total = match (going, unsure) {
        (_, 0) => format!("{going} of {all} would go."),
        (0, _) => format!("For {unsure} of {all}, what nodecast could not see decides."),
        _ => format!(
            "{going} of {all} would go. For {unsure} more, what nodecast could not see decides."
        ),
    };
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
    let name = styled(HEADING, &group.group);
    let outlook = outlook_of_group(group);
    if group.is_at_risk {
        writeln!(out, "{name} {}", styled(BAD, &outlook))?;
    } else if group.idle.is_zero() {
        writeln!(out, "{name} {}. {}", plain(&outlook), plain(&group.cause))?;
    } else {
        let style = if group.kept.is_zero() { GOOD } else { BAD };
        let idle = match group.confidence {
            Confidence::PodsUnseen => styled(WARY, &format!("may have {}.", group.idle)),
            _ => styled(style, &format!("has {}.", group.idle)),
        };
        writeln!(out, "{name} {idle} {}", plain(&group.cause))?;
        writeln!(out, "  It {outlook}.")?;
    }
    for warning in &group.warnings {
        writeln!(out, "  {}", styled(WARY, warning))?;
    }
    write_machines(idle, group, is_wide, out)?;
    if let Some(lottery) = &group.by_chance {
        writeln!(out, "  {}", plain(&lottery.sentence()))?;
    }
    let easiest = group.fewest_changes.as_ref();
    write_nodes(idle, group, easiest.map(|it| &it.node), is_wide, out)?;
    if let Some(candidates) = group.candidates
        && is_wide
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

fn write_machines(
    idle: &Idle,
    group: &IdleGroup,
    is_wide: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    if group.machines.is_empty() {
        return Ok(());
    }
    let limit = if is_wide { usize::MAX } else { MAX_NODES };
    let mut rows = Vec::new();
    for member in group.machines.iter().take(limit) {
        rows.push(members::row(
            member,
            &member.message().unwrap_or_default(),
            idle.now,
        ));
    }
    writeln!(out, "  Not in order:")?;
    output::table(out, "    ", rows)?;
    if group.machines.len() > limit {
        writeln!(out, "    and {} more", group.machines.len() - limit)?;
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
        return format!("can fall from {replicas} to its min of {min}, and lose busy nodes");
    }
    if !group.is_autoscaled {
        return format!("is not autoscaled, and stays at {replicas}");
    }
    if group.confidence.has_gap() {
        return format!("has {}, and a min of {min}", counted(replicas, "replica"));
    }
    let is_open = group
        .by_chance
        .as_ref()
        .is_some_and(|it| it.fewest != it.most);
    let course = if is_open {
        format!("would go from {replicas} to about {settles_at}")
    } else if settles_at == replicas {
        format!("stays at {replicas}")
    } else {
        format!("would go from {replicas} to {settles_at}")
    };
    if group.stays_above_min() {
        format!("{course}, above its min of {min}")
    } else {
        format!("{course}, with a min of {min}")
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
    let mut notable: Vec<_> = idle.nodes_of(group).collect();
    let all = notable.len();
    notable.retain(|node| is_wide || !node.idle.is_zero());
    notable.sort_by_key(|node| {
        (
            easiest != Some(&node.name),
            !node.is_held(),
            node.is_removable,
        )
    });
    let in_use = all - notable.len();

    let entries = merge_alike(notable, is_wide);
    let limit = if is_wide { usize::MAX } else { MAX_NODES };
    for Entry {
        node,
        details,
        alike,
    } in entries.iter().take(limit)
    {
        let mut line = format!("{} {}", node.name, outlook_of_node(node));
        if !node.is_removable || node.is_by_chance {
            line += &format!(" Pods request {}.", node.usage);
        }
        writeln!(out, "  {}", plain(&line))?;
        for detail in details {
            writeln!(out, "    {}", plain(detail))?;
        }
        if !alike.is_empty() {
            writeln!(out, "    The same holds for {}.", plain(&first_few(alike)))?;
        }
    }
    let left_out: usize = entries
        .iter()
        .skip(limit)
        .map(|it| 1 + it.alike.len())
        .sum();
    if left_out > 0 {
        writeln!(out, "  Pass -o wide for {left_out} more.")?;
    }
    if in_use > 0 && !group.idle.is_zero() {
        writeln!(out, "  In use: {}.", counted(in_use, "other node"))?;
    }
    Ok(())
}

/// What is said of one node, and the other nodes of which the same would be said.
struct Entry<'a> {
    node: &'a IdleNode,
    details: Vec<String>,
    alike: Vec<&'a str>,
}

/// Wide output has an entry for every node.
fn merge_alike(nodes: Vec<&IdleNode>, is_wide: bool) -> Vec<Entry<'_>> {
    let mut entries = Vec::new();
    let mut positions = HashMap::new();
    for node in nodes {
        let details = details_of_node(node);
        let position = *positions
            .entry((outlook_of_node(node), details.clone()))
            .or_insert(entries.len());
        if is_wide || position == entries.len() {
            entries.push(Entry {
                node,
                details,
                alike: Vec::new(),
            });
        } else {
            entries[position].alike.push(&node.name);
        }
    }
    entries
}

fn details_of_node(node: &IdleNode) -> Vec<String> {
    let mut lines = Vec::new();
    for reason in &node.reasons {
        lines.push(format!("{}: {}", reason.code, reason.render()));
    }
    for hold in &node.held_by {
        lines.push(format!("{}: {}", hold.code, hold.message()));
    }
    lines.extend(node.evidence.iter().cloned());
    for gap in &node.not_considered {
        lines.push(format!("Not considered: {gap}."));
    }
    lines
}

fn outlook_of_node(node: &IdleNode) -> String {
    if node.is_by_chance && !node.is_held() {
        "may go or stay.".into()
    } else if !node.is_removable && node.is_certain {
        "stays.".into()
    } else if !node.is_removable && node.rests_on_gap {
        "should stay by the rules, but nodecast cannot tell that it will.".into()
    } else if !node.is_removable {
        "should stay by the rules, but can be lost in the rollout.".into()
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
