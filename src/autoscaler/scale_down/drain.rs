//! Whether the autoscaler would evict a pod. It stops at the first rule that objects, and this goes on.

use k8s_openapi::jiff::Timestamp;

use super::budgets::{BudgetState, Budgets};
use super::remedy::Loss;
use super::{KeepCode, KeepReason, Remedy};
use crate::autoscaler::Flag;
use crate::autoscaler::scheduler::{ControllerRef, Pod, Workload, WorkloadKind};
use crate::autoscaler::{Behaviour, Config};
use crate::model::ObjectKey;
use crate::model::text::{counted, first_few, lasting};

const SAFE_TO_EVICT: &str = "safe-to-evict";
const LOCAL_VOLUMES: &str = "safe-to-evict-local-volumes";

#[derive(Default)]
pub struct Drainability {
    /// Whether it needs a place on another node.
    pub must_move: bool,
    /// What keeps the node from being found unneeded.
    pub blocks: Vec<KeepReason>,
    /// What stops the removal of a node that has been.
    pub delays: Vec<KeepReason>,
}

pub struct DrainRules<'a> {
    pub workload: &'a Workload,
    pub settings: &'a Config,
    pub now: Timestamp,
}

/// What is lost with the pod.
pub fn loss(pod: &Pod) -> Option<Loss> {
    pod.controller
        .is_none()
        .then_some(Loss::ThePod)
        .or((!pod.local_volumes.is_empty()).then_some(Loss::LocalData))
}

