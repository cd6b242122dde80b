//! `NodeGroupSizing`.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, Quantity, schema};

/// The node group that this object reports on. nodecast sets it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SizingSpec {
    /// MachineDeployment, MachinePool or MachineSet.
    pub group_kind: String,
    /// The group's name, in this namespace.
    pub group_name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReportedAutoscaler {
    /// Its Deployment, as namespace/name.
    pub deployment: String,
    /// The release that its image names, if it names one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub release: Option<String>,
}

/// The forecast, what was done with it, and what stands in the way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(extend("x-kubernetes-map-type" = "atomic"))]
pub struct SizingStatus {
    /// The group's Cluster.
    pub cluster_name: String,
    /// The printer columns. The size is as it is or would be in Apply mode, and the bounds are as they are, whoever set them.
    pub summary: Summary,
    /// How many replicas the group wants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i64>,
    /// The Cluster's autoscaler, if it is in sight.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaler: Option<ReportedAutoscaler>,
    /// The last scale-up that stalled. It stays until one succeeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_scale_up_failure: Option<ScaleUpFailure>,
    /// The infrastructure reference, and the version it is read at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub infrastructure: Option<ResolvedReference>,
    /// The bootstrap reference, and the version it is read at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bootstrap: Option<ResolvedReference>,
    /// The policies that select the group, strongest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub policies: Vec<String>,
    /// Which policy gave each setting, by field. Labels, taints and resources name theirs under `node`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, Setting>,
    /// The node that the group would make.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<NodeForecast>,
    /// The autoscaler annotations that nodecast owns, or would own in Apply mode.
    pub annotations: BTreeMap<String, String>,
    /// Problems and caveats, worst first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<ReportedFinding>,
    /// What a real node of the group reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learned: Option<LearnedNode>,
    /// Beside a learned node: what the other sources forecast as allocatable, by resource.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub plain_forecast: BTreeMap<String, Quantity>,
    /// While learning is on: the templates that a node must have been made from to be learned from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learning: Option<TemplateRevisions>,
    /// True while a policy asks for learning and the controller runs without --learn-from-nodes. What was learned is kept, but not used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learning_suspended: Option<bool>,
    /// A digest of the forecast's annotations when the group last had replicas.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_node_shape: Option<String>,
    /// While the group is contested: when nodecast last wrote to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<schema::DateTime>")]
    pub contested_write_time: Option<Time>,
    /// While the group is contested: a digest of what is held back. Anything else is written at once.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contested_write_digest: Option<String>,
    /// ReferencesResolved, CapacityKnown, Applied, Autoscalable and Ready.
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScaleUpFailure {
    /// When the group's conditions began to say that replicas were missing.
    #[schemars(with = "schema::DateTime")]
    pub time: Time,
    /// What they said.
    pub message: String,
    /// The fewest replicas that the group has had since. A scale-up has succeeded once more than these are ready.
    #[serde(default)]
    pub fewest_replicas: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    /// CPU of one node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// Memory of one node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    /// GPUs of one node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpus: Option<String>,
    /// The minimum size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<String>,
    /// The maximum size.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<String>,
    /// The codes of the Warning findings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warnings: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ResolvedReference {
    /// The object's API group.
    pub api_group: String,
    /// The object's Kind.
    pub kind: String,
    /// The object's name, in this namespace.
    pub name: String,
    /// The version that the Kind is read at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Why that version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<VersionReason>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
pub enum VersionReason {
    ContractLabel,
    HighestServed,
    ConversionFallback,
    Manifest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Setting {
    /// The value in force.
    pub value: String,
    /// The policy that gave it. For a list, every policy that added to it.
    pub policy: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct NodeForecast {
    /// The nominal size, by resource.
    pub capacity: BTreeMap<String, Amount>,
    /// What is left for pods, by resource.
    pub allocatable: BTreeMap<String, Allocatable>,
    /// The node's labels, by key.
    pub labels: BTreeMap<String, LabelValue>,
    /// The node's lasting taints.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub taints: Vec<NodeTaint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
pub enum Source {
    Policy,
    Learned,
    Group,
    Bootstrap,
    TemplateStatus,
    Profile,
    Catalog,
    Assumed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    /// The sort of source that gave the value.
    pub source: Source,
    /// The field, policy, catalog or node that gave it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub from: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Amount {
    /// The quantity.
    pub value: Quantity,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Allocatable {
    /// Capacity less the deductions; bytes are rounded down to a whole Mi.
    pub value: Quantity,
    /// The source of the figure that the deductions start from.
    pub source: Source,
    /// What was taken from capacity.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deductions: Vec<Deduction>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Deduction {
    /// reserved, overhead, kube-reserved, system-reserved, reserved-cpus, eviction-hard or a hugepages resource.
    pub name: String,
    #[serde(flatten)]
    pub amount: Amount,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LabelValue {
    /// The label's value.
    pub value: String,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct NodeTaint {
    /// The taint's key.
    pub key: String,
    /// The taint's value.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// The taint's effect.
    pub effect: Effect,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReportedFinding {
    /// The finding's name.
    pub code: String,
    /// An Error makes the group not Ready.
    pub severity: Severity,
    /// What was found, then what to do.
    pub message: String,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
pub enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LearnedNode {
    /// The node that was read.
    pub node: String,
    /// The templates that it was made from.
    pub templates: Vec<TemplateStamp>,
    /// Its capacity, by resource.
    pub capacity: BTreeMap<String, Quantity>,
    /// Its allocatable, by resource.
    pub allocatable: BTreeMap<String, Quantity>,
    /// Its OS, architecture, instance type and zone labels, and those that learnLabels names.
    pub labels: BTreeMap<String, String>,
    /// The group's only failure domain at the time. The zone holds only for that one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure_domain: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct TemplateStamp {
    /// The template, as Kind/name.
    pub name: String,
    /// A digest of its spec, which survives a move or a restore.
    pub digest: String,
    /// Its UID and generation, which survive a change of API version.
    pub revision: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TemplateRevisions {
    /// The group's current templates.
    pub templates: Vec<TemplateStamp>,
    /// When they last changed in a way that a Machine does not show. Only a later node is learned from.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<schema::DateTime>")]
    pub changed_time: Option<Time>,
}
