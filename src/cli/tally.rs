//! A plan's groups, counted by what is wrong with them.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use super::args::FailOn;
use super::output::{self, HEADING, styled};
use crate::api::Severity;
use crate::model::ConditionType;
use crate::model::text::{first_few, plain};
use crate::sizing::Assessment;

#[derive(Default)]
pub struct Tally {
    pub groups: usize,
    /// By heading and reason, the groups' names.
    problems: BTreeMap<(u8, &'static str, &'static str), Vec<String>>,
    failed: BTreeSet<FailOn>,
}

pub fn has_problem(assessment: &Assessment) -> bool {
    problems(assessment).next().is_some()
}

fn problems(assessment: &Assessment) -> impl Iterator<Item = (u8, &'static str, &'static str)> {
    let conditions = [(0, "Cannot wake", &assessment.autoscalable), (1, "Not Ready", &assessment.ready)];
    let conditions = conditions
        .into_iter()
        .filter(|(.., verdict)| !verdict.holds())
        .map(|(rank, heading, verdict)| (rank, heading, verdict.reason.into()));
    let codes = assessment.findings.chunk_by(|a, b| a.code == b.code).map(|alike| alike[0].code);
    conditions.chain(codes.filter(|code| code.severity() == Severity::Warning).map(|code| (2, "Warning", code.into())))
}

impl Tally {
    pub fn add(&mut self, name: &str, assessment: &Assessment) {
        self.groups += 1;
        problems(assessment).for_each(|problem| self.problems.entry(problem).or_default().push(name.to_owned()));
        for (condition, _) in assessment.conditions().into_iter().filter(|(_, verdict)| !verdict.holds()) {
            self.failed.insert(match condition {
                ConditionType::ReferencesResolved => FailOn::ReferencesResolved,
                ConditionType::CapacityKnown => FailOn::CapacityKnown,
                ConditionType::Applied => FailOn::Applied,
                ConditionType::Autoscalable => FailOn::Autoscalable,
                ConditionType::Ready => FailOn::Ready,
            });
        }
        let worst = assessment
            .findings
            .iter()
            .map(|finding| finding.code.severity())
            .chain((!assessment.ready.holds()).then_some(Severity::Error))
            .min();
        let levels =
            [(Severity::Error, FailOn::Error), (Severity::Warning, FailOn::Warning), (Severity::Info, FailOn::Info)];
        self.failed.extend(
            levels.into_iter().filter(|(level, _)| worst.is_some_and(|worst| worst <= *level)).map(|(_, level)| level),
        );
    }

    pub fn fails(&self, test: FailOn) -> bool {
        self.failed.contains(&test)
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let failing = |rank| {
            self.problems.iter().filter(|((own, ..), _)| *own == rank).map(|(_, names)| names.len()).sum::<usize>()
        };
        let (groups, plural) = (self.groups, if self.groups == 1 { "" } else { "s" });
        let line =
            format!("{groups} group{plural}: {} Ready, {} autoscalable.", groups - failing(1), groups - failing(0));
        writeln!(out, "\n{}", styled(HEADING, &line))?;
        let row = |((_, heading, reason), names): (&(u8, &str, &str), &Vec<String>)| {
            [*heading, *reason, &names.len().to_string(), &first_few(names)].map(plain).into()
        };
        output::table(out, "  ", self.problems.iter().map(row))
    }
}