impl DrainRules<'_> {
    /// It should have stopped long ago, and counts for nothing.
    pub fn is_long_terminating(&self, pod: &Pod) -> bool {
        pod.deleted.is_some_and(|deleted| {
            self.now.duration_since(deleted).as_secs() > pod.grace_seconds.saturating_add(30)
        })
    }

    pub fn judge(&self, pod: &Pod, budgets: &Budgets<'_>) -> Drainability {
        let mut verdict = Drainability::default();
        if pod.is_mirror || self.is_long_terminating(pod) {
            return verdict;
        }
        verdict.blocks.extend(self.controller_fault(pod));
        if pod.is_daemon() {
            return verdict;
        }
        if pod.annotation(SAFE_TO_EVICT) == Some("on-completion")
            && self.settings.has(Behaviour::WaitsForCompletion)
        {
            let remedy = Remedy::Other(format!("Wait for Pod {} to finish.", pod.key()));
            verdict.delays.push(KeepReason::about_pod(
                KeepCode::BlockedByOnCompletionPod,
                pod,
                "asks to be left until it has finished",
                remedy,
            ));
            return verdict;
        }

        verdict.must_move = true;
        let (is_safe, covering) = (
            pod.annotation(SAFE_TO_EVICT) == Some("true"),
            budgets.covering(pod),
        );
        if !is_safe {
            verdict
                .blocks
                .extend(self.objections(pod, !covering.is_empty()));
        }
        for budget in covering
            .iter()
            .filter(|budget| budget.spent >= budget.allowed)
        {
            // The autoscaler does not ask a safe pod's budget, but the API server does.
            let (code, list) = if is_safe {
                (KeepCode::EvictionRefused, &mut verdict.delays)
            } else {
                (KeepCode::NotEnoughPdb, &mut verdict.blocks)
            };
            list.push(spent(code, pod, budget));
        }
        if covering.len() > 1 {
            let names = first_few(&covering.iter().map(|budget| budget.key).collect::<Vec<_>>());
            let what = format!(
                "is under several PodDisruptionBudgets, {names}, so the API server refuses to evict it"
            );
            verdict.delays.push(KeepReason::about_pod(
                KeepCode::EvictionRefused,
                pod,
                what,
                Remedy::NarrowBudgets { pod: pod.key() },
            ));
        }
        verdict
    }

    fn controller_fault(&self, pod: &Pod) -> Option<KeepReason> {
        let ControllerRef { kind, name } = pod.controller.as_ref().filter(|_| {
            self.settings
                .flags
                .skip_nodes_with_custom_controller_pods
                .value()
        })?;
        let kind = kind.parse().ok().filter(|kind| {
            self.workload.knows(*kind)
                && (is_replicating(*kind) || *kind == WorkloadKind::DaemonSet)
        })?;
        let replicas = match kind {
            WorkloadKind::DaemonSet => self
                .workload
                .daemon_sets
                .iter()
                .any(|it| it.name == *name && it.namespace == pod.namespace)
                .then_some(1),
            _ => self
                .workload
                .controllers
                .get(&(kind, ObjectKey::new(&pod.namespace, name)))
                .copied(),
        };
        let Some(replicas) = replicas else {
            let remedy = Remedy::EndPod {
                pod: pod.key(),
                loses: Some(Loss::ThePod),
            };
            return Some(KeepReason::about_pod(
                KeepCode::ControllerNotFound,
                pod,
                format_args!("belongs to {kind} {name}, which does not exist"),
                remedy,
            ));
        };
        let fewest = self.settings.flags.min_replica_count.value();
        (replicas < fewest
            && matches!(
                kind,
                WorkloadKind::ReplicaSet | WorkloadKind::ReplicationController
            ))
        .then(|| {
            let what = format!(
                "belongs to {kind} {name}, which has {}, fewer than {}={fewest}",
                counted(replicas, "replica"),
                Flag::MinReplicaCount
            );
            KeepReason::about_pod(
                KeepCode::MinReplicasReached,
                pod,
                what,
                Remedy::SetFlag {
                    flag: Flag::MinReplicaCount,
                    value: "0".into(),
                },
            )
        })
    }

    /// Those that `safe-to-evict: "true"` would lift.
    fn objections(&self, pod: &Pod, has_budget: bool) -> Vec<KeepReason> {
        let mut found = Vec::new();
        match &pod.controller {
            None => found.push((KeepCode::NotReplicated, "has no controller".to_owned())),
            Some(ControllerRef { kind, .. })
                if self
                    .settings
                    .flags
                    .skip_nodes_with_custom_controller_pods
                    .value()
                    && !kind.parse().is_ok_and(is_replicating) =>
            {
                found.push((
                    KeepCode::NotReplicated,
                    format!("belongs to a {kind}, which the autoscaler does not know"),
                ));
            }
            Some(_) => {}
        }
        let mut is_old_system_pod = false;
        if pod.namespace == "kube-system"
            && !has_budget
            && self.settings.flags.skip_nodes_with_system_pods.value()
        {
            let timeout = self
                .settings
                .flags
                .blocking_system_pod_disruption_timeout
                .value();
            let timeout =
                Some(timeout).filter(|_| self.settings.has(Behaviour::EvictsOldSystemPods));
            is_old_system_pod = timeout
                .zip(pod.created)
                .is_some_and(|(timeout, created)| self.now.duration_since(created) > timeout);
            let until = timeout
                .map(|timeout| format!(", and is less than {} old", lasting(timeout)))
                .unwrap_or_default();
            found.extend((!is_old_system_pod).then(|| {
                (
                    KeepCode::UnmovableKubeSystemPod,
                    format!("is in kube-system, has no PodDisruptionBudget{until}"),
                )
            }));
        }
        if !is_old_system_pod {
            if pod.annotation(SAFE_TO_EVICT) == Some("false") {
                found.push((
                    KeepCode::NotSafeToEvictAnnotation,
                    format!("is annotated {SAFE_TO_EVICT}=false"),
                ));
            }
            let named = pod.annotation(LOCAL_VOLUMES).unwrap_or_default();
            let unnamed: Vec<_> = pod
                .local_volumes
                .iter()
                .filter(|volume| !named.split(',').any(|name| name == *volume))
                .collect();
            if !unnamed.is_empty() && self.settings.flags.skip_nodes_with_local_storage.value() {
                found.push((
                    KeepCode::LocalStorageRequested,
                    format!("has local storage in its volume {}", first_few(&unnamed)),
                ));
            }
        }
        let (key, value) = match &found[..] {
            [(KeepCode::LocalStorageRequested, _)] => (LOCAL_VOLUMES, pod.local_volumes.join(",")),
            _ => (SAFE_TO_EVICT, "true".into()),
        };
        let remedy = || Remedy::AnnotatePod {
            pod: pod.key(),
            key,
            value: value.clone(),
            loses: loss(pod),
        };
        found
            .into_iter()
            .map(|(code, what)| KeepReason::about_pod(code, pod, what, remedy()))
            .collect()
    }
}

fn is_replicating(kind: WorkloadKind) -> bool {
    matches!(
        kind,
        WorkloadKind::ReplicaSet
            | WorkloadKind::StatefulSet
            | WorkloadKind::Job
            | WorkloadKind::ReplicationController
    )
}

fn spent(
    code: KeepCode,
    pod: &Pod,
    BudgetState {
        key,
        allowed,
        spent,
    }: &BudgetState<'_>,
) -> KeepReason {
    let what = match allowed {
        ..=0 => format!("is under PodDisruptionBudget {key}, which allows no disruption"),
        _ => {
            format!(
                "is under PodDisruptionBudget {key}, and other nodes use up its {}",
                counted(allowed, "disruption")
            )
        }
    };
    KeepReason::about_pod(
        code,
        pod,
        what,
        Remedy::WidenBudget {
            budget: (*key).clone(),
            allowed: spent + 1,
        },
    )
}
