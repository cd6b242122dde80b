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

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heading {
    CannotWake,
    NotReady,
    Warning,
}

#[derive(Default)]
pub struct Tally {
    pub groups: usize,
    /// By heading and reason, the groups' names.
    pub problems: BTreeMap<(Heading, &'static str), Vec<String>>,
    failed: BTreeSet<FailOn>,
}

pub fn has_problem(assessment: &Assessment) -> bool {
    !problems(assessment).is_empty()
}

fn problems(assessment: &Assessment) -> BTreeSet<(Heading, &'static str)> {
    let mut problems = BTreeSet::new();
    for (heading, condition) in [
        (Heading::CannotWake, &assessment.autoscalable),
        (Heading::NotReady, &assessment.ready),
    ] {
        if !condition.holds() {
            problems.insert((heading, condition.reason.into()));
        }
    }
    let warnings = assessment
        .findings
        .iter()
        .filter(|finding| finding.code.severity() == Severity::Warning);
    problems.extend(warnings.map(|finding| (Heading::Warning, finding.code.into())));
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
        for (condition, _) in assessment
            .conditions()
            .into_iter()
            .filter(|(_, condition)| is_judged && !condition.holds())
        {
            self.failed.insert(match condition {
                ConditionType::ReferencesResolved => FailOn::ReferencesResolved,
                ConditionType::CapacityKnown => FailOn::CapacityKnown,
                ConditionType::Applied => FailOn::Applied,
                ConditionType::Autoscalable => FailOn::Autoscalable,
                ConditionType::Ready => FailOn::Ready,
            });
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
        self.groups
            - self
                .problems
                .iter()
                .filter(|((own, _), _)| *own == heading)
                .map(|(_, names)| names.len())
                .sum::<usize>()
    }
}
