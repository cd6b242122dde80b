//! The status of the four configuration Kinds.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use serde_json::Value;

use super::schema;

/// Whether nodecast can use this object.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ConfigStatus {
    /// The generation that this status describes.
    pub observed_generation: i64,
    /// Ready, and why not.
    #[schemars(schema_with = "schema::conditions")]
    pub conditions: Vec<Condition>,
}

/// Whether nodecast can use this policy, and what it selects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PolicyStatus {
    #[serde(flatten)]
    pub common: ConfigStatus,
    /// How many node groups the policy selects.
    pub selected_groups: i64,
    /// How many of those are Ready.
    pub ready_groups: i64,
    /// With activeDuring: whether one of its windows is open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active: Option<bool>,
    /// With activeDuring: when that next changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<schema::DateTime>")]
    pub next_transition_time: Option<Time>,
    /// Where several installs split a fleet, each one's share of the counts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub installs: Vec<InstallCount>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InstallCount {
    /// The namespace and name of the install's Lease.
    pub name: String,
    /// How many of that install's groups the policy selects.
    pub selected_groups: i64,
    /// How many of those are Ready.
    pub ready_groups: i64,
}

/// The API server keeps whole seconds; anything finer would look like a change when it is read back.
pub fn whole_seconds(time: Timestamp) -> Time {
    Time(Timestamp::from_second(time.as_second()).unwrap_or(time))
}

/// What a status says, apart from when it came to say so.
pub fn without_times(status: &Value) -> Value {
    let mut status = status.clone();
    let conditions = status
        .get_mut("conditions")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten();
    conditions
        .filter_map(Value::as_object_mut)
        .for_each(|condition| drop(condition.remove("lastTransitionTime")));
    status
}
