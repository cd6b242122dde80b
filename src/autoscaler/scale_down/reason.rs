//! The reasons that keep a node, and the order in which the autoscaler would meet them.

use std::fmt::{self, Display};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::Remedy;
use crate::autoscaler::BlockerCode;
use crate::autoscaler::scheduler::Pod;
use crate::model::{Diagnostic, Subject};

/// The names are the autoscaler's own, from its `UnremovableReason` and `BlockingPodReason`,
/// wherever it has one.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter)]
pub enum KeepCode {
    /// Something stops the whole autoscaler.
    #[strum(disabled)]
    Blocker(BlockerCode),
    NotAutoscaled,
    NodeGroupMinSizeReached,
    RollingOut,
    ScaleDownDisabledAnnotation,
    ScaleDownUnreadyDisabled,
    NotUnderutilized,
    ControllerNotFound,
    MinReplicasReached,
    NotReplicated,
    UnmovableKubeSystemPod,
    NotSafeToEvictAnnotation,
    LocalStorageRequested,
    NotEnoughPdb,
    NoPlaceToMovePods,
    MinimalResourceLimitExceeded,
    BlockedByOnCompletionPod,
    EvictionRefused,
    DeletionRefused,
    ScaleDownFailed,
    ScaleDownOverdue,
}

impl Display for KeepCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blocker(code) => write!(f, "{code}"),
            own => write!(f, "{own:?}"),
        }
    }
}

impl Serialize for KeepCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// One thing that keeps a node. If a pod is to blame, the subject is that pod's namespace and name.
/// The remedy is `None` if nothing should change, since the node is in use.
pub type KeepReason = Diagnostic<KeepCode, Option<Remedy>>;

impl KeepReason {
    pub fn about_node(code: KeepCode, what: impl Display, remedy: Remedy) -> Self {
        Self::with_remedy(code, what, Some(remedy))
    }

    /// `what` goes on from the pod's name, as in "has no controller".
    pub fn about_pod(code: KeepCode, pod: &Pod, what: impl Display, remedy: Remedy) -> Self {
        Self::with_remedy(code, what, Some(remedy)).said_of(pod.key())
    }

    /// Returns the namespace and name of the pod that is to blame, if one is.
    pub fn pod(&self) -> Option<&str> {
        match &self.subject {
            Subject::Actor(pod) => Some(pod),
            _ => None,
        }
    }

    /// Renders what is wrong as a sentence, which is not yet safe to print. A report lists the
    /// remedies apart from the reasons.
    pub fn render(&self) -> String {
        match self.pod() {
            Some(pod) => format!("Pod {pod} {}.", self.what),
            None => format!("{}.", self.what),
        }
    }
}

impl Serialize for KeepReason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("code", &self.code)?;
        if let Some(pod) = self.pod() {
            map.serialize_entry("pod", pod)?;
        }
        map.serialize_entry("message", &self.render())?;
        map.end()
    }
}

/// The steps in which the autoscaler judges a node, in their order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// The node's group must be able to shrink.
    Group,
    /// The node itself must be eligible, and under its threshold.
    Eligibility,
    /// Each of its pods must be evictable.
    Drain,
    /// Each pod that moves must fit another node. A node that passes this is unneeded.
    Placement,
    /// Nothing must stop the removal of the unneeded node.
    Removal,
}

/// All of one node's reasons. They may be added in any order of phases.
#[derive(Default)]
pub struct KeepReasons(Vec<(Phase, KeepReason)>);

impl KeepReasons {
    pub fn add(&mut self, phase: Phase, reason: KeepReason) {
        self.0.push((phase, reason));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the autoscaler would find the node unneeded, loop after loop. It passes over the
    /// nodes of a group that has reached its min.
    pub fn leave_it_unneeded(&self) -> bool {
        self.0.iter().all(|(phase, reason)| {
            *phase == Phase::Removal && reason.code != KeepCode::NodeGroupMinSizeReached
        })
    }

    pub fn has_any_in(&self, wanted: Phase) -> bool {
        self.0.iter().any(|(phase, _)| *phase == wanted)
    }

    /// Drops the reasons that say that the node is needed. The autoscaler's own word that it is
    /// unneeded counts for more than nodecast's simulation.
    pub fn accept_as_unneeded(&mut self) {
        self.0
            .retain(|(phase, _)| matches!(phase, Phase::Group | Phase::Removal));
    }

    /// Within a phase, the reasons keep the order in which they were added.
    pub fn into_ordered(mut self) -> Vec<KeepReason> {
        self.0.sort_by_key(|(phase, _)| *phase);
        self.0.into_iter().map(|(_, reason)| reason).collect()
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    #[test]
    fn the_manual_explains_every_reason() {
        for code in super::KeepCode::iter() {
            assert!(
                include_str!("../../../docs/reference/codes.md")
                    .contains(&format!("\n### {code}\n")),
                "docs/reference/codes.md lacks {code}"
            );
        }
    }
}
