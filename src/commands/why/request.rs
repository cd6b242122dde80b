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

impl WhyOptions {
    /// The workload cluster, and the pods to answer for.
    pub(super) async fn read(
        &self,
        snapshot: &Snapshot,
        cluster: &ObjectKey,
    ) -> Result<(WorkloadCluster, Vec<Rc<Pod>>), InputError> {
        let mut workload_cluster = match (&self.workload, &self.pod_file) {
            (Some(WorkloadSource::Dump(file)), _) => {
                workload::read_dump(file, cluster, &*snapshot.observer)?
            }
            (Some(WorkloadSource::Server(access)), _) => {
                self.read_server(access, snapshot, cluster).await?
            }
            (None, None) => {
                self.read_server(&WorkloadAccess::Secret, snapshot, cluster)
                    .await?
            }
            (None, Some(_)) => WorkloadCluster::default(),
        };
        let pods = match (&self.pod_file, &self.pod) {
            (Some(file), _) => {
                workload::read_pod_file(file, &mut workload_cluster, &*snapshot.observer)?
            }
            (None, Some(name)) => vec![
                name.find(&workload_cluster.workload)
                    .map_err(InputError::Unusable)?,
            ],
            (None, None) => workload_cluster
                .workload
                .pending
                .iter()
                .filter(|pod| is_held_up(pod))
                .cloned()
                .collect(),
        };
        Ok((workload_cluster, pods))
    }

    async fn read_server(
        &self,
        access: &WorkloadAccess,
        snapshot: &Snapshot,
        cluster: &ObjectKey,
    ) -> Result<WorkloadCluster, InputError> {
        let reader = access.connect(snapshot, cluster).await?;
        let mut server = WorkloadServer::new(&reader, &*snapshot.observer);
        server
            .require_some_pods(self.pod.as_ref().and_then(|pod| pod.namespace.as_deref()))
            .await?;
        server
            .add(
                WorkloadKind::iter()
                    .filter(|kind| *kind != WorkloadKind::Pod && !kind.is_for_scale_down()),
            )
            .await;
        server.add_events().await;
        server
            .add_autoscaler(&snapshot.survey.autoscaler_of(cluster))
            .await;
        Ok(server.finish())
    }
}

fn is_held_up(pod: &Pod) -> bool {
    pod.unschedulable.is_some() || !pod.gates.is_empty()
}

impl PodName {
    fn find(&self, workload: &Workload) -> Result<Rc<Pod>, String> {
        let is_named = |pod: &&Rc<Pod>| {
            pod.name == self.name
                && self
                    .namespace
                    .as_ref()
                    .is_none_or(|it| *it == pod.namespace)
        };
        let name = &self.name;
        match &workload.pending.iter().filter(is_named).collect::<Vec<_>>()[..] {
            [only] => return Ok(Rc::clone(only)),
            [] => {}
            several => {
                let keys = joined(several.iter().map(|pod| pod.key()), ", ");
                return Err(format!(
                    "Pod {name} is in several namespaces. Name one of: {keys}"
                ));
            }
        }
        if let Some((pod, node)) = workload
            .running
            .iter()
            .find(is_named)
            .and_then(|pod| Some((pod, pod.node_name.as_ref()?)))
        {
            let (key, namespace) = (pod.key(), &pod.namespace);
            return Err(format!(
                "Pod {key} already has the node {node}. If it does not start, see kubectl describe pod -n {namespace} {name}"
            ));
        }
        let others: Vec<_> = workload
            .pending
            .iter()
            .filter(|pod| is_held_up(pod))
            .map(|pod| pod.key())
            .collect();
        let others = if others.is_empty() {
            "No pod is pending".into()
        } else {
            format!("These are pending: {}", first_few(&others))
        };
        Err(format!(
            "no pending Pod {name} was found in the workload cluster. {others}"
        ))
    }
}
