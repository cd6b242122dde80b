//! What `why` is asked, and the reading of the workload cluster.

use std::path::PathBuf;

use strum::IntoEnumIterator;

use super::question::{PodName, Question};
use crate::autoscaler::scheduler::WorkloadKind;
use crate::model::ObjectKey;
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

impl WhyOptions {
    /// Returns the workload cluster, and the pods to answer for.
    pub(super) async fn read(
        &self,
        snapshot: &Snapshot,
        cluster: &ObjectKey,
    ) -> Result<(WorkloadCluster, Question), InputError> {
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
        let question = if let Some(file) = &self.pod_file {
            Question::Pods(workload::read_pod_file(file, &mut read, observer)?)
        } else if let Some(name) = &self.pod {
            name.find(&read)?
        } else {
            Question::HeldUp
        };
        Ok((read, question))
    }

    /// Adds a hint to an error that may come of taking `-n` for the pod's namespace.
    pub(super) fn with_hint(&self, error: InputError, namespace: Option<&str>) -> InputError {
        let named = self.pod.as_ref().zip(namespace);
        match (
            error,
            named.and_then(|(pod, namespace)| pod.hint_for_namespace(namespace)),
        ) {
            (InputError::Unusable(why), Some(hint)) => {
                InputError::Unusable(format!("{why}. {hint}"))
            }
            (error, _) => error,
        }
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
        let subject = self
            .pod
            .as_ref()
            .map_or("deploy/NAME".into(), PodName::without_namespace);
        server.require_some_pods(namespace, &subject).await?;
        let others = WorkloadKind::iter()
            .filter(|kind| *kind != WorkloadKind::Pod && !kind.is_for_scale_down());
        server.add(others).await;
        server.add_events().await;
        server.add_claim_events().await;
        server
            .add_autoscaler(&snapshot.survey.autoscaler_of(cluster))
            .await;
        server
            .add_controllers(self.pod.as_ref().and_then(|pod| pod.kind))
            .await;
        server.finish(snapshot).await
    }
}
