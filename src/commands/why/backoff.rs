//! A group that the autoscaler leaves alone, because its last scale-up failed.

use super::GroupView;
use super::cause::{Cause, CauseCode};
use super::prospect::Stuck;
use crate::autoscaler::{AutoscalerEvent, EventReason};
use crate::commands::observed::ObservedCluster;
use crate::model::program::PROGRAM;
use crate::model::text::{lasting, quoted};

/// Says why the autoscaler leaves the group alone, if its status shows that it does.
pub fn by_status<'a>(observed: &ObservedCluster, group: &'a GroupView) -> Option<Stuck<'a>> {
    let status = observed.status.as_ref()?.group(&group.key)?;
    let name = group.name();
    if let Some(error) = &status.backoff {
        let what = format!("The autoscaler is leaving {name} alone after a scale-up that failed");
        let mut stuck = after_failure(group, what, status.has_provider_error);
        stuck
            .details
            .insert(0, format!("It says {}", quoted(error)));
        stuck.cause.remedy +=
            ". The autoscaler tries again within 30 minutes, or at once if you restart it";
        return Some(stuck.quoting(error));
    }
    if status.is_unhealthy {
        let what = format!(
            "The autoscaler is leaving {name} alone, since too many of its nodes are not ready"
        );
        let cause = Cause::new(CauseCode::Backoff, what, "Repair or delete those nodes");
        return Some(Stuck::in_group(cause.on(name), group));
    }
    None
}

pub fn by_event<'a>(
    observed: &ObservedCluster,
    group: &'a GroupView,
    event: &AutoscalerEvent,
) -> Stuck<'a> {
    let what = format!("The autoscaler's last scale-up of {} failed", group.name());
    let mut stuck = after_failure(group, what, event.reason == EventReason::GroupFailed);
    let age = lasting(observed.age(event.time));
    stuck
        .details
        .insert(0, format!("{age} ago it said {}", quoted(&event.message)));
    stuck.quoting(&event.message)
}

/// The autoscaler deletes the Machine that would show why, so this looks for what has outlasted it.
fn after_failure(group: &GroupView, what: String, is_explained: bool) -> Stuck<'_> {
    let cause = Cause::new(CauseCode::Backoff, what, "Mend what that names").on(group.name());
    let mut stuck = Stuck::in_group(cause, group);
    let surroundings = &group.surroundings;
    let errors = surroundings
        .complaints
        .iter()
        .filter(|it| it.symptom.is_error());
    if let Some(failure) = &group.last_failure {
        return stuck.adding(format!(
            "At {} the group said: {}",
            failure.time.0, failure.message
        ));
    }
    if let Some(complaint) = errors.chain(&surroundings.warnings).next() {
        return stuck
            .adding(complaint.sentence())
            .quoting(&complaint.symptom.words);
    }
    if !is_explained {
        stuck.cause.remedy = format!(
            "nodecast cannot tell why it failed, since nothing that it read says so. The \
             infrastructure provider's log would, and so would {PROGRAM} why during the next attempt"
        );
    }
    stuck
}
