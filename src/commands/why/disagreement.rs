//! Holds what the model predicts against what the autoscaler has said and done.

use super::cause::{Cause, CauseCode};
use super::chain::{Chain, LONGEST_INACTION};
use super::prospect::{Prospect, Stuck};
use super::{GroupView, backoff, held_nodes};
use crate::autoscaler::scheduler::WorkloadKind;
use crate::autoscaler::{AutoscalerEvent, BlockerCode, EventReason, Flag, MemberState};
use crate::commands::observed::ObservedCluster;
use crate::model::text::{counted, first_few, lasting, quoted};

impl<'a> Chain<'_, 'a> {
    /// By the model, the pod would wake these groups, of which there is at least one.
    pub(super) fn hold_against_autoscaler(&self, groups: Vec<&'a GroupView>) -> Prospect<'a> {
        let observed = self.observed();
        let first = groups[0];
        let stuck = match observed.decision_on(self.pod()) {
            Some(event) if event.reason == EventReason::NotTriggerScaleUp => {
                refused(observed, event, &groups)
            }
            Some(event) => {
                let asked = self.last_scaled_up().map_or(first, |(fit, _)| fit.view);
                let age = observed.age(event.time);
                // Without the Machines, the autoscaler's word is the only sign of a node.
                if !observed.are_machines_known && age < asked.due_after {
                    let what = format!("The autoscaler asked for a node {} ago.", lasting(age));
                    return Prospect::Waiting(what, Some(asked));
                }
                if age <= LONGEST_INACTION {
                    return Prospect::WouldWake(groups);
                }
                self.came_to_nothing(event, asked)
            }
            None if observed.pending_for(self.pod()) > Some(LONGEST_INACTION) => {
                self.silence(&groups)
            }
            None => return Prospect::WouldWake(groups),
        };
        Prospect::Stuck(stuck)
    }

    /// The autoscaler has asked for a node, and none is on its way.
    fn came_to_nothing(&self, event: &AutoscalerEvent, group: &'a GroupView) -> Stuck<'a> {
        let observed = self.observed();
        let mut held = held_nodes::suiting(self.pending, &self.simulation.state, group);
        if let Some(stuck) = held.find_map(|member| held_nodes::stuck(group, member)) {
            return stuck;
        }
        let warning = observed.workload_cluster.events.warnings.get(&group.key);
        if let Some(warning) = warning.filter(|warning| warning.time >= event.time) {
            return backoff::by_event(observed, group, warning);
        }
        let what = format!(
            "The autoscaler asked for a node {} ago, and none is on its way",
            lasting(observed.age(event.time))
        );
        let witness = if observed.are_machines_known {
            log_of_autoscaler(observed)
        } else {
            "The group's Machines would".into()
        };
        let remedy = format!("nodecast cannot tell what became of it. {witness}");
        let cause = Cause::new(CauseCode::AutoscalerDisagrees, what, remedy);
        Stuck::in_group(cause.on(observed.config.title()), group)
            .adding(format!("It said {}", quoted(&event.message)))
            .adding(format!(
                "{} now wants {}",
                group.name(),
                counted(group.current.replicas, "replica")
            ))
            .quoting(&event.message)
    }

    /// The autoscaler has said nothing about the pod.
    fn silence(&self, groups: &[&'a GroupView]) -> Stuck<'a> {
        let observed = self.observed();
        for group in groups {
            // It takes a replica whose Node is gone or going for a node that is yet to come.
            let held = held_nodes::suiting(self.pending, &self.simulation.state, group);
            let mut awaited = held.filter(|member| {
                use MemberState::{Deleting, NodeGone, Removing};
                matches!(member.state, NodeGone | Deleting | Removing)
            });
            if let Some(stuck) = awaited.find_map(|member| held_nodes::stuck(group, member)) {
                return stuck
                    .adding("The autoscaler takes it for a node that is on its way".into());
            }
        }
        let group = groups[0];
        if let Some(cause) = without_lease(observed) {
            return Stuck::in_group(cause, group);
        }
        let waited = observed.pending_for(self.pod()).unwrap_or_default();
        let warning = observed.workload_cluster.events.warnings.get(&group.key);
        if let Some(warning) = warning.filter(|it| observed.age(it.time) <= waited) {
            return backoff::by_event(observed, group, warning);
        }
        let what = format!(
            "By nodecast's model it would wake {}, but no node has been asked for in {}",
            names(groups),
            lasting(waited)
        );
        let remedy = remedy_for_silence(observed, group);
        let cause = Cause::new(CauseCode::AutoscalerDisagrees, what, remedy);
        Stuck::in_group(cause.on(observed.config.title()), group)
    }
}

fn names(groups: &[&GroupView]) -> String {
    let names: Vec<_> = groups.iter().map(|group| group.name()).collect();
    first_few(&names)
}

/// The autoscaler has said that it adds no node for the pod. Only its words tell why.
fn refused<'a>(
    observed: &ObservedCluster,
    event: &AutoscalerEvent,
    groups: &[&'a GroupView],
) -> Stuck<'a> {
    let group = groups[0];
    let words = &event.message;
    if observed.status.is_none() && words.contains("backoff") {
        return backoff::by_event(observed, group, event);
    }
    // The flags of an autoscaler in sight have been judged already, so only a quota is left.
    let is_quota = words.contains("exceeded quota");
    let is_limit = words.contains("max total nodes") || words.contains("max cluster");
    let cause = if is_quota || is_limit && observed.config.deployment.is_none() {
        let mut remedy = format!(
            "Raise its {}, {} or {}",
            Flag::MaxNodesTotal,
            Flag::CoresTotal,
            Flag::MemoryTotal
        );
        if is_quota {
            remedy += ", or the CapacityQuota that it names";
        }
        let what = "The autoscaler says that the cluster is at a limit";
        Cause::new(CauseCode::ClusterLimit, what, remedy)
    } else {
        let what = format!(
            "By nodecast's model it would wake {}, but the autoscaler has refused it",
            names(groups)
        );
        Cause::new(
            CauseCode::AutoscalerDisagrees,
            what,
            remedy_for_refusal(observed, group),
        )
    };
    let age = lasting(observed.age(event.time));
    Stuck::in_group(cause.on(observed.config.title()), group)
        .adding(format!("{age} ago it said {}", quoted(words)))
        .quoting(words)
}

fn remedy_for_refusal(observed: &ObservedCluster, group: &GroupView) -> String {
    if let Some(remedy) = remedy_if_unlisted(observed, group) {
        return remedy;
    }
    if group.current.replicas > 0 {
        return format!("nodecast cannot tell why. {}", log_of_autoscaler(observed));
    }
    format!(
        "It may remember the last real node of {}, in place of the annotations. Restart it, and \
         shorten its {}. If that node was faulty, the next may be too",
        group.name(),
        Flag::NodeInfoCacheExpireTime
    )
}

/// The autoscaler keeps its Lease beside its status, and does nothing until it has that Lease.
fn without_lease(observed: &ObservedCluster) -> Option<Cause> {
    let own = observed.autoscaler.own()?;
    let status = own.config.status_config_map()?;
    let cluster = &observed.workload_cluster;
    let namespaces = &cluster.workload.namespaces;
    let is_missing = cluster.workload.knows(WorkloadKind::Namespace)
        && namespaces.contains_key("kube-system")
        && !namespaces.contains_key(&*status.namespace);
    if !is_missing || cluster.events.latest.is_some() || cluster.statuses.contains_key(&status) {
        return None;
    }
    let namespace = &status.namespace;
    let what = format!(
        "The autoscaler has written neither ConfigMap {status} nor an Event, since the workload \
         cluster has no namespace {namespace} for its Lease"
    );
    let remedy = format!(
        "Set {}=kube-system in {}, or create that namespace in the workload cluster",
        Flag::Namespace,
        own.title()
    );
    let code = CauseCode::Blocker(BlockerCode::AutoscalerNotRunning);
    Some(Cause::new(code, what, remedy).on(own.title()))
}

fn remedy_if_unlisted(observed: &ObservedCluster, group: &GroupView) -> Option<String> {
    let status = observed.status.as_ref()?;
    // A status that could not be parsed lists no group, and tells nothing by that.
    if status.is_healthy.is_none() || status.group(&group.key).is_some() {
        return None;
    }
    let name = group.name();
    if observed.autoscaler.own().is_some() {
        return Some(format!(
            "Its status does not list {name}, although its filter and the group's bounds are in \
             order. nodecast cannot tell why. {}",
            log_of_autoscaler(observed)
        ));
    }
    Some(format!(
        "Its status does not list {name}, and nodecast does not see its Deployment, so check its {}",
        Flag::NodeGroupAutoDiscovery
    ))
}

/// This follows a sentence that says what nodecast cannot tell.
fn log_of_autoscaler(observed: &ObservedCluster) -> String {
    let log = format!("The autoscaler's log would, with {}=4", Flag::Verbosity);
    match observed.autoscaler.own() {
        Some(own) => format!("{log}: {}", own.logs_command()),
        None => log,
    }
}

fn remedy_for_silence(observed: &ObservedCluster, group: &GroupView) -> String {
    if let Some(remedy) = remedy_if_unlisted(observed, group) {
        return remedy;
    }
    let log = log_of_autoscaler(observed);
    if observed.status.is_some() {
        return format!("The autoscaler runs, and nodecast cannot tell why it does not act. {log}");
    }
    let Some(own) = observed.autoscaler.own() else {
        return "nodecast sees neither an autoscaler's Deployment nor its status, so check that \
                one runs for this Cluster"
            .into();
    };
    let title = own.title();
    let Some(status) = own.config.status_config_map() else {
        return format!(
            "{title} has {}=false, so no status shows whether it has hung. Look for the pod in \
             its log, and restart it if that has stopped: {}",
            Flag::WriteStatusConfigmap,
            own.logs_command()
        );
    };
    if !own.config.flags.has_kubeconfig && own.home.is_none() {
        return format!(
            "{title} has no {}, so it watches the pods of the cluster that it runs in. Check \
             that this is the right one",
            Flag::Kubeconfig
        );
    }
    format!(
        "nodecast sees no current ConfigMap {status}, so it cannot tell whether {title} is at \
         work on this cluster. {log}"
    )
}
