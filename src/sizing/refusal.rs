//! What forbids every write to a group.

use super::Inputs;
use crate::api::Mode;
use crate::forecast::policy::EffectivePolicy;
use crate::model::managed::RecordFault;
use crate::model::{Code, Diagnostic, Finding, Problem, Reason};

pub struct Refusal {
    pub problem: Problem,
    /// Whether it comes from SizingPolicies alone, so that the administrator's policies would have the group written to.
    pub is_tenants_alone: bool,
    /// Whether it forbids even the end of a hold. A hold is nodecast's own doing, and must not outlast its policy.
    pub is_absolute: bool,
}

/// Why nothing may be written to the group.
pub fn of(
    inputs: &Inputs,
    policy: &EffectivePolicy,
    findings: &mut Vec<Finding>,
) -> Option<Refusal> {
    let administrators_errors = invalid_policies(policy, true);
    let mut tenants_errors = invalid_policies(policy, false);
    if let Some(refusal) = &inputs.refused_policies {
        tenants_errors.push(refusal.clone().with_code(Code::InvalidPolicy));
    }
    let too_new = record_too_new(inputs);
    findings.extend(
        administrators_errors
            .iter()
            .chain(&tenants_errors)
            .chain(&too_new)
            .cloned(),
    );

    let error = administrators_errors
        .first()
        .or(too_new.as_ref())
        .map(blocked);
    if let Some(problem) = error.or(unreadable_input(inputs).map(blocked)) {
        return Some(Refusal {
            problem,
            is_tenants_alone: false,
            is_absolute: true,
        });
    }

    let paused = paused(inputs);
    let is_tenants_alone = policy.administrators_mode == Some(Mode::Apply) && paused.is_none();
    let is_absolute = paused.is_some();
    // No SizingPolicy could say anything that overrides the administrator's Remove, so it need not be readable.
    if let Some(error) = tenants_errors.first()
        && policy.administrators_mode != Some(Mode::Remove)
    {
        return Some(Refusal {
            problem: blocked(error),
            is_tenants_alone,
            is_absolute,
        });
    }
    let problem = match policy.mode {
        None => Problem::new(
            Reason::NoPolicy,
            "No policy selects this group, so nothing is written",
            "To apply the forecast, create a ClusterSizingPolicy or a SizingPolicy with spec: {}",
        ),
        Some(Mode::Observe) => Problem::new(
            Reason::ObserveOnly,
            format_args!(
                "{} says Observe, so nothing is written",
                policy.settings.get("mode").map_or("", |mode| &mode.policy)
            ),
            "To apply the forecast, set its mode to Apply",
        ),
        Some(Mode::Apply | Mode::Remove) => paused?,
    };
    Some(Refusal {
        problem,
        is_tenants_alone,
        is_absolute,
    })
}

fn blocked<Code: Clone>(cause: &Diagnostic<Code>) -> Problem {
    cause.clone().with_code(Reason::Blocked)
}

fn invalid_policies(policy: &EffectivePolicy, is_cluster_wide: bool) -> Vec<Finding> {
    let policies = policy
        .policies
        .iter()
        .filter(|policy| policy.is_cluster_wide() == is_cluster_wide);
    let defects =
        policies.filter_map(|policy| Some(policy.defect.as_ref()?.clone().within(policy.title())));
    defects
        .map(|defect| defect.with_code(Code::InvalidPolicy))
        .collect()
}

fn record_too_new(inputs: &Inputs) -> Option<Finding> {
    let is_too_new = inputs.group.record.as_ref()?.fault == Some(RecordFault::TooNew);
    let what = "nodecast.dev/managed was written by a later release";
    is_too_new.then(|| Finding::new(Code::RecordTooNew, what, "Upgrade nodecast"))
}

fn unreadable_input(inputs: &Inputs) -> Option<&Problem> {
    let own = inputs
        .group
        .defect
        .as_deref()
        .filter(|defect| defect.code == Reason::Unreadable);
    inputs.unreadable_input.as_ref().or(own)
}

fn paused(inputs: &Inputs) -> Option<Problem> {
    if inputs.group.is_deleting {
        let what = "The group is being deleted";
        return Some(Problem::new(Reason::Paused, what, "Nothing needs doing"));
    }
    Some(inputs.pause()?.refusal())
}
