//! Replicas that the autoscaler has raised, and something else has put back.

use super::GroupView;
use super::cause::{Cause, CauseCode};
use super::chain::LONGEST_INACTION;
use super::prospect::Stuck;
use crate::autoscaler::ScaleUp;
use crate::autoscaler::scale_up::ObstacleCode;
use crate::commands::observed::ObservedCluster;
use crate::model::text::{counted, first_few, lasting};

const SCALE_ONLY_BY_AUTOSCALER: &str =
    "Leave spec.replicas out of the group's manifest, so that only the autoscaler sets it";

/// `scale_up` is the latest for the pod.
pub fn stuck<'a>(
    observed: &ObservedCluster,
    group: &'a GroupView,
    scale_up: &ScaleUp,
) -> Option<Stuck<'a>> {
    let name = group.name();
    let replicas = group.current.replicas;
    if !group.is_stored || replicas >= scale_up.size {
        return None;
    }
    let detail = format!(
        "{} ago the autoscaler raised them to {}, and they are {replicas} again",
        lasting(observed.age(scale_up.last)),
        scale_up.size
    );
    let mut obstacles = group.current.obstacles.iter();
    let pin = obstacles.find(|it| it.code() == ObstacleCode::Replicas);
    let cause = match (&group.details.replicas_writer, pin) {
        (_, Some(pin)) => Cause::from_obstacle(CauseCode::ReplicasReset, pin),
        (Some(writer), None) => {
            let is_later = writer.time.is_none_or(|time| time >= scale_up.first);
            if writer.name.contains("autoscaler") || !is_later {
                return None;
            }
            let what = format!(
                "{} puts back the replicas of {name} that the autoscaler raises",
                writer.name
            );
            let remedy = if group.details.appliers.contains(&writer.name) {
                SCALE_ONLY_BY_AUTOSCALER
            } else {
                "Stop whatever writes as that field manager from setting spec.replicas"
            };
            Cause::new(CauseCode::ReplicasReset, what, remedy)
        }
        (None, None) if is_too_soon_for_giving_up(observed, group, scale_up) => {
            let what =
                format!("Something puts back the replicas of {name} that the autoscaler raises");
            let remedy = "nodecast cannot tell what, since the group was saved without its \
                          managedFields. Save it with kubectl get --show-managed-fields";
            Cause::new(CauseCode::ReplicasReset, what, remedy)
        }
        (None, None) => return None,
    };
    Some(Stuck::in_group(cause.on(name), group).adding(detail))
}

/// The autoscaler lowers the replicas itself once a node has failed, or has taken too long.
fn is_too_soon_for_giving_up(
    observed: &ObservedCluster,
    group: &GroupView,
    scale_up: &ScaleUp,
) -> bool {
    let status = observed.status.as_ref().and_then(|it| it.group(&group.key));
    let warning = observed.workload_cluster.events.warnings.get(&group.key);
    if status.is_some_and(|it| it.backoff.is_some())
        || warning.is_some_and(|it| it.time >= scale_up.first)
        || group.last_joined >= Some(scale_up.first)
    {
        return false;
    }
    let lowered = group
        .details
        .last_scale_down
        .filter(|time| *time >= scale_up.last);
    let lasted = lowered
        .unwrap_or(observed.now)
        .duration_since(scale_up.last);
    // Two dumps that were made moments apart may differ by one scale-up.
    let is_sure = lowered.is_some() || scale_up.count > 1 || lasted > LONGEST_INACTION;
    is_sure && lasted < group.provision_time
}

/// This is for replicas that are up just now, and that the autoscaler has had to raise again sooner
/// than it would give up on a node.
pub fn repeatedly<'a>(group: &'a GroupView, scale_ups: &[&ScaleUp]) -> Option<Stuck<'a>> {
    let scale_up = scale_ups.iter().find(|scale_up| scale_up.count > 1)?;
    let span = scale_up.last.duration_since(scale_up.first);
    if !span.is_positive() || span / (scale_up.count - 1) >= group.provision_time {
        return None;
    }
    let what = format!(
        "The replicas of {} keep being put back before a node can join",
        group.name()
    );
    let mut detail = format!(
        "The autoscaler has raised them to {} at least {} in {}. It wrote them last, so nodecast \
         cannot tell what lowers them",
        scale_up.size,
        counted(scale_up.count, "time"),
        lasting(span)
    );
    let appliers = &group.details.appliers;
    let remedy = if appliers.is_empty() {
        "The group's managedFields would tell, at a moment when the replicas are down"
    } else {
        detail += &format!(", but the group is applied by {}", first_few(appliers));
        SCALE_ONLY_BY_AUTOSCALER
    };
    let cause = Cause::new(CauseCode::ReplicasReset, what, remedy).on(group.name());
    Some(Stuck::in_group(cause, group).adding(detail))
}
