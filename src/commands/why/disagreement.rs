//! Holds what the model predicts against what the autoscaler has said and done.

use super::GroupView;
use super::cause::{Cause, CauseCode};
use super::chain::{LONGEST_INACTION, Prospect, Stuck};
use crate::autoscaler::scheduler::Pod;
use crate::autoscaler::{AutoscalerEvent, EventReason, Flag};
use crate::commands::observed::ObservedCluster;
use crate::model::NODE_DUE_AFTER;
use crate::model::text::{first_few, lasting, quoted};

/// By the model, the pod would wake these groups, of which there is at least one.
pub fn hold_against_autoscaler<'a>(
    observed: &ObservedCluster,
    pod: &Pod,
    groups: Vec<&'a GroupView>,
) -> Prospect<'a> {
    let first = groups[0];
    let event = observed.decision_on(pod);
    let cause = match event {
        Some(event) if event.reason == EventReason::NotTriggerScaleUp => {
            refused(observed, event, &groups)
        }
        // Without the Machines, the autoscaler's word is the only sign of a node.
        Some(event)
            if observed.age(event.time) < NODE_DUE_AFTER && !observed.are_machines_known =>
        {
            let age = lasting(observed.age(event.time));
            let what = format!("The autoscaler asked for a node {age} ago.");
            return Prospect::Waiting(what, Some(first));
        }
        Some(event) if observed.age(event.time) > LONGEST_INACTION => undone(observed, event),
        None if observed.pending_for(pod) > Some(LONGEST_INACTION) => {
            let what = format!(
                "By nodecast's model it would wake {}, but no node has been asked for in {}",
                names(&groups),
                lasting(observed.pending_for(pod).unwrap_or_default())
            );
            Cause::new(
                CauseCode::AutoscalerDisagrees,
                what,
                remedy_for_silence(observed, first),
            )
        }
        _ => return Prospect::WouldWake(groups),
    };
    let stuck = Stuck::in_group(cause.on(observed.config.title()), first);
    Prospect::Stuck(stuck.quoting(event.map(|event| event.message.as_str())))
}

/// Says why the autoscaler leaves the group alone, if its status shows that it does.
pub fn backoff(observed: &ObservedCluster, group: &GroupView) -> Option<Cause> {
    let status = observed.status.as_ref()?.group(&group.key)?;
    let name = group.name();
    if let Some(error) = &status.backoff {
        let what = format!(
            "The autoscaler is leaving {name} alone after a scale-up that failed: {}",
            quoted(error)
        );
        let remedy = format!(
            "{}. It tries again within 30 minutes, or at once if you restart it",
            remedy_for_failure(observed, group)
        );
        return Some(Cause::new(CauseCode::Backoff, what, remedy).on(name));
    }
    if status.is_unhealthy {
        let what = format!(
            "The autoscaler is leaving {name} alone, since too many of its nodes are not ready"
        );
        return Some(Cause::new(CauseCode::Backoff, what, "Repair or delete those nodes").on(name));
    }
    None
}

fn names(groups: &[&GroupView]) -> String {
    let names: Vec<_> = groups.iter().map(|group| group.name()).collect();
    first_few(&names)
}

/// The autoscaler has said that it adds no node for the pod. Only its words tell why.
fn refused(observed: &ObservedCluster, event: &AutoscalerEvent, groups: &[&GroupView]) -> Cause {
    let group = groups[0];
    let words = &event.message;
    let what = format!(
        "By nodecast's model it would wake {}, but {} ago the autoscaler said {}",
        names(groups),
        lasting(observed.age(event.time)),
        quoted(words)
    );
    // The flags of an autoscaler in sight have been judged already, so only a quota is left.
    let is_quota = words.contains("exceeded quota");
    let is_limit = words.contains("max total nodes") || words.contains("max cluster");
    if is_quota || is_limit && observed.config.deployment.is_none() {
        let mut remedy = format!(
            "Raise its {}, {} or {}",
            Flag::MaxNodesTotal,
            Flag::CoresTotal,
            Flag::MemoryTotal
        );
        if is_quota {
            remedy += ", or the CapacityQuota that it names";
        }
        return Cause::new(CauseCode::ClusterLimit, what, remedy);
    }
    if observed.status.is_none() && words.contains("backoff") {
        return Cause::new(
            CauseCode::Backoff,
            what,
            remedy_for_failure(observed, group),
        );
    }
    let name = group.name();
    let remedy = match remedy_if_unlisted(observed, group) {
        Some(remedy) => remedy,
        None if group.current.replicas == 0 => format!(
            "It may remember the last real node of {name}, in place of the annotations. Restart \
             it, and shorten its {}. If that node was faulty, the next may be too",
            Flag::NodeInfoCacheExpireTime
        ),
        None => format!("Compare the nodes of {name} with what it names"),
    };
    Cause::new(CauseCode::AutoscalerDisagrees, what, remedy)
}

/// The autoscaler has asked for a node, and nothing is left to show for it.
fn undone(observed: &ObservedCluster, event: &AutoscalerEvent) -> Cause {
    let what = format!(
        "{} ago the autoscaler said {}, yet no node is on its way",
        lasting(observed.age(event.time)),
        quoted(&event.message)
    );
    let remedy = "Check that nothing, such as a manifest in Git, puts the replicas back";
    Cause::new(CauseCode::AutoscalerDisagrees, what, remedy)
}

fn remedy_for_failure(observed: &ObservedCluster, group: &GroupView) -> String {
    let key = &group.key;
    if let Some((inputs, _)) = observed
        .groups
        .iter()
        .find(|(inputs, _)| inputs.key == *key)
        && let Some(status) = &inputs.previous
        && let Some(failure) = &status.scale_up_failure
    {
        return format!(
            "Mend what the group said at {}: {}",
            failure.time.0, failure.message
        );
    }
    format!(
        "Find the cause in kubectl events -n {} --for {}/{}",
        key.object.namespace,
        key.kind.name().to_lowercase(),
        key.object.name
    )
}

fn remedy_if_unlisted(observed: &ObservedCluster, group: &GroupView) -> Option<String> {
    let status = observed.status.as_ref()?;
    // A status that could not be parsed lists no group, and tells nothing by that.
    if status.is_healthy.is_none() || status.group(&group.key).is_some() {
        return None;
    }
    Some(format!(
        "Its status does not list {}, so check its {} and the group's annotations",
        group.name(),
        Flag::NodeGroupAutoDiscovery
    ))
}

fn remedy_for_silence(observed: &ObservedCluster, group: &GroupView) -> String {
    if let Some(remedy) = remedy_if_unlisted(observed, group) {
        return remedy;
    }
    let verbosity = Flag::Verbosity;
    let has_status = observed.status.is_some();
    let Some(own) = observed.autoscaler.own() else {
        if has_status {
            return format!("Look for the pod in the autoscaler's log, with {verbosity}=4");
        }
        return "nodecast sees neither an autoscaler's Deployment nor its status, so check that \
                one runs for this Cluster"
            .into();
    };
    let title = own.title();
    if own.config.status_config_map().is_none() {
        return format!(
            "{title} has {}=false, so no status shows whether it has hung. Look for the pod in \
             its log, and restart it if that has stopped: {}",
            Flag::WriteStatusConfigmap,
            own.logs_command()
        );
    }
    if !has_status && !own.config.flags.has_kubeconfig && own.home.is_none() {
        return format!(
            "{title} has no {}, so it watches the pods of the cluster that it runs in. Check \
             that this is the right one",
            Flag::Kubeconfig
        );
    }
    format!("Look for the pod in the log of {title}, with {verbosity}=4")
}
