//! Renders `nodecast why`.

use std::collections::HashMap;
use std::io::{self, Write};

use super::args::WhyArgs;
use super::output::{self, BAD, GOOD, HEADING, WARY, styled};
use super::{Error, Passed};
use crate::autoscaler::Blocker;
use crate::cluster::client::Connection;
use crate::commands::why::{Answer, Why, WhyOptions};
use crate::model::text::{first_few, joined, plain};

const MAX_OTHER_MISSES: usize = 3;

pub async fn run(connection: &Connection, args: &WhyArgs, out: &mut impl Write) -> Result<Passed, Error> {
    let options = WhyOptions {
        cluster: args.cluster.clone(),
        pod: args.named_pod.clone(),
        pod_file: args.pod.clone(),
        workload: args.workload.source(),
    };
    let why = Why::of(&args.fleet.request(connection), &options, output::observer()).await?;
    if !output::structured(out, args.output, &why)? {
        write_text(&why, out)?;
    }
    Ok(why.passes())
}

fn write_text(Why { blockers, pods: answers }: &Why, out: &mut impl Write) -> Result<(), Error> {
    for Blocker { code, object, message, is_certain } in blockers {
        let lead = if *is_certain { styled(BAD, "The autoscaler is blocked") } else { styled(WARY, "Check this") };
        writeln!(out, "{lead}: {code}, on {}\n  {}\n", plain(object), plain(message))?;
    }
    // Pods of one namespace that get the same answer are told of once. Those that wake nothing come first.
    let mut alike: HashMap<_, (bool, usize, String, usize)> = HashMap::new();
    for (position, answer) in answers.iter().enumerate() {
        let mut text = Vec::new();
        write_answer(&answer, &mut text)?;
        alike
            .entry((answer.namespace, text))
            .or_insert_with(|| (!answer.wakes.is_empty(), position, title(&answer), 0))
            .3 += 1;
    }
    let mut alike: Vec<_> = alike.into_iter().map(|((_, text), first)| (first, text)).collect();
    alike.sort();
    for (position, ((.., title, count), text)) in alike.iter().enumerate() {
        let others = if *count > 1 { format!(" and {} more like it", count - 1) } else { String::new() };
        write!(out, "{}{title}{others} ", if position > 0 { "\n" } else { "" })?;
        out.write_all(text)?;
    }
    if alike.is_empty() {
        writeln!(out, "The scheduler has marked no pod as unschedulable.")?;
    }
    Ok(())
}

pub fn title(answer: &Answer<'_>) -> String {
    styled(HEADING, &format!("{} {}/{}", answer.kind, answer.namespace, answer.name))
}

/// What follows the pod's title.
pub fn write_answer(answer: &Answer<'_>, out: &mut impl Write) -> io::Result<()> {
    let fitting: Vec<_> =
        answer.groups.iter().take_while(|fit| fit.obstacles.is_empty()).map(|fit| fit.group).collect();
    match (answer.wakes.is_empty(), fitting.is_empty()) {
        (false, _) => writeln!(out, "{}", styled(GOOD, &format!("would wake {}", first_few(&fitting))))?,
        (true, false) => writeln!(
            out,
            "{}\n  It fits {}, but the autoscaler is blocked.",
            styled(BAD, "would wake nothing"),
            plain(&first_few(&fitting))
        )?,
        (true, true) if answer.is_unsure() => {
            writeln!(out, "{}", styled(WARY, "may wake a group, but nodecast cannot tell"))?
        }
        (true, true) => writeln!(out, "{}", styled(BAD, "would wake nothing"))?,
    }
    if let Some((nearest, others)) = answer.groups.split_first().filter(|_| fitting.is_empty()) {
        writeln!(out, "  Nearest miss: {}", plain(nearest.group))?;
        write_obstacles(answer, out, "    ")?;
        for fit in others.iter().take(MAX_OTHER_MISSES) {
            let mut kinds: Vec<_> = fit.obstacles.iter().map(|obstacle| obstacle.kind).collect();
            kinds.dedup();
            writeln!(out, "  Then {}, for: {}", plain(fit.group), joined(kinds, ", "))?;
        }
    }
    write_notes(answer, out)
}

/// Of the nearest group.
pub fn write_obstacles(answer: &Answer<'_>, out: &mut impl Write, indent: &str) -> io::Result<()> {
    answer
        .groups
        .iter()
        .take(1)
        .flat_map(|fit| &fit.obstacles)
        .try_for_each(|obstacle| writeln!(out, "{indent}{}", plain(&obstacle.message)))
}

pub fn write_notes(answer: &Answer<'_>, out: &mut impl Write) -> io::Result<()> {
    let changed =
        || answer.groups.iter().filter_map(|fit| Some((fit.group, fit.obstacles_with_forecast.as_ref()?.first())));
    let gained: Vec<_> = changed().filter(|(_, obstacle)| obstacle.is_none()).map(|(group, _)| group).collect();
    if !gained.is_empty() {
        writeln!(
            out,
            "  With the forecast applied, it would wake {}: a policy in Apply mode does that.",
            plain(&first_few(&gained))
        )?;
    }
    for (group, obstacle) in changed().filter_map(|(group, obstacle)| Some((group, obstacle?))).take(MAX_OTHER_MISSES) {
        writeln!(
            out,
            "  With the forecast applied, it would not wake {}. It {}",
            plain(group),
            plain(&obstacle.message)
        )?;
    }
    answer.not_considered.iter().try_for_each(|gap| writeln!(out, "  Not considered: {}.", plain(gap)))
}
