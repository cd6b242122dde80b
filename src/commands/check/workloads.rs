//! Reads what the workload clusters show of their autoscalers. One that is dead stops no other.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::{StreamExt, stream};

use crate::cluster::client::Collection;
use crate::commands::clusters;
use crate::model::{ObjectKey, Possibility};
use crate::snapshot::workload::{
    Gap, Unread, WorkloadAccess, WorkloadCluster, WorkloadServer, WorkloadSource, read_dump,
};
use crate::snapshot::{InputError, Snapshot};

const CLUSTERS_AT_ONCE: usize = 8;
const DEADLINE: Duration = Duration::from_secs(20);

/// A workload cluster, or why it was not read.
pub type WorkloadReading = Result<WorkloadCluster, InputError>;

/// It fails only for a dump that cannot be read, which is the caller's own input.
pub async fn read_all(
    snapshot: &Snapshot,
    clusters: &[ObjectKey],
    source: Option<WorkloadSource>,
) -> Result<BTreeMap<ObjectKey, WorkloadReading>, InputError> {
    let mut all = BTreeMap::new();
    let access = match source.unwrap_or_default() {
        WorkloadSource::Server(access) => access,
        WorkloadSource::Dump(path) => {
            for cluster in clusters {
                let mut dump = read_dump(&path, cluster, &*snapshot.observer)?;
                if dump.gaps.contains(&Gap::Deployments) {
                    dump.unread.push(Unread {
                        what: "all Deployments, since the dump lacks them".into(),
                        cannot_rule_out: Possibility::AutoscalerDiffers,
                    });
                }
                all.insert(cluster.clone(), Ok(dump));
            }
            return Ok(all);
        }
    };
    let mut readings = stream::iter(clusters)
        .map(|cluster| read_in_time(snapshot, cluster, &access))
        .buffer_unordered(CLUSTERS_AT_ONCE);
    let what = format!("{} Clusters", clusters.len());
    while let Some((cluster, reading)) = readings.next().await {
        all.insert(cluster, reading);
        snapshot.observer.progress(&what, all.len());
    }
    Ok(all)
}

async fn read_in_time(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    access: &WorkloadAccess,
) -> (ObjectKey, WorkloadReading) {
    let reading = clusters::read_within(DEADLINE, read(snapshot, cluster, access)).await;
    (cluster.clone(), reading)
}

async fn read(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    access: &WorkloadAccess,
) -> WorkloadReading {
    let reader = access.connect(snapshot, cluster).await?;
    let mut server = WorkloadServer::new(&reader, &*snapshot.observer);
    let elsewhere = snapshot.survey.autoscaler_of(cluster);
    server.add_autoscaler(&elsewhere).await;
    server.add_events().await;
    let mut seen = server.finish(snapshot).await?;
    // The server misses the Deployments only if no autoscaler is known. Here they also show
    // whether a known one runs in this very cluster.
    let deployments = Collection::new("apps", "v1", "deployments");
    if elsewhere.own().is_some() && deployments.probe(&reader.client).await.is_err() {
        seen.unread.push(Unread {
            what: "deployments".into(),
            cannot_rule_out: Possibility::AutoscalerDiffers,
        });
    }
    Ok(seen)
}
