//! `nodecast explain`.

use std::io::{self, Write};
use std::path::PathBuf;

use super::args::ExplainArgs;
use super::input::Fleet;
use super::output::{self, BAD, GOOD, HEADING, WARY, cell, styled};
use super::{Error, Passed};
use crate::api::{Node, Origin, VersionReason};
use crate::client::Connection;
use crate::manifest;
use crate::model::{Reference, label};
use crate::sizing::Referenced;
use crate::sizing::{Assessment, Inputs};
use crate::text::{joined, plain};

type Rows = Vec<Vec<String>>;

pub async fn run(connection: &Connection, args: &ExplainArgs, out: &mut impl Write) -> Result<Passed, Error> {
    let pods = args.pod.as_ref().map(read_pods).transpose()?.unwrap_or_default();
    let fleet = Fleet::select(connection, &args.fleet).await?;
    let inputs = find(&fleet, args)?;
    let assessment = fleet.assess(&inputs);
    let group = &inputs.group;

    writeln!(out, "{}, of Cluster {}", styled(HEADING, &inputs.key.to_string()), cell(Some(&group.cluster_name)))?;
    let references = [
        ("infrastructure", &group.infrastructure, &inputs.infrastructure),
        ("bootstrap", &group.bootstrap, &inputs.bootstrap),
    ];
    let references = references
        .into_iter()
        .filter_map(|(role, named, found)| Some(reference(role, named.as_ref()?, found.as_ref()?)));
    section(out, "References", references.collect())?;
    let edits = fleet
        .edits(&inputs)
        .flat_map(|(kind, edits)| edits.iter().map(|edit| cells([kind.kind(), &edit.field, &edit.by])));
    section(out, "Patches of the ClusterClass, in their order", edits.collect())?;
    section(
        out,
        "Policies, strongest first",
        assessment.policy.policies.iter().map(|policy| vec![plain(&policy.title())]).collect(),
    )?;
    section(
        out,
        "Settings",
        assessment.policy.settings.iter().map(|(field, given)| cells([field, &given.value, &given.policy])).collect(),
    )?;
    if let Some(node) = &assessment.node {
        section(out, "Resources", resources(node))?;
        section(
            out,
            "Labels",
            node.labels.iter().map(|(key, label)| sourced(&format!("{key}={}", label.value), &label.origin)).collect(),
        )?;
        section(
            out,
            "Taints",
            node.taints.iter().map(|t| sourced(&label::format_taint(&t.key, &t.value, t.effect), &t.origin)).collect(),
        )?;
    }
    section(
        out,
        "Annotations that nodecast owns, or would in Apply mode",
        assessment.owned.iter().map(|(key, value)| cells([key.full_name(), value])).collect(),
    )?;
    let left = assessment.after.iter().filter(|(key, value)| {
        inputs.group.annotation(**key).is_some_and(|annotation| annotation.is_ours)
            && assessment.owned.get(key) != Some(value)
    });
    section(
        out,
        "Annotations that nodecast wrote earlier, and leaves as they are",
        left.map(|(key, value)| cells([key.full_name(), value])).collect(),
    )?;
    let theirs = inputs
        .group
        .annotations
        .iter()
        .filter(|annotation| !assessment.owned.contains_key(&annotation.key) && !annotation.is_ours);
    let theirs = theirs.map(|annotation| {
        cells([annotation.key.full_name(), &annotation.value, &joined(annotation.managers.iter(), ", ")])
    });
    section(out, "Annotations that are someone else's, and their field managers", theirs.collect())?;
    let verdicts = assessment.verdicts().map(|(condition, verdict)| {
        let truth = styled(if verdict.holds() { GOOD } else { WARY }, verdict.truth.into());
        vec![plain(condition.into()), truth, plain(verdict.reason.into()), plain(&verdict.message)]
    });
    section(out, "Verdict", verdicts.into())?;
    section(
        out,
        "Findings",
        assessment
            .reported_findings()
            .iter()
            .map(|f| vec![output::severity(f.severity), f.code.clone(), plain(&f.message)])
            .collect(),
    )?;

    let mut would_all_wake = true;
    for (title, pod) in &pods {
        would_all_wake &= answer(out, title, pod, &inputs, &assessment)?;
    }
    if !pods.is_empty() {
        writeln!(out, "\nNot considered: {}.", crate::simulate::NOT_CONSIDERED)?;
    }
    Ok(would_all_wake)
}

