//! Whether the autoscaler would evict a pod, by its drainability rules.
//!
//! The autoscaler stops at the first rule that objects. This goes on, so that one answer has all
//! that must change.

use k8s_openapi::jiff::Timestamp;

use super::budgets::{Budgets, DisruptionBudget};
use super::reason::{KeepReasons, Phase};
use super::remedy::Loss;
use super::{KeepCode, KeepReason, Remedy};
use crate::autoscaler::scheduler::{ControllerRef, Pod, Workload, WorkloadKind};
use crate::autoscaler::{Behaviour, Config, Flag};
use crate::model::ObjectKey;
use crate::model::text::{counted, first_few, lasting};

const SAFE_TO_EVICT: &str = "safe-to-evict";
const LOCAL_VOLUMES: &str = "safe-to-evict-local-volumes";

/// The autoscaler waits this long beyond a pod's grace period before it ignores the pod.
const EXTRA_GRACE_SECONDS: i64 = 30;

pub struct DrainRules<'a> {
    pub workload: &'a Workload,
    pub settings: &'a Config,
    pub now: Timestamp,
}

/// What a rule has against evicting a pod. Its remedy depends on what the other rules find.
struct Objection {
    code: KeepCode,
    what: String,
}

impl DrainRules<'_> {
    /// Whether the pod should have stopped long ago, so that it counts for nothing.
    pub fn is_long_terminating(&self, pod: &Pod) -> bool {
        let Some(deleted) = pod.deleted else {
            return false;
        };
        let patience = pod.grace_seconds.saturating_add(EXTRA_GRACE_SECONDS);
        self.now.duration_since(deleted).as_secs() > patience
    }

    fn is_ignored(&self, pod: &Pod) -> bool {
        pod.is_mirror || self.is_long_terminating(pod)
    }

    fn is_left_to_finish(&self, pod: &Pod) -> bool {
        pod.annotation(SAFE_TO_EVICT) == Some("on-completion")
            && self.settings.has(Behaviour::WaitsForCompletion)
    }

    /// Whether the pod needs a place on another node before its own can go.
    pub fn must_move(&self, pod: &Pod) -> bool {
        !self.is_ignored(pod) && !pod.is_daemon() && !self.is_left_to_finish(pod)
    }

    /// Whether the pod keeps the autoscaler from finding its node unneeded.
    pub fn blocks_drain(&self, pod: &Pod, budgets: &Budgets<'_>) -> bool {
        let mut reasons = KeepReasons::default();
        self.check(pod, budgets, &mut reasons);
        reasons.has_any_in(Phase::Drain)
    }

    /// Adds every reason for which this pod keeps its node.
    pub fn check(&self, pod: &Pod, budgets: &Budgets<'_>, reasons: &mut KeepReasons) {
        if self.is_ignored(pod) {
            return;
        }
        if let Some(reason) = self.controller_fault(pod) {
            reasons.add(Phase::Drain, reason);
        }
        if pod.is_daemon() {
            return;
        }
        if self.is_left_to_finish(pod) {
            let reason = KeepReason::about_pod(
                KeepCode::BlockedByOnCompletionPod,
                pod,
                "asks to be left until it has finished",
                Remedy::WaitForPod { pod: pod.key() },
            );
            reasons.add(Phase::Removal, reason);
            return;
        }

        let covering = budgets.covering(pod);
        if !is_safe_to_evict(pod) {
            let objections = self.objections(pod, !covering.is_empty());
            add_objections(pod, objections, reasons);
        }
        check_budgets(pod, covering, reasons);
    }

    /// Finds a controller that is gone or has too few replicas. No annotation lifts either.
    fn controller_fault(&self, pod: &Pod) -> Option<KeepReason> {
        let flags = &self.settings.flags;
        if !flags.skip_nodes_with_custom_controller_pods.value() {
            return None;
        }
        let controller = pod.controller.as_ref()?;
        let name = &controller.name;
        let kind = kind_looked_up(pod, controller)?;
        if !self.workload.knows(kind) {
            return None;
        }
        let Some(replicas) = self.replicas_of(kind, &pod.namespace, name) else {
            return Some(controller_not_found(pod, controller));
        };
        let fewest = flags.min_replica_count.value();
        let has_minimum = matches!(
            kind,
            WorkloadKind::ReplicaSet | WorkloadKind::ReplicationController
        );
        if !has_minimum || replicas >= fewest {
            return None;
        }
        let flag = Flag::MinReplicaCount;
        let what = format!(
            "belongs to {kind} {name}, which has {}, fewer than {flag}={fewest}",
            counted(replicas, "replica")
        );
        let remedy = Remedy::SetFlag {
            flag,
            value: "0".into(),
        };
        Some(KeepReason::about_pod(
            KeepCode::MinReplicasReached,
            pod,
            what,
            remedy,
        ))
    }

    /// Returns `None` if the controller does not exist. A DaemonSet counts as one replica.
    fn replicas_of(&self, kind: WorkloadKind, namespace: &str, name: &str) -> Option<i32> {
        if kind == WorkloadKind::DaemonSet {
            let mut all = self.workload.daemon_sets.iter();
            let exists = all.any(|daemon| daemon.name == name && daemon.namespace == namespace);
            return if exists { Some(1) } else { None };
        }
        let key = (kind, ObjectKey::new(namespace, name));
        self.workload.controllers.get(&key).copied()
    }

    /// Applies the rules that `safe-to-evict: "true"` would lift.
    fn objections(&self, pod: &Pod, has_budget: bool) -> Vec<Objection> {
        let flags = &self.settings.flags;
        let mut objections = Vec::new();
        if let Some(objection) = self.not_replicated(pod) {
            objections.push(objection);
        }
        let is_system_pod = pod.namespace == "kube-system";
        if is_system_pod && !has_budget && flags.skip_nodes_with_system_pods.value() {
            match self.unmovable_system_pod(pod) {
                Some(objection) => objections.push(objection),
                // The autoscaler evicts an old system pod without applying the rules below.
                None => return objections,
            }
        }
        if pod.annotation(SAFE_TO_EVICT) == Some("false") {
            objections.push(Objection {
                code: KeepCode::NotSafeToEvictAnnotation,
                what: format!("is annotated {SAFE_TO_EVICT}=false"),
            });
        }
        if flags.skip_nodes_with_local_storage.value()
            && let Some(objection) = local_storage(pod)
        {
            objections.push(objection);
        }
        objections
    }

    fn not_replicated(&self, pod: &Pod) -> Option<Objection> {
        let code = KeepCode::NotReplicated;
        let Some(ControllerRef { kind, .. }) = &pod.controller else {
            return Some(Objection {
                code,
                what: "has no controller".into(),
            });
        };
        let admits_any_kind = !self
            .settings
            .flags
            .skip_nodes_with_custom_controller_pods
            .value();
        if admits_any_kind || kind.parse().is_ok_and(is_replicating) {
            return None;
        }
        let what = format!("belongs to a {kind}, which the autoscaler does not know");
        Some(Objection { code, what })
    }

    /// Judges a pod in kube-system that has no budget. Returns `None` once it is old enough to be
    /// evicted anyway, which in older releases it never is.
    fn unmovable_system_pod(&self, pod: &Pod) -> Option<Objection> {
        const WHAT: &str = "is in kube-system, has no PodDisruptionBudget";
        let code = KeepCode::UnmovableKubeSystemPod;
        if !self.settings.has(Behaviour::EvictsOldSystemPods) {
            return Some(Objection {
                code,
                what: WHAT.into(),
            });
        }
        let timeout = self
            .settings
            .flags
            .blocking_system_pod_disruption_timeout
            .value();
        if pod
            .created
            .is_some_and(|created| self.now.duration_since(created) > timeout)
        {
            return None;
        }
        let what = format!("{WHAT}, and is less than {} old", lasting(timeout));
        Some(Objection { code, what })
    }
}

