//! Renders `nodecast plan`.

mod list;
mod markdown;
mod table;

use std::io::Write;

use super::args::{PlanArgs, PlanFormat};
use super::{Error, Passed, output};
use crate::autoscaler::Flag;
use crate::cluster::client::Connection;
use crate::commands::plan::{AutoscalerReport, FailOn, Plan, PlanOptions, Selection};
use crate::model::text::first_few;
use crate::snapshot::{Snapshot, SnapshotRequest};

const PREVIEW: &str = "preview: nothing is written";

pub async fn run(
    connection: &Connection,
    args: &PlanArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let request = SnapshotRequest {
        base: args.base.clone(),
        ..args.fleet.request(connection)
    };
    let snapshot = Snapshot::read(&request, output::observer()).await?;
    let plan = Plan::new(snapshot, options(args));
    let outcome = match args.output {
        PlanFormat::Json => list::write_json(&plan, &mut output::plain_stdout())?,
        PlanFormat::Yaml => list::write_yaml(&plan, out)?,
        PlanFormat::Markdown => markdown::write(&plan, out)?,
        PlanFormat::Table | PlanFormat::Wide => table::write(&plan, args.output, out)?,
    };
    // The notes go to standard error, and should come after the report on a terminal.
    out.flush()?;
    let is_for_people = !matches!(args.output, PlanFormat::Json | PlanFormat::Yaml);
    if is_for_people && plan.selection() == Selection::SomeGroups {
        warn_of_unused_policies(&plan);
    }
    write_notes(&plan);
    let excused = outcome.tally.excused_from(&plan.options.fail_on);
    if !excused.is_empty() {
        output::note(&format!(
            "A fault that the base has too fails no check where the group does not scale from \
             zero: {}.",
            first_few(&excused)
        ));
    }
    write_autoscaler_notes(&outcome.autoscalers);
    Ok(outcome.passes)
}

fn options(args: &PlanArgs) -> PlanOptions {
    let mut fail_on = args.fail_on.clone();
    if args.check {
        fail_on.push(FailOn::Ready);
    }
    PlanOptions {
        cluster: args.cluster.clone(),
        selector: args.selector.clone().unwrap_or_default().0,
        only_problems: args.problems,
        fail_on,
    }
}

fn warn_of_unused_policies(plan: &Plan) {
    let place = plan.snapshot.place();
    for policy in plan.unused_policies() {
        let mut warning = format!("warning: {} selects no node group {place}.", policy.title);
        if policy.has_prefixed_name {
            warning += " Names in a selector have no md- prefix.";
        }
        output::note(&warning);
    }
}

fn write_notes(plan: &Plan) {
    for group in &plan.deleted {
        output::note(&format!(
            "warning: {} would be deleted, with its Machines.",
            group.key
        ));
    }
    for problem in &plan.problems {
        output::note(&format!("error: {}", problem.message()));
    }
    let place = plan.snapshot.place();
    match plan.selection() {
        Selection::SomeGroups => {}
        Selection::OnlyClasses => {
            output::note("The files have no node group, so only their ClusterClasses were checked.")
        }
        Selection::NoGroupMatches => output::note(&format!(
            "No node group {place} matches the given --cluster or --selector."
        )),
        Selection::NoGroupExists => output::note(&format!(
            "No node group (MachineDeployment, MachinePool, lone MachineSet or entry of a \
             Cluster's topology) was found {place}."
        )),
    }
}

fn write_autoscaler_notes(report: &AutoscalerReport) {
    for fault in report.faults() {
        let level = if fault.is_error { "error" } else { "warning" };
        let blocker = &fault.blocker;
        output::note(&format!(
            "{level}: {}, on {}: {}",
            blocker.code(),
            blocker.object(),
            blocker.diagnostic.message()
        ));
    }
    if !report.unseen.is_empty() {
        output::note(&format!(
            "nodecast saw no autoscaler that is surely that of {}. The controller gives first \
             bounds only once it sees each Cluster's, with a {}, or a ClusterSizingPolicy says \
             autoscalersAreScoped: true.",
            first_few(&Vec::from_iter(&report.unseen)),
            Flag::NodeGroupAutoDiscovery
        ));
    }
}