fn find(fleet: &Fleet, args: &ExplainArgs) -> Result<Inputs, Error> {
    let (kind, name) = &args.group;
    let mut found: Vec<_> =
        fleet.groups().filter(|inputs| inputs.key.kind == *kind && *inputs.key.object.name == **name).collect();
    if found.len() > 1 {
        let namespaces = joined(found.iter().map(|inputs| &inputs.key.object.namespace), ", ");
        return Err(Error::Unusable(format!(
            "{} {name} is in several namespaces. Pass -n with one of: {namespaces}",
            kind.name()
        )));
    }
    found.pop().ok_or_else(|| {
        Error::Unusable(format!(
            "no node group {} {name} was found {}. nodecast plan lists them",
            kind.name(),
            fleet.place()
        ))
    })
}

fn read_pods(file: &PathBuf) -> Result<Vec<(String, serde_json::Value)>, Error> {
    let objects = manifest::read(std::slice::from_ref(file), &Default::default(), &|warning| {
        output::note(&format!("warning: {warning}"))
    })?;
    let pods: Vec<_> = objects
        .all()
        .filter_map(|object| Some((object.title(), crate::simulate::pod_spec(&object.value())?.clone())))
        .collect();
    if pods.is_empty() {
        return Err(Error::Unusable(format!(
            "{}: it holds no Pod, and no workload with a pod template",
            file.display()
        )));
    }
    Ok(pods)
}

fn answer(
    out: &mut impl Write,
    title: &str,
    pod: &serde_json::Value,
    inputs: &Inputs,
    assessment: &Assessment,
) -> Result<Passed, Error> {
    let obstacles = |annotations| {
        crate::simulate::obstacles(pod, inputs, annotations).map_err(|what| Error::Unusable(format!("{title}: {what}")))
    };
    let (standing, previewed) = (obstacles(&assessment.after)?, obstacles(&assessment.preview)?);
    let mut tell = |lead: &str, obstacles: &[String]| {
        let verdict = if obstacles.is_empty() {
            styled(GOOD, "would wake this group")
        } else {
            styled(BAD, "would not wake this group")
        };
        writeln!(out, "\n{lead} {verdict}")?;
        obstacles.iter().try_for_each(|obstacle| writeln!(out, "  {}", plain(obstacle)))
    };
    tell(&styled(HEADING, title), &standing)?;
    if previewed != standing {
        tell("With the forecast applied, it", &previewed)?;
    }
    Ok(standing.is_empty())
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

fn reference(role: &str, reference: &Reference, Referenced { resource, .. }: &Referenced) -> Vec<String> {
    let why = match resource.as_ref().map(|resource| resource.reason) {
        Some(VersionReason::ContractLabel) => {
            "ContractLabel: the CRD's contract label names it, so Cluster API reads it too"
        }
        Some(VersionReason::HighestServed) => "HighestServed: no contract label names a version that serves the Kind",
        Some(VersionReason::ConversionFallback) => "ConversionFallback: the storage version, because conversion fails",
        Some(VersionReason::Manifest) => "Manifest: the version that it is written in",
        None => "not resolved",
    };
    let version = resource.as_ref().map_or("?", |resource| &resource.version);
    cells([role, &reference.to_string(), &format!("{}/{version}", reference.kind.group()), why])
}

fn resources(node: &Node) -> Rows {
    let mut rows = Vec::new();
    let mut row = |name: &str, step: String, what: &str, origin: Option<&Origin>| {
        rows.push(
            [cells([name, &step]), origin.map_or_else(|| cells([what, "", ""]), |origin| sourced(what, origin))]
                .concat(),
        );
    };
    for (name, capacity) in &node.capacity {
        row(name, format!("  {}", capacity.value), "capacity", Some(&capacity.origin));
        let Some(allocatable) = node.allocatable.get(name).filter(|allocatable| allocatable.value != capacity.value)
        else {
            continue;
        };
        for deduction in &allocatable.deductions {
            row("", format!("- {}", deduction.amount.value), &deduction.name, Some(&deduction.amount.origin));
        }
        row(
            "",
            format!("= {}", allocatable.value),
            "allocatable",
            allocatable.deductions.is_empty().then_some(&capacity.origin),
        );
    }
    rows
}
