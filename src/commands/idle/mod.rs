//! `nodecast idle`: which nodes the autoscaler would remove in the end, and what keeps each of the others.

mod failures;
mod group;
mod holds;
mod node;
mod rollout;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::Serialize;
use strum::IntoEnumIterator;

pub use self::group::IdleGroup;
pub use self::node::IdleNode;
use super::clusters;
use super::observed::{ClusterSummary, ObservedCluster};
use crate::autoscaler::Activity;
use crate::autoscaler::scale_down::Planner;
use crate::autoscaler::scheduler::{Workload, WorkloadKind};
use crate::model::ObjectKey;
use crate::model::text::joined;
use crate::snapshot::workload::{self, WorkloadCluster, WorkloadServer, WorkloadSource};
use crate::snapshot::{InputError, Observer, Snapshot, SnapshotRequest};

#[derive(Serialize)]
pub struct Idle {
    #[serde(flatten)]
    pub summary: ClusterSummary,
    /// Those at risk come first, then those that stay above their min, and among them those with GPUs.
    pub groups: Vec<IdleGroup>,
    pub nodes: Vec<IdleNode>,
}

impl Idle {
    pub async fn read(
        request: &SnapshotRequest,
        cluster: Option<&str>,
        source: &WorkloadSource,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let snapshot = clusters::read_around(request, cluster, observer).await?;
        let cluster = clusters::find(&snapshot, cluster)?;
        let workload_cluster = read_workload(&snapshot, &cluster, source).await?;
        let observed = ObservedCluster::read(
            snapshot,
            &cluster,
            workload_cluster,
            request.at,
            Activity::ScaleDown,
        )
        .await?;

        let shrinking: Vec<_> = observed
            .groups
            .iter()
            .map(|(inputs, members)| group::shrinking(&observed, inputs, members))
            .collect();
        let mut outcomes = Planner::new(
            &observed.workload_cluster.workload,
            &observed.config,
            &shrinking,
            observed.now,
        )
        .run();
        failures::keep_nodes_that_failed(&observed, &mut outcomes);
        let mut nodes: BTreeMap<_, _> = observed
            .workload_cluster
            .workload
            .nodes
            .keys()
            .map(|name| (name, IdleNode::without_group(&observed, name)))
            .collect();
        nodes.extend(
            outcomes
                .iter()
                .map(|outcome| (&outcome.name, IdleNode::new(&observed, outcome))),
        );
        let mut nodes: Vec<_> = nodes.into_values().collect();

        let mut groups: Vec<_> = shrinking
            .iter()
            .enumerate()
            .map(|(position, group)| IdleGroup::new(&observed, position, group, &outcomes))
            .collect();
        groups.sort_by_key(|group| (!group.is_at_risk, !group.stays_above_min(), !group.has_gpus));
        for node in &mut nodes {
            node.is_certain &= !groups
                .iter()
                .any(|group| group.is_at_risk && node.group.as_ref() == Some(&group.group));
        }
        Ok(Self {
            summary: observed.summary,
            groups,
            nodes,
        })
    }

    pub fn nodes_of<'a>(&'a self, group: &'a IdleGroup) -> impl Iterator<Item = &'a IdleNode> {
        self.nodes
            .iter()
            .filter(|node| node.group.as_ref() == Some(&group.group))
    }

    /// Whether no node that is under its threshold stays above its group's min, and no group is at risk.
    pub fn passes(&self) -> bool {
        let wastes = |group: &IdleGroup| {
            let stays =
                |node: &IdleNode| node.is_held() || !node.is_removable && group.stays_above_min();
            self.nodes_of(group)
                .any(|node| node.is_underused && stays(node))
        };
        !self
            .groups
            .iter()
            .any(|group| group.is_at_risk || wastes(group))
    }
}

async fn read_workload(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    source: &WorkloadSource,
) -> Result<WorkloadCluster, InputError> {
    let reader = match source {
        WorkloadSource::Dump(file) => {
            let workload_cluster = workload::read_dump(file, cluster, &*snapshot.observer)?;
            if let Some(gap) = gap_in_dump(&workload_cluster.workload) {
                snapshot.observer.warn(&format!(
                    "the dump has {gap}. Make it with the manual's kubectl line"
                ));
            }
            return Ok(workload_cluster);
        }
        WorkloadSource::Server(access) => access.connect(snapshot, cluster).await?,
    };
    let (mut server, needed) = (
        WorkloadServer::new(&reader, &*snapshot.observer),
        [WorkloadKind::Node, WorkloadKind::Pod],
    );
    for kind in needed {
        server.require(kind).await?;
    }
    server
        .add(WorkloadKind::iter().filter(|kind| !needed.contains(kind)))
        .await;
    server.add_events().await;
    server
        .add_autoscaler(&snapshot.survey.autoscaler_of(cluster))
        .await;
    Ok(server.finish())
}

/// A Kind that a dump lacks has no objects, but more likely it was not asked for.
fn gap_in_dump(workload: &Workload) -> Option<String> {
    if workload.running.is_empty() {
        return Some("no running pod, so every node looks empty".into());
    }
    let owners = workload
        .running
        .iter()
        .filter_map(|pod| pod.controller.as_ref()?.kind.parse().ok());
    let mut absent: BTreeSet<WorkloadKind> = owners.collect();
    absent.retain(|kind| match kind {
        WorkloadKind::DaemonSet => workload.daemon_sets.is_empty(),
        kind => {
            kind.is_for_scale_down() && workload.controllers.keys().all(|(known, _)| known != kind)
        }
    });
    (!absent.is_empty()).then(|| {
        format!(
            "no {}, so their pods look orphaned",
            joined(absent, " and no ")
        )
    })
}
