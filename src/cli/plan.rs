//! `nodecast plan`.

use std::cell::Cell;
use std::io::Write;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::args::{Format, PlanArgs};
use super::input::{Fleet, decide};
use super::output::{self, BAD, GOOD, HEADING, WARY, cell, styled};
use super::{Error, Passed};
use crate::api::{self, Severity};
use crate::client::Connection;
use crate::model::annotation::{self, Change};
use crate::model::{ConditionType, Reason};
use crate::sizing::{Decision, Inputs, Scale};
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

/// Decides on each group as it is printed: a large fleet's statuses do not fit in memory together.
struct Listing<'a> {
    fleet: &'a Fleet,
    are_all_ready: Cell<bool>,
}

impl Listing<'_> {
    fn decisions(&self) -> impl Iterator<Item = (Inputs, Decision)> {
        self.fleet.groups().map(|inputs| {
            let decision = decide(&inputs);
            self.are_all_ready.set(self.are_all_ready.get() && decision.is_ready());
            (inputs, decision)
        })
    }
}

impl Serialize for Listing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let sizing = |(Inputs { key, .. }, decision): (Inputs, Decision)| {
            json!({
                "apiVersion": api::API_VERSION,
                "kind": "NodeGroupSizing",
                "metadata": {"name": key.sizing().name, "namespace": key.object.namespace},
                "spec": key.sizing_spec(),
                "status": decision.status,
            })
        };
        serializer.collect_seq(self.decisions().map(sizing))
    }
}

fn write_table(plan: &Listing<'_>, is_wide: bool, out: &mut impl Write) -> Result<(), Error> {
    let mut header = output::header(
        "NAMESPACE NAME CLUSTER CPU MEMORY GPUS MIN MAX READY REASON APPLIED AUTOSCALABLE TEMPLATE VERSION",
    );
    let columns = usize::from(!plan.fleet.namespace.is_empty())..header.len() - if is_wide { 0 } else { 3 };
    let (mut rows, mut details) = (vec![header.drain(columns.clone()).collect()], Vec::new());
    for (inputs, decision) in plan.decisions() {
        rows.push(row(&inputs, &decision).drain(columns.clone()).collect());
        write_details(&inputs, &decision, &mut details)?;
    }
    output::table(out, "", rows)?;
    Ok(out.write_all(&details)?)
}

fn row(inputs: &Inputs, decision: &Decision) -> Vec<String> {
    let (status, summary) = (&decision.status, &decision.status.summary);
    let reason = |condition: ConditionType| cell(status.condition(condition.into()).map(|condition| &condition.reason));
    vec![
        plain(&inputs.key.object.namespace),
        plain(&inputs.key.sizing().name),
        cell(Some(&status.cluster_name)),
        cell(summary.cpu.as_ref()),
        cell(summary.memory.as_ref()),
        cell(summary.gpus.as_ref()),
        cell(summary.min.as_ref()),
        cell(summary.max.as_ref()),
        if decision.is_ready() { styled(GOOD, "True") } else { styled(BAD, "False") },
        reason(ConditionType::Ready),
        if decision.annotations.is_some() { "Pending".into() } else { reason(ConditionType::Applied) },
        reason(ConditionType::Autoscalable),
        cell(status.infrastructure.as_ref().map(|reference| &reference.kind)),
        cell(status.infrastructure.as_ref().and_then(|reference| reference.version.as_ref())),
    ]
}

/// What would be added, changed and removed, and what is wrong.
fn write_details(inputs: &Inputs, decision: &Decision, out: &mut impl Write) -> std::io::Result<()> {
    let status = &decision.status;
    let applied = status.condition(ConditionType::Applied.into()).and_then(|applied| applied.reason.parse().ok());
    let is_preview = matches!(applied, Some(Reason::NoPolicy | Reason::ObserveOnly | Reason::Paused));
    let before = inputs.group.values(|_| true);
    let mut lines: Vec<_> = annotation::changes(&before, if is_preview { &decision.preview } else { &decision.after })
        .map(change)
        .collect();
    let caption = if is_preview && !lines.is_empty() { " (preview: nothing is written)" } else { "" };
    lines.extend(decision.scale.as_ref().map(|Scale { replicas, .. }| {
        styled(WARY, &format!("~ replicas: {} -> {replicas}", inputs.group.replicas.unwrap_or(0)))
    }));

    let ready = status.condition(ConditionType::Ready.into()).filter(|_| !decision.is_ready());
    if let Some(ready) = ready.filter(|ready| status.findings.iter().all(|finding| finding.message != ready.message)) {
        lines.push(format!("{} {}: {}", output::severity(Severity::Error), ready.reason, plain(&ready.message)));
    }
    for finding in status.findings.iter().filter(|finding| finding.severity != Severity::Info) {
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
