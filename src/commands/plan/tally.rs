//! A plan's groups, counted by what is wrong with them.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;

use crate::api::Severity;
use crate::model::{ConditionType, Reason};
use crate::sizing::Assessment;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum FailOn {
    Error,
    Warning,
    Info,
    ReferencesResolved,
    CapacityKnown,
    Applied,
    Autoscalable,
    Ready,
}

impl From<ConditionType> for FailOn {
    fn from(condition: ConditionType) -> Self {
        match condition {
            ConditionType::ReferencesResolved => Self::ReferencesResolved,
            ConditionType::CapacityKnown => Self::CapacityKnown,
            ConditionType::Applied => Self::Applied,
            ConditionType::Autoscalable => Self::Autoscalable,
            ConditionType::Ready => Self::Ready,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heading {
    CannotWake,
    NotReady,
    Warning,
}

#[derive(Default)]
pub struct Tally {
    pub groups: usize,
    /// The groups' names are listed by heading and reason.
    pub problems: BTreeMap<(Heading, &'static str), Vec<String>>,
    failed: BTreeSet<FailOn>,
}

pub fn has_problem(assessment: &Assessment) -> bool {
    !problems(assessment).is_empty()
}

fn problems(assessment: &Assessment) -> BTreeSet<(Heading, &'static str)> {
    let mut problems = BTreeSet::new();
    if !assessment.autoscalable.holds() {
        problems.insert((Heading::CannotWake, assessment.autoscalable.reason.into()));
    }
    if !assessment.ready.holds() {
        problems.insert((Heading::NotReady, assessment.ready.reason.into()));
    }
    for finding in &assessment.findings {
        if finding.code.severity() == Severity::Warning {
            problems.insert((Heading::Warning, finding.code.into()));
        }
    }
    problems
}

impl Tally {
    pub(super) fn add(&mut self, name: &str, assessment: &Assessment) {
        self.groups += 1;
        for problem in problems(assessment) {
            self.problems
                .entry(problem)
                .or_default()
                .push(name.to_owned());
        }
        // What only a cluster can tell fails no check.
        let is_judged = assessment.capacity.reason != Reason::ExternalPatch;
        for (name, condition) in assessment.conditions() {
            if is_judged && !condition.holds() {
                self.failed.insert(name.into());
            }
        }
        let has_error = assessment
            .findings
            .iter()
            .any(|finding| finding.code.severity() == Severity::Error);
        if has_error || is_judged && !assessment.ready.holds() {
            self.failed.insert(FailOn::Ready);
            self.add_severity(Severity::Error);
        }
        for finding in &assessment.findings {
            self.add_severity(finding.code.severity());
        }
    }

    pub(super) fn add_severity(&mut self, severity: Severity) {
        self.failed.extend::<&[FailOn]>(match severity {
            Severity::Error => &[FailOn::Error, FailOn::Warning, FailOn::Info],
            Severity::Warning => &[FailOn::Warning, FailOn::Info],
            Severity::Info => &[FailOn::Info],
        });
    }

    pub(super) fn fails(&self, test: FailOn) -> bool {
        self.failed.contains(&test)
    }

    /// How many groups are not under this heading.
    pub fn without(&self, heading: Heading) -> usize {
        let listed: usize = self
            .problems
            .iter()
            .filter(|((own, _), _)| *own == heading)
            .map(|(_, names)| names.len())
            .sum();
        self.groups - listed
    }
}
