//! What a group would fail a check for, and how much of that a change has inherited.

use std::collections::BTreeSet;

use super::FailOn;
use crate::api::Severity;
use crate::model::{Finding, Problem, Reason};
use crate::sizing::{Assessment, Condition, Inputs};

/// The tests that the group fails. `base` is the group before a change that is not blamed for
/// the faults which it had then.
pub fn failed_tests(now: &Assessment, base: Option<&Assessment>) -> BTreeSet<FailOn> {
    let mut failed = BTreeSet::new();
    // What only a cluster can tell fails no check.
    if now.capacity.reason != Reason::ExternalPatch {
        for (position, (name, condition)) in now.conditions().into_iter().enumerate() {
            let is_old = base.is_some_and(|base| is_same(base.conditions()[position].1, condition));
            if !condition.holds() && !is_old {
                failed.insert(name.into());
            }
        }
    }
    for finding in &now.findings {
        if !base.is_some_and(|base| has(base, finding)) {
            failed.extend(FailOn::met_by(finding.code.severity()));
        }
    }
    if failed.contains(&FailOn::Ready) || failed.contains(&FailOn::Error) {
        failed.insert(FailOn::Ready);
        failed.extend(FailOn::met_by(Severity::Error));
    }
    failed
}

/// Such a group depends on its forecast, so it answers for every fault whenever it is changed.
pub fn scales_from_zero(inputs: &Inputs, assessment: &Assessment) -> bool {
    let is_empty = inputs.group.replicas == Some(0);
    assessment
        .bounds
        .is_some_and(|(min, _)| min == 0 || is_empty)
}

/// A size that is unknown is the same fault, whatever the type and the template are called.
fn is_same(old: &Condition, new: &Condition) -> bool {
    let is_unsized = matches!(
        new.reason,
        Reason::UnknownInstanceType | Reason::NoCapacitySource
    );
    old.reason == new.reason && (is_unsized || what(&old.problem) == what(&new.problem))
}

fn what(problem: &Option<Problem>) -> Option<&str> {
    Some(&problem.as_ref()?.what)
}

fn has(base: &Assessment, finding: &Finding) -> bool {
    let mut findings = base.findings.iter();
    findings.any(|old| old.code == finding.code && old.what == finding.what)
}
