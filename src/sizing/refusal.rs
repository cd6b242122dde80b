//! What forbids every write to a group.

use super::Inputs;
use crate::api::Mode;
use crate::model::managed::Fault;
use crate::model::{Code, Finding, Problem, Reason};
use crate::policy::Effective;

/// Why nothing at all may be written to the group.
pub fn of(inputs: &Inputs, policy: &Effective, findings: &mut Vec<Finding>) -> Option<Problem> {
    let group = &inputs.group;
    let mut errors: Vec<Finding> = policy
        .policies
        .iter()
        .filter_map(|policy| {
            Some(Finding { code: Code::InvalidPolicy, message: policy.defect.as_ref()?.of(policy.title()).message })
        })
        .collect();
    let refused = inputs.refused_policies.iter();
    errors.extend(refused.map(|refusal| Finding { code: Code::InvalidPolicy, message: refusal.message.clone() }));
    if group.record.as_ref().is_some_and(|record| record.fault == Some(Fault::TooNew)) {
        errors.push(Finding::new(
            Code::RecordTooNew,
            "nodecast.dev/managed was written by a later release",
            "Upgrade nodecast",
        ));
    }
    let blocked =
        errors.first().map(|finding| &finding.message).or(inputs.blind.as_ref().map(|problem| &problem.message));
    let blocked = blocked.or(group
        .defect
        .as_ref()
        .filter(|defect| defect.reason == Reason::Unreadable)
        .map(|defect| &defect.message));
    let blocked = blocked.map(|message| Problem { reason: Reason::Blocked, message: message.clone() });
    findings.append(&mut errors);

    let paused = |what: &str, remedy: &str| Some(Problem::new(Reason::Paused, what, remedy));
    match policy.mode {
        _ if blocked.is_some() => blocked,
        None => Some(Problem::new(
            Reason::NoPolicy,
            "No policy selects this group, so nothing is written",
            "To apply the forecast, create a ClusterSizingPolicy or a SizingPolicy with spec: {}",
        )),
        Some(Mode::Observe) => Some(Problem::new(
            Reason::ObserveOnly,
            format_args!(
                "{} says Observe, so nothing is written",
                policy.settings.get("mode").map_or("", |mode| &mode.policy)
            ),
            "To apply the forecast, set its mode to Apply",
        )),
        _ if group.is_deleting => paused("The group is being deleted", "Nothing needs doing"),
        _ if group.is_paused => {
            paused("The group is paused", "Writes resume when its cluster.x-k8s.io/paused annotation is removed")
        }
        _ if inputs.cluster.as_ref().is_some_and(|cluster| cluster.is_paused) => {
            paused("The group's Cluster is paused", "Writes resume when the Cluster's spec.paused is unset")
        }
        _ => None,
    }
}
