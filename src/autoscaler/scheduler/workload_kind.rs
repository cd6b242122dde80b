//! The Kinds of a workload cluster that the autoscaler goes by.

use crate::model::Possibility;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
)]
pub enum WorkloadKind {
    Pod,
    Node,
    DaemonSet,
    Namespace,
    PriorityClass,
    RuntimeClass,
    PersistentVolumeClaim,
    PersistentVolume,
    StorageClass,
    #[strum(serialize = "CSIDriver")]
    CsiDriver,
    #[strum(serialize = "CSINode")]
    CsiNode,
    #[strum(serialize = "CSIStorageCapacity")]
    CsiStorageCapacity,
    ResourceClaim,
    ResourceClaimTemplate,
    ResourceSlice,
    DeviceClass,
    // The Kinds from here on matter only to scale-down. `is_for_scale_down` relies on this order.
    PodDisruptionBudget,
    ReplicaSet,
    StatefulSet,
    Job,
    ReplicationController,
}

impl WorkloadKind {
    pub fn api_group(self) -> &'static str {
        match self {
            Self::Pod
            | Self::Node
            | Self::Namespace
            | Self::PersistentVolumeClaim
            | Self::PersistentVolume
            | Self::ReplicationController => "",
            Self::DaemonSet | Self::ReplicaSet | Self::StatefulSet => "apps",
            Self::Job => "batch",
            Self::PodDisruptionBudget => "policy",
            Self::PriorityClass => "scheduling.k8s.io",
            Self::RuntimeClass => "node.k8s.io",
            Self::StorageClass | Self::CsiDriver | Self::CsiNode | Self::CsiStorageCapacity => {
                "storage.k8s.io"
            }
            Self::ResourceClaim
            | Self::ResourceClaimTemplate
            | Self::ResourceSlice
            | Self::DeviceClass => "resource.k8s.io",
        }
    }

    pub fn is_for_scale_down(self) -> bool {
        self >= Self::PodDisruptionBudget
    }

    /// Whether nodecast can read the Kind at this API version. Before v1beta2, resource claims
    /// and slices had other fields.
    pub fn is_read_at(self, version: &str) -> bool {
        self.api_group() != "resource.k8s.io" || ["v1", "v1beta2"].contains(&version)
    }

    /// Whether a pod can refer only to objects of this Kind that are in its own namespace.
    pub fn is_beside_pods(self) -> bool {
        matches!(
            self,
            Self::PersistentVolumeClaim | Self::ResourceClaim | Self::ResourceClaimTemplate
        )
    }

    /// Says what nodecast cannot rule out if it may not read this Kind.
    pub fn hides(self) -> Possibility {
        match self {
            Self::Pod => Possibility::PodsInTheWay,
            Self::Node => Possibility::NodesDiffer,
            Self::DaemonSet => Possibility::DaemonSetsTakeRoom,
            Self::Namespace | Self::PriorityClass | Self::RuntimeClass => Possibility::PodNeedsMore,
            Self::PodDisruptionBudget => Possibility::BudgetKeepsNode,
            _ if self.is_for_scale_down() => Possibility::ControllerGone,
            _ if self.api_group() == "resource.k8s.io" => Possibility::ClaimUnmet,
            _ => Possibility::VolumeOutOfReach,
        }
    }
}
