//! A workload that cannot make its pods. No scheduler and no autoscaler ever sees those.

use std::collections::BTreeMap;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::cause::{Cause, CauseCode};
use crate::commands::observed::ObservedCluster;
use crate::model::Certainty;
use crate::model::text::{counted, lasting, quoted};
use crate::snapshot::workload::{ControllerKey, ControllerKind, CreationFailure, PodController};

/// A controller that is still refused has tried again, and has said so, within this time.
const RETRIED_WITHIN: SignedDuration = SignedDuration::from_mins(30);
/// A controller's repeated Events are dropped for up to five minutes.
const REPORTED_WITHIN: SignedDuration = SignedDuration::from_mins(6);

pub struct NotCreated {
    pub workload: ControllerKey,
    /// It is `None` if nothing shows that the shortage will last.
    pub cause: Option<Cause>,
    pub detail: String,
}

/// Lists the workloads whose pods the API server refuses, each by its topmost owner.
pub fn all(observed: &ObservedCluster) -> Vec<NotCreated> {
    let mut by_owner = BTreeMap::new();
    for (key, controller) in &observed.workload_cluster.controllers.all {
        if let Some(refusal) = current_refusal(observed, key, controller) {
            by_owner
                .entry(controller.owner.as_ref().unwrap_or(key))
                .or_insert(refusal);
        }
    }
    by_owner
        .into_iter()
        .map(|(key, refusal)| refused(key, refusal))
        .collect()
}

/// For a workload that someone has named, any shortage of pods is worth an answer.
pub fn of(observed: &ObservedCluster, key: &ControllerKey) -> Option<NotCreated> {
    let cluster = &observed.workload_cluster;
    for (own, controller) in &cluster.controllers.all {
        if (own == key || controller.owner.as_ref() == Some(key))
            && let Some(refusal) = current_refusal(observed, own, controller)
        {
            return Some(refused(key, refusal));
        }
    }

    let controller = cluster.controllers.all.get(key)?;
    let workload = &cluster.workload;
    let mut pods = Vec::from_iter(workload.pending.iter().chain(&workload.running));
    pods.retain(|pod| cluster.controllers.above(pod).contains(key));
    let existing = controller.current.max(pods.len() as i64);
    // A StatefulSet waits for each pod before it makes the next, so that pod's answer is the one.
    let waits_for_node =
        key.kind == ControllerKind::StatefulSet && pods.iter().any(|pod| pod.node_name.is_none());
    if existing >= controller.wanted || waits_for_node {
        return None;
    }
    let mut detail = format!(
        "It wants {}, and has {existing}",
        counted(controller.wanted, "pod")
    );
    let troubled = pods
        .iter()
        .find_map(|pod| Some((&pod.name, pod.trouble.as_ref()?)));
    let mut cause = None;
    if controller.is_suspended {
        cause = Some(Cause::new(
            CauseCode::PodNotCreated,
            "It is suspended, so it makes no pod",
            "Unset its spec.suspend, or ask the queue that holds it, such as Kueue, why it does",
        ));
    } else if key.kind == ControllerKind::StatefulSet
        && let Some((name, trouble)) = troubled
    {
        detail += &format!(". In its Pod {name}, {trouble}");
        let what = "It has not made all its pods";
        let remedy = "Mend that pod, which it may be waiting for";
        cause = Some(
            Cause::new(CauseCode::PodNotCreated, what, remedy).with_certainty(Certainty::Possible),
        );
    } else {
        detail += ". nodecast cannot tell whether more are coming. If this lasts, the log of \
                   kube-controller-manager would";
        if let Some(CreationFailure {
            time: Some(time),
            message,
        }) = cluster.controllers.events.get(key)
        {
            let age = lasting(observed.age(*time));
            detail += &format!(". A pod was last refused {age} ago: {}", quoted(message));
        }
    }
    Some(NotCreated {
        workload: key.clone(),
        cause: cause.map(|cause| cause.on(key.title())),
        detail,
    })
}

/// Only some Kinds have a condition for it, and an Event outlasts the refusal that it tells of.
fn current_refusal<'a>(
    observed: &'a ObservedCluster,
    key: &ControllerKey,
    controller: &'a PodController,
) -> Option<&'a CreationFailure> {
    if controller.refusal.is_some() {
        return controller.refusal.as_ref();
    }
    let event = observed.workload_cluster.controllers.events.get(key)?;
    let is_short = controller.current < controller.wanted && !controller.is_suspended;
    if is_short
        && event
            .time
            .is_none_or(|time| may_still_hold(observed, key, time))
    {
        return Some(event);
    }
    None
}

/// A refusal is over if the controller has made a pod since, and has not been refused again.
fn may_still_hold(observed: &ObservedCluster, key: &ControllerKey, refused: Timestamp) -> bool {
    let age = observed.age(refused);
    if age <= REPORTED_WITHIN {
        return true;
    }
    let cluster = &observed.workload_cluster;
    let pods = cluster
        .workload
        .pending
        .iter()
        .chain(&cluster.workload.running);
    let mut later =
        pods.filter(|pod| *pod.namespace == *key.object.namespace && pod.created > Some(refused));
    age <= RETRIED_WITHIN && !later.any(|pod| cluster.controllers.above(pod).contains(key))
}

fn refused(key: &ControllerKey, refusal: &CreationFailure) -> NotCreated {
    let what = "The API server refuses to create its pods, so the autoscaler never sees them";
    let remedy = format!("{} in {}", remedy_for(&refusal.message), key.title());
    NotCreated {
        workload: key.clone(),
        cause: Some(Cause::new(CauseCode::PodNotCreated, what, remedy).on(key.title())),
        detail: format!("It says {}", quoted(&refusal.message)),
    }
}

/// Only the API server's words tell which admission plugin has refused.
fn remedy_for(refusal: &str) -> &'static str {
    if refusal.contains("exceeded quota") {
        "Raise that ResourceQuota, or ask for less"
    } else if refusal.contains("error looking up service account") {
        "Create that ServiceAccount, or name another"
    } else {
        "Mend what that names, in the cluster or"
    }
}
