//! A group whose real nodes are not what its annotations promise, in a way that keeps one pod out.

use super::GroupView;
use super::cause::{Cause, CauseCode};
use crate::autoscaler::scale_up::PendingPod;
use crate::autoscaler::scheduler::{FilterFailure, NodeInfo};
use crate::model::text::joined;
use crate::model::{label, resource};

/// None unless the pod fits the promised node, and none of the real ones.
pub fn cause(pending: &PendingPod<'_>, group: &GroupView) -> Option<Cause> {
    let (cycle, promised, real) = (
        &pending.cycle,
        group.promised.as_ref()?,
        group.real.first()?,
    );
    if group.current.bounds.is_none()
        || !cycle.fits(promised)
        || group.real.iter().any(|node| cycle.may_fit(node))
    {
        return None;
    }
    let failures: Vec<_> = cycle.failures_by_node_alone(real).collect();
    let (name, node) = (&group.current.name, real.node.copy_of()?);
    let differences = joined(
        failures
            .iter()
            .map(|failure| difference(failure, promised, real)),
        "; ",
    );
    let what = format!(
        "It fits the annotations of {name}, but not the group's real Node {node}: {differences}"
    );

    let change = match failures.first()? {
        FilterFailure::Taint(_) => "remove the taint, or add a toleration".to_owned(),
        failure => group
            .current
            .obstacle(cycle.pod, real, failure)
            .change()
            .to_owned(),
    };
    let remedy = format!(
        "For this pod, {change}. So that no more such nodes are bought, correct the annotations; nodecast verify shows how"
    );
    Some(Cause::new(
        CauseCode::NodeDiffers,
        format_args!("Node {node}"),
        what,
        remedy,
    ))
}

fn difference(failure: &FilterFailure<'_>, promised: &NodeInfo, real: &NodeInfo) -> String {
    let amounts = |name: &str| {
        let [said, has] = [promised, real].map(|info| {
            let amount = info.node.allocatable.get(name).copied().unwrap_or_default();
            if resource::is_bytes(name) {
                amount.as_bytes().floor_mebibytes()
            } else {
                amount
            }
        });
        match has < said {
            true => format!("they say {said} of {name}, and it has {has}"),
            false => format!(
                "its own pods leave {} of {name}, not {}",
                real.free(name),
                promised.free(name)
            ),
        }
    };
    match failure {
        FilterFailure::Resource { name, .. } => amounts(name),
        FilterFailure::PodSlots => amounts(resource::PODS),
        FilterFailure::Taint(taint) => {
            format!(
                "it has the taint {}, and they do not",
                label::format_taint(&taint.key, &taint.value, taint.effect)
            )
        }
        FilterFailure::NodeSelector(unmet) | FilterFailure::NodeAffinity(unmet) => {
            let key = unmet.key().unwrap_or_default();
            let [said, has] = [promised, real].map(|info| {
                info.node
                    .labels
                    .get(key)
                    .map_or(format!("no {key}"), |value| format!("{key}={value}"))
            });
            format!("they say {said}, and it has {has}")
        }
        FilterFailure::HostPort { port, holder } => {
            format!("{} has its host port {}", holder.title(), port.number)
        }
        _ => "it is cordoned".into(),
    }
}
