//! `ProviderProfile`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{NodeDefaults, schema};

/// How to read a node's shape from the objects of one Kind.
#[derive(Clone, Debug, Default, PartialEq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProfileSpec {
    /// The Kind's API group.
    #[schemars(schema_with = "schema::api_group")]
    pub api_group: String,
    /// The infrastructure or bootstrap Kind.
    #[schemars(schema_with = "schema::kind")]
    pub kind: String,
    /// More Kinds of the same API group whose `spec` reads the same way, such as a template's plain twin.
    #[serde(default)]
    #[schemars(length(max = 16))]
    pub also_kinds: Vec<String>,
    /// The versions that the profile reads. Default: all.
    #[serde(default)]
    #[schemars(length(max = 16))]
    pub versions: Vec<String>,
    /// The versions that the profile was written for. At any other, a field may have moved: `known` is false, and the group gets ForecastIncomplete. Default: all.
    #[serde(default)]
    #[schemars(length(max = 16))]
    pub known_versions: Vec<String>,
    /// CEL expressions. `spec` is spec.template.spec of a template and spec of anything else; `object` is the whole object; `known` is whether its version is known. Null or an empty optional means "not known".
    #[serde(default)]
    pub node: NodeExpressions,
    /// Sets of figures that `node.defaults` can name. One that is named like a built-in set replaces it for this Kind.
    #[serde(default)]
    #[schemars(extend("maxProperties" = 16))]
    pub defaults: BTreeMap<String, NodeDefaults>,
    /// A bootstrap format that nodecast parses itself, besides the expressions.
    pub parser: Option<Parser>,
    /// Whether a failure domain's name is the node's topology.kubernetes.io/zone label.
    #[serde(default)]
    pub failure_domain_is_zone: bool,
    /// Names under `node` that beat the template's status, where they yield a value.
    #[serde(default)]
    pub overrides_status: Vec<StatusField>,
    /// What users are told when an object of this Kind gives no cpu or memory.
    #[schemars(length(max = 512))]
    pub when_unsized: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeExpressions {
    /// Logical CPUs: a number or a quantity.
    pub cpu: Option<String>,
    /// Memory: a quantity, or a number of bytes.
    pub memory: Option<String>,
    /// The root disk: a quantity, or a number of bytes.
    pub ephemeral_storage: Option<String>,
    /// The other disks: a list of {device, size}. One that the bootstrap config mounts at the kubelet's directory replaces the root disk.
    pub volumes: Option<String>,
    /// The most pods.
    pub pods: Option<String>,
    /// The number of GPUs.
    pub gpu_count: Option<String>,
    /// The GPUs' resource name. Default nvidia.com/gpu.
    pub gpu_type: Option<String>,
    /// The kubernetes.io/arch label. x86_64 and aarch64 are understood too.
    pub architecture: Option<String>,
    /// The kubernetes.io/os label, in any case.
    pub operating_system: Option<String>,
    /// The node.kubernetes.io/instance-type label, which is also looked up in the catalogs.
    pub instance_type: Option<String>,
    /// The name to look up in the catalogs, where it is not the instance type's label. Of a list, the smallest type is forecast.
    pub catalog_name: Option<String>,
    /// Node labels: a map, or a list of `key=value` strings or of {key, value}.
    pub labels: Option<String>,
    /// Node labels that are passed to the kubelet's node-labels flag, in the same forms. One that a kubelet may not set gives KubeletWouldRefuse.
    pub kubelet_labels: Option<String>,
    /// Node taints: a list of `key=value:Effect` strings or of {key, value, effect}.
    pub taints: Option<String>,
    /// Kubelet flags: a map, a command line, or a list of `name=value` strings or of {name, value}. Leading dashes are optional.
    pub kubelet_flags: Option<String>,
    /// A KubeletConfiguration: a map, or YAML text.
    pub kubelet_config: Option<String>,
    /// Whether a pool's nodes each have a Machine. Default: whether it has status.infrastructureMachineKind.
    pub has_machines: Option<String>,
    /// The fewest nodes that a pool's own settings allow.
    pub min_replicas: Option<String>,
    /// The most nodes that a pool's own settings allow.
    pub max_replicas: Option<String>,
    /// A pool's own failure domains, as a list that replaces the group's. An empty one means that they are not known.
    pub failure_domains: Option<String>,
    /// What comes before a failure domain's name in the zone label. It stands in for failureDomainIsZone.
    pub zone_prefix: Option<String>,
    /// What the machine, distribution or service does unasked: the name of a set of defaults, or a list, strongest first.
    pub defaults: Option<String>,
    /// False for a managed service that ignores the group's bootstrap Secret. Default true.
    pub uses_bootstrap_data: Option<String>,
    /// Why the forecast for this object may be incomplete. The text becomes a ForecastIncomplete finding.
    pub caveat: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Deserialize, JsonSchema)]
pub enum Parser {
    KubeadmPatches,
    Talos,
    K0s,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum StatusField {
    Cpu,
    Memory,
    EphemeralStorage,
    Pods,
    GpuCount,
    GpuType,
    Architecture,
    OperatingSystem,
    InstanceType,
    Labels,
    Taints,
    KubeletFlags,
    KubeletConfig,
}
