//! Verdicts, and the status made from them.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::jiff::Timestamp;

use super::{ConditionWrite, Inputs};
use crate::api::{Mode, ReportedFinding, Severity, Summary, whole_seconds};
use crate::model::annotation::{Annotations, Key};
use crate::model::{ConditionType, Finding, Problem, Reason, Report, Truth, managed};
use crate::text::{clipped, joined, plain};

const MOST_FINDINGS_OF_A_CODE: usize = 12;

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

pub fn conditions(
    verdicts: [(ConditionType, Verdict); 5],
    previous: Option<&Report>,
    now: Timestamp,
) -> Vec<Condition> {
    let generation = previous.and_then(|report| report.generation);
    let condition = |(name, verdict): (ConditionType, Verdict)| {
        let was = previous.and_then(|report| report.condition(name)).map(|judged| (judged.truth, judged.since));
        verdict.condition(name.into(), was, generation, now)
    };
    verdicts.into_iter().map(condition).collect()
}

/// `SizingReady` has no observedGeneration: every scaling would make it stale, or cost a write.
pub fn mirror(inputs: &Inputs, mode: Option<Mode>, ready: &Verdict, now: Timestamp) -> Option<ConditionWrite> {
    // At v1beta1, `status.conditions` is an older type that Cluster API summarises.
    let mode = mode.filter(|_| inputs.group_resource.version != "v1beta1")?;
    let standing = inputs.group.condition.as_ref();
    if mode == Mode::Remove {
        return standing.map(|_| ConditionWrite::Withdraw);
    }
    let was = standing.and_then(|mirror| Some((mirror.truth, mirror.since?)));
    let condition = ready.condition(managed::CONDITION, was, None, now);
    standing.is_none_or(|mirror| !mirror.says(&condition)).then(|| ConditionWrite::Set(condition.into()))
}

pub fn summary(size: &Annotations, bounds: &Annotations, findings: &[Finding]) -> Summary {
    let cell = |annotations: &Annotations, key| annotations.get(&key).map(|value| plain(&clipped(value, 24)));
    let codes = findings.chunk_by(|a, b| a.code == b.code).map(|alike| alike[0].code);
    let warnings = joined(codes.filter(|code| code.severity() == Severity::Warning).map(<&str>::from), ",");
    Summary {
        cpu: cell(size, Key::Cpu),
        memory: cell(size, Key::Memory),
        gpus: cell(size, Key::GpuCount),
        min: cell(bounds, Key::Min),
        max: cell(bounds, Key::Max),
        warnings: (!warnings.is_empty()).then_some(warnings),
    }
}

pub fn reported(sorted: &[Finding]) -> Vec<ReportedFinding> {
    let by_code = sorted.chunk_by(|a, b| a.code == b.code);
    by_code.flat_map(|alike| alike.iter().take(MOST_FINDINGS_OF_A_CODE)).map(Finding::reported).collect()
}
