//! What the autoscaler says in its Events.
//!
//! Their words change between releases, so they are quoted, and only the reason is parsed.

use std::collections::HashMap;
use std::hash::Hash;

use k8s_openapi::api::core::v1::Event;
use k8s_openapi::jiff::Timestamp;

use crate::model::ObjectKey;

const EVENT_SOURCE: &str = "cluster-autoscaler";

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
