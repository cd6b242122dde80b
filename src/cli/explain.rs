//! Renders `nodecast explain`.

use std::io::{self, Write};

use super::args::ExplainArgs;
use super::output::{self, GOOD, HEADING, WARY, cell, styled};
use super::{Error, Passed, why};
use crate::api::{NodeForecast, Origin, VersionReason};
use crate::cluster::client::Connection;
use crate::commands::explain::Explanation;
use crate::commands::why::Answers;
use crate::model::annotation::Annotations;
use crate::model::program::PROGRAM;
use crate::model::text::{counted, joined, plain};
use crate::model::{Reference, label};
use crate::sizing::{Assessment, Inputs, Referenced};
use crate::snapshot::Snapshot;

type Rows = Vec<Vec<String>>;

pub async fn run(
    connection: &Connection,
    args: &ExplainArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let snapshot = Snapshot::read(&args.fleet.request(connection), output::observer()).await?;
    let explanation = Explanation::for_group(snapshot, &args.group, args.pod.as_deref()).await?;
    write_title(out, &explanation.inputs)?;
    write_sources(out, &explanation)?;
    write_node(out, &explanation.assessment)?;
    write_annotations(out, &explanation)?;
    write_verdict(out, &explanation.assessment)?;
    let Some(pods) = &explanation.pods else {
        return Ok(true);
    };
    let simulation = pods.simulate();
    let mut answers = Answers::new(&simulation);
    write_answers(out, &mut answers)?;
    Ok(answers.passes())
}

fn write_title(out: &mut impl Write, inputs: &Inputs) -> io::Result<()> {
    let title = styled(HEADING, &inputs.key.to_string());
    let cluster = cell(Some(&inputs.group.cluster_name));
    write!(out, "{title}, of Cluster {cluster}")?;
    if let Some(count) = inputs.group.replicas {
        write!(out, ", with {}", counted(count, "replica"))?;
    }
    writeln!(out)
}

/// Writes what the forecast is made from.
fn write_sources(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    section(out, "References", references(&explanation.inputs))?;

    let edits = explanation.edits.iter();
    let edits = edits.map(|(kind, edit)| cells([kind.kind(), &edit.field, &edit.by]));
    section(out, "Patches of the ClusterClass, in their order", edits)?;

    let policy = &explanation.assessment.policy;
    let titles = policy
        .policies
        .iter()
        .map(|policy| cells([&policy.title()]));
    section(out, "Policies, strongest first", titles)?;

    let settings = policy.settings.iter();
    let settings = settings.map(|(field, given)| cells([field, &given.value, &given.policy]));
    section(out, "Settings", settings)
}

fn write_node(out: &mut impl Write, assessment: &Assessment) -> io::Result<()> {
    let Some(node) = &assessment.node else {
        return Ok(());
    };
    section(out, "Resources", resources(node))?;

    let heading = "The learned node, beside the forecast without it";
    section(out, heading, learned_beside_plain(assessment))?;

    let labels = node
        .labels
        .iter()
        .map(|(key, label)| sourced(&format!("{key}={}", label.value), &label.origin));
    section(out, "Labels", labels)?;

    let taints = node.taints.iter().map(|taint| {
        let text = label::format_taint(&taint.key, &taint.value, taint.effect);
        sourced(&text, &taint.origin)
    });
    section(out, "Taints", taints)
}

fn write_annotations(out: &mut impl Write, explanation: &Explanation) -> io::Result<()> {
    let heading = "Annotations that nodecast owns, or would in Apply mode";
    let owned = &explanation.assessment.ownership.owned;
    section(out, heading, annotations(owned))?;

    let heading = "Annotations that nodecast wrote earlier, and leaves as they are";
    section(out, heading, annotations(&explanation.left_as_they_are()))?;

    let heading = "Annotations that are someone else's, and their field managers";
    let theirs = explanation.someone_elses().map(|annotation| {
        let managers = joined(annotation.managers.iter(), ", ");
        cells([annotation.key.full_name(), &annotation.value, &managers])
    });
    section(out, heading, theirs)
}

fn write_verdict(out: &mut impl Write, assessment: &Assessment) -> io::Result<()> {
    let conditions = assessment.conditions().map(|(name, condition)| {
        let style = if condition.holds() { GOOD } else { WARY };
        vec![
            plain(name.into()),
            styled(style, condition.status.into()),
            plain(condition.reason.into()),
            plain(&condition.message),
        ]
    });
    section(out, "Verdict", conditions)?;

    let findings = assessment.reported_findings().into_iter().map(|finding| {
        let severity = output::severity(finding.severity);
        vec![severity, finding.code, plain(&finding.message)]
    });
    section(out, "Findings", findings)?;

    if let Some(failure) = &assessment.last_scale_up_failure {
        let row = cells([&failure.time.0.to_string(), &failure.message]);
        section(out, "Last scale-up that stalled", [row])?;
    }
    Ok(())
}

