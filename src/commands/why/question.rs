//! Which pods `why` is asked about.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::ignored;
use super::not_created::{self, NotCreated};
use crate::autoscaler::scheduler::Pod;
use crate::commands::observed::ObservedCluster;
use crate::model::ObjectKey;
use crate::model::text::{first_few, joined};
use crate::snapshot::InputError;
use crate::snapshot::workload::{ControllerKey, ControllerKind, WorkloadCluster};

pub enum Question {
    /// These are all the pods and workloads that something holds up.
    HeldUp,
    Pods(Vec<Rc<Pod>>),
    PodsOf(ControllerKey),
}

/// A pod or a workload, as someone has named it.
#[derive(Clone)]
pub struct PodName {
    pub namespace: Option<String>,
    /// It is `None` for a Pod.
    pub kind: Option<ControllerKind>,
    /// This is the first of two words, which may also name a pod's namespace, as in `jobs/train`.
    pub word_for_kind: Option<String>,
    pub name: String,
}

/// Why a name does not lead to one pending pod, or to one workload.
#[derive(Debug, thiserror::Error)]
pub enum PodNameError {
    #[error("{title} is in several namespaces. Name one of: {}", joined(.choices, ", "))]
    Ambiguous { title: String, choices: Vec<String> },
    #[error(
        "Pod {pod} already has the node {node}. If it does not start, see kubectl describe pod \
         -n {} {}", .pod.namespace, .pod.name
    )]
    Scheduled { pod: ObjectKey, node: String },
    #[error(
        "no pending Pod {name} was found in the workload cluster. For {title}, write {spelling}"
    )]
    NotAPod {
        name: String,
        title: String,
        spelling: String,
    },
    #[error(
        "no {title} was found, but nodecast cannot tell whether there is one without {unseen}{}",
        also_pending(.pending)
    )]
    Unseen {
        title: String,
        unseen: String,
        pending: Vec<ObjectKey>,
    },
    #[error("no {title} was found in the workload cluster. No pod is pending")]
    NonePending { title: String },
    #[error(
        "no {title} was found in the workload cluster. These are pending: {}",
        first_few(.pending)
    )]
    NotFound {
        title: String,
        pending: Vec<ObjectKey>,
    },
}

impl From<PodNameError> for InputError {
    fn from(error: PodNameError) -> Self {
        Self::Unusable(error.to_string())
    }
}

impl Question {
    pub(super) fn pods(&self, observed: &ObservedCluster) -> Vec<Rc<Pod>> {
        let cluster = &observed.workload_cluster;
        let mut pods = match self {
            Self::Pods(pods) => return pods.clone(),
            _ => cluster.workload.pending.clone(),
        };
        pods.retain(|pod| match self {
            Self::PodsOf(key) => cluster.controllers.above(pod).contains(key),
            _ => is_refused_or_gated(pod) || ignored::is_passed_over_by_schedulers(observed, pod),
        });
        pods
    }

    pub(super) fn not_created(&self, observed: &ObservedCluster) -> Vec<NotCreated> {
        match self {
            Self::HeldUp => not_created::all(observed),
            Self::Pods(_) => Vec::new(),
            Self::PodsOf(key) => Vec::from_iter(not_created::of(observed, key)),
        }
    }
}

fn is_refused_or_gated(pod: &Pod) -> bool {
    pod.unschedulable.is_some() || !pod.gates.is_empty()
}

impl PodName {
    pub(super) fn find(&self, cluster: &WorkloadCluster) -> Result<Question, PodNameError> {
        let Some(kind) = self.kind else {
            return self.find_pod(cluster);
        };
        let as_pod = Self {
            namespace: self.word_for_kind.clone(),
            kind: None,
            ..self.clone()
        };
        if as_pod.namespace.is_some()
            && let Ok(question) = as_pod.find_pod(cluster)
        {
            return Ok(question);
        }
        let title = format!("{kind} {}", self.name);
        let mut found = self.controllers(cluster);
        found.retain(|key| key.kind == kind);
        match &found[..] {
            [only] => Ok(Question::PodsOf(only.clone())),
            [] => Err(not_found(title, Some(kind), cluster)),
            several => Err(PodNameError::Ambiguous {
                title,
                choices: several.iter().map(spelling).collect(),
            }),
        }
    }

