//! Whether a condition holds, and why.

use crate::api::whole_seconds;
use crate::model::{Finding, Problem, Reason, Truth};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::jiff::Timestamp;

#[derive(Clone)]
pub struct Verdict {
    pub truth: Truth,
    pub reason: Reason,
    pub message: String,
}

impl Verdict {
    pub fn against(problem: &Problem) -> Self {
        Self { truth: Truth::False, reason: problem.reason, message: problem.message.clone() }
    }

    /// True with this reason and message, unless there is a problem.
    pub fn of(problem: Option<&Problem>, reason: Reason, message: &str) -> Self {
        problem.map_or_else(|| Self { truth: Truth::True, reason, message: message.to_owned() }, Self::against)
    }

    pub(super) fn readiness(needed: [&Self; 2], write_failure: Option<&Problem>, findings: &[Finding]) -> Self {
        if let Some(unmet) = needed.into_iter().find(|verdict| verdict.truth != Truth::True) {
            return unmet.clone();
        }
        let error = findings
            .iter()
            .find_map(|finding| Some(Problem { reason: finding.code.failure()?, message: finding.message.clone() }));
        Self::of(
            write_failure.or(error.as_ref()),
            Reason::Ready,
            "The node is forecast, and nothing stands in the way.",
        )
    }

    pub fn holds(&self) -> bool {
        self.truth == Truth::True
    }

    /// Keeps the transition time while the truth stays the same.
    pub fn condition(
        &self,
        name: &str,
        previous: Option<(Truth, Timestamp)>,
        generation: Option<i64>,
        now: Timestamp,
    ) -> Condition {
        let since = previous.filter(|(truth, _)| *truth == self.truth).map_or(now, |(_, since)| since);
        Condition {
            type_: name.to_owned(),
            status: <&str>::from(self.truth).to_owned(),
            reason: <&str>::from(self.reason).to_owned(),
            message: self.message.clone(),
            last_transition_time: whole_seconds(since),
            observed_generation: generation,
        }
    }
}
