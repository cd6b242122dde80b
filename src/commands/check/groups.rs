//! What a Cluster's groups ask of the autoscaler, and whether it could scale them.

use std::collections::{BTreeMap, BTreeSet};

use super::{CheckCode, CheckLine, Grade};
use crate::api::{Effect, Mode};
use crate::autoscaler::annotations::parse_bounds;
use crate::model::annotation::Annotations;
use crate::model::text::{counted, first_few};
use crate::model::{
    Code, ConditionStatus, ConditionType, Diagnostic, Fact, ObjectKey, Reason, label,
};
use crate::sizing::{Assessment, Inputs};
use crate::snapshot::Snapshot;

type Fault = (Grade, Diagnostic<()>);

pub fn check_autoscalable(snapshot: &Snapshot, cluster: &ObjectKey) -> CheckLine {
    let code = CheckCode::GroupNotAutoscalable;
    let mut bounded = 0;
    let mut groups_by_fault = BTreeMap::<_, Vec<_>>::new();
    for inputs in snapshot.groups_of(cluster) {
        let assessment = snapshot.assess(&inputs);
        let mut found = withheld_bounds(&assessment);
        if let Ok((min, 1..)) = parse_bounds(&snapshot.annotations(&inputs)) {
            bounded += 1;
            found.extend(fault(snapshot, &inputs, &assessment, min));
        } else if found.is_empty()
            && assessment.policy.mode == Some(Mode::Apply)
            && !snapshot.has_files()
        {
            found.extend(withheld_by_controller(&inputs));
        }
        for fault in BTreeSet::from_iter(found) {
            groups_by_fault
                .entry(fault)
                .or_default()
                .push(inputs.key.short());
        }
    }
    let mut faults = Vec::new();
    for ((grade, fault), groups) in groups_by_fault {
        faults.push((grade, fault.within(first_few(&groups))));
    }
    match CheckLine::of_faults(code, faults) {
        Some(line) => line,
        None if bounded == 0 => CheckLine::pass(code, "No group has bounds yet"),
        None => {
            let groups = counted(bounded, "group");
            CheckLine::pass(
                code,
                format_args!("Every group with bounds is Autoscalable: {groups}"),
            )
        }
    }
}

/// Says why the group does not get the bounds that its policies ask for.
fn withheld_bounds(assessment: &Assessment) -> Vec<Fault> {
    let policy = &assessment.policy;
    let is_applied = policy.mode == Some(Mode::Apply);
    let mut findings = assessment.findings.iter();
    if let Some(withheld) = findings.find(|it| it.code == Code::BoundsWithheld) {
        // In the other modes, nobody counts on the bounds yet.
        let grade = if is_applied { Grade::Fail } else { Grade::Warn };
        let mut faults = vec![(grade, withheld.clone().with_code(()))];
        let no_size = assessment.resolved.problem.as_ref();
        if let Some(problem) = no_size.or(assessment.capacity.problem.as_ref()) {
            faults.push((grade, problem.clone().with_code(())));
        }
        return faults;
    }
    if !is_applied || !has_max(&policy.annotations) || has_max(&assessment.after) {
        return Vec::new();
    }
    // Only a server runs the patch, so files do not show whether the group gets a size.
    if assessment.capacity.reason == Reason::ExternalPatch
        && let Some(problem) = &assessment.capacity.problem
    {
        return vec![(Grade::Unknown, problem.clone().with_code(()))];
    }
    let autoscalable = assessment.autoscalable.problem.as_ref();
    let cause = autoscalable
        .filter(|problem| problem.code != Reason::NoBounds)
        .or(assessment.applied.problem.as_ref())
        .or(autoscalable);
    Vec::from_iter(cause.map(|problem| (Grade::Fail, problem.clone().with_code(()))))
}

fn has_max(annotations: &Annotations) -> bool {
    matches!(parse_bounds(annotations), Ok((_, 1..)))
}

/// The controller sees every namespace and no workload cluster, so it can withhold bounds for a
/// cause that does not show here.
fn withheld_by_controller(inputs: &Inputs) -> Option<Fault> {
    let status = inputs.previous.as_ref()?;
    let ready = status.condition(ConditionType::Ready)?;
    if ready.reason != Some(Reason::BoundsWithheld) {
        return None;
    }
    let what = "The controller withholds the policy's bounds";
    let remedy = format!(
        "Its Ready condition has the cause and the remedy: kubectl describe nodegroupsizings -n {}",
        inputs.key.object.namespace
    );
    Some((Grade::Fail, Diagnostic::new((), what, remedy)))
}

fn fault(snapshot: &Snapshot, inputs: &Inputs, assessment: &Assessment, min: i64) -> Option<Fault> {
    let condition = &assessment.autoscalable;
    if let Some(problem) = condition.problem.clone() {
        let grade = match condition.status {
            ConditionStatus::Unknown => Grade::Unknown,
            _ => Grade::Fail,
        };
        return Some((grade, problem.with_code(())));
    }
    if snapshot.has_files() {
        return None;
    }
    // An assessment counts on the writes that are pending, which a controller may never make.
    if min == 0 && inputs.can_be_sized(&snapshot.annotations(inputs)) == Some(false) {
        let what = "Its size has yet to be written, so the autoscaler cannot wake it";
        let remedy = "See whether nodecast's controller runs, and the group's Applied condition";
        return Some((Grade::Fail, Diagnostic::new((), what, remedy)));
    }
    let reported = inputs
        .previous
        .as_ref()?
        .condition(ConditionType::Autoscalable)?;
    if reported.status == ConditionStatus::True {
        return None;
    }
    let what = format!("The controller last reported {:?}", reported.reason?);
    let remedy = "If that lasts, see the Autoscalable condition of its NodeGroupSizing";
    Some((Grade::Warn, Diagnostic::new((), what, remedy)))
}

/// The keys of the taints that the Cluster's new nodes have only while they start.
pub fn startup_taints(snapshot: &Snapshot, cluster: &ObjectKey) -> Vec<String> {
    let mut passing = BTreeSet::new();
    let mut lasting = BTreeSet::new();
    for inputs in snapshot.groups_of(cluster) {
        for fact in inputs.group.facts.without_sources() {
            match fact {
                Fact::InitialTaint(taint) if taint.effect != Effect::PreferNoSchedule => {
                    passing.insert(taint.key.clone());
                }
                Fact::Taint(taint) => drop(lasting.insert(taint.key.clone())),
                _ => {}
            }
        }
        let references = inputs.infrastructure.iter().chain(&inputs.bootstrap);
        for template in references.filter_map(|it| it.template.found()) {
            let facts = template.corrections.without_sources();
            for fact in facts.chain(template.derived.without_sources()) {
                let Fact::Taint(taint) = fact else {
                    continue;
                };
                if !label::is_startup_taint(&taint.key) {
                    lasting.insert(taint.key.clone());
                } else if taint.effect != Effect::PreferNoSchedule {
                    passing.insert(taint.key.clone());
                }
            }
        }
    }
    // The autoscaler would never take a node for ready that keeps a taint which it was told of.
    passing.retain(|key| !lasting.contains(key) && label::is_key(key));
    passing.into_iter().collect()
}
