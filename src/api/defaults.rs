//! The part of a `ProviderProfile` that says what a machine, a distribution or a managed service does unasked.

use schemars::JsonSchema;
use serde::Deserialize;

/// Each value is a CEL expression over the node's nominal size. Null means that the next set decides.
#[derive(Clone, Debug, Default, PartialEq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct NodeDefaults {
    /// The root disk, where the object gives none.
    pub ephemeral_storage: Option<String>,
    /// The most pods, where nothing else says.
    pub pods: Option<String>,
    /// An estimate of what the kernel, the firmware and partitions keep.
    pub overhead: ResourceExpressions,
    /// The kubelet's kubeReserved.
    pub kube_reserved: ResourceExpressions,
    /// The kubelet's systemReserved.
    pub system_reserved: ResourceExpressions,
    /// The kubelet's hard eviction thresholds, as quantities or percentages.
    pub eviction_hard: ResourceExpressions,
    /// What a map in the user's KubeletConfiguration does to the same map here. Default Replaces.
    pub user_config: Option<Override>,
    /// What the user's kubelet flag does to the same map here. Default Replaces.
    pub user_flag: Option<Override>,
    /// Labels that are added to the node, in any form that `node.labels` may yield.
    pub labels: Option<String>,
    /// Taints that are added to the node, likewise.
    pub taints: Option<String>,
    /// Why these figures may not hold for the node. The text becomes a ForecastIncomplete finding.
    pub caveat: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ResourceExpressions {
    /// A quantity, or a number of CPUs.
    pub cpu: Option<String>,
    /// A quantity, or a number of bytes.
    pub memory: Option<String>,
    /// A quantity, or a number of bytes.
    pub ephemeral_storage: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash, Deserialize, JsonSchema)]
pub enum Override {
    #[default]
    Replaces,
    Merges,
    Ignored,
}
