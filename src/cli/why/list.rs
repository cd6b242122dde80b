//! Renders the answers for people: a summary if there are many, and like pods together.

use std::collections::HashMap;
use std::io::{self, Write};

use super::answer::{title, write_answer};
use crate::cli::output::{self, cell};
use crate::commands::why::{Answer, Answers, CauseCode, Verdict};
use crate::model::text::{counted, joined, plain};

const MAX_WITHOUT_SUMMARY: usize = 3;
const MAX_IN_SUMMARY: usize = 20;
const MAX_IN_FULL: usize = 10;
const MAX_IN_FULL_IF_WIDE: usize = 50;

/// The pods of one namespace that get the same answer. The first stands for them all.
struct LikePods {
    verdict: Verdict,
    code: Option<CauseCode>,
    group: Option<String>,
    title: String,
    /// This follows the title.
    text: Vec<u8>,
    count: usize,
}

/// Returns whether any answer rests on the model of the autoscaler.
pub fn write_answers(
    answers: &mut Answers<'_>,
    all_clear: &str,
    is_wide: bool,
    out: &mut impl Write,
) -> io::Result<bool> {
    let all = gather(answers, is_wide)?;
    if all.is_empty() {
        writeln!(out, "{}", plain(all_clear))?;
        return Ok(true);
    }
    if all.len() > MAX_WITHOUT_SUMMARY {
        write_summary(&all, out)?;
    }
    let limit = if is_wide {
        MAX_IN_FULL_IF_WIDE
    } else {
        MAX_IN_FULL
    };
    for (position, pods) in all.iter().take(limit).enumerate() {
        if position > 0 {
            writeln!(out)?;
        }
        write!(out, "{} ", pods.title)?;
        if pods.count > 1 {
            write!(out, "and {} more like it ", pods.count - 1)?;
        }
        out.write_all(&pods.text)?;
    }
    let left_out: usize = all.iter().skip(limit).map(|pods| pods.count).sum();
    if left_out > 0 {
        let pods = counted(left_out, "pod");
        writeln!(
            out,
            "\nThis leaves out {pods}. Name one, or pass -o json for all."
        )?;
    }
    Ok(all
        .iter()
        .any(|pods| !pods.code.is_some_and(CauseCode::is_seen)))
}

/// Those that are stuck come first.
fn gather(answers: &mut Answers<'_>, is_wide: bool) -> io::Result<Vec<LikePods>> {
    let mut all: Vec<LikePods> = Vec::new();
    let mut positions = HashMap::new();
    for answer in answers {
        let code = answer.cause.as_ref().map(|cause| cause.code);
        let group = answer.concerned_groups.first().copied();
        // Pods that wait on one group in the same way differ only in the Machine that is named.
        let is_about_group = group.is_some()
            && (answer.verdict == Verdict::Waiting || code.is_some_and(CauseCode::is_seen));
        let mut text = Vec::new();
        if !is_about_group {
            write_answer(&answer, is_wide, &mut text)?;
        }
        let likeness = (answer.namespace, code.map(|it| it.to_string()), group, text);
        let position = *positions.entry(likeness).or_insert(all.len());
        match all.get_mut(position) {
            Some(known) => known.count += 1,
            None => all.push(LikePods {
                verdict: answer.verdict,
                code,
                group: group.map(str::to_owned),
                title: title(&answer),
                text: with_evidence(&answer, is_wide)?,
                count: 1,
            }),
        }
    }
    all.sort_by_key(|pods| pods.verdict);
    Ok(all)
}

fn with_evidence(answer: &Answer<'_>, is_wide: bool) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    write_answer(answer, is_wide, &mut text)?;
    let mut evidence = answer.further_evidence();
    evidence.retain(|it| is_wide || !it.is_background);
    if !evidence.is_empty() {
        writeln!(text, "  Seen:")?;
        let rows = evidence
            .iter()
            .map(|it| vec![it.link.to_string(), plain(&it.message)]);
        output::table(&mut text, "    ", rows)?;
    }
    Ok(text)
}

/// Counts the pods by verdict, and then by cause and group.
fn write_summary(all: &[LikePods], out: &mut impl Write) -> io::Result<()> {
    let mut parts = Vec::new();
    for (verdict, words) in [
        (Verdict::Stuck, "stuck"),
        (Verdict::Waiting, "waiting"),
        (Verdict::WouldWake, "that would wake a group"),
    ] {
        let alike = all.iter().filter(|pods| pods.verdict == verdict);
        let count: usize = alike.map(|pods| pods.count).sum();
        if count > 0 {
            parts.push(format!("{count} {words}"));
        }
    }
    let total: usize = all.iter().map(|pods| pods.count).sum();
    writeln!(out, "{}: {}.", counted(total, "pod"), joined(parts, ", "))?;

    let mut tallies: Vec<(&LikePods, usize)> = Vec::new();
    let mut positions = HashMap::new();
    for pods in all {
        let position = *positions
            .entry((outcome(pods), &pods.group))
            .or_insert(tallies.len());
        match tallies.get_mut(position) {
            Some((_, count)) => *count += pods.count,
            None => tallies.push((pods, pods.count)),
        }
    }
    tallies.sort_by_key(|(first, count)| (first.verdict, std::cmp::Reverse(*count)));
    let mut rows = vec![output::header("PODS OUTCOME GROUP FIRST")];
    for (first, count) in tallies.iter().take(MAX_IN_SUMMARY) {
        let group = cell(first.group.as_ref());
        rows.push(vec![
            count.to_string(),
            outcome(first),
            group,
            first.title.clone(),
        ]);
    }
    output::table(out, "  ", rows)?;
    if tallies.len() > MAX_IN_SUMMARY {
        writeln!(out, "  and {} more", tallies.len() - MAX_IN_SUMMARY)?;
    }
    writeln!(out)
}

fn outcome(pods: &LikePods) -> String {
    match pods.code {
        Some(code) => code.to_string(),
        None => format!("{:?}", pods.verdict),
    }
}
