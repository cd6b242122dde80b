//! A plan's groups, counted by what is wrong with them.

use std::collections::{BTreeMap, BTreeSet};

use clap::ValueEnum;

use super::{PlannedGroup, faults};
use crate::api::Severity;
use crate::model::ConditionType;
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

impl FailOn {
    /// The tests that a finding of this severity fails.
    pub(super) fn met_by(severity: Severity) -> &'static [Self] {
        match severity {
            Severity::Error => &[Self::Error, Self::Warning, Self::Info],
            Severity::Warning => &[Self::Warning, Self::Info],
            Severity::Info => &[Self::Info],
        }
    }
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
    excused: BTreeMap<FailOn, BTreeSet<String>>,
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
    pub(super) fn add(&mut self, name: &str, planned: &PlannedGroup) {
        self.groups += 1;
        for problem in problems(&planned.assessment) {
            self.problems
                .entry(problem)
                .or_default()
                .push(name.to_owned());
        }
        let failed = planned.failed_tests();
        let all = faults::failed_tests(&planned.assessment, None);
        for excused in all.difference(&failed) {
            self.excused
                .entry(*excused)
                .or_default()
                .insert(name.to_owned());
        }
        self.failed.extend(failed);
    }

    pub(super) fn add_severity(&mut self, severity: Severity) {
        self.failed.extend(FailOn::met_by(severity));
    }

    /// Names the groups that would fail one of the tests, but for the base having the same fault.
    pub fn excused_from(&self, tests: &[FailOn]) -> Vec<&String> {
        let names = tests.iter().filter_map(|test| self.excused.get(test));
        BTreeSet::from_iter(names.flatten()).into_iter().collect()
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