/// Returns the Kind among whose objects the autoscaler looks for the pod's controller, if it does.
/// Only for a StatefulSet and a DaemonSet does it mind the API group.
fn kind_looked_up(pod: &Pod, controller: &ControllerRef) -> Option<WorkloadKind> {
    let kind = controller.kind.parse().ok()?;
    match kind {
        WorkloadKind::ReplicationController => Some(kind),
        WorkloadKind::DaemonSet => controller.built_in_kind(),
        _ if pod.is_daemon() => None,
        WorkloadKind::StatefulSet => controller.built_in_kind(),
        WorkloadKind::ReplicaSet | WorkloadKind::Job => Some(kind),
        _ => None,
    }
}

/// A controller of another API group may well exist, so its pod must not be deleted.
fn controller_not_found(pod: &Pod, controller: &ControllerRef) -> KeepReason {
    let code = KeepCode::ControllerNotFound;
    let ControllerRef {
        api_group,
        kind,
        name,
    } = controller;
    if controller.built_in_kind().is_some() {
        let what = format!("belongs to {kind} {name}, which does not exist");
        return KeepReason::about_pod(code, pod, what, Remedy::DeleteOrphan { pod: pod.key() });
    }
    let what = format!(
        "belongs to {kind} {name} of {api_group}, which the autoscaler looks for among \
         Kubernetes' own {kind}s"
    );
    let remedy = Remedy::SetFlag {
        flag: Flag::SkipNodesWithCustomControllerPods,
        value: "false".into(),
    };
    KeepReason::about_pod(code, pod, what, remedy)
}

