//! Renders `nodecast plan`.

use std::io::{self, Write};

use super::args::{Format, PlanArgs, PlanFormat};
use super::output::{self, BAD, GOOD, HEADING, WARY, cell, styled};
use super::{Error, Passed, markdown};
use crate::cluster::client::Connection;
use crate::commands::plan::{
    DeletedGroup, Difference, FailOn, Heading, Plan, PlanOptions, PlannedGroup, Remark, Selection,
    SharedRemark, Tally,
};
use crate::model::Reason;
use crate::model::text::{first_few, plain};
use crate::sizing::{Assessment, Condition, Inputs};
use crate::snapshot::{Snapshot, SnapshotRequest};

/// Of a remark that several groups share.
const WIDTH: usize = 118;

pub async fn run(
    connection: &Connection,
    args: &PlanArgs,
    out: &mut impl Write,
) -> Result<Passed, Error> {
    let options = PlanOptions {
        cluster: args.cluster.clone(),
        selector: args
            .selector
            .clone()
            .map(|selector| selector.0)
            .unwrap_or_default(),
        only_problems: args.problems,
        fail_on: args
            .fail_on
            .iter()
            .copied()
            .chain(args.check.then_some(FailOn::Ready))
            .collect(),
    };
    let request = SnapshotRequest {
        base: args.base.clone(),
        ..args.fleet.request(connection)
    };
    let plan = Plan::new(Snapshot::read(&request, output::observer()).await?, options);
    let place = plan.snapshot.place();
    match args.output {
        PlanFormat::Json => drop(output::structured(out, Format::Json, &plan)?),
        PlanFormat::Yaml => drop(output::structured(out, Format::Yaml, &plan)?),
        PlanFormat::Markdown => markdown::write_plan(&plan, out)?,
        _ if plan.selection() != Selection::Some && plan.deleted.is_empty() => {}
        format => write_table(&plan, format, out)?,
    }
    if !matches!(args.output, PlanFormat::Json | PlanFormat::Yaml)
        && plan.selection() == Selection::Some
    {
        out.flush()?;
        for policy in plan.idle_policies() {
            let hint = if policy.has_prefixed_name {
                " Names in a selector have no md- prefix."
            } else {
                ""
            };
            output::note(&format!(
                "warning: {} selects no node group {place}.{hint}",
                policy.title
            ));
        }
    }
    for DeletedGroup { key, .. } in &plan.deleted {
        output::note(&format!(
            "warning: {key} would be deleted, with its Machines."
        ));
    }
    for problem in &plan.problems {
        output::note(&format!("error: {}", problem.message()));
    }
    match plan.selection() {
        Selection::Some => {}
        Selection::OnlyClasses => {
            output::note("The files have no node group, so only their ClusterClasses were checked.")
        }
        Selection::NoGroupMatches => output::note(&format!(
            "No node group {place} matches the given --cluster or --selector."
        )),
        Selection::NoGroupExists => output::note(&format!(
            "No node group (MachineDeployment, MachinePool, lone MachineSet or entry of a Cluster's topology) was found {place}."
        )),
    }
    Ok(plan.passes())
}

fn write_table(plan: &Plan, format: PlanFormat, out: &mut impl Write) -> io::Result<()> {
    let mut header = output::header(
        "NAMESPACE NAME CLUSTER CPU MEMORY GPUS MIN MAX REPLICAS READY REASON APPLIED AUTOSCALABLE TEMPLATE VERSION",
    );
    let first = if plan.snapshot.namespace.is_empty() {
        0
    } else {
        1
    };
    let end = if format == PlanFormat::Wide {
        header.len()
    } else {
        header.len() - 2
    };
    let (mut rows, mut details) = (vec![header.drain(first..end).collect()], Vec::new());
    let remarks = plan.remarks(|planned| {
        rows.push(
            row(&planned.inputs, &planned.assessment)
                .drain(first..end)
                .collect(),
        );
        details.extend(changes(planned, &plan.options));
    });
    details.extend(
        plan.deleted
            .iter()
            .map(|group| styled(BAD, &format!("{} (deleted)", group.key))),
    );
    details.extend(remarks.iter().map(remark));
    if plan.tally().groups == 0 && plan.deleted.is_empty() {
        return writeln!(out, "The files change no node group.");
    }
    if rows.len() > 1 {
        output::table(out, "", rows)?;
    }
    details
        .iter()
        .try_for_each(|paragraph| writeln!(out, "\n{paragraph}"))?;
    write_tally(&plan.tally(), out)
}

