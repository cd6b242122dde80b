//! `nodecast plan`.

use std::cell::Cell;
use std::io::Write;

use k8s_openapi::jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::args::{Format, PlanArgs};
use super::input::{Fleet, assess};
use super::output::{self, BAD, GOOD, HEADING, WARY, cell, styled};
use super::{Error, Passed};
use crate::api::{self, Severity};
use crate::client::Connection;
use crate::model::Reason;
use crate::model::annotation::{self, Change};
use crate::sizing::{Assessment, Inputs, Scale, Verdict};
use crate::text::plain;

pub async fn run(connection: &Connection, args: &PlanArgs, out: &mut impl Write) -> Result<Passed, Error> {
    let fleet = Fleet::read(connection, &args.input).await?;
    let plan = Listing { fleet: &fleet, are_all_ready: Cell::new(true) };
    let is_empty = fleet.groups().next().is_none();
    if !output::structured(out, args.output, &List { api_version: "v1", kind: "List", items: &plan })? && !is_empty {
        write_table(&plan, args.output == Format::Wide, out)?;
    }
    for policy in fleet
        .index
        .policies(&fleet.namespace)
        .filter(|_| !is_empty && args.output != Format::Json && args.output != Format::Yaml)
    {
        let selects = |key| fleet.index.subject(&key).is_some_and(|subject| policy.selects(&subject));
        if !fleet.index.groups().any(selects) {
            output::note(&format!(
                "warning: {} selects no node group {}. Names in a selector have no md- prefix.",
                policy.title(),
                fleet.place()
            ));
        }
    }
    if is_empty {
        output::note(&format!(
            "No node group (MachineDeployment, MachinePool or lone MachineSet) was found {}.",
            fleet.place()
        ));
    }
    Ok(!args.check || !is_empty && plan.are_all_ready.get())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    api_version: &'static str,
    kind: &'static str,
    items: &'a Listing<'a>,
}

/// Assesses each group as it is printed: a large fleet's statuses do not fit in memory together.
struct Listing<'a> {
    fleet: &'a Fleet,
    are_all_ready: Cell<bool>,
}

impl Listing<'_> {
    fn assessments(&self) -> impl Iterator<Item = (Inputs, Assessment)> {
        self.fleet.groups().map(|inputs| {
            let assessment = assess(&inputs);
            self.are_all_ready.set(self.are_all_ready.get() && assessment.ready.holds());
            (inputs, assessment)
        })
    }
}

impl Serialize for Listing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sizing = |(inputs, assessment): (Inputs, Assessment)| {
            let (key, generation) = (&inputs.key, inputs.previous.as_ref().and_then(|report| report.generation));
            let mut status = assessment.status(&inputs, generation, Timestamp::UNIX_EPOCH);
            // Nothing has made a transition, and the same input should give the same bytes.
            status.conditions.iter_mut().for_each(|condition| condition.last_transition_time.0 = Timestamp::UNIX_EPOCH);
            json!({
                "apiVersion": api::API_VERSION,
                "kind": "NodeGroupSizing",
                "metadata": {"name": key.sizing().name, "namespace": key.object.namespace},
                "spec": key.sizing_spec(),
                "status": status,
            })
        };
        serializer.collect_seq(self.assessments().map(sizing))
    }
}

fn write_table(plan: &Listing<'_>, is_wide: bool, out: &mut impl Write) -> Result<(), Error> {
    let mut header = output::header(
        "NAMESPACE NAME CLUSTER CPU MEMORY GPUS MIN MAX READY REASON APPLIED AUTOSCALABLE TEMPLATE VERSION",
    );
    let columns = usize::from(!plan.fleet.namespace.is_empty())..header.len() - if is_wide { 0 } else { 3 };
    let (mut rows, mut details) = (vec![header.drain(columns.clone()).collect()], Vec::new());
    for (inputs, assessment) in plan.assessments() {
        rows.push(row(&inputs, &assessment).drain(columns.clone()).collect());
        write_details(&inputs, &assessment, &mut details)?;
    }
    output::table(out, "", rows)?;
    Ok(out.write_all(&details)?)
}

fn row(inputs: &Inputs, assessment: &Assessment) -> Vec<String> {
    let summary = assessment.summary();
    let reason = |verdict: &Verdict| <&str>::from(verdict.reason).to_owned();
    let resource = inputs.infrastructure.as_ref().and_then(|referenced| referenced.resource.as_ref());
    vec![
        plain(&inputs.key.object.namespace),
        plain(&inputs.key.sizing().name),
        cell(Some(&inputs.group.cluster_name)),
        cell(summary.cpu.as_ref()),
        cell(summary.memory.as_ref()),
        cell(summary.gpus.as_ref()),
        cell(summary.min.as_ref()),
        cell(summary.max.as_ref()),
        if assessment.ready.holds() { styled(GOOD, "True") } else { styled(BAD, "False") },
        reason(&assessment.ready),
        if assessment.pending.is_some() { "Pending".into() } else { reason(&assessment.applied) },
        reason(&assessment.autoscalable),
        cell(inputs.group.infrastructure.as_ref().map(|reference| reference.kind.kind())),
        cell(resource.map(|resource| &resource.version)),
    ]
}

/// What would be added, changed and removed, and what is wrong.
fn write_details(inputs: &Inputs, assessment: &Assessment, out: &mut impl Write) -> std::io::Result<()> {
    let is_preview = matches!(assessment.applied.reason, Reason::NoPolicy | Reason::ObserveOnly | Reason::Paused);
    let before = inputs.group.values(|_| true);
    let mut lines: Vec<_> =
        annotation::changes(&before, if is_preview { &assessment.preview } else { &assessment.after })
            .map(change)
            .collect();
    let caption = if is_preview && !lines.is_empty() { " (preview: nothing is written)" } else { "" };
    lines.extend(assessment.scale.as_ref().map(|Scale { replicas, .. }| {
        styled(WARY, &format!("~ replicas: {} -> {replicas}", inputs.group.replicas.unwrap_or(0)))
    }));

    let Assessment { ready, findings, .. } = assessment;
    if !ready.holds() && findings.iter().all(|finding| finding.message != ready.message) {
        let reason: &str = ready.reason.into();
        lines.push(format!("{} {reason}: {}", output::severity(Severity::Error), plain(&ready.message)));
    }
    for finding in assessment.reported_findings().iter().filter(|finding| finding.severity != Severity::Info) {
        lines.push(format!("{} {}: {}", output::severity(finding.severity), finding.code, plain(&finding.message)));
    }
    if !lines.is_empty() {
        writeln!(out, "\n{}{caption}", styled(HEADING, &inputs.key.to_string()))?;
    }
    lines.iter().try_for_each(|line| writeln!(out, "  {line}"))
}

fn change(Change { key, before, after }: Change<'_>) -> String {
    let name = key.short_name();
    match (before, after) {
        (Some(before), Some(after)) => styled(WARY, &format!("~ {name}: {before} -> {after}")),
        (None, Some(after)) => styled(GOOD, &format!("+ {name}: {after}")),
        (before, None) => styled(BAD, &format!("- {name}: {}", before.unwrap_or_default())),
    }
}
