//! What a Cluster's groups ask of the autoscaler, and whether it could scale them.

use std::collections::{BTreeMap, BTreeSet};

use super::{CheckCode, CheckLine, Grade};
use crate::api::Effect;
use crate::autoscaler::annotations::parse_bounds;
use crate::model::text::{counted, first_few};
use crate::model::{ConditionStatus, ConditionType, Diagnostic, Fact, ObjectKey, label};
use crate::sizing::Inputs;
use crate::snapshot::Snapshot;

pub fn check_autoscalable(snapshot: &Snapshot, cluster: &ObjectKey) -> CheckLine {
    let code = CheckCode::GroupNotAutoscalable;
    let mut bounded = 0;
    let mut groups_by_fault = BTreeMap::<_, Vec<_>>::new();
    for inputs in snapshot.groups_of(cluster) {
        if let Ok((min, 1..)) = parse_bounds(&snapshot.annotations(&inputs)) {
            bounded += 1;
            if let Some(fault) = fault(snapshot, &inputs, min) {
                groups_by_fault
                    .entry(fault)
                    .or_default()
                    .push(inputs.key.short());
            }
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

fn fault(snapshot: &Snapshot, inputs: &Inputs, min: i64) -> Option<(Grade, Diagnostic<()>)> {
    let condition = snapshot.assess(inputs).autoscalable;
    if let Some(problem) = condition.problem {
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
