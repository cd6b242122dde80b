//! What the autoscaler says in its Events.
//!
//! Their words change between releases, so they are quoted, and little more than the reason is parsed.

use std::collections::HashMap;
use std::hash::Hash;

use k8s_openapi::api::core::v1::Event;
use k8s_openapi::jiff::Timestamp;

use crate::model::{GroupKey, NodeGroupKind, ObjectKey};

const EVENT_SOURCE: &str = "cluster-autoscaler";

/// The Events that the autoscaler has written.
#[derive(Default)]
pub struct AutoscalerEvents {
    /// Its latest decision about each pod.
    pub on_pods: HashMap<ObjectKey, AutoscalerEvent>,
    /// The groups that it has grown for each pod.
    pub scale_ups: HashMap<ObjectKey, Vec<ScaleUp>>,
    /// Its latest Warning about each group.
    pub warnings: HashMap<GroupKey, AutoscalerEvent>,
    /// Its latest failure to remove each Node.
    pub failed_removals: HashMap<String, AutoscalerEvent>,
    /// When it last wrote one, whatever that was about.
    pub latest: Option<Timestamp>,
}

/// The autoscaler has raised a group's replicas to this size, once or several times.
pub struct ScaleUp {
    pub group: GroupKey,
    pub size: i64,
    pub first: Timestamp,
    pub last: Timestamp,
    pub count: i32,
}

#[derive(Clone)]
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
    /// These two stand for the Warnings that name a group. Only a timeout gives no cause.
    #[strum(disabled)]
    GroupTimedOut,
    #[strum(disabled)]
    GroupFailed,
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
        let source = event.source.as_ref().and_then(|it| it.component.as_deref());
        if reason.is_none() && source != Some(EVENT_SOURCE) {
            return;
        }
        self.latest = self.latest.max(Some(time));
        match reason {
            Some(EventReason::TriggeredScaleUp) => self.add_scale_ups(&event, time),
            None if event.type_.as_deref() == Some("Warning") => self.add_warning(&event, time),
            _ => {}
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

    /// The message lists each group as in `{MachineDeployment/fleet/web 0->1 (max: 5)}`.
    fn add_scale_ups(&mut self, event: &Event, last: Timestamp) {
        let pod = &event.involved_object;
        let (Some(namespace), Some(name)) = (&pod.namespace, &pod.name) else {
            return;
        };
        let series = event.series.as_ref().and_then(|series| series.count);
        for part in event.message.as_deref().unwrap_or_default().split('{') {
            let mut words = part.split(' ');
            if let Some(group) = words.next().and_then(group_named)
                && let Some((_, size)) = words.next().and_then(|step| step.split_once("->"))
                && let Ok(size) = size.parse()
            {
                let of_pod = self.scale_ups.entry(ObjectKey::new(namespace, name));
                of_pod.or_default().push(ScaleUp {
                    group,
                    size,
                    first: event.first_timestamp.as_ref().map_or(last, |time| time.0),
                    last,
                    count: event.count.or(series).unwrap_or(1),
                });
            }
        }
    }

    fn add_warning(&mut self, event: &Event, time: Timestamp) {
        let message = event.message.as_deref().unwrap_or_default();
        if let Some(group) = message.split([' ', ':', ',']).find_map(group_named) {
            let reason = match event.reason.as_deref() {
                Some("ScaleUpTimedOut") => EventReason::GroupTimedOut,
                _ => EventReason::GroupFailed,
            };
            let warning = AutoscalerEvent {
                time,
                reason,
                message: message.into(),
            };
            keep_latest(&mut self.warnings, group, warning);
        }
    }
}

/// The autoscaler names a group as `Kind/namespace/name`.
fn group_named(word: &str) -> Option<GroupKey> {
    let (kind, key) = word.split_once('/')?;
    let (namespace, name) = key.split_once('/')?;
    Some(GroupKey {
        kind: NodeGroupKind::named(kind)?,
        object: ObjectKey::new(namespace, name),
    })
}

pub fn last_seen(event: &Event) -> Option<Timestamp> {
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
