//! Renders `nodecast idle`.

use std::io::{self, Write};

use k8s_openapi::jiff::SignedDuration;

use super::args::{Format, IdleArgs};
use super::output::{self, BAD, GOOD, HEADING, WARY, styled};
use super::{Error, Passed, summary};
use crate::cluster::client::Connection;
use crate::commands::idle::{Idle, IdleGroup, IdleNode};
use crate::model::text::{counted, first_few, lasting, plain};

/// For each group, unless the output is wide.
const MAX_NODES: usize = 5;

pub async fn run(
    connection: &Connection,
    args: &IdleArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let (request, source) = (
        args.fleet.request(connection),
        args.workload.source().unwrap_or_default(),
    );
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
    let has_news = |group: &&IdleGroup| {
        let is_moving = idle
            .nodes_of(group)
            .any(|node| node.is_removable || is_wide);
        group.stays_above_min() || is_moving || !group.warnings.is_empty()
    };
    let (told, quiet): (Vec<_>, Vec<_>) = idle.groups.iter().partition(has_news);
    for group in told {
        write_group(idle, group, is_wide, out)?;
        writeln!(out)?;
    }
    for (is_autoscaled, heading) in [(true, "At their min"), (false, "Not autoscaled")] {
        let names: Vec<_> = quiet
            .iter()
            .filter(|group| group.is_autoscaled == is_autoscaled)
            .map(|group| &group.group)
            .collect();
        if !names.is_empty() {
            writeln!(out, "{heading}: {}.", plain(&first_few(&names)))?;
        }
    }
    let going = idle
        .nodes
        .iter()
        .filter(|node| node.is_removable && !node.is_held())
        .count();
    let mut summary = format!("{going} of {} would go.", counted(idle.nodes.len(), "node"));
    let at_risk = idle
        .nodes
        .iter()
        .filter(|node| !node.is_removable && !node.is_certain)
        .count();
    if at_risk > 0 {
        summary += &format!(" {at_risk} more can be lost in a stalled rollout.");
    }
    writeln!(out, "{}", styled(HEADING, &summary))
}

fn write_group(
    idle: &Idle,
    group: &IdleGroup,
    is_wide: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let IdleGroup {
        replicas,
        min,
        settles_at,
        ..
    } = group;
    let verb = if settles_at == replicas {
        "stays at".to_owned()
    } else {
        format!("would go from {replicas} to")
    };
    let outlook = match (group.is_autoscaled, group.stays_above_min()) {
        _ if group.is_at_risk => styled(
            BAD,
            &format!("can fall from {replicas} to its min of {min}, and lose busy nodes"),
        ),
        (false, _) => format!("is not autoscaled, and stays at {replicas}"),
        (true, true) => styled(BAD, &format!("{verb} {settles_at}, above its min of {min}")),
        (true, false) => styled(GOOD, &format!("{verb} {settles_at}, with a min of {min}")),
    };
    writeln!(out, "{} {outlook}", styled(HEADING, &group.group))?;
    group
        .warnings
        .iter()
        .try_for_each(|warning| writeln!(out, "  {}", styled(WARY, warning)))?;

    let easiest = group
        .fewest_changes
        .as_ref()
        .filter(|_| group.stays_above_min() || is_wide);
    let is_easiest = |node: &IdleNode| easiest.is_some_and(|it| it.node == node.name);
    let is_worth_telling = |node: &&IdleNode| {
        is_wide
            || is_easiest(node)
            || node.is_removable
            || node.is_underused && group.stays_above_min()
    };
    let (mut told, busy): (Vec<_>, Vec<_>) = idle.nodes_of(group).partition(is_worth_telling);
    told.sort_by_key(|node| (!is_easiest(node), !node.is_held(), node.is_removable));
    let shown = if is_wide {
        told.len()
    } else {
        told.len().min(MAX_NODES)
    };
    told[..shown]
        .iter()
        .try_for_each(|node| write_node(node, out))?;
    if shown < told.len() {
        writeln!(out, "  Pass -o wide for {} more.", told.len() - shown)?;
    }
    if !busy.is_empty() && group.stays_above_min() {
        writeln!(
            out,
            "  Above the threshold: {}.",
            plain(&first_few(
                &busy.iter().map(|node| &node.name).collect::<Vec<_>>()
            ))
        )?;
    }
    if let Some(candidates) = group.candidates.filter(|_| *replicas > 0) {
        writeln!(
            out,
            "  The autoscaler's status counts {}.",
            counted(candidates, "candidate")
        )?;
    }
    if let Some(easiest) = easiest {
        writeln!(out, "  To free {}:", plain(&easiest.node))?;
        easiest
            .changes
            .iter()
            .try_for_each(|change| writeln!(out, "    {}", plain(&change.to_string())))?;
    }
    Ok(())
}

fn write_node(node: &IdleNode, out: &mut impl Write) -> io::Result<()> {
    let wait = lasting(SignedDuration::from_secs(node.wait_seconds));
    let outcome = match (node.is_removable, node.is_held(), node.is_certain) {
        (false, _, false) => {
            format!(
                "should stay by the rules, but can be lost in the rollout. Pods request {}.",
                node.usage
            )
        }
        (false, ..) => format!("stays. Pods request {}.", node.usage),
        (true, true, _) => "is held by Cluster API, although the autoscaler lets it go.".into(),
        (true, false, true) if node.wait_seconds == 0 => "goes now.".into(),
        (true, false, true) => format!("would go, once it has been unneeded for {wait}."),
        (true, false, false) => {
            "should go by the rules, but nodecast cannot tell that it will.".into()
        }
    };
    writeln!(out, "  {} {}", plain(&node.name), plain(&outcome))?;
    let reasons = node
        .reasons
        .iter()
        .map(|reason| format!("{}: {}", reason.code, reason.render()));
    let holds = node
        .held_by
        .iter()
        .map(|hold| format!("{}: {}", hold.code, hold.message));
    let gaps = node
        .not_considered
        .iter()
        .map(|gap| format!("Not considered: {gap}."));
    reasons
        .chain(holds)
        .chain(node.evidence.iter().cloned())
        .chain(gaps)
        .try_for_each(|line| writeln!(out, "    {}", plain(&line)))
}
