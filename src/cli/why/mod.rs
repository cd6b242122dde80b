//! Renders `nodecast why`.

use std::collections::HashMap;
use std::io::{self, Write};

use super::args::WhyArgs;
use super::output::{self, BAD, GOOD, HEADING, WARY, styled};
use super::{Error, Passed, summary};
use crate::cluster::client::Connection;
use crate::commands::why::{Answer, CauseCode, Verdict, Why, WhyOptions};
use crate::model::text::{counted, first_few, plain};

const MAX_OTHER_MISSES: usize = 3;
const MAX_ANSWERS: usize = 50;

pub async fn run(
    connection: &Connection,
    args: &WhyArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let options = WhyOptions {
        cluster: args.cluster.clone(),
        pod: args.named_pod.clone(),
        pod_file: args.pod.clone(),
        workload: args.workload.source(),
    };
    let why = Why::read(
        &args.fleet.request(connection),
        &options,
        output::observer(),
    )
    .await?;
    if !output::structured(out, args.output, &why)? {
        summary::write_opening(&why.observed.summary, out)?;
        why.with_answers(|answers| write_answers(answers, out))?;
        summary::write_closing(&why.observed.summary, out)?;
    }
    Ok(why.passes())
}

/// The first of the pods of one namespace that get the same answer.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Told {
    verdict: Verdict,
    position: usize,
    title: String,
    evidence: Vec<Vec<String>>,
    others: usize,
}

/// Those that are stuck come first.
fn write_answers(
    answers: &mut dyn Iterator<Item = Answer<'_>>,
    out: &mut impl Write,
) -> io::Result<()> {
    let mut alike: HashMap<_, Told> = HashMap::new();
    for (position, answer) in answers.enumerate() {
        let mut text = Vec::new();
        write_answer(&answer, &mut text)?;
        alike
            .entry((answer.namespace.to_owned(), text))
            .and_modify(|told| told.others += 1)
            .or_insert_with(|| {
                let is_quoted_above = |message: &str| {
                    message
                        .split_once('"')
                        .zip(answer.cause.as_ref())
                        .is_some_and(|((_, quote), cause)| cause.message.contains(quote))
                };
                let evidence = answer
                    .evidence
                    .iter()
                    .filter(|it| !is_quoted_above(&it.message))
                    .map(|it| vec![it.link.to_string(), plain(&it.message)])
                    .collect();
                Told {
                    verdict: answer.verdict,
                    position,
                    title: title(&answer),
                    evidence,
                    others: 0,
                }
            });
    }
    let mut alike: Vec<_> = alike
        .into_iter()
        .map(|((_, text), told)| (told, text))
        .collect();
    alike.sort();
    for (
        position,
        (
            Told {
                title,
                evidence,
                others,
                ..
            },
            text,
        ),
    ) in alike.iter().take(MAX_ANSWERS).enumerate()
    {
        let others = if *others > 0 {
            format!(" and {others} more like it")
        } else {
            String::new()
        };
        write!(
            out,
            "{}{title}{others} ",
            if position > 0 { "\n" } else { "" }
        )?;
        out.write_all(text)?;
        if !evidence.is_empty() {
            writeln!(out, "  Seen:")?;
            output::table(out, "    ", evidence.clone())?;
        }
    }
    match alike
        .iter()
        .skip(MAX_ANSWERS)
        .map(|(told, _)| told.others + 1)
        .sum()
    {
        0usize if alike.is_empty() => writeln!(out, "No pod is unschedulable or gated."),
        0 => Ok(()),
        more => writeln!(
            out,
            "\nThis leaves out {}. Name one, or pass -o json for all.",
            counted(more, "pod")
        ),
    }
}

pub fn title(answer: &Answer<'_>) -> String {
    styled(
        HEADING,
        &format!("{} {}/{}", answer.kind, answer.namespace, answer.name),
    )
}

