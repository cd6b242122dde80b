//! The workloads that make pods, as far as they show why a pod is missing or larger than it was meant.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Event;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;

use super::error::ObjectError;
use super::parse::parse;
use super::pods::SlimMetadata;
use crate::autoscaler::last_seen;
use crate::autoscaler::scheduler::Pod;
use crate::model::{GroupKind, ObjectKey};

/// A controller gives this reason to the Event about a pod that the API server refuses.
pub const FAILED_CREATE: &str = "FailedCreate";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumIter,
    strum::EnumString,
    strum::IntoStaticStr,
)]
pub enum ControllerKind {
    Deployment,
    StatefulSet,
    DaemonSet,
    ReplicaSet,
    CronJob,
    Job,
    ReplicationController,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ControllerKey {
    pub kind: ControllerKind,
    pub object: ObjectKey,
}

pub struct PodController {
    /// A Deployment owns its ReplicaSets, and a CronJob its Jobs.
    pub owner: Option<ControllerKey>,
    pub wanted: i64,
    /// By its status, it has this many pods.
    pub current: i64,
    pub is_suspended: bool,
    /// Its condition `ReplicaFailure` says this.
    pub refusal: Option<CreationFailure>,
    /// These are the names of its template's containers. There are none if it has no template.
    containers: Vec<String>,
}

/// The API server's words on a pod that it would not create.
#[derive(Clone)]
pub struct CreationFailure {
    pub time: Option<Timestamp>,
    pub message: String,
}

#[derive(Default)]
pub struct PodControllers {
    pub all: BTreeMap<ControllerKey, PodController>,
    /// This is each controller's latest Event on a refusal.
    pub events: BTreeMap<ControllerKey, CreationFailure>,
}

impl ControllerKind {
    pub fn group_kind(self) -> GroupKind {
        let group = match self {
            Self::CronJob | Self::Job => "batch",
            Self::ReplicationController => "",
            _ => "apps",
        };
        GroupKind::new(group, self.into())
    }

    pub fn short_name(self) -> &'static str {
        match self {
            Self::Deployment => "deploy",
            Self::StatefulSet => "sts",
            Self::DaemonSet => "ds",
            Self::ReplicaSet => "rs",
            Self::CronJob => "cj",
            Self::Job => "job",
            Self::ReplicationController => "rc",
        }
    }
}

impl ControllerKey {
    fn named(kind: &str, namespace: &str, name: &str) -> Option<Self> {
        Some(Self {
            kind: kind.parse().ok()?,
            object: ObjectKey::new(namespace, name),
        })
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.kind, self.object)
    }
}

impl PodControllers {
    /// An object of any other Kind is passed over.
    pub(super) fn add(&mut self, kind: &GroupKind, text: &str) -> Result<(), ObjectError> {
        let own = kind.kind().parse::<ControllerKind>().ok();
        let Some(own) = own.filter(|own| own.group_kind() == *kind) else {
            return Ok(());
        };
        let stored: Stored = parse(text)?;
        let object = stored.metadata.key();
        self.all.insert(
            ControllerKey { kind: own, object },
            stored.into_controller(own),
        );
        Ok(())
    }

    pub(super) fn add_event(&mut self, event: &Event) {
        let about = &event.involved_object;
        let [kind, namespace, name] = [&about.kind, &about.namespace, &about.name]
            .map(|part| part.as_deref().unwrap_or_default());
        let time = last_seen(event);
        if event.reason.as_deref() == Some(FAILED_CREATE)
            && let Some(key) = ControllerKey::named(kind, namespace, name)
            && self.events.get(&key).is_none_or(|known| known.time <= time)
        {
            let message = event.message.clone().unwrap_or_default();
            self.events.insert(key, CreationFailure { time, message });
        }
    }

    /// Lists the pod's controller, and then that one's owner.
    pub fn above(&self, pod: &Pod) -> Vec<ControllerKey> {
        let Some(own) = &pod.controller else {
            return Vec::new();
        };
        let Some(own) = ControllerKey::named(&own.kind, &pod.namespace, &own.name) else {
            return Vec::new();
        };
        let owner = match self.all.get(&own) {
            Some(PodController {
                owner: Some(owner), ..
            }) => Some(owner.clone()),
            _ => pod
                .owner()
                .and_then(|it| ControllerKey::named(&it.kind, &pod.namespace, &it.key.name)),
        };
        let mut keys = vec![own];
        keys.extend(owner);
        keys.dedup();
        keys
    }

