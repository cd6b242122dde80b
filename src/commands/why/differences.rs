//! A group whose real nodes are not what its annotations promise, in a way that keeps one pod out.

use super::GroupView;
use super::cause::{Cause, CauseCode};
use crate::api::Quantity;
use crate::autoscaler::scale_up::PendingPod;
use crate::autoscaler::scheduler::{FilterFailure, NodeInfo};
use crate::model::program::PROGRAM;
use crate::model::text::joined;
use crate::model::{label, resource};

/// There is a cause only if the pod fits the promised node, and none of the real ones.
pub fn cause(pending: &PendingPod<'_>, group: &GroupView) -> Option<Cause> {
    let cycle = &pending.cycle;
    let promised = group.promised.as_ref()?;
    let real = group.real.first()?;
    if group.current.bounds.is_none()
        || !cycle.fits(promised)
        || group.real.iter().any(|node| cycle.may_fit(node))
    {
        return None;
    }
    let failures: Vec<_> = cycle.failures_by_node_alone(real).collect();
    let node = real.node.copy_of()?;
    let differences = failures
        .iter()
        .map(|failure| difference(failure, promised, real));
    let what = format!(
        "It fits the annotations of {}, but not the group's real Node {node}: {}",
        group.name(),
        joined(differences, "; ")
    );

    let change = match failures.first()? {
        FilterFailure::Taint(_) => format!(
            "remove the taint, or add a toleration{}",
            cycle.pod.in_owner()
        ),
        failure => group
            .current
            .obstacle(cycle.pod, real, failure)
            .change()
            .to_string(),
    };
    let remedy = format!(
        "For this pod, {change}. So that no more such nodes are bought, correct the annotations; \
         {PROGRAM} verify shows how"
    );
    Some(Cause::new(CauseCode::NodeDiffers, what, remedy).on(format_args!("Node {node}")))
}

/// In these clauses, "they" are the annotations and "it" is the real node.
fn difference(failure: &FilterFailure<'_>, promised: &NodeInfo, real: &NodeInfo) -> String {
    match failure {
        FilterFailure::Resource { name, .. } => difference_in_amount(name, promised, real),
        FilterFailure::PodSlots => difference_in_amount(resource::PODS, promised, real),
        FilterFailure::Taint(taint) => {
            let taint = label::format_taint(&taint.key, &taint.value, taint.effect);
            format!("it has the taint {taint}, and they do not")
        }
        FilterFailure::NodeSelector(unmet) | FilterFailure::NodeAffinity(unmet) => {
            let key = unmet.key().unwrap_or_default();
            format!(
                "they say {}, and it has {}",
                label_on(promised, key),
                label_on(real, key)
            )
        }
        FilterFailure::HostPort { port, holder } => {
            format!("{} has its host port {}", holder.title(), port.number)
        }
        _ => "it is cordoned".into(),
    }
}

fn difference_in_amount(name: &str, promised: &NodeInfo, real: &NodeInfo) -> String {
    let expected = allocatable(promised, name);
    let actual = allocatable(real, name);
    if actual < expected {
        return format!("they say {expected} of {name}, and it has {actual}");
    }
    format!(
        "its own pods leave {} of {name}, not {}",
        real.free(name),
        promised.free(name)
    )
}

fn allocatable(info: &NodeInfo, name: &str) -> Quantity {
    let amount = info.node.allocatable.get(name).copied().unwrap_or_default();
    if resource::is_bytes(name) {
        amount.as_bytes().floor_mebibytes()
    } else {
        amount
    }
}

fn label_on(info: &NodeInfo, key: &str) -> String {
    match info.node.labels.get(key) {
        Some(value) => format!("{key}={value}"),
        None => format!("no {key}"),
    }
}
