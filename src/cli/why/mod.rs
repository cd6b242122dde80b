//! Runs `nodecast why`, and renders its answers as a list or as JSON.

mod answer;
mod list;
mod machines;

use std::cell::RefCell;
use std::io::Write;

use serde::{Serialize, Serializer};

pub use self::answer::{title, write_answer};
use super::args::{Format, WhyArgs};
use super::{Error, Passed, fleet, output, summary};
use crate::cluster::client::Connection;
use crate::commands::observed::ClusterSummary;
use crate::commands::why::{Answers, Why, WhyOptions};

/// What `-o json` and `-o yaml` print.
#[derive(Serialize)]
struct Report<'r, 'a> {
    #[serde(flatten)]
    summary: &'r ClusterSummary,
    /// serde lends out only a shared reference, and to stream an iterator takes a mutable one.
    #[serde(serialize_with = "stream")]
    pods: RefCell<&'r mut Answers<'a>>,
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
    let is_narrowed = args.cluster.is_some() || args.named_pod.is_some() || args.pod.is_some();
    if request.all_namespaces && !is_narrowed {
        let source = options.workload.unwrap_or_default();
        return fleet::run_why(&request, source, args.output, out).await;
    }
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
        let is_wide = args.output == Format::Wide;
        let rests_on_model = list::write_answers(&mut answers, &why.all_clear(), is_wide, out)?;
        let mut not_read = summary.not_read.clone();
        not_read.retain(|unread| is_wide || why.is_concerned_by(unread));
        summary::write_caveats(summary, &not_read, is_wide || rests_on_model, is_wide, out)?;
    }
    Ok(answers.passes())
}

fn stream<S: Serializer>(
    answers: &RefCell<&mut Answers<'_>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(&mut **answers.borrow_mut())
}
