//! Runs `nodecast why`, and renders its answers as a list or as JSON.

mod answer;
mod machines;

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, Write};

use serde::{Serialize, Serializer};

pub use self::answer::{title, write_answer};
use super::args::WhyArgs;
use super::{Error, Passed, output, summary};
use crate::cluster::client::Connection;
use crate::commands::observed::ClusterSummary;
use crate::commands::why::{Answer, Answers, Verdict, Why, WhyOptions};
use crate::model::text::{counted, plain};

const MAX_ANSWERS: usize = 50;

/// What `-o json` and `-o yaml` print.
#[derive(Serialize)]
struct Report<'r, 'a> {
    #[serde(flatten)]
    summary: &'r ClusterSummary,
    /// serde lends out only a shared reference, and to stream an iterator takes a mutable one.
    #[serde(serialize_with = "stream")]
    pods: RefCell<&'r mut Answers<'a>>,
}

/// The pods of one namespace that get the same answer. The first stands for them all.
struct LikePods {
    verdict: Verdict,
    /// This is the first pod's position among all that were asked about.
    position: usize,
    title: String,
    evidence: Vec<Vec<String>>,
    count: usize,
}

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
    let request = args.fleet.request(connection);
    let why = Why::read(&request, &options, output::observer()).await?;
    let simulation = why.simulate();
    let mut answers = Answers::new(&simulation);

    let summary = &why.observed.summary;
    let report = Report {
        summary,
        pods: RefCell::new(&mut answers),
    };
    if !output::structured(out, args.output, &report)? {
        summary::write_opening(summary, out)?;
        write_answers(&mut answers, out)?;
        summary::write_closing(summary, out)?;
    }
    Ok(answers.passes())
}

fn stream<S: Serializer>(
    answers: &RefCell<&mut Answers<'_>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(&mut **answers.borrow_mut())
}

fn write_answers(answers: &mut Answers<'_>, out: &mut impl Write) -> io::Result<()> {
    let all = gather_like_pods(answers)?;
    if all.is_empty() {
        return writeln!(out, "No pod is unschedulable or gated.");
    }
    for (position, (pods, text)) in all.iter().take(MAX_ANSWERS).enumerate() {
        if position > 0 {
            writeln!(out)?;
        }
        write!(out, "{} ", pods.title)?;
        if pods.count > 1 {
            write!(out, "and {} more like it ", pods.count - 1)?;
        }
        out.write_all(text)?;
        if !pods.evidence.is_empty() {
            writeln!(out, "  Seen:")?;
            output::table(out, "    ", pods.evidence.clone())?;
        }
    }
    let left_out: usize = all
        .iter()
        .skip(MAX_ANSWERS)
        .map(|(pods, _)| pods.count)
        .sum();
    if left_out > 0 {
        let pods = counted(left_out, "pod");
        writeln!(
            out,
            "\nThis leaves out {pods}. Name one, or pass -o json for all."
        )?;
    }
    Ok(())
}

/// Returns each distinct answer as it is printed, with its pods. Those that are stuck come first.
fn gather_like_pods(answers: &mut Answers<'_>) -> io::Result<Vec<(LikePods, Vec<u8>)>> {
    let mut by_answer: HashMap<_, LikePods> = HashMap::new();
    for (position, answer) in answers.enumerate() {
        let mut text = Vec::new();
        write_answer(&answer, &mut text)?;
        match by_answer.entry((answer.namespace, text)) {
            Entry::Occupied(known) => known.into_mut().count += 1,
            Entry::Vacant(new) => {
                new.insert(LikePods::new(&answer, position));
            }
        }
    }
    let mut all = Vec::new();
    for ((_, text), pods) in by_answer {
        all.push((pods, text));
    }
    all.sort_by_key(|(pods, _)| (pods.verdict, pods.position));
    Ok(all)
}

impl LikePods {
    fn new(first: &Answer<'_>, position: usize) -> Self {
        let evidence = first.further_evidence().into_iter();
        Self {
            verdict: first.verdict,
            position,
            title: title(first),
            evidence: evidence
                .map(|it| vec![it.link.to_string(), plain(&it.message)])
                .collect(),
            count: 1,
        }
    }
}