/// What follows the pod's title.
pub fn write_answer(answer: &Answer<'_>, out: &mut impl Write) -> io::Result<()> {
    match (&answer.cause, &answer.waiting_for) {
        (None, None) => writeln!(
            out,
            "{}",
            styled(
                GOOD,
                &format!("would wake {}", first_few(&answer.sound_groups))
            )
        )?,
        (None, Some(what)) => writeln!(out, "{}\n  {}", styled(GOOD, "is waiting"), plain(what))?,
        (Some(cause), _) => match cause.code {
            CauseCode::NoGroupFits if answer.is_unsure() => {
                writeln!(
                    out,
                    "{}",
                    styled(WARY, "may wake a group, but nodecast cannot tell")
                )?;
                write_misses(answer, out)?;
            }
            CauseCode::NoGroupFits if answer.wakes.is_empty() => {
                writeln!(out, "{} (NoGroupFits)", styled(BAD, "would wake nothing"))?;
                write_misses(answer, out)?;
            }
            CauseCode::Blocker(code) => {
                writeln!(out, "{} ({code})", styled(BAD, "would wake nothing"))?;
                let fitting: Vec<_> = answer
                    .groups
                    .iter()
                    .filter(|fit| fit.wakes())
                    .map(|fit| fit.group)
                    .collect();
                if fitting.is_empty() {
                    writeln!(
                        out,
                        "  The autoscaler is blocked, and besides no group fits."
                    )?;
                    write_misses(answer, out)?;
                } else {
                    writeln!(
                        out,
                        "  It fits {}, but the autoscaler is blocked.",
                        plain(&first_few(&fitting))
                    )?;
                }
            }
            code => writeln!(
                out,
                "{} ({code})\n  {}",
                styled(BAD, "is stuck"),
                plain(&cause.message)
            )?,
        },
    }
    if answer.verdict == Verdict::WouldWake {
        write_losses(answer, out)?;
    }
    answer
        .not_considered
        .iter()
        .try_for_each(|gap| writeln!(out, "  Not considered: {}.", plain(gap)))
}

fn write_misses(answer: &Answer<'_>, out: &mut impl Write) -> io::Result<()> {
    let Some((nearest, others)) = answer.groups.split_first() else {
        return Ok(());
    };
    writeln!(out, "  Nearest miss: {}", plain(nearest.group))?;
    nearest
        .obstacles
        .iter()
        .try_for_each(|obstacle| writeln!(out, "    {}", plain(&obstacle.message)))?;
    for fit in others.iter().take(MAX_OTHER_MISSES) {
        let Some((first, rest)) = fit.obstacles.split_first() else {
            continue;
        };
        let more = if rest.is_empty() {
            String::new()
        } else {
            format!(" (and {} more)", rest.len())
        };
        writeln!(
            out,
            "  Then {}: {}{more}",
            plain(fit.group),
            plain(first.what())
        )?;
    }
    let gaining = answer.groups.iter().filter(|fit| {
        fit.obstacles_with_forecast
            .as_ref()
            .is_some_and(Vec::is_empty)
    });
    let gained: Vec<_> = gaining.map(|fit| fit.group).collect();
    if !gained.is_empty() {
        writeln!(
            out,
            "  With the forecast applied, it would wake {}: a policy in Apply mode does that.",
            plain(&first_few(&gained))
        )?;
    }
    Ok(())
}

fn write_losses(answer: &Answer<'_>, out: &mut impl Write) -> io::Result<()> {
    let lost = answer
        .groups
        .iter()
        .filter_map(|fit| Some((fit.group, fit.obstacles_with_forecast.as_ref()?.first()?)));
    lost.take(MAX_OTHER_MISSES)
        .try_for_each(|(group, obstacle)| {
            writeln!(
                out,
                "  With the forecast applied, it would not wake {}. It {}",
                plain(group),
                plain(&obstacle.message)
            )
        })
}
