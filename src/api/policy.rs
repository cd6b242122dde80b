//! `SizingPolicy` and `ClusterSizingPolicy`. No field has a default in the CRD: "unset" must survive until the merge.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Quantity, schema};

/// Which node groups are governed, and how. Every field is optional: `spec: {}` applies the forecast to every group in scope.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PolicySpec {
    /// Where policies disagree, the higher priority wins, then a SizingPolicy over a ClusterSizingPolicy, then the name that sorts first. Default 0.
    #[schemars(range(min = i32::MIN, max = i32::MAX))]
    pub priority: Option<i32>,
    /// Apply (the default) writes the annotations. Observe writes nothing. Remove takes back all that nodecast wrote.
    pub mode: Option<Mode>,
    /// The groups that the policy governs. All given parts must match, and a list that is empty matches nothing.
    pub selector: Selector,
    /// The times at which the policy counts; any one window is enough. Omitted: always.
    #[schemars(length(max = 16))]
    pub active_during: Vec<Window>,
    /// The autoscaler's minimum and maximum size for each group.
    pub bounds: Bounds,
    /// Facts about the node that beat every other source.
    pub node: NodeOverrides,
    /// The autoscaler's per-group options.
    pub autoscaler_options: AutoscalerOptions,
    /// Allocatable (the default) publishes what is left for pods. Capacity publishes the nominal size.
    pub publish: Option<Publish>,
    /// Take over, once, each annotation that someone else set and nodecast has a value for. Default false.
    pub adopt: Option<bool>,
    /// Learn the shape from a real node. The controller must run with --learn-from-nodes. Default false.
    pub learn_from_nodes: Option<bool>,
    /// Keys of further labels to learn from a real node, such as those that appear only after boot.
    #[schemars(schema_with = "schema::label_keys")]
    pub learn_labels: Vec<String>,
    /// Codes of Warning and Info findings to leave out. Errors cannot be ignored.
    #[schemars(schema_with = "schema::finding_codes")]
    pub ignore_findings: Vec<String>,
    /// The most that a SizingPolicy may ask for the selected groups. The lowest limit binds, whatever its priority.
    pub tenant_limits: TenantLimits,
    /// Your word that every autoscaler which nodecast cannot see is limited to its own Cluster. The selected groups then get their first bounds. Default false.
    pub autoscalers_are_scoped: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TenantLimits {
    /// The highest bounds.min.
    #[schemars(range(min = 0, max = i32::MAX))]
    pub min: Option<i32>,
    /// The highest bounds.max.
    #[schemars(range(min = 0, max = i32::MAX))]
    pub max: Option<i32>,
    /// The strongest bounds.enforce, in the order None, Min, Both.
    pub enforce: Option<Enforce>,
    /// If false, a SizingPolicy cannot turn learning on.
    pub learn_from_nodes: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    /// The days on which it starts. Omitted: all.
    #[serde(default)]
    #[schemars(length(max = 7))]
    pub days: Vec<Day>,
    /// Its first minute by the wall clock, such as "08:00".
    #[schemars(regex(pattern = "^([01]?[0-9]|2[0-3]):[0-5][0-9]$"))]
    pub from: String,
    /// The first minute after it. One that is not after from is on the next day.
    #[schemars(regex(pattern = "^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$"))]
    pub to: String,
    /// An IANA zone such as Europe/Berlin. Default UTC.
    #[schemars(length(max = 64))]
    pub time_zone: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
pub enum Day {
    Mon,
    Tue,
    Wed,
    Thu,
    Fri,
    Sat,
    Sun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
pub enum Mode {
    Apply,
    Observe,
    Remove,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
pub enum Publish {
    Allocatable,
    Capacity,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Selector {
    /// Labels that the group itself must have.
    #[schemars(schema_with = "schema::labels")]
    pub match_labels: BTreeMap<String, String>,
    /// Requirements on the group's own labels.
    #[schemars(length(max = 64))]
    pub match_expressions: Option<Vec<LabelRequirement>>,
    /// Names of groups.
    #[schemars(schema_with = "schema::object_names")]
    pub names: Option<Vec<String>>,
    /// Namespaces, for a ClusterSizingPolicy. A SizingPolicy never reaches outside its own.
    #[schemars(schema_with = "schema::object_names")]
    pub namespaces: Option<Vec<String>>,
    /// Names of Clusters.
    #[schemars(schema_with = "schema::object_names")]
    pub cluster_names: Option<Vec<String>>,
    /// The labels of the group's Cluster. A group whose Cluster does not exist never matches.
    pub cluster_selector: Option<LabelSelector>,
    /// The ClusterClass of the group's Cluster.
    pub cluster_class: Option<ClassSelector>,
    /// Kinds of the group's infrastructure reference, as Kind or Kind.group.
    #[schemars(schema_with = "schema::qualified_kinds")]
    pub infrastructure_kinds: Option<Vec<String>>,
}

impl Selector {
    /// Where a policy has a selector's lists, as JSON pointers.
    pub const LISTS: [&str; 6] = [
        "/spec/selector/matchExpressions",
        "/spec/selector/names",
        "/spec/selector/namespaces",
        "/spec/selector/clusterNames",
        "/spec/selector/clusterSelector/matchExpressions",
        "/spec/selector/infrastructureKinds",
    ];

    /// A template that loops over nothing leaves a list blank, which YAML reads as null. That is an empty list too.
    pub fn fill_blank_lists(policy: &mut Value) {
        for pointer in Self::LISTS {
            if let Some(list @ Value::Null) = policy.pointer_mut(pointer) {
                *list = Value::Array(Vec::new());
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "(self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)",
    "message": "values must be given with In and NotIn, and left out with Exists and DoesNotExist",
}]))]
pub struct LabelRequirement {
    /// The label's key.
    #[schemars(schema_with = "schema::label_key")]
    pub key: String,
    /// How the label relates to the values.
    pub operator: Operator,
    /// The values, for In and NotIn.
    #[serde(default)]
    #[schemars(schema_with = "schema::label_values")]
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct LabelSelector {
    /// Labels that it must have.
    #[schemars(schema_with = "schema::labels")]
    pub match_labels: BTreeMap<String, String>,
    /// Requirements on its labels.
    #[schemars(length(max = 64))]
    pub match_expressions: Option<Vec<LabelRequirement>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct ClassSelector {
    /// The ClusterClass's name.
    #[schemars(length(min = 1, max = 253))]
    pub name: String,
    /// The ClusterClass's namespace. Omitted: any.
    #[schemars(length(min = 1, max = 63))]
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": "!has(self.min) || !has(self.max) || self.min <= self.max",
    "message": "min must not be greater than max",
}]))]
pub struct Bounds {
    /// The fewest nodes. 0 lets the group scale from zero.
    #[schemars(range(min = 0, max = i32::MAX))]
    pub min: Option<i32>,
    /// The most nodes.
    #[schemars(range(min = 0, max = i32::MAX))]
    pub max: Option<i32>,
    /// None (the default) never changes replicas. Min raises them to min, and Both also lowers them to max, once per pair of bounds.
    pub enforce: Option<Enforce>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema, strum::Display,
)]
pub enum Enforce {
    None,
    Min,
    Both,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct NodeOverrides {
    /// The node's capacity, by resource. Zero cancels a resource that another source gives.
    #[schemars(schema_with = "schema::resources")]
    pub capacity: BTreeMap<String, Quantity>,
    /// What is not available to pods, by resource. It replaces all derived deductions for that resource.
    #[schemars(schema_with = "schema::resources")]
    pub reserved: BTreeMap<String, Quantity>,
    /// Labels that the node will have.
    #[schemars(schema_with = "schema::labels")]
    pub labels: BTreeMap<String, String>,
    /// Taints that the node will have.
    #[schemars(length(max = 64))]
    pub taints: Vec<Taint>,
    /// Keys of start-up taints, which stay out of the forecast.
    #[schemars(schema_with = "schema::label_keys")]
    pub ignore_taints: Vec<String>,
    /// More label keys that carry the node's zone, such as a CSI driver's.
    #[schemars(schema_with = "schema::label_keys")]
    pub zone_labels: Vec<String>,
    /// The most volumes that each CSI driver can attach.
    #[schemars(schema_with = "schema::volume_limits")]
    pub csi_drivers: BTreeMap<String, i32>,
    /// The DRA driver that offers the node's GPUs. It is published in place of the GPU's resource name.
    #[schemars(schema_with = "schema::driver_name")]
    pub dra_driver: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Taint {
    /// The taint's key.
    #[schemars(schema_with = "schema::label_key")]
    pub key: String,
    /// The taint's value.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(schema_with = "schema::label_value")]
    pub value: String,
    /// What happens to pods that do not tolerate it.
    pub effect: Effect,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::Display,
    strum::EnumString,
)]
pub enum Effect {
    NoExecute,
    NoSchedule,
    PreferNoSchedule,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AutoscalerOptions {
    /// A node used less than this may be removed.
    #[schemars(schema_with = "schema::ratio")]
    pub scale_down_utilization_threshold: Option<String>,
    /// The share of its GPUs below which a node may be removed.
    #[schemars(schema_with = "schema::ratio")]
    pub scale_down_gpu_utilization_threshold: Option<String>,
    /// How long a node must be unneeded before it is removed.
    #[schemars(schema_with = "schema::duration")]
    pub scale_down_unneeded_time: Option<String>,
    /// How long a node that is not Ready must be unneeded before it is removed.
    #[schemars(schema_with = "schema::duration")]
    pub scale_down_unready_time: Option<String>,
    /// How long the autoscaler waits for a node to register.
    #[schemars(schema_with = "schema::duration")]
    pub max_node_provision_time: Option<String>,
    /// How long it waits for a registered node to become Ready. Read from autoscaler 1.35.
    #[schemars(schema_with = "schema::duration")]
    pub max_node_startup_time: Option<String>,
}
