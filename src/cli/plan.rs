//! `nodecast plan`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::args::{FailOn, Format, PlanArgs};
use super::output::{self, BAD, GOOD, cell, styled};
use super::planned::Planned;
use super::tally::{self, Tally};
use super::{Error, Passed};
use crate::cluster::client::Connection;
use crate::forecast::policy::{self, Policy};
use crate::model::GroupKey;
use crate::model::text::plain;
use crate::sizing::{Assessment, Condition, Inputs};
use crate::snapshot::Snapshot;

pub async fn run(connection: &Connection, args: &PlanArgs, out: &mut impl Write) -> Result<Passed, Error> {
    let snapshot = Snapshot::read(&args.fleet.request(connection), output::observer()).await?;
    let plan = Listing { snapshot: &snapshot, args, tally: RefCell::default() };
    let is_empty = plan.chosen().next().is_none();
    let standing = snapshot.before.iter().flat_map(|before| before.index.groups());
    let deleted: Vec<_> = standing.filter(|key| !snapshot.index.has_group(key)).map(|key| key.to_string()).collect();
    if !output::structured(
        out,
        args.output,
        &List { api_version: "v1", kind: "List", items: &plan, deleted: &deleted },
    )? && !is_empty
    {
        write_table(&plan, &deleted, out)?;
        out.flush()?;
        warn_of_idle_policies(&snapshot);
    }
    for key in &deleted {
        output::note(&format!("warning: {key} would be deleted, with its Machines."));
    }
    let defects = given_policies(&snapshot).filter_map(|policy| Some(policy.defect.clone()?.of(policy.title())));
    let is_from_files = !args.fleet.input.files.is_empty();
    let half_migrated =
        snapshot.objects.all().filter(|_| is_from_files).filter_map(crate::commands::preflight::half_migrated);
    let problems: Vec<_> =
        snapshot.problems.iter().cloned().chain(half_migrated).chain(defects.filter(|_| is_from_files)).collect();
    problems.iter().for_each(|problem| output::note(&format!("error: {}", problem.message)));
    if is_empty && snapshot.groups().next().is_some() {
        output::note(&format!("No node group {} matches the given --cluster or --selector.", snapshot.place()));
    } else if is_empty {
        output::note(&format!(
            "No node group (MachineDeployment, MachinePool, lone MachineSet or entry of a Cluster's topology) was found {}.",
            snapshot.place()
        ));
    }
    let fails = |test: &FailOn| is_empty || !problems.is_empty() || plan.tally.borrow().fails(*test);
    Ok(!args.fail_on.iter().chain(args.check.then_some(&FailOn::Ready)).any(fails))
}

fn warn_of_idle_policies(snapshot: &Snapshot) {
    let mut selecting = BTreeSet::new();
    for key in snapshot.index.groups() {
        selecting.extend(snapshot.index.policies_of(&key).into_iter().map(|policy| policy.key.clone()));
    }
    for policy in given_policies(snapshot) {
        if !selecting.contains(&policy.key) {
            let is_prefixed = |name: &String| GroupKey::from_prefixed_name("", name).is_some();
            let is_prefixed = policy.spec.selector.names.iter().any(is_prefixed);
            let hint = if is_prefixed { " Names in a selector have no md- prefix." } else { "" };
            output::note(&format!("warning: {} selects no node group {}.{hint}", policy.title(), snapshot.place()));
        }
    }
}

/// With `--live`, those that the files add or change.
fn given_policies(snapshot: &Snapshot) -> impl Iterator<Item = &Arc<Policy>> {
    let stands = |policy: &Arc<Policy>| snapshot.before.as_ref().is_some_and(|before| before.index.has_policy(policy));
    snapshot.index.policies(&snapshot.namespace).filter(move |policy| !stands(policy))
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    api_version: &'static str,
    kind: &'static str,
    items: &'a Listing<'a>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    deleted: &'a [String],
}

/// Assesses each group as it is printed: a large fleet's statuses do not fit in memory together.
struct Listing<'a> {
    snapshot: &'a Snapshot,
    args: &'a PlanArgs,
    tally: RefCell<Tally>,
}

impl Listing<'_> {
    fn chosen(&self) -> impl Iterator<Item = Inputs> {
        self.snapshot.groups().filter(|Inputs { group, .. }| {
            self.args.cluster.as_ref().is_none_or(|name| **name == *group.cluster_name)
                && self
                    .args
                    .selector
                    .iter()
                    .flat_map(|selector| &selector.0)
                    .all(|requirement| policy::holds(requirement, &group.labels))
        })
    }

    fn groups(&self) -> impl Iterator<Item = Planned> {
        let planned = self.chosen().filter_map(|inputs| Planned::of(self.snapshot, inputs));
        let counted = planned.inspect(|planned| {
            let sizing = planned.inputs.key.sizing();
            let name = if self.snapshot.namespace.is_empty() { sizing.to_string() } else { sizing.name.to_string() };
            self.tally.borrow_mut().add(&name, &planned.assessment);
        });
        counted.filter(|planned| !self.args.problems || tally::has_problem(&planned.assessment))
    }
}

impl Serialize for Listing<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.groups().map(|planned| planned.sizing()))
    }
}

fn write_table(plan: &Listing<'_>, deleted: &[String], out: &mut impl Write) -> Result<(), Error> {
    let mut header = output::header(
        "NAMESPACE NAME CLUSTER CPU MEMORY GPUS MIN MAX READY REASON APPLIED AUTOSCALABLE TEMPLATE VERSION",
    );
    let columns = usize::from(!plan.snapshot.namespace.is_empty())
        ..header.len() - if plan.args.output == Format::Wide { 0 } else { 2 };
    let (mut rows, mut details) = (vec![header.drain(columns.clone()).collect()], Vec::new());
    for planned in plan.groups() {
        rows.push(row(&planned.inputs, &planned.assessment).drain(columns.clone()).collect());
        planned.write_details(plan.args.problems, plan.args.fail_on.contains(&FailOn::Info), &mut details)?;
    }
    deleted.iter().try_for_each(|key| writeln!(details, "\n{}", styled(BAD, &format!("{key} (deleted)"))))?;
    if plan.tally.borrow().groups == 0 && deleted.is_empty() {
        return Ok(writeln!(out, "The files change no node group.")?);
    }
    if rows.len() > 1 {
        output::table(out, "", rows)?;
    }
    out.write_all(&details)?;
    Ok(plan.tally.borrow().write(out)?)
}

fn row(inputs: &Inputs, assessment: &Assessment) -> Vec<String> {
    let summary = assessment.summary();
    let reason = |verdict: &Condition| <&str>::from(verdict.reason).to_owned();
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
