//! What could not be seen of a workload cluster, and which answers rest on it.

use std::collections::BTreeSet;

use super::{ControllerKind, Unread, WorkloadCluster};
use crate::autoscaler::Activity;
use crate::autoscaler::scheduler::{Pod, WorkloadKind};
use crate::model::Possibility;
use crate::model::text::joined;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// The dump was made without `-A`.
    OtherNamespaces,
    /// The dump has none, as one of the pending pods alone.
    RunningPods,
    /// The dump has none, and so would not show an autoscaler.
    Deployments,
    NotInDump(WorkloadKind),
    /// The server has not listed all objects of the Kind.
    NotListed(WorkloadKind),
}

/// The gaps on which one answer rests.
#[derive(Default)]
pub struct Gaps(BTreeSet<Gap>);

impl Gap {
    fn kind(self) -> Option<WorkloadKind> {
        match self {
            Self::OtherNamespaces | Self::RunningPods => Some(WorkloadKind::Pod),
            Self::Deployments => None,
            Self::NotInDump(kind) | Self::NotListed(kind) => Some(kind),
        }
    }

    fn is_of_dump(self) -> bool {
        !matches!(self, Self::NotListed(_))
    }

    fn what(self) -> String {
        match self {
            Self::OtherNamespaces => "the pods of other namespaces".into(),
            Self::RunningPods => "running pods".into(),
            Self::Deployments => "Deployments".into(),
            Self::NotInDump(kind) | Self::NotListed(kind) => plural(kind),
        }
    }

    pub fn as_unread(self) -> Unread {
        let cannot_rule_out = match self {
            Self::OtherNamespaces | Self::NotInDump(WorkloadKind::Pod) => Possibility::OtherPods,
            _ => self
                .kind()
                .map_or(Possibility::AutoscalerDiffers, WorkloadKind::hides),
        };
        Unread {
            what: self.what(),
            cannot_rule_out,
        }
    }
}

fn plural(kind: WorkloadKind) -> String {
    let name = kind.to_string();
    match name.strip_suffix('y') {
        Some(stem) => format!("{stem}ies"),
        None if name.ends_with('s') => format!("{name}es"),
        None => format!("{name}s"),
    }
}

impl Gaps {
    /// Completes "Not considered:". Returns `None` if there is no gap.
    pub fn caveat(&self) -> Option<String> {
        let reason = if self.0.first()?.is_of_dump() {
            "the dump lacks"
        } else {
            "you could not read"
        };
        let names = joined(self.0.iter().map(|gap| gap.what()), ", ");
        Some(format!("{names}, which {reason}"))
    }
}

impl WorkloadCluster {
    /// The gaps that could keep the pod off a new node that it seems to fit.
    pub fn gaps_in_scale_up(&self, pod: &Pod) -> Gaps {
        self.gaps_where(|kind| kind == WorkloadKind::DaemonSet || bears_on_placing(kind, pod))
    }

    /// The gaps that could keep a node that has these pods.
    pub fn gaps_in_removal(&self, pods: &[&Pod]) -> Gaps {
        self.gaps_where(|kind| {
            kind == WorkloadKind::Pod || pods.iter().any(|pod| bears_on_evicting(kind, pod))
        })
    }

    pub fn gaps_in_kind(&self, wanted: WorkloadKind) -> Gaps {
        self.gaps_where(|kind| kind == wanted)
    }

    /// The gaps that could hide a Pod, or a workload of this Kind.
    pub fn gaps_in_search(&self, wanted: Option<ControllerKind>) -> Gaps {
        let own = wanted.and_then(|kind| kind.to_string().parse().ok());
        let mut gaps = self.gaps_where(|kind| kind == WorkloadKind::Pod || Some(kind) == own);
        let mut known = self.controllers.all.keys();
        if wanted == Some(ControllerKind::Deployment)
            && self.gaps.contains(&Gap::Deployments)
            && known.all(|key| key.kind != ControllerKind::Deployment)
        {
            gaps.0.insert(Gap::Deployments);
        }
        gaps
    }

    /// What a dump lacks for the answers about an activity.
    pub fn left_out_of_dump(&self, activity: Activity) -> Vec<Unread> {
        let workload = &self.workload;
        let mut gaps =
            self.gaps_where(|kind| [WorkloadKind::Pod, WorkloadKind::Node].contains(&kind));
        if activity == Activity::ScaleDown {
            let running: Vec<&Pod> = workload.running.iter().map(|pod| &**pod).collect();
            gaps.0.extend(self.gaps_in_removal(&running).0);
        } else {
            for pod in &workload.pending {
                gaps.0.extend(self.gaps_in_scale_up(pod).0);
            }
        }
        let of_dump = gaps.0.into_iter().filter(|gap| gap.is_of_dump());
        of_dump.map(Gap::as_unread).collect()
    }

    fn gaps_where(&self, bears: impl Fn(WorkloadKind) -> bool) -> Gaps {
        let mut gaps = self.gaps.clone();
        // A --pod file may have filled a gap.
        gaps.retain(|gap| {
            gap.kind()
                .is_some_and(|kind| !self.workload.knows(kind) && bears(kind))
        });
        Gaps(gaps)
    }
}

/// Whether objects of the Kind have a say in which nodes can take the pod.
fn bears_on_placing(kind: WorkloadKind, pod: &Pod) -> bool {
    match kind {
        WorkloadKind::Pod | WorkloadKind::Node => true,
        WorkloadKind::Namespace => {
            let mut terms = pod.affinity.iter().chain(&pod.anti_affinity);
            terms.any(|term| term.namespace_selector.is_some())
        }
        WorkloadKind::PriorityClass => !pod.is_stored && pod.priority_class.is_some(),
        WorkloadKind::RuntimeClass => !pod.is_stored && pod.runtime_class.is_some(),
        WorkloadKind::PersistentVolumeClaim | WorkloadKind::PersistentVolume => {
            !pod.volume_claims.is_empty()
        }
        _ => match kind.api_group() {
            "storage.k8s.io" => !pod.volume_claims.is_empty(),
            "resource.k8s.io" => !pod.resource_claims.is_empty(),
            _ => false,
        },
    }
}

/// A DaemonSet's pod and a static one go with their node, so nothing is asked about them.
fn bears_on_evicting(kind: WorkloadKind, pod: &Pod) -> bool {
    if pod.is_mirror || pod.is_daemon() {
        return false;
    }
    let is_owner = pod
        .controller
        .as_ref()
        .is_some_and(|it| it.built_in_kind() == Some(kind));
    is_owner || kind == WorkloadKind::PodDisruptionBudget || bears_on_placing(kind, pod)
}
