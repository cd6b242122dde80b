//! What the autoscaler says of itself in its status ConfigMap.
//!
//! Its words change between releases, so they are quoted, and as little as possible is parsed.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::model::json::Json;
use crate::model::{GroupKey, ObjectKey};

const LAST_UPDATED: &str = "cluster-autoscaler.kubernetes.io/last-updated";

#[derive(Clone)]
pub struct AutoscalerStatus {
    pub config_map: ObjectKey,
    /// It is rewritten in every loop.
    pub heartbeat: Timestamp,
    pub is_initializing: bool,
    /// It is `None` before release 1.30, whose status is not YAML.
    pub is_healthy: Option<bool>,
    /// The keys are `Kind/namespace/name`.
    groups: BTreeMap<String, GroupStatus>,
}

#[derive(Clone)]
pub struct GroupStatus {
    /// The error after which the autoscaler leaves the group alone.
    pub backoff: Option<String>,
    /// Whether that error is more than a timeout, and so names its own cause.
    pub has_provider_error: bool,
    pub is_unhealthy: bool,
    pub scale_down_candidates: i64,
}

impl AutoscalerStatus {
    /// Returns `None` for any other ConfigMap.
    pub fn read(config_map: &ConfigMap) -> Option<Self> {
        let text = config_map.data.as_ref()?.get("status")?;
        let status: Value = serde_saphyr::from_str(text).unwrap_or_default();
        let metadata = &config_map.metadata;
        let heartbeat = match go_time(status.text("time")) {
            Some(time) => time,
            None => go_time(metadata.annotations.as_ref()?.get(LAST_UPDATED)?)?,
        };
        let mut groups = BTreeMap::new();
        for group in status.list("nodeGroups") {
            groups.insert(group.text("name").to_owned(), GroupStatus::read(group));
        }
        Some(Self {
            config_map: ObjectKey::new(metadata.namespace.as_deref()?, metadata.name.as_deref()?),
            heartbeat,
            is_initializing: status["autoscalerStatus"] == "Initializing",
            is_healthy: status
                .at("clusterWide.health.status")
                .as_str()
                .map(|health| health != "Unhealthy"),
            groups,
        })
    }

    pub fn title(&self) -> String {
        format!("ConfigMap {}", self.config_map)
    }

    pub fn group(&self, key: &GroupKey) -> Option<&GroupStatus> {
        self.groups
            .get(&format!("{}/{}", key.kind.name(), key.object))
    }
}

impl GroupStatus {
    fn read(group: &Value) -> Self {
        let mut backoff = None;
        if group.text("scaleUp.status") == "Backoff" {
            backoff = Some(group.text("scaleUp.backoffInfo.errorMessage").into());
        }
        Self {
            backoff,
            has_provider_error: !["", "timeout"]
                .contains(&group.text("scaleUp.backoffInfo.errorCode")),
            is_unhealthy: group.text("health.status") == "Unhealthy",
            scale_down_candidates: group.at("scaleDown.candidates").as_i64().unwrap_or(0),
        }
    }
}

/// Reads a time in RFC 3339, or as Go prints one: `2027-01-04 08:00:00.5 +0000 UTC`.
fn go_time(text: &str) -> Option<Timestamp> {
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    let mut parts = text.split(' ');
    let date = parts.next()?;
    let time = parts.next()?;
    let offset = parts.next()?;
    format!("{date}T{time}{offset}").parse().ok()
}
