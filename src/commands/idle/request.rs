//! Reads the workload cluster for `idle`, which needs its Nodes and all its pods.

use strum::IntoEnumIterator;

use crate::autoscaler::scheduler::WorkloadKind;
use crate::model::ObjectKey;
use crate::snapshot::workload::{self, WorkloadCluster, WorkloadServer, WorkloadSource};
use crate::snapshot::{InputError, Snapshot};

const NEEDED: [WorkloadKind; 2] = [WorkloadKind::Node, WorkloadKind::Pod];
const NO_NODES: &str = "the dump has no Nodes, so nodecast cannot tell what stands idle. Make it \
    again with the kubectl line in the manual's section on dumps, since kubectl get all leaves them out";

pub async fn read_workload(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    source: &WorkloadSource,
) -> Result<WorkloadCluster, InputError> {
    let observer = &*snapshot.observer;
    match source {
        WorkloadSource::Dump(paths) => {
            let dump = workload::read_dump(paths, cluster, observer)?;
            let mut groups = snapshot.groups_of(cluster);
            if dump.workload.nodes.is_empty() && groups.any(|it| it.group.replicas > Some(0)) {
                return Err(InputError::Unusable(NO_NODES.into()));
            }
            Ok(dump)
        }
        WorkloadSource::Server(access) => {
            let reader = access.connect(snapshot, cluster).await?;
            let mut server = WorkloadServer::new(&reader, observer);
            for kind in NEEDED {
                server.require(kind).await?;
            }
            let others = WorkloadKind::iter().filter(|kind| !NEEDED.contains(kind));
            server.add(others).await;
            server.add_events().await;
            let autoscaler = snapshot.survey.autoscaler_of(cluster);
            server.add_autoscaler(&autoscaler).await;
            server.finish(snapshot).await
        }
    }
}
