//! Renders `nodecast explain`.

use std::io::{self, Write};

use super::args::ExplainArgs;
use super::output::{self, GOOD, HEADING, WARY, cell, styled};
use super::{Error, Passed, why};
use crate::api::{NodeForecast, Origin, Quantity, VersionReason};
use crate::cluster::client::Connection;
use crate::commands::explain::Explanation;
use crate::commands::why::Answer;
use crate::model::text::{counted, joined, plain};
use crate::model::{Reference, label};
use crate::sizing::{Assessment, Referenced};
use crate::snapshot::Snapshot;

type Rows = Vec<Vec<String>>;

pub async fn run(
    connection: &Connection,
    args: &ExplainArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let snapshot = Snapshot::read(&args.fleet.request(connection), output::observer()).await?;
    let explanation =
        Explanation::of(snapshot, args.group.0, &args.group.1, args.pod.as_deref()).await?;
    let Explanation {
        inputs, assessment, ..
    } = &explanation;
    let group = &inputs.group;

    let replicas = group
        .replicas
        .map(|count| format!(", with {}", counted(count, "replica")))
        .unwrap_or_default();
    let title = styled(HEADING, &inputs.key.to_string());
    writeln!(
        out,
        "{title}, of Cluster {}{replicas}",
        cell(Some(&group.cluster_name))
    )?;
    let references = [
        (
            "infrastructure",
            &group.infrastructure,
            &inputs.infrastructure,
        ),
        ("bootstrap", &group.bootstrap, &inputs.bootstrap),
    ];
    let references = references
        .into_iter()
        .filter_map(|(role, named, found)| Some(reference(role, named.as_ref()?, found.as_ref()?)));
    section(out, "References", references.collect())?;
    let edits = explanation
        .edits
        .iter()
        .map(|(kind, edit)| cells([kind.kind(), &edit.field, &edit.by]));
    section(
        out,
        "Patches of the ClusterClass, in their order",
        edits.collect(),
    )?;
    section(
        out,
        "Policies, strongest first",
        assessment
            .policy
            .policies
            .iter()
            .map(|policy| vec![plain(&policy.title())])
            .collect(),
    )?;
    section(
        out,
        "Settings",
        assessment
            .policy
            .settings
            .iter()
            .map(|(field, given)| cells([field, &given.value, &given.policy]))
            .collect(),
    )?;
    if let Some(node) = &assessment.node {
        section(out, "Resources", resources(node))?;
        section(
            out,
            "The learned node, beside the forecast without it",
            learned_beside_plain(assessment),
        )?;
        section(
            out,
            "Labels",
            node.labels
                .iter()
                .map(|(key, label)| sourced(&format!("{key}={}", label.value), &label.origin))
                .collect(),
        )?;
        section(
            out,
            "Taints",
            node.taints
                .iter()
                .map(|t| sourced(&label::format_taint(&t.key, &t.value, t.effect), &t.origin))
                .collect(),
        )?;
    }
    section(
        out,
        "Annotations that nodecast owns, or would in Apply mode",
        assessment
            .ownership
            .owned
            .iter()
            .map(|(key, value)| cells([key.full_name(), value]))
            .collect(),
    )?;
    section(
        out,
        "Annotations that nodecast wrote earlier, and leaves as they are",
        explanation
            .left()
            .iter()
            .map(|(key, value)| cells([key.full_name(), value]))
            .collect(),
    )?;
    let theirs = explanation.someone_elses().map(|annotation| {
        cells([
            annotation.key.full_name(),
            &annotation.value,
            &joined(annotation.managers.iter(), ", "),
        ])
    });
    section(
        out,
        "Annotations that are someone else's, and their field managers",
        theirs.collect(),
    )?;
    let conditions = assessment.conditions().map(|(condition, verdict)| {
        let status = styled(
            if verdict.holds() { GOOD } else { WARY },
            verdict.status.into(),
        );
        vec![
            plain(condition.into()),
            status,
            plain(verdict.reason.into()),
            plain(&verdict.message),
        ]
    });
    section(out, "Verdict", conditions.into())?;
    section(
        out,
        "Findings",
        assessment
            .reported_findings()
            .iter()
            .map(|f| {
                vec![
                    output::severity(f.severity),
                    f.code.clone(),
                    plain(&f.message),
                ]
            })
            .collect(),
    )?;

    let failure = assessment
        .last_scale_up_failure
        .iter()
        .map(|it| cells([&it.time.0.to_string(), &it.message]));
    section(out, "Last scale-up that stalled", failure.collect())?;
    if let Some(asked) = &explanation.asked {
        asked.with_answers(|answers| write_answers(out, answers))?;
    }
    Ok(explanation.passes())
}

fn write_answers(
    out: &mut impl Write,
    answers: &mut dyn Iterator<Item = Answer<'_>>,
) -> io::Result<()> {
    for answer in answers {
        write!(out, "\n{} ", why::title(&answer))?;
        why::write_answer(&answer, out)?;
    }
    writeln!(
        out,
        "\nNot considered: other groups, which can block the whole autoscaler. nodecast why looks at those too."
    )
}

fn section(out: &mut impl Write, heading: &str, rows: Rows) -> io::Result<()> {
    if rows.is_empty() {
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

fn reference(
    role: &str,
    reference: &Reference,
    Referenced { resource, .. }: &Referenced,
) -> Vec<String> {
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

fn resources(node: &NodeForecast) -> Rows {
    let mut rows = Vec::new();
    let mut row = |name: &str, step: String, what: &str, origin: Option<&Origin>| {
        rows.push(
            [
                cells([name, &step]),
                origin.map_or_else(|| cells([what, "", ""]), |origin| sourced(what, origin)),
            ]
            .concat(),
        );
    };
    for (name, capacity) in &node.capacity {
        row(
            name,
            format!("  {}", capacity.value),
            "capacity",
            Some(&capacity.origin),
        );
        let Some(allocatable) = node
            .allocatable
            .get(name)
            .filter(|allocatable| allocatable.value != capacity.value)
        else {
            continue;
        };
        for deduction in &allocatable.deductions {
            row(
                "",
                format!("- {}", deduction.amount.value),
                &deduction.name,
                Some(&deduction.amount.origin),
            );
        }
        row(
            "",
            format!("= {}", allocatable.value),
            "allocatable",
            allocatable
                .deductions
                .is_empty()
                .then_some(&capacity.origin),
        );
    }
    rows
}

fn learned_beside_plain(assessment: &Assessment) -> Rows {
    let row = |(name, forecast): (String, Quantity)| {
        let real = assessment
            .learning
            .learned
            .as_ref()?
            .allocatable
            .get(&name)?;
        let error = (forecast.as_f64() / real.as_f64() - 1.0) * 100.0;
        Some(cells([
            &name,
            &format!("learned {real}"),
            &format!("forecast {forecast}"),
            &format!("{error:+.1}%"),
        ]))
    };
    assessment
        .plain_forecast()
        .into_iter()
        .filter_map(row)
        .collect()
}