    /// Marks the pod's containers that its controller's template does not have.
    pub(super) fn mark_injected(&self, pod: &mut Pod) {
        let above = self.above(pod);
        let mut controllers = above.iter().filter_map(|key| self.all.get(key));
        if let Some(controller) = controllers.find(|it| !it.containers.is_empty()) {
            for container in &mut pod.containers {
                container.is_injected = !controller.containers.contains(&container.name);
            }
        }
    }
}

#[derive(Deserialize)]
struct Stored {
    metadata: SlimMetadata,
    spec: Option<Spec>,
    status: Option<Status>,
}

#[derive(Default, Deserialize)]
struct Spec {
    replicas: Option<i64>,
    parallelism: Option<i64>,
    completions: Option<i64>,
    suspend: Option<bool>,
    template: Option<Template>,
}

#[derive(Deserialize)]
struct Template {
    spec: Option<Containers>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Containers {
    containers: Option<Vec<Named>>,
    init_containers: Option<Vec<Named>>,
}

#[derive(Deserialize)]
struct Named {
    name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    replicas: Option<i64>,
    succeeded: Option<i64>,
    /// A Job has a count here, and a CronJob a list.
    active: Option<serde_json::Value>,
    desired_number_scheduled: Option<i64>,
    current_number_scheduled: Option<i64>,
    conditions: Option<Vec<Condition>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Condition {
    r#type: Option<String>,
    status: Option<String>,
    message: Option<String>,
    last_transition_time: Option<Time>,
}

impl Status {
    fn holding(&self, name: &str) -> Option<&Condition> {
        let mut conditions = self.conditions.iter().flatten();
        conditions
            .find(|it| it.r#type.as_deref() == Some(name) && it.status.as_deref() == Some("True"))
    }
}

impl Stored {
    fn into_controller(self, kind: ControllerKind) -> PodController {
        let spec = self.spec.unwrap_or_default();
        let status = self.status.unwrap_or_default();
        let (wanted, current) = match kind {
            ControllerKind::CronJob => (0, None),
            ControllerKind::Job => {
                let active = status.active.as_ref().and_then(|count| count.as_i64());
                (wanted_by_job(&spec, &status), active)
            }
            ControllerKind::DaemonSet => (
                status.desired_number_scheduled.unwrap_or(0),
                status.current_number_scheduled,
            ),
            _ => (spec.replicas.unwrap_or(1), status.replicas),
        };
        let refusal = status
            .holding("ReplicaFailure")
            .map(|condition| CreationFailure {
                time: condition.last_transition_time.as_ref().map(|time| time.0),
                message: condition.message.clone().unwrap_or_default(),
            });
        let template = spec.template.and_then(|it| it.spec).unwrap_or_default();
        let containers = [template.containers, template.init_containers];
        let namespace = self.metadata.key().namespace;
        let mut owners = self.metadata.owner_references.iter().flatten();
        PodController {
            owner: owners.find_map(|it| ControllerKey::named(&it.kind, &namespace, &it.name)),
            wanted: if self.metadata.deletion_timestamp.is_some() {
                0
            } else {
                wanted
            },
            current: current.unwrap_or(0),
            is_suspended: spec.suspend == Some(true),
            refusal,
            containers: containers
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(|it| it.name)
                .collect(),
        }
    }
}

/// A Job without `completions` makes no more pods once one has succeeded.
fn wanted_by_job(spec: &Spec, status: &Status) -> i64 {
    let succeeded = status.succeeded.unwrap_or(0);
    let has_ended = status
        .holding("Complete")
        .or(status.holding("Failed"))
        .is_some();
    let parallelism = spec.parallelism.unwrap_or(1);
    match spec.completions {
        _ if has_ended => 0,
        Some(completions) => parallelism.min(completions.saturating_sub(succeeded)),
        None if succeeded > 0 => 0,
        None => parallelism,
    }
}