fn row(inputs: &Inputs, assessment: &Assessment) -> Vec<String> {
    let summary = assessment.summary();
    let reason = |verdict: &Condition| <&str>::from(verdict.reason).to_owned();
    let resource = inputs
        .infrastructure
        .as_ref()
        .and_then(|referenced| referenced.resource.as_ref());
    vec![
        plain(&inputs.key.object.namespace),
        plain(&inputs.key.sizing().name),
        cell(Some(&inputs.group.cluster_name)),
        cell(summary.cpu.as_ref()),
        cell(summary.memory.as_ref()),
        cell(summary.gpus.as_ref()),
        cell(summary.min.as_ref()),
        cell(summary.max.as_ref()),
        cell(inputs.group.replicas.map(|replicas| replicas.to_string())),
        match assessment.ready.reason {
            Reason::Ready => styled(GOOD, "True"),
            Reason::ExternalPatch => styled(WARY, "Unknown"),
            _ => styled(BAD, "False"),
        },
        reason(&assessment.ready),
        if assessment.pending.is_some() {
            "Pending".into()
        } else {
            reason(&assessment.applied)
        },
        reason(&assessment.autoscalable),
        cell(
            inputs
                .group
                .infrastructure
                .as_ref()
                .map(|reference| reference.kind.kind()),
        ),
        cell(resource.map(|resource| &resource.version)),
    ]
}

/// A paragraph, if anything changes.
fn changes(planned: &PlannedGroup, options: &PlanOptions) -> Option<String> {
    let annotations = if options.only_problems {
        Vec::new()
    } else {
        planned.annotation_differences()
    };
    let caption = if planned.is_preview() && !annotations.is_empty() {
        " (preview: nothing is written)"
    } else {
        ""
    };
    let lines: Vec<_> = annotations
        .into_iter()
        .chain(planned.other_differences())
        .map(difference)
        .collect();
    let title = format!(
        "{}{}",
        planned.inputs.key,
        if planned.is_new { " (new)" } else { "" }
    );
    (!lines.is_empty()).then(|| {
        format!(
            "{}{caption}\n  {}",
            styled(HEADING, &title),
            lines.join("\n  ")
        )
    })
}

fn difference(
    Difference {
        what,
        before,
        after,
    }: Difference,
) -> String {
    match (before, after) {
        (Some(before), Some(after)) => styled(WARY, &format!("~ {what}: {before} -> {after}")),
        (None, Some(after)) => styled(GOOD, format!("+ {what}: {after}").trim_end()),
        (before, None) => styled(
            BAD,
            format!("- {what}: {}", before.unwrap_or_default()).trim_end(),
        ),
    }
}

fn remark(
    SharedRemark {
        remark: Remark {
            severity,
            name,
            message,
        },
        groups,
    }: &SharedRemark,
) -> String {
    let severity = output::severity(*severity);
    if let [only] = &groups[..] {
        return format!(
            "{severity} {name}, on {}\n  {}",
            plain(&only.to_string()),
            plain(message)
        );
    }
    let names: Vec<_> = groups.iter().map(|key| key.sizing()).collect();
    let wrapped = |text: &str| {
        textwrap::indent(
            &textwrap::fill(
                &plain(text),
                textwrap::Options::new(WIDTH)
                    .break_words(false)
                    .word_splitter(textwrap::WordSplitter::NoHyphenation),
            ),
            "  ",
        )
    };
    let (count, names) = (
        groups.len(),
        wrapped(&format!("{}. For the first:", first_few(&names))),
    );
    let paragraph = format!(
        "{severity} {name}, on {count} groups\n{names}\n{}",
        wrapped(message)
    );
    paragraph.trim_end().to_owned()
}

fn write_tally(tally: &Tally, out: &mut impl Write) -> io::Result<()> {
    let (groups, plural) = (tally.groups, if tally.groups == 1 { "" } else { "s" });
    let (ready, autoscalable) = (
        tally.without(Heading::NotReady),
        tally.without(Heading::CannotWake),
    );
    writeln!(
        out,
        "\n{}",
        styled(
            HEADING,
            &format!("{groups} group{plural}: {ready} Ready, {autoscalable} autoscalable.")
        )
    )?;
    let row = |((heading, reason), names): (&(Heading, &str), &Vec<String>)| {
        let heading = match heading {
            Heading::CannotWake => "Cannot wake",
            Heading::NotReady => "Not Ready",
            Heading::Warning => "Warning",
        };
        [heading, reason, &names.len().to_string(), &first_few(names)]
            .map(plain)
            .into()
    };
    output::table(out, "  ", tally.problems.iter().map(row))
}