fn write_answers(out: &mut impl Write, answers: &mut Answers<'_>) -> io::Result<()> {
    for answer in answers {
        write!(out, "\n{} ", why::title(&answer))?;
        why::write_answer(&answer, false, out)?;
    }
    writeln!(
        out,
        "\nNot considered: other groups, which can block the whole autoscaler. {PROGRAM} why \
         looks at those too."
    )
}

/// A section without rows is left out.
fn section(
    out: &mut impl Write,
    heading: &str,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut rows = rows.into_iter().peekable();
    if rows.peek().is_none() {
        return Ok(());
    }
    writeln!(out, "\n{}", styled(HEADING, heading))?;
    output::table(out, "  ", rows)
}

fn cells<const N: usize>(texts: [&str; N]) -> Vec<String> {
    texts.map(plain).into()
}

fn sourced(text: &str, origin: &Origin) -> Vec<String> {
    cells([text, &origin.source.to_string(), &origin.from])
}

fn annotations(annotations: &Annotations) -> Rows {
    annotations
        .iter()
        .map(|(key, value)| cells([key.full_name(), value]))
        .collect()
}

fn references(inputs: &Inputs) -> Rows {
    let mut rows = Vec::new();
    if let Some(named) = &inputs.group.infrastructure
        && let Some(found) = &inputs.infrastructure
    {
        rows.push(reference("infrastructure", named, found));
    }
    if let Some(named) = &inputs.group.bootstrap
        && let Some(found) = &inputs.bootstrap
    {
        rows.push(reference("bootstrap", named, found));
    }
    rows
}

fn reference(role: &str, reference: &Reference, referenced: &Referenced) -> Vec<String> {
    let resource = &referenced.resource;
    let why = match resource.as_ref().map(|resource| resource.reason) {
        Some(VersionReason::ContractLabel) => {
            "ContractLabel: the CRD's contract label names it, so Cluster API reads it too"
        }
        Some(VersionReason::HighestServed) => {
            "HighestServed: no contract label names a version that serves the Kind"
        }
        Some(VersionReason::ConversionFallback) => {
            "ConversionFallback: the storage version, because conversion fails"
        }
        Some(VersionReason::Manifest) => "Manifest: the version that it is written in",
        None => "not resolved",
    };
    let version = resource.as_ref().map_or("?", |resource| &resource.version);
    cells([
        role,
        &reference.to_string(),
        &format!("{}/{version}", reference.kind.group()),
        why,
    ])
}

/// Shows each resource as a sum: its capacity, what is deducted, and what is left.
fn resources(node: &NodeForecast) -> Rows {
    let mut rows = Vec::new();
    for (name, capacity) in &node.capacity {
        let step = format!("  {}", capacity.value);
        rows.push(sum_row(name, &step, "capacity", Some(&capacity.origin)));
        let Some(allocatable) = node.allocatable.get(name) else {
            continue;
        };
        if allocatable.value == capacity.value {
            continue;
        }
        for deduction in &allocatable.deductions {
            let step = format!("- {}", deduction.amount.value);
            rows.push(sum_row(
                "",
                &step,
                &deduction.name,
                Some(&deduction.amount.origin),
            ));
        }
        let origin = if allocatable.deductions.is_empty() {
            Some(&capacity.origin)
        } else {
            None
        };
        let step = format!("= {}", allocatable.value);
        rows.push(sum_row("", &step, "allocatable", origin));
    }
    rows
}

fn sum_row(resource: &str, step: &str, what: &str, origin: Option<&Origin>) -> Vec<String> {
    match origin {
        Some(origin) => cells([
            resource,
            step,
            what,
            &origin.source.to_string(),
            &origin.from,
        ]),
        None => cells([resource, step, what, "", ""]),
    }
}

fn learned_beside_plain(assessment: &Assessment) -> Rows {
    let Some(learned) = &assessment.learning.learned else {
        return Rows::new();
    };
    let mut rows = Vec::new();
    for (name, forecast) in assessment.plain_forecast() {
        if let Some(real) = learned.allocatable.get(&name) {
            let error = (forecast.as_f64() / real.as_f64() - 1.0) * 100.0;
            rows.push(cells([
                &name,
                &format!("learned {real}"),
                &format!("forecast {forecast}"),
                &format!("{error:+.1}%"),
            ]));
        }
    }
    rows
}
