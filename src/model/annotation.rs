//! The autoscaler's annotations. nodecast writes no other key but its own two, under `nodecast.dev/`.

use std::collections::BTreeMap;
use std::fmt;

use super::resource;

pub type Annotations = BTreeMap<Key, String>;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
)]
pub enum Key {
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/cpu")]
    Cpu,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/memory")]
    Memory,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk")]
    Disk,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/maxPods")]
    MaxPods,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/gpu-count")]
    GpuCount,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/gpu-type")]
    GpuType,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/dra-driver")]
    DraDriver,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/labels")]
    Labels,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/taints")]
    Taints,
    #[strum(serialize = "capacity.cluster-autoscaler.kubernetes.io/csi-driver")]
    CsiDriver,
    #[strum(serialize = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size")]
    Min,
    #[strum(serialize = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size")]
    Max,
    #[strum(serialize = "cluster.x-k8s.io/autoscaling-options-scaledownutilizationthreshold")]
    UtilizationThreshold,
    #[strum(serialize = "cluster.x-k8s.io/autoscaling-options-scaledowngpuutilizationthreshold")]
    GpuUtilizationThreshold,
    #[strum(serialize = "cluster.x-k8s.io/autoscaling-options-scaledownunneededtime")]
    UnneededTime,
    #[strum(serialize = "cluster.x-k8s.io/autoscaling-options-scaledownunreadytime")]
    UnreadyTime,
    #[strum(serialize = "cluster.x-k8s.io/autoscaling-options-maxnodeprovisiontime")]
    ProvisionTime,
    #[strum(serialize = "cluster.x-k8s.io/autoscaling-options-maxnodestartuptime")]
    StartupTime,
}

impl Key {
    pub fn full_name(self) -> &'static str {
        self.into()
    }

    pub fn short_name(self) -> &'static str {
        let name = self.full_name().rsplit('/').next().unwrap_or_default();
        name.trim_start_matches("cluster-api-autoscaler-node-group-")
            .trim_start_matches("autoscaling-options-")
    }

    /// Whether it describes the node, rather than how the group scales.
    pub fn is_capacity(self) -> bool {
        self < Self::Min
    }

    /// The resource that it gives the amount of. A GPU's name is in another annotation.
    pub fn resource(self) -> Option<&'static str> {
        match self {
            Self::Cpu => Some(resource::CPU),
            Self::Memory => Some(resource::MEMORY),
            Self::Disk => Some(resource::DISK),
            Self::MaxPods => Some(resource::PODS),
            _ => None,
        }
    }

    pub fn is_bound(self) -> bool {
        matches!(self, Self::Min | Self::Max)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.full_name())
    }
}

pub fn by_full_name(annotations: &Annotations) -> BTreeMap<String, String> {
    annotations
        .iter()
        .map(|(key, value)| (key.full_name().to_owned(), value.clone()))
        .collect()
}

/// One key's value before and after a write.
pub struct Change<'a> {
    pub key: Key,
    pub before: Option<&'a str>,
    pub after: Option<&'a str>,
}

pub fn changes<'a>(
    before: &'a Annotations,
    after: &'a Annotations,
) -> impl Iterator<Item = Change<'a>> {
    <Key as strum::IntoEnumIterator>::iter()
        .map(|key| Change {
            key,
            before: before.get(&key).map(String::as_str),
            after: after.get(&key).map(String::as_str),
        })
        .filter(|change| change.before != change.after)
}

impl fmt::Display for Change<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.key.short_name();
        match (self.before, self.after) {
            (Some(before), Some(after)) => write!(f, "{name}: {before} -> {after}"),
            (None, Some(after)) => write!(f, "{name}: {after} (added)"),
            (before, None) => write!(f, "{name}: {} (removed)", before.unwrap_or_default()),
        }
    }
}