/// Describes a pod that must move and fits nowhere. A pod that is not the node's own is one that
/// the simulation has put there.
pub fn no_place_for(pod: &Pod, is_own: bool) -> KeepReason {
    let what = if is_own {
        "fits no other node that would stay"
    } else {
        "would be put here, and fits no other node that would stay"
    };
    let remedy = Remedy::EndPod {
        pod: pod.key(),
        owner: pod.owner(),
        loses: loss_of(pod),
    };
    let mut reason = KeepReason::about_pod(KeepCode::NoPlaceToMovePods, pod, what, remedy);
    if !pod.node_selector.is_empty() {
        let labels: Vec<_> = pod
            .node_selector
            .iter()
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        reason.add_detail(format_args!("It selects {}", first_few(&labels)));
    }
    reason
}

pub fn is_safe_to_evict(pod: &Pod) -> bool {
    pod.annotation(SAFE_TO_EVICT) == Some("true")
}

/// Whether the autoscaler trusts a controller of this Kind to make an evicted pod again.
fn is_replicating(kind: WorkloadKind) -> bool {
    matches!(
        kind,
        WorkloadKind::ReplicaSet
            | WorkloadKind::StatefulSet
            | WorkloadKind::Job
            | WorkloadKind::ReplicationController
    )
}

/// Returns what is lost if the pod is evicted.
fn loss_of(pod: &Pod) -> Option<Loss> {
    if pod.controller.is_none() {
        Some(Loss::ThePod)
    } else if !pod.local_volumes.is_empty() {
        Some(Loss::LocalData)
    } else {
        None
    }
}

fn local_storage(pod: &Pod) -> Option<Objection> {
    // The autoscaler splits this list at commas, and does not trim the names.
    let expendable = pod.annotation(LOCAL_VOLUMES).unwrap_or_default();
    let blocking: Vec<_> = pod
        .local_volumes
        .iter()
        .filter(|volume| !expendable.split(',').any(|name| name == *volume))
        .collect();
    if blocking.is_empty() {
        return None;
    }
    Some(Objection {
        code: KeepCode::LocalStorageRequested,
        what: format!("has local storage in its volume {}", first_few(&blocking)),
    })
}

/// One annotation lifts all of a pod's objections. If local storage is the only one, the remedy is
/// the narrower annotation, which names the volumes.
fn add_objections(pod: &Pod, objections: Vec<Objection>, reasons: &mut KeepReasons) {
    let is_only_storage = objections
        .iter()
        .all(|objection| objection.code == KeepCode::LocalStorageRequested);
    for Objection { code, what } in objections {
        let (key, value) = if is_only_storage {
            (LOCAL_VOLUMES, pod.local_volumes.join(","))
        } else {
            (SAFE_TO_EVICT, "true".to_owned())
        };
        let remedy = Remedy::AnnotatePod {
            pod: pod.key(),
            owner: pod.owner(),
            key,
            value,
            loses: loss_of(pod),
        };
        reasons.add(Phase::Drain, KeepReason::about_pod(code, pod, what, remedy));
    }
}

fn check_budgets(pod: &Pod, covering: &[DisruptionBudget<'_>], reasons: &mut KeepReasons) {
    for budget in covering {
        if budget.allowed > 0 {
            continue;
        }
        // The autoscaler does not look at a safe pod's budget, but the API server does when the
        // pod is evicted.
        if is_safe_to_evict(pod) {
            reasons.add(
                Phase::Removal,
                spent_budget(KeepCode::EvictionRefused, pod, budget),
            );
        } else {
            reasons.add(
                Phase::Drain,
                spent_budget(KeepCode::NotEnoughPdb, pod, budget),
            );
        }
    }
    if covering.len() > 1 {
        let names: Vec<_> = covering.iter().map(|budget| budget.key).collect();
        let what = format!(
            "is under several PodDisruptionBudgets, {}, so the API server refuses to evict it",
            first_few(&names)
        );
        let remedy = Remedy::NarrowBudgets { pod: pod.key() };
        let reason = KeepReason::about_pod(KeepCode::EvictionRefused, pod, what, remedy);
        reasons.add(Phase::Removal, reason);
    }
}

fn spent_budget(code: KeepCode, pod: &Pod, budget: &DisruptionBudget<'_>) -> KeepReason {
    let key = budget.key;
    let mut what = format!("is under PodDisruptionBudget {key}, which allows no disruption");
    let remedy = if budget.unhealthy > 0 {
        what += &format!(" while it lacks {}", counted(budget.unhealthy, "ready pod"));
        Remedy::MendPodsOfBudget {
            budget: key.clone(),
        }
    } else {
        Remedy::WidenBudget {
            budget: key.clone(),
        }
    };
    KeepReason::about_pod(code, pod, what, remedy)
}
