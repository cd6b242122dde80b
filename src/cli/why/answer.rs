//! Renders the answer for one pod.

use std::io::{self, Write};

use super::machines::write_machines;
use crate::cli::output::{BAD, GOOD, HEADING, WARY, styled};
use crate::commands::why::{Answer, Cause, CauseCode, Fit};
use crate::model::text::{first_few, plain};

const MAX_OTHER_MISSES: usize = 3;

pub fn title(answer: &Answer<'_>) -> String {
    let title = format!("{} {}/{}", answer.kind, answer.namespace, answer.name);
    styled(HEADING, &title)
}

/// Writes what follows the pod's title. The first line has the verdict and its cause.
pub fn write_answer(answer: &Answer<'_>, is_wide: bool, out: &mut impl Write) -> io::Result<()> {
    if let Some(cause) = &answer.cause {
        write_cause(answer, cause, is_wide, out)?;
    } else if let Some(what) = &answer.waiting_for {
        writeln!(out, "{}: {}", styled(GOOD, "is waiting"), plain(what))?;
    } else {
        let verdict = format!("would wake {}", first_few(&answer.concerned_groups));
        writeln!(out, "{}", styled(GOOD, &verdict))?;
        write_losses(answer, out)?;
    }
    write_machines(answer, is_wide, out)?;
    for gap in &answer.not_considered {
        writeln!(out, "  Not considered: {}.", plain(gap))?;
    }
    Ok(())
}

fn write_cause(
    answer: &Answer<'_>,
    cause: &Cause,
    is_wide: bool,
    out: &mut impl Write,
) -> io::Result<()> {
    let code = cause.code;
    let headline = &answer.headline;
    match code {
        CauseCode::NoGroupFits if answer.is_unsure() => {
            let verdict = styled(WARY, "may wake a group, but nodecast cannot tell");
            writeln!(out, "{verdict}")?;
            write_misses(answer, is_wide, out)
        }
        CauseCode::NoGroupFits if answer.wakes.is_empty() => {
            let verdict = styled(BAD, "would wake nothing");
            writeln!(out, "{verdict} ({code}): {headline}")?;
            write_misses(answer, is_wide, out)
        }
        // The blocker itself stands above all the answers.
        CauseCode::Blocker(_) if answer.is_blocked => {
            writeln!(out, "{} ({code})", styled(BAD, "would wake nothing"))?;
            write_if_unblocked(answer, is_wide, out)
        }
        _ => {
            writeln!(out, "{} ({code}): {headline}", styled(BAD, "is stuck"))?;
            for sentence in answer.details.iter().chain([&cause.remedy]) {
                writeln!(out, "  {}.", plain(sentence))?;
            }
            Ok(())
        }
    }
}

fn write_if_unblocked(answer: &Answer<'_>, is_wide: bool, out: &mut impl Write) -> io::Result<()> {
    let fitting = answer.groups.iter().filter(|fit| fit.wakes());
    let names: Vec<_> = fitting.map(|fit| fit.group).collect();
    if names.is_empty() {
        writeln!(
            out,
            "  The autoscaler is blocked, and besides no group fits."
        )?;
        return write_misses(answer, is_wide, out);
    }
    let names = plain(&first_few(&names));
    writeln!(out, "  It fits {names}, but the autoscaler is blocked.")
}

/// Writes every obstacle of the nearest group. A wide answer has the first of each of the next few.
fn write_misses(answer: &Answer<'_>, is_wide: bool, out: &mut impl Write) -> io::Result<()> {
    let Some((nearest, others)) = answer.groups.split_first() else {
        return Ok(());
    };
    writeln!(out, "  Nearest miss: {}", plain(nearest.group))?;
    for obstacle in &nearest.obstacles {
        writeln!(out, "    {}", plain(&obstacle.to_string()))?;
    }
    for obstacle in nearest.obstacles_behind_size() {
        writeln!(
            out,
            "    once it has a size, {}: {}",
            plain(&obstacle.as_clause()),
            plain(&obstacle.change().to_string())
        )?;
    }
    if is_wide {
        write_other_misses(others, out)?;
    }
    write_gains(answer, out)
}

fn write_other_misses(others: &[Fit<'_>], out: &mut impl Write) -> io::Result<()> {
    for fit in others.iter().take(MAX_OTHER_MISSES) {
        let Some((first, rest)) = fit.obstacles.split_first() else {
            continue;
        };
        let what = first.diagnostic.description();
        write!(out, "  Then {}: {}", plain(fit.group), plain(&what))?;
        if !rest.is_empty() {
            write!(out, " (and {} more)", rest.len())?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Names the groups that the pod would wake once the forecast is applied.
fn write_gains(answer: &Answer<'_>, out: &mut impl Write) -> io::Result<()> {
    let mut gained = Vec::new();
    for fit in &answer.groups {
        if let Some([]) = fit.obstacles_with_forecast.as_deref() {
            gained.push(fit.group);
        }
    }
    if gained.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "  With the forecast applied, it would wake {}: a policy in Apply mode does that.",
        plain(&first_few(&gained))
    )
}

/// Names the groups that the pod would no longer wake once the forecast is applied.
fn write_losses(answer: &Answer<'_>, out: &mut impl Write) -> io::Result<()> {
    let mut lost = Vec::new();
    for fit in &answer.groups {
        if let Some([obstacle, ..]) = fit.obstacles_with_forecast.as_deref() {
            lost.push((fit.group, obstacle));
        }
    }
    for (group, obstacle) in lost.into_iter().take(MAX_OTHER_MISSES) {
        let line = format!(
            "With the forecast applied, it would not wake {group}. {}: {}",
            obstacle.as_opening(),
            obstacle.change()
        );
        writeln!(out, "  {}", plain(&line))?;
    }
    Ok(())
}
