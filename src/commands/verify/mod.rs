//! `nodecast verify`: each group's forecast and annotations, beside its real nodes.

mod cluster;
mod comparison;
mod corrections;
mod samples;
mod tolerance;

use std::collections::BTreeMap;
use std::rc::Rc;

use futures::{StreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

pub use self::comparison::{Comparison, ResourceRow};
pub use self::tolerance::Tolerance;
use super::clusters::{self, UnreachableCluster};
use crate::autoscaler::scheduler::Node;
use crate::model::{ObjectKey, Possibility, resource};
use crate::sizing::Inputs;
use crate::snapshot::workload::{Unread, WorkloadAccess, WorkloadSource};
use crate::snapshot::{InputError, Observer, Snapshot, SnapshotRequest};

const CLUSTERS_AT_ONCE: usize = 8;

pub struct VerifyOptions {
    pub cluster: Option<String>,
    pub workload: WorkloadSource,
    pub tolerance: Tolerance,
    pub at: Option<Timestamp>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub groups: Vec<VerifiedGroup>,
    pub unreachable: Vec<UnreachableCluster>,
    pub not_read: Vec<Unread>,
    /// There is none if no group's memory could be compared.
    pub memory_error: Option<FleetError>,
    #[serde(rename = "tolerancePercent")]
    pub tolerance: Tolerance,
    #[serde(skip)]
    snapshot: Snapshot,
}

#[derive(Serialize)]
pub struct VerifiedGroup {
    pub namespace: String,
    pub cluster: String,
    pub group: String,
    pub verdict: GroupVerdict,
    /// This many nodes were compared.
    pub nodes: usize,
    #[serde(flatten)]
    pub comparison: Comparison,
    #[serde(skip)]
    inputs: Inputs,
    /// The nodes are kept only if there is something to correct, since the corrections are tried
    /// out on them.
    #[serde(skip)]
    samples: Vec<Rc<Node>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum GroupVerdict {
    Differs,
    Matches,
    NotCompared,
}

/// How far the groups' forecasts are off.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FleetError {
    /// The median is taken of the errors without their signs.
    pub median_percent: f64,
    pub worst_percent: f64,
}

impl Verification {
    pub async fn run(
        request: &SnapshotRequest,
        options: &VerifyOptions,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let request = &request.needing_only_groups();
        let mut snapshot =
            clusters::read_around(request, options.cluster.as_deref(), observer).await?;
        let chosen = chosen_clusters(&snapshot, request, options)?;
        let namespace = if let [only] = &chosen[..] {
            only.namespace.to_string()
        } else {
            snapshot.namespace.clone()
        };
        let mut machines = snapshot.machines(&namespace).await?;

        let mut groups = Vec::new();
        let mut unreachable = Vec::new();
        let readings = chosen.iter().map(|key| {
            let snapshot = &snapshot;
            let machines = machines.by_cluster.remove(key).unwrap_or_default();
            async move {
                (
                    key,
                    cluster::verify(snapshot, key, &machines, options).await,
                )
            }
        });
        let mut readings = stream::iter(readings)
            .buffer_unordered(CLUSTERS_AT_ONCE)
            .enumerate();
        while let Some((done, (cluster, outcome))) = readings.next().await {
            match outcome {
                Ok(own) => groups.extend(own),
                Err(error) if chosen.len() == 1 => return Err(error),
                Err(error) => unreachable.push(UnreachableCluster::new(cluster, &error)),
            }
            snapshot
                .observer
                .progress(&format!("{} Clusters", chosen.len()), done + 1);
        }
        drop(readings);
        groups.sort_by(|a: &VerifiedGroup, b| {
            (&a.namespace, &a.cluster, &a.group).cmp(&(&b.namespace, &b.cluster, &b.group))
        });
        unreachable.sort_by(|a, b| a.cluster.cmp(&b.cluster));

        let mut not_read = machines.unread;
        for unread in &mut not_read {
            unread.cannot_rule_out = Possibility::NodeMisattributed;
        }
        not_read.extend(snapshot.unread_inputs());
        Ok(Self {
            memory_error: memory_error(&groups),
            groups,
            unreachable,
            not_read,
            tolerance: options.tolerance,
            snapshot,
        })
    }

    pub fn count(&self, verdict: GroupVerdict) -> usize {
        self.groups
            .iter()
            .filter(|group| group.verdict == verdict)
            .count()
    }

    /// Puts together the groups with the same promises and outcome. Those that differ come first.
    pub fn alike(&self) -> Vec<Vec<&VerifiedGroup>> {
        let mut sorts = BTreeMap::<_, Vec<_>>::new();
        for group in &self.groups {
            let Comparison {
                resources,
                differences,
                notes,
                ..
            } = &group.comparison;
            let promises: Vec<_> = resources
                .iter()
                .map(|row| (&row.name, row.forecast, row.annotated, row.is_off))
                .collect();
            sorts
                .entry((group.verdict, promises, differences, notes))
                .or_default()
                .push(group);
        }
        sorts.into_values().collect()
    }
}

/// Every Cluster is verified only if each can be reached through its own Secret.
fn chosen_clusters(
    snapshot: &Snapshot,
    request: &SnapshotRequest,
    options: &VerifyOptions,
) -> Result<Vec<ObjectKey>, InputError> {
    let uses_secrets = matches!(
        options.workload,
        WorkloadSource::Server(WorkloadAccess::Secret)
    );
    // If the search went to all namespaces unasked, nobody has agreed to have every Secret read.
    let is_widened = snapshot.namespace.is_empty() && !request.all_namespaces;
    if snapshot.is_live() && uses_secrets && !is_widened && options.cluster.is_none() {
        let all = clusters::all(snapshot);
        if all.len() > 1 {
            return Ok(all.into_iter().collect());
        }
    }
    Ok(vec![clusters::find(snapshot, options.cluster.as_deref())?])
}

fn memory_error(groups: &[VerifiedGroup]) -> Option<FleetError> {
    let rows = groups.iter().flat_map(|group| &group.comparison.resources);
    let mut errors: Vec<_> = rows
        .filter(|row| row.name == resource::MEMORY)
        .filter_map(|row| row.error_percent)
        .collect();
    errors.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    let worst_percent = *errors.last()?;
    let lower_middle = errors[(errors.len() - 1) / 2].abs();
    let upper_middle = errors[errors.len() / 2].abs();
    Some(FleetError {
        worst_percent,
        median_percent: (f64::midpoint(lower_middle, upper_middle) * 10.0).round() / 10.0,
    })
}
