//! What the autoscaler says of itself: its status ConfigMap, and its Events.
//!
//! Its words change between releases, so they are quoted, and as little as possible is parsed.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;

use k8s_openapi::api::core::v1::{ConfigMap, Event};
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::model::json::Json;
use crate::model::{GroupKey, ObjectKey};

const EVENT_SOURCE: &str = "cluster-autoscaler";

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

/// The Events that the autoscaler has written.
#[derive(Default)]
pub struct AutoscalerEvents {
    /// Its latest decision about each pod.
    pub on_pods: HashMap<ObjectKey, AutoscalerEvent>,
    /// Its latest failure to remove each Node.
    pub failed_removals: HashMap<String, AutoscalerEvent>,
    /// When it last wrote one, whatever that was about.
    pub latest: Option<Timestamp>,
}

pub struct AutoscalerEvent {
    pub time: Timestamp,
    pub reason: EventReason,
    pub message: String,
}

/// Within one second, a refusal follows the scale-up that it tells of, hence the order.
#[derive(Clone, Copy, PartialEq, PartialOrd, strum::EnumString)]
pub enum EventReason {
    TriggeredScaleUp,
    NotTriggerScaleUp,
    ScaleDownFailed,
}

impl AutoscalerEvents {
    /// Whether an Event's text may be one of the autoscaler's, which is cheaper than decoding it.
    pub fn may_include(text: &str) -> bool {
        ["ScaleUp", "ScaleDown", EVENT_SOURCE]
            .iter()
            .any(|word| text.contains(word))
    }

    /// Any other component's Event is passed over.
    pub fn add(&mut self, event: Event) {
        let Some(time) = last_seen(&event) else {
            return;
        };
        let reason = event.reason.as_deref().and_then(|it| it.parse().ok());
        let source = event.source.and_then(|source| source.component);
        if reason.is_some() || source.as_deref() == Some(EVENT_SOURCE) {
            self.latest = self.latest.max(Some(time));
        }
        let (Some(reason), Some(name)) = (reason, event.involved_object.name) else {
            return;
        };
        let read = AutoscalerEvent {
            time,
            reason,
            message: event.message.unwrap_or_default(),
        };
        if reason == EventReason::ScaleDownFailed {
            if event.involved_object.kind.as_deref() == Some("Node") {
                keep_latest(&mut self.failed_removals, name, read);
            }
        } else if let Some(namespace) = &event.involved_object.namespace {
            keep_latest(&mut self.on_pods, ObjectKey::new(namespace, &name), read);
        }
    }
}

fn last_seen(event: &Event) -> Option<Timestamp> {
    let series = event.series.as_ref();
    let times = [
        event.last_timestamp.as_ref().map(|time| time.0),
        series.and_then(|it| Some(it.last_observed_time.as_ref()?.0)),
        event.event_time.as_ref().map(|time| time.0),
        event.first_timestamp.as_ref().map(|time| time.0),
        event
            .metadata
            .creation_timestamp
            .as_ref()
            .map(|time| time.0),
    ];
    times.into_iter().flatten().next()
}

fn keep_latest<K: Hash + Eq>(all: &mut HashMap<K, AutoscalerEvent>, key: K, new: AutoscalerEvent) {
    let known = all.get(&key);
    if known.is_none_or(|known| (known.time, known.reason) <= (new.time, new.reason)) {
        all.insert(key, new);
    }
}
