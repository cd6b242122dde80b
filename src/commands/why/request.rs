//! Which pods `why` is asked about, and the reading of their cluster.

use std::path::PathBuf;
use std::rc::Rc;

use strum::IntoEnumIterator;

use crate::autoscaler::scheduler::{Pod, Workload, WorkloadKind};
use crate::model::ObjectKey;
use crate::model::text::{first_few, joined};
use crate::snapshot::workload::{
    self, WorkloadAccess, WorkloadCluster, WorkloadServer, WorkloadSource,
};
use crate::snapshot::{InputError, Snapshot};

#[derive(Default)]
pub struct WhyOptions {
    pub cluster: Option<String>,
    pub pod: Option<PodName>,
    pub pod_file: Option<PathBuf>,
    pub workload: Option<WorkloadSource>,
}

#[derive(Clone)]
pub struct PodName {
    pub namespace: Option<String>,
    pub name: String,
}

/// Why a name does not lead to one pending pod.
#[derive(Debug, thiserror::Error)]
enum PodNameError {
    #[error("Pod {name} is in several namespaces. Name one of: {}", joined(.pods, ", "))]
    Ambiguous { name: String, pods: Vec<ObjectKey> },
    #[error(
        "Pod {pod} already has the node {node}. If it does not start, see kubectl describe pod \
         -n {} {}", .pod.namespace, .pod.name
    )]
    Scheduled { pod: ObjectKey, node: String },
    #[error("no pending Pod {name} was found in the workload cluster. No pod is pending")]
    NonePending { name: String },
    #[error(
        "no pending Pod {name} was found in the workload cluster. These are pending: {}",
        first_few(.pending)
    )]
    NotFound {
        name: String,
        pending: Vec<ObjectKey>,
    },
}

impl From<PodNameError> for InputError {
    fn from(error: PodNameError) -> Self {
        Self::Unusable(error.to_string())
    }
}

impl WhyOptions {
    /// Returns the workload cluster, and the pods to answer for.
    pub(super) async fn read(
        &self,
        snapshot: &Snapshot,
        cluster: &ObjectKey,
    ) -> Result<(WorkloadCluster, Vec<Rc<Pod>>), InputError> {
        let observer = &*snapshot.observer;
        let mut read = match &self.workload {
            Some(WorkloadSource::Dump(file)) => workload::read_dump(file, cluster, observer)?,
            Some(WorkloadSource::Server(access)) => {
                self.read_server(access, snapshot, cluster).await?
            }
            // The pods of a file can be held against the groups alone.
            None if self.pod_file.is_some() => WorkloadCluster::default(),
            None => {
                self.read_server(&WorkloadAccess::Secret, snapshot, cluster)
                    .await?
            }
        };
        let pods = if let Some(file) = &self.pod_file {
            workload::read_pod_file(file, &mut read, observer)?
        } else if let Some(name) = &self.pod {
            vec![name.find(&read.workload)?]
        } else {
            held_up(&read.workload).cloned().collect()
        };
        Ok((read, pods))
    }

    async fn read_server(
        &self,
        access: &WorkloadAccess,
        snapshot: &Snapshot,
        cluster: &ObjectKey,
    ) -> Result<WorkloadCluster, InputError> {
        let reader = access.connect(snapshot, cluster).await?;
        let mut server = WorkloadServer::new(&reader, &*snapshot.observer);
        let namespace = self.pod.as_ref().and_then(|pod| pod.namespace.as_deref());
        server.require_some_pods(namespace).await?;
        let others = WorkloadKind::iter()
            .filter(|kind| *kind != WorkloadKind::Pod && !kind.is_for_scale_down());
        server.add(others).await;
        server.add_events().await;
        server
            .add_autoscaler(&snapshot.survey.autoscaler_of(cluster))
            .await;
        server.finish(snapshot).await
    }
}

/// Lists the pods that are unschedulable or gated.
fn held_up(workload: &Workload) -> impl Iterator<Item = &Rc<Pod>> {
    let pending = workload.pending.iter();
    pending.filter(|pod| pod.unschedulable.is_some() || !pod.gates.is_empty())
}

impl PodName {
    fn matches(&self, pod: &Pod) -> bool {
        let namespace = self.namespace.as_ref();
        pod.name == self.name && namespace.is_none_or(|it| *it == pod.namespace)
    }

    fn find(&self, workload: &Workload) -> Result<Rc<Pod>, PodNameError> {
        let name = self.name.clone();
        let found: Vec<_> = workload
            .pending
            .iter()
            .filter(|pod| self.matches(pod))
            .collect();
        if let [only] = found[..] {
            return Ok(Rc::clone(only));
        }
        if !found.is_empty() {
            let pods = found.iter().map(|pod| pod.key()).collect();
            return Err(PodNameError::Ambiguous { name, pods });
        }
        if let Some(pod) = workload.running.iter().find(|pod| self.matches(pod))
            && let Some(node) = &pod.node_name
        {
            return Err(PodNameError::Scheduled {
                pod: pod.key(),
                node: node.clone(),
            });
        }
        let pending: Vec<_> = held_up(workload).map(|pod| pod.key()).collect();
        if pending.is_empty() {
            return Err(PodNameError::NonePending { name });
        }
        Err(PodNameError::NotFound { name, pending })
    }
}
