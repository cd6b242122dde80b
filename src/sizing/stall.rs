//! A scale-up that does not finish, and the memory of it. The autoscaler deletes the Machine that would show why.

use k8s_openapi::jiff::Timestamp;

use super::Inputs;
use crate::api::{ScaleUpFailure, whole_seconds};
use crate::model::program::PROGRAM;
use crate::model::text::plain;
use crate::model::{Code, Finding, Shortfall};

fn stalled(inputs: &Inputs, now: Timestamp) -> Option<&Shortfall> {
    inputs
        .group
        .shortfall
        .as_deref()
        .filter(|shortfall| shortfall.overdue_at() <= now)
}

pub fn finding(inputs: &Inputs, now: Timestamp) -> Option<Finding> {
    let Shortfall { since, words } = stalled(inputs, now)?;
    let what =
        format!("The group has had fewer ready replicas than it wants since {since}. {words}");
    let remedy = format!(
        "Mend what that names. {PROGRAM} why -n {} --cluster {} follows a pending pod to its Machine",
        inputs.key.object.namespace,
        inputs.group.cluster_label().unwrap_or("NAME")
    );
    Some(Finding::new(Code::ScaleUpStalled, what, remedy))
}

pub fn last_failure(inputs: &Inputs, now: Timestamp) -> Option<ScaleUpFailure> {
    let group = &inputs.group;
    let stored = inputs
        .previous
        .as_ref()
        .and_then(|status| status.scale_up_failure.as_deref());
    if let Some(Shortfall { since, words }) = stalled(inputs, now) {
        let time = whole_seconds(*since);
        // Replicas that become ready during one stall are worth no write.
        let same_stall = stored.filter(|stored| stored.time == time);
        let fewest_replicas =
            same_stall.map_or(group.ready_replicas, |stored| stored.fewest_replicas);
        return Some(ScaleUpFailure {
            time,
            message: plain(words),
            fewest_replicas,
        });
    }
    let stored = stored?;
    let wanted = group.replicas.unwrap_or(0);
    let has_grown = group.ready_replicas.min(wanted) > stored.fewest_replicas;
    (!has_grown).then(|| ScaleUpFailure {
        fewest_replicas: stored.fewest_replicas.min(wanted),
        ..stored.clone()
    })
}

/// When the group will count as stalled, unless it changes first.
pub fn due(inputs: &Inputs, now: Timestamp) -> Option<Timestamp> {
    Some(inputs.group.shortfall.as_ref()?.overdue_at()).filter(|due| *due > now)
}
