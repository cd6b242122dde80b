//! A label that a pod selects and no group has, as after a typo. No other remedy would help.

use super::GroupView;
use super::cause::{Cause, CauseCode};
use super::fit::Fit;
use super::prospect::Stuck;
use crate::autoscaler::scale_up::PendingPod;
use crate::autoscaler::scheduler::{FilterFailure, Unmet};
use crate::model::label;

/// The nearest of `fits` comes first.
pub fn stuck<'a>(pod: &PendingPod<'_>, fits: &[Fit<'a>]) -> Option<Stuck<'a>> {
    let nearest = fits.first()?.view;
    let node = nearest.next_node().or(nearest.outline.as_ref())?;
    for failure in pod.cycle.failures_by_node_alone(node) {
        if let FilterFailure::NodeSelector(unmet) | FilterFailure::NodeAffinity(unmet) = &failure
            && let Some(key) = wanted_key(unmet)
            && !fits.iter().any(|fit| may_have(fit.view, key, unmet))
        {
            let obstacle = nearest.current.obstacle(pod.cycle.pod, node, &failure);
            let cause = Cause::from_obstacle(CauseCode::NoGroupFits, &obstacle);
            return Some(Stuck {
                headline: Some(format!(
                    "It selects the label {unmet}, which no group is known to have."
                )),
                ..Stuck::in_group(cause.on(nearest.name()), nearest)
            });
        }
    }
    None
}

/// Returns `None` for a selector that only rules labels out, or that names a node.
fn wanted_key<'u>(unmet: &Unmet<'u>) -> Option<&'u str> {
    match unmet {
        Unmet::Requirement {
            operator: "NotIn" | "DoesNotExist",
            ..
        } => None,
        _ => unmet.key().filter(|key| *key != label::HOSTNAME),
    }
}

fn may_have(group: &GroupView, key: &str, wanted: &Unmet<'_>) -> bool {
    let forecast = group.forecast.iter().flat_map(|it| &it.node);
    let nodes = forecast
        .chain(&group.current.node)
        .chain(&group.outline)
        .chain(&group.real);
    let mut values = nodes
        .map(|info| &info.node.labels)
        .chain(&group.current.labels_behind_annotation)
        .filter_map(|labels| labels.get(key))
        .peekable();
    if values.peek().is_none() {
        return group.outline.is_some() && !group.are_labels_known;
    }
    values.any(|value| wanted.accepts(value))
}
