//! What is kept of a workload cluster, and what could not be read.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use k8s_openapi::api::core::v1::Event;
use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

use super::Gap;
use super::controllers::PodControllers;
use crate::autoscaler::scheduler::{Pod, Workload};
use crate::autoscaler::{
    Autoscaler, AutoscalerEvent, AutoscalerEvents, AutoscalerStatus, Rbac, ScaleUp, last_seen,
};
use crate::model::{Gravity, ObjectKey, Possibility, Symptom};

pub(super) const CLAIM: &str = "PersistentVolumeClaim";

#[derive(Default)]
pub struct WorkloadCluster {
    pub workload: Workload,
    pub(super) is_dump: bool,
    /// When the dump was made, if it shows that.
    pub(super) taken: Option<Timestamp>,
    pub controllers: PodControllers,
    pub autoscalers: Vec<Autoscaler>,
    pub rbac: Rbac,
    pub statuses: BTreeMap<ObjectKey, AutoscalerStatus>,
    pub events: AutoscalerEvents,
    /// For each PersistentVolumeClaim, this is its latest Warning, or else its latest Event.
    pub claim_events: BTreeMap<ObjectKey, Symptom>,
    pub unread: Vec<Unread>,
    pub gaps: BTreeSet<Gap>,
}

/// Something that a command did without.
#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Unread {
    pub what: String,
    pub cannot_rule_out: Possibility,
}

impl WorkloadCluster {
    /// An Event that is older than the pod is about an earlier one of its name.
    pub fn event_on(&self, pod: &Pod) -> Option<&AutoscalerEvent> {
        self.events
            .on_pods
            .get(&pod.key())
            .filter(|event| pod.created.is_none_or(|created| event.time >= created))
    }

    /// Lists the scale-ups that the pod has triggered, if it is unschedulable.
    pub fn scale_ups_for(&self, pod: &Pod) -> impl Iterator<Item = &ScaleUp> + use<'_> {
        let created = pod.created;
        let all = pod
            .unschedulable
            .as_ref()
            .and(self.events.scale_ups.get(&pod.key()));
        all.into_iter()
            .flatten()
            .filter(move |scale_up| Some(scale_up.first) >= created)
    }

    /// An Event about anything but a claim is passed over.
    pub(super) fn add_claim_event(&mut self, event: &Event) {
        let about = &event.involved_object;
        let (Some(CLAIM), Some(namespace), Some(name)) =
            (about.kind.as_deref(), &about.namespace, &about.name)
        else {
            return;
        };
        let is_warning = event.type_.as_deref() == Some("Warning");
        let new = Symptom {
            source: format!("the Event {}", event.reason.as_deref().unwrap_or_default()),
            words: event.message.clone().unwrap_or_default(),
            since: last_seen(event),
            gravity: if is_warning {
                Gravity::Unusual
            } else {
                Gravity::Waiting
            },
        };
        let key = ObjectKey::new(namespace, name);
        let known = self.claim_events.get(&key);
        if known
            .is_none_or(|it| (new.gravity, Reverse(new.since)) <= (it.gravity, Reverse(it.since)))
        {
            self.claim_events.insert(key, new);
        }
    }

    /// To be called once every object is in. Of two DaemonSets of one name, the later counts.
    pub(super) fn finish(&mut self) {
        let mut lists =
            [&mut self.workload.pending, &mut self.workload.running].map(std::mem::take);
        for pods in lists.iter_mut().chain([&mut self.workload.daemon_sets]) {
            keep_latest(pods);
        }
        lists
            .iter_mut()
            .flatten()
            .for_each(|pod| self.workload.admit(pod));
        [self.workload.pending, self.workload.running] = lists;
        for pod in &mut self.workload.pending {
            self.controllers.mark_injected(Rc::make_mut(pod));
        }
    }
}

fn keep_latest(pods: &mut Vec<Rc<Pod>>) {
    pods.reverse();
    pods.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
    pods.dedup_by(|a, b| (&a.namespace, &a.name) == (&b.namespace, &b.name));
}
