//! `nodecast plan`.

use std::cell::Cell;
use std::io::Write;

use serde::{Serialize, Serializer};

use super::args::{Format, PlanArgs};
use super::input::Fleet;
use super::output::{self, BAD, GOOD, cell, styled};
use super::planned::Planned;
use super::{Error, Passed};
use crate::client::Connection;
use crate::sizing::{Assessment, Inputs, Verdict};
use crate::text::plain;

pub async fn run(connection: &Connection, args: &PlanArgs, out: &mut impl Write) -> Result<Passed, Error> {
    let fleet = Fleet::select(connection, &args.fleet).await?;
    let plan = Listing { fleet: &fleet, are_all_ready: Cell::new(true) };
    let is_empty = fleet.groups().next().is_none();
    if !output::structured(out, args.output, &List { api_version: "v1", kind: "List", items: &plan })? && !is_empty {
        write_table(&plan, args.output == Format::Wide, out)?;
        warn_of_idle_policies(&fleet);
    }
    let standing = fleet.before.iter().flat_map(|before| before.groups());
    for key in standing.filter(|key| !fleet.index.has_group(key)) {
        output::note(&format!("warning: {key} would be deleted, with its Machines."));
    }
    fleet.problems.iter().for_each(|problem| output::note(&format!("error: {}", problem.message)));
    if is_empty {
        output::note(&format!(
            "No node group (MachineDeployment, MachinePool, lone MachineSet or entry of a Cluster's topology) was found {}.",
            fleet.place()
        ));
    }
    Ok(!args.check || !is_empty && plan.are_all_ready.get() && fleet.problems.is_empty())
}

fn warn_of_idle_policies(fleet: &Fleet) {
    for policy in fleet.index.policies(&fleet.namespace) {
        let selects = |key| fleet.index.subject(&key).is_some_and(|subject| policy.selects(&subject));
        if !fleet.index.groups().any(selects) {
            let (title, place) = (policy.title(), fleet.place());
            output::note(&format!(
                "warning: {title} selects no node group {place}. Names in a selector have no md- prefix."
            ));
        }
    }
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
    fn groups(&self) -> impl Iterator<Item = Planned> {
        let planned = self.fleet.groups().filter_map(|inputs| Planned::of(self.fleet, inputs));
        planned.inspect(|planned| self.are_all_ready.set(self.are_all_ready.get() && planned.assessment.ready.holds()))
    }
}

impl Serialize for Listing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.groups().map(|planned| planned.sizing()))
    }
}

fn write_table(plan: &Listing<'_>, is_wide: bool, out: &mut impl Write) -> Result<(), Error> {
    let mut header = output::header(
        "NAMESPACE NAME CLUSTER CPU MEMORY GPUS MIN MAX READY REASON APPLIED AUTOSCALABLE TEMPLATE VERSION",
    );
    let columns = usize::from(!plan.fleet.namespace.is_empty())..header.len() - if is_wide { 0 } else { 3 };
    let (mut rows, mut details) = (vec![header.drain(columns.clone()).collect()], Vec::new());
    for planned in plan.groups() {
        rows.push(row(&planned.inputs, &planned.assessment).drain(columns.clone()).collect());
        planned.write_details(&mut details)?;
    }
    if rows.len() == 1 {
        return Ok(writeln!(out, "The files change no node group.")?);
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
