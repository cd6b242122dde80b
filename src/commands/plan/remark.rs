//! What a plan has to say about one group.

use super::{FailOn, PlanOptions, PlannedGroup};
use crate::api::Severity;
use crate::model::{Diagnostic, Finding, Problem, Reason};

const MAX_FINDINGS_OF_A_GROUP: usize = 40;

/// A finding, or the reason that one of the group's conditions does not hold.
pub struct Remark {
    pub severity: Severity,
    /// Its code is the name of the finding or of the reason.
    pub diagnostic: Diagnostic<&'static str>,
}

impl Remark {
    pub fn from_finding(finding: &Finding) -> Self {
        Self {
            severity: finding.code.severity(),
            diagnostic: finding.clone().with_code(finding.code.into()),
        }
    }

    fn from_problem(problem: &Problem, severity: Severity) -> Self {
        Self {
            severity,
            diagnostic: problem.clone().with_code(problem.code.into()),
        }
    }
}

pub fn about(planned: &PlannedGroup, options: &PlanOptions) -> Vec<Remark> {
    let assessment = &planned.assessment;
    let mut remarks = Vec::new();
    if let Some(problem) = &assessment.ready.problem
        && !is_among(problem, &assessment.findings)
    {
        // Only a cluster can run an external patch, so the files are not at fault.
        let severity = match problem.code {
            Reason::ExternalPatch => Severity::Info,
            _ => Severity::Error,
        };
        remarks.push(Remark::from_problem(problem, severity));
    }

    let shows_info = options.fail_on.contains(&FailOn::Info);
    let shown = assessment
        .findings
        .iter()
        .filter(|finding| shows_info || planned.is_shown(finding.code))
        .take(MAX_FINDINGS_OF_A_GROUP);
    remarks.extend(shown.map(Remark::from_finding));

    // No finding tells of these two reasons that a group cannot wake.
    if options.only_problems
        && let Some(problem) = &assessment.autoscalable.problem
        && matches!(
            problem.code,
            Reason::NoCapacity | Reason::ReferencesUnresolved
        )
    {
        remarks.push(Remark::from_problem(problem, Severity::Info));
    }
    remarks
}

/// Whether one of the findings says the same as the problem, under a code of its own.
fn is_among(problem: &Problem, findings: &[Finding]) -> bool {
    findings.iter().any(|finding| {
        finding.subject == problem.subject
            && finding.what == problem.what
            && finding.remedy == problem.remedy
    })
}
