//! What a command cannot rule out, because there is something that it did not read.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

/// Its words complete "nodecast cannot rule out".
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Possibility {
    PodsInTheWay,
    OtherPods,
    NodesDiffer,
    DaemonSetsTakeRoom,
    PodNeedsMore,
    BudgetKeepsNode,
    ControllerGone,
    ClaimUnmet,
    VolumeOutOfReach,
    PodsNotCreated,
    AutoscalerDiffers,
    AutoscalerLacksRight,
    AutoscalerRefused,
    AutoscalerHangs,
    AutoscalerSpansClusters,
    TemplateVersionDiffers,
    ForecastDiffers,
    NextNodeDiffers,
    FurtherGroups,
    ClusterPaused,
    MachineStuck,
    VersionBlocksMachine,
    MachinesRemediated,
    ProviderExplained,
    NodeMisattributed,
}

impl Display for Possibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PodsInTheWay => "that running pods are in the way",
            Self::OtherPods => "that other pods are pending, or are in the way",
            Self::NodesDiffer => {
                "that real nodes differ from the annotations, or that the cluster is unhealthy \
                 or at a limit"
            }
            Self::DaemonSetsTakeRoom => "that DaemonSets leave too little room on a new node",
            Self::PodNeedsMore => "that a namespace's labels or a class change a pod's needs",
            Self::BudgetKeepsNode => "that a disruption budget keeps a node",
            Self::ControllerGone => "that a pod's controller is gone",
            Self::ClaimUnmet => "that a resource claim cannot be met",
            Self::VolumeOutOfReach => "that a volume is out of a node's reach",
            Self::PodsNotCreated => "that a workload cannot make its pods",
            Self::AutoscalerDiffers => {
                "that the autoscaler is down, or has another release or other flags"
            }
            Self::AutoscalerLacksRight => "that the autoscaler lacks a right",
            Self::AutoscalerRefused => {
                "that the autoscaler has refused a pod, or failed to remove a node"
            }
            Self::AutoscalerHangs => "that the autoscaler hangs or is in backoff",
            Self::AutoscalerSpansClusters => "that the autoscaler takes another Cluster's groups",
            Self::TemplateVersionDiffers => {
                "that the controller reads a template at another version"
            }
            Self::ForecastDiffers => {
                "that the controller comes to another forecast or other bounds"
            }
            Self::NextNodeDiffers => "that a group's next node differs from its annotations",
            Self::FurtherGroups => "that the Cluster has further groups",
            Self::ClusterPaused => "that the Cluster is paused",
            Self::MachineStuck => "that a Machine is stuck",
            Self::VersionBlocksMachine => {
                "that the control plane's version keeps a Machine from being made"
            }
            Self::MachinesRemediated => "that a MachineHealthCheck replaces Machines, or may not",
            Self::ProviderExplained => "that a provider has said why a Machine failed",
            Self::NodeMisattributed => "that a node is taken for another group's",
        })
    }
}

impl Serialize for Possibility {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
