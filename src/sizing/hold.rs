//! Holding the min during a rollout, and while an autoscaler spans Clusters.
//!
//! The autoscaler removes a Machine that has no Node by lowering the replicas, and Cluster API may then delete a healthy
//! Machine in its place, again and again. To another Cluster's autoscaler, no Machine has a Node. The autoscaler never goes below the min, so nodecast raises that to the replicas.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::ownership::Ownership;
use super::{Inputs, sight};
use crate::autoscaler::annotations::parse_bounds;
use crate::model::annotation::{Annotations, Key};
use crate::model::managed::Hold;
use crate::model::{Code, Finding, Rollout};

/// A hold outlasts the gap between one new Machine and the next, so that a rollout costs few writes.
const CALM_BEFORE_RELEASE: SignedDuration = SignedDuration::from_mins(10);

const HARM: &str = "the autoscaler would give up a Machine that gets no Node by lowering the replicas, and Cluster API \
    would delete healthy Machines in its place";

/// Whether the last look at the group found that its min had to be held.
fn has_begun(inputs: &Inputs) -> bool {
    let was_at_risk = inputs
        .previous
        .as_ref()
        .is_some_and(|status| status.findings.contains(&Code::RolloutAtRisk));
    was_at_risk || inputs.group.hold().is_some()
}

/// When time alone ends the hold, if that is yet to come.
pub fn ends(inputs: &Inputs, now: Timestamp) -> Option<Timestamp> {
    let Rollout::Calm(since) = **inputs.group.rollout.as_ref()? else {
        return None;
    };
    let end = since
        .checked_add(CALM_BEFORE_RELEASE)
        .unwrap_or(Timestamp::MAX);
    if has_begun(inputs) && now < end {
        Some(end)
    } else {
        None
    }
}

fn is_rollout_exposed(inputs: &Inputs, now: Timestamp) -> bool {
    match inputs.group.rollout.as_deref() {
        None => false,
        Some(Rollout::Waiting) => true,
        Some(Rollout::Calm(_)) => ends(inputs, now).is_some(),
        Some(Rollout::Unknown) => has_begun(inputs),
    }
}

/// The min that would keep the group's Machines, if the one in `annotations` does not.
fn safe_min(inputs: &Inputs, annotations: &Annotations) -> Option<i64> {
    let (min, max) = parse_bounds(annotations).ok()?;
    let safe = inputs.group.replicas?.min(max);
    if safe > min { Some(safe) } else { None }
}

/// Raises the min in `desired` if that is needed. This comes last, so that nothing else sees a hold.
pub fn apply(inputs: &Inputs, desired: &mut Ownership, now: Timestamp) {
    let group = &inputs.group;
    let spanned_by = sight::held_for(inputs);
    let held = if inputs.fallbacks.is_empty() {
        if spanned_by.is_none() && !is_rollout_exposed(inputs, now) {
            return;
        }
        safe_min(inputs, &desired.result(group)).map(|min| min.to_string())
    } else {
        // Nothing is changed while conversion fails.
        group
            .hold()
            .and(group.annotation(Key::Min))
            .map(|min| min.value.to_string())
    };
    // A group that has only a max has a min of 0, which is nodecast's if the max is.
    let is_free = desired.owned.contains_key(&Key::Max)
        && group.annotation(Key::Min).is_none_or(|min| min.is_ours);
    if let Some(held) = held
        && (is_free || desired.owned.contains_key(&Key::Min))
    {
        desired.state.hold = Some(Hold {
            min: desired.owned.insert(Key::Min, held),
            spanned_by,
        });
        desired.kept.remove(&Key::Min);
    }
}

/// `after` are the annotations that the autoscaler will find, and `hold` is the one among them.
pub fn finding(
    inputs: &Inputs,
    hold: Option<&Hold>,
    after: &Annotations,
    now: Timestamp,
) -> Option<Finding> {
    if is_rollout_exposed(inputs, now)
        && let Some(safe) = safe_min(inputs, after)
    {
        let (obstacle, remedy) = if inputs
            .group
            .annotations
            .iter()
            .any(|it| it.key.is_bound() && !it.is_ours)
        {
            (
                "The bounds are someone else's",
                "hand the bounds to a policy with adopt: true",
            )
        } else {
            (
                "nodecast may not write to the group",
                "mend what the Applied condition says",
            )
        };
        let what = format!(
            "The group is rolling out, and a Machine is or was not ready. {obstacle}, so its min is not held: {HARM}"
        );
        let remedy = format!(
            "Set {} to {safe} until the rollout ends, or {remedy}",
            Key::Min
        );
        return Some(Finding::new(Code::RolloutAtRisk, what, remedy));
    }
    let hold = hold?;
    let min = hold.min.as_deref().unwrap_or("0");
    if let Some(deployment) = &hold.spanned_by {
        return Some(held_for_span(inputs, deployment, min));
    }
    let what = format!(
        "The min is held at the replicas, because a Machine of the rollout is or was not ready. Otherwise {HARM}"
    );
    let end = format!(
        "The min goes back to {min} when the rollout ends, or when every Machine has been ready for ten minutes. If a new \
         Machine is stuck, mend it or revert the change"
    );
    Some(Finding::new(Code::MinHeld, what, end))
}

fn held_for_span(inputs: &Inputs, deployment: &str, min: &str) -> Finding {
    let standing = &inputs.autoscaler;
    let what = format!(
        "The min is held at the replicas, so that Deployment {deployment}, which reaches other \
         Clusters too, deletes no Machine"
    );
    let end = if standing.spans.iter().any(|span| span.is_confirmed()) {
        "when that autoscaler is limited to one Cluster, or is scaled to 0"
    } else if standing.is_blind {
        "when nodecast finds that autoscaler mended, but it can no longer see it. See that it may \
         list Deployments and create SubjectAccessReviews"
    } else {
        "when the rollout of that Deployment has replaced its old pod"
    };
    Finding::new(
        Code::MinHeld,
        what,
        format!("The min goes back to {min} {end}"),
    )
}
