//! What the autoscaler says of itself: its status ConfigMap, and its Events on pods.
//!
//! Its words change between releases, so they are quoted, and as little as possible is parsed.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{ConfigMap, Event};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::model::json::Json;
use crate::model::{GroupKey, ObjectKey};

#[derive(Clone)]
pub struct AutoscalerStatus {
    pub config_map: ObjectKey,
    /// It is rewritten in every loop.
    pub heartbeat: Timestamp,
    pub is_initializing: bool,
    /// None before release 1.30, whose status is not YAML.
    pub is_healthy: Option<bool>,
    /// By `Kind/namespace/name`.
    groups: BTreeMap<String, GroupStatus>,
}

#[derive(Clone)]
pub struct GroupStatus {
    /// The error after which the autoscaler leaves the group alone.
    pub backoff: Option<String>,
    pub is_unhealthy: bool,
    pub scale_down_candidates: i64,
}

impl AutoscalerStatus {
    /// None for any other ConfigMap.
    pub fn read(config_map: &ConfigMap) -> Option<Self> {
        let text = config_map.data.as_ref()?.get("status")?;
        let status: Value = serde_saphyr::from_str(text).unwrap_or_default();
        let metadata = &config_map.metadata;
        let annotated = metadata
            .annotations
            .as_ref()
            .and_then(|it| it.get("cluster-autoscaler.kubernetes.io/last-updated"));
        let group = |group: &Value| GroupStatus {
            backoff: (group.text("scaleUp.status") == "Backoff")
                .then(|| group.text("scaleUp.backoffInfo.errorMessage").into()),
            is_unhealthy: group.text("health.status") == "Unhealthy",
            scale_down_candidates: group.at("scaleDown.candidates").as_i64().unwrap_or(0),
        };
        Some(Self {
            config_map: ObjectKey::new(metadata.namespace.as_deref()?, metadata.name.as_deref()?),
            heartbeat: go_time(status.text("time")).or_else(|| go_time(annotated?))?,
            is_initializing: status["autoscalerStatus"] == "Initializing",
            is_healthy: status
                .at("clusterWide.health.status")
                .as_str()
                .map(|health| health != "Unhealthy"),
            groups: status
                .list("nodeGroups")
                .iter()
                .map(|it| (it.text("name").to_owned(), group(it)))
                .collect(),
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

/// As Go prints one: `2027-01-04 08:00:00.5 +0000 UTC`.
fn go_time(text: &str) -> Option<Timestamp> {
    text.parse().ok().or_else(|| {
        let mut parts = text.split(' ');
        format!("{}T{}{}", parts.next()?, parts.next()?, parts.next()?)
            .parse()
            .ok()
    })
}

/// The autoscaler's decision about a pod.
pub struct ScaleUpEvent {
    pub time: Timestamp,
    pub has_triggered: bool,
    pub message: String,
}

impl ScaleUpEvent {
    /// With its pod. None for any other Event.
    pub fn read(event: Event) -> Option<(ObjectKey, Self)> {
        let has_triggered = match event.reason.as_deref()? {
            "TriggeredScaleUp" => true,
            "NotTriggerScaleUp" => false,
            _ => return None,
        };
        let times = [
            event.last_timestamp.map(|time| time.0),
            event
                .series
                .and_then(|series| series.last_observed_time)
                .map(|time| time.0),
            event.event_time.map(|time| time.0),
            event.metadata.creation_timestamp.map(|time| time.0),
        ];
        let pod = ObjectKey::new(
            event.involved_object.namespace.as_deref()?,
            event.involved_object.name.as_deref()?,
        );
        Some((
            pod,
            Self {
                time: times.into_iter().flatten().next()?,
                has_triggered,
                message: event.message.unwrap_or_default(),
            },
        ))
    }
}
