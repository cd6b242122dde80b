//! Whether a condition holds, and why.

use crate::api::whole_seconds;
use crate::model::{ConditionStatus, Finding, Problem, Reason};
use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;
use k8s_openapi::jiff::Timestamp;

#[derive(Clone)]
pub struct Condition {
    pub status: ConditionStatus,
    pub reason: Reason,
    pub message: String,
    /// Why the condition is not True. The message is made from it.
    pub problem: Option<Problem>,
}

impl Condition {
    pub fn against(problem: &Problem) -> Self {
        Self {
            status: ConditionStatus::False,
            reason: problem.code,
            message: problem.message(),
            problem: Some(problem.clone()),
        }
    }

    /// True with this reason and message, unless there is a problem.
    pub fn of(problem: Option<&Problem>, reason: Reason, message: &str) -> Self {
        problem.map_or_else(
            || Self {
                status: ConditionStatus::True,
                reason,
                message: message.to_owned(),
                problem: None,
            },
            Self::against,
        )
    }

    pub(super) fn readiness(
        needed: [&Self; 2],
        write_failure: Option<&Problem>,
        findings: &[Finding],
    ) -> Self {
        if let Some(unmet) = needed
            .into_iter()
            .find(|verdict| verdict.status != ConditionStatus::True)
        {
            return unmet.clone();
        }
        let error = findings
            .iter()
            .find_map(|finding| Some(finding.clone().with_code(finding.code.failure()?)));
        Self::of(
            write_failure.or(error.as_ref()),
            Reason::Ready,
            "The node is forecast, and nothing stands in the way.",
        )
    }

    pub fn holds(&self) -> bool {
        self.status == ConditionStatus::True
    }

    /// Keeps the transition time while the truth stays the same.
    pub fn condition(
        &self,
        name: &str,
        previous: Option<(ConditionStatus, Timestamp)>,
        generation: Option<i64>,
        now: Timestamp,
    ) -> meta::Condition {
        let since = previous
            .filter(|(status, _)| *status == self.status)
            .map_or(now, |(_, since)| since);
        meta::Condition {
            type_: name.to_owned(),
            status: <&str>::from(self.status).to_owned(),
            reason: <&str>::from(self.reason).to_owned(),
            message: self.message.clone(),
            last_transition_time: whole_seconds(since),
            observed_generation: generation,
        }
    }
}
