//! Reads the workload cluster for `idle`, which needs its Nodes and all its pods.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use crate::autoscaler::scheduler::{Workload, WorkloadKind};
use crate::model::ObjectKey;
use crate::model::text::joined;
use crate::snapshot::workload::{self, WorkloadCluster, WorkloadServer, WorkloadSource};
use crate::snapshot::{InputError, Snapshot};

const NEEDED: [WorkloadKind; 2] = [WorkloadKind::Node, WorkloadKind::Pod];

pub async fn read_workload(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    source: &WorkloadSource,
) -> Result<WorkloadCluster, InputError> {
    let observer = &*snapshot.observer;
    match source {
        WorkloadSource::Dump(file) => {
            let dump = workload::read_dump(file, cluster, observer)?;
            if let Some(gap) = gap_in_dump(&dump.workload) {
                observer.warn(&format!(
                    "the dump has {gap}. Make it with the manual's kubectl line"
                ));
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

/// A Kind that a dump lacks counts as having no objects, but more likely it was not asked for.
fn gap_in_dump(workload: &Workload) -> Option<String> {
    if workload.running.is_empty() {
        return Some("no running pod, so every node looks empty".into());
    }
    let mut owners: BTreeSet<WorkloadKind> = BTreeSet::new();
    for pod in &workload.running {
        if let Some(controller) = &pod.controller
            && let Some(kind) = controller.built_in_kind()
        {
            owners.insert(kind);
        }
    }
    owners.retain(|kind| is_absent(workload, *kind));
    if owners.is_empty() {
        return None;
    }
    let kinds = joined(owners, " and no ");
    Some(format!("no {kinds}, so their pods look orphaned"))
}

fn is_absent(workload: &Workload, kind: WorkloadKind) -> bool {
    if kind == WorkloadKind::DaemonSet {
        return workload.daemon_sets.is_empty();
    }
    kind.is_for_scale_down() && workload.controllers.keys().all(|(known, _)| *known != kind)
}