    fn is_of(&self, namespace: &str, name: &str) -> bool {
        name == self.name && self.namespace.as_ref().is_none_or(|it| it == namespace)
    }

    /// A workload that was not read is still known by its pods and by what it owns.
    fn controllers(&self, cluster: &WorkloadCluster) -> Vec<ControllerKey> {
        let mut keys = BTreeSet::new();
        for (key, controller) in &cluster.controllers.all {
            keys.insert(key.clone());
            keys.extend(controller.owner.clone());
        }
        let workload = &cluster.workload;
        for pod in workload.pending.iter().chain(&workload.running) {
            keys.extend(cluster.controllers.above(pod));
        }
        keys.retain(|key| self.is_of(&key.object.namespace, &key.object.name));
        Vec::from_iter(keys)
    }

    fn find_pod(&self, cluster: &WorkloadCluster) -> Result<Question, PodNameError> {
        let workload = &cluster.workload;
        let name = &self.name;
        let mut found = workload.pending.clone();
        found.retain(|pod| self.is_of(&pod.namespace, &pod.name));
        if found.len() > 1 {
            return Err(PodNameError::Ambiguous {
                title: format!("Pod {name}"),
                choices: found.iter().map(|pod| pod.key().to_string()).collect(),
            });
        }
        if !found.is_empty() {
            return Ok(Question::Pods(found));
        }
        if let Some(pod) = workload
            .running
            .iter()
            .find(|pod| self.is_of(&pod.namespace, &pod.name))
            && let Some(node) = &pod.node_name
        {
            return Err(PodNameError::Scheduled {
                pod: pod.key(),
                node: node.clone(),
            });
        }
        if let Some(key) = self.controllers(cluster).first() {
            return Err(PodNameError::NotAPod {
                name: name.clone(),
                title: key.title(),
                spelling: spelling(key),
            });
        }
        Err(not_found(format!("pending Pod {name}"), None, cluster))
    }

    /// In kubectl, `-n` would name the pod's namespace. This sentence has the spelling for that.
    pub(super) fn hint_for_namespace(&self, namespace: &str) -> Option<String> {
        if self.namespace.is_some() {
            return None;
        }
        Some(format!(
            "-n names a namespace of the management cluster. For one of the workload cluster, \
             leave it out and write {namespace}/{}",
            self.without_namespace()
        ))
    }

    pub(super) fn without_namespace(&self) -> String {
        match self.kind {
            Some(kind) => format!("{}/{}", kind.short_name(), self.name),
            None => self.name.to_string(),
        }
    }
}

fn spelling(key: &ControllerKey) -> String {
    let ObjectKey { namespace, name } = &key.object;
    format!("{namespace}/{}/{name}", key.kind.short_name())
}

fn also_pending(pending: &[ObjectKey]) -> String {
    if pending.is_empty() {
        return String::new();
    }
    format!(". These are pending: {}", first_few(pending))
}

fn not_found(
    title: String,
    kind: Option<ControllerKind>,
    cluster: &WorkloadCluster,
) -> PodNameError {
    let pending = cluster
        .workload
        .pending
        .iter()
        .filter(|pod| is_refused_or_gated(pod));
    let pending: Vec<_> = pending.map(|pod| pod.key()).collect();
    if let Some(unseen) = cluster.gaps_in_search(kind).caveat() {
        return PodNameError::Unseen {
            title,
            unseen,
            pending,
        };
    }
    if pending.is_empty() {
        return PodNameError::NonePending { title };
    }
    PodNameError::NotFound { title, pending }
}
