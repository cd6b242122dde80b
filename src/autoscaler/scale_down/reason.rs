//! One thing that keeps a node.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use super::Remedy;
use crate::autoscaler::BlockerCode;
use crate::autoscaler::scheduler::Pod;

/// The autoscaler's own codes, where it has one.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter)]
pub enum KeepCode {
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

#[derive(Clone, Debug, Serialize)]
pub struct KeepReason {
    pub code: KeepCode,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<String>,
    pub message: String,
    /// None if those of the node's other reasons remove this one too.
    #[serde(skip)]
    pub remedy: Option<Remedy>,
}

impl KeepReason {
    pub fn about_node(code: KeepCode, what: impl Display, remedy: Remedy) -> Self {
        Self {
            code,
            pod: None,
            message: format!("{what}."),
            remedy: Some(remedy),
        }
    }

    /// `what` follows the pod's name.
    pub fn about_pod(code: KeepCode, pod: &Pod, what: impl Display, remedy: Remedy) -> Self {
        Self {
            pod: Some(pod.key().to_string()),
            ..Self::about_node(code, format_args!("Pod {} {what}", pod.key()), remedy)
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    #[test]
    fn the_manual_explains_every_reason() {
        for code in super::KeepCode::iter() {
            assert!(
                include_str!("../../../docs/idle.md").contains(&format!("`{code}`")),
                "docs/idle.md lacks {code}"
            );
        }
    }
}
