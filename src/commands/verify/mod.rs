//! `nodecast verify`: each group's forecast and annotations, beside its real nodes.

mod comparison;
mod corrections;
mod samples;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use futures::{StreamExt, stream};
use serde::Serialize;

pub use self::comparison::{Comparison, ResourceRow, Tolerance};
use super::clusters;
use crate::autoscaler::ClusterMachines;
use crate::autoscaler::scheduler::{Node, WorkloadKind};
use crate::model::{ObjectKey, resource};
use crate::sizing::Inputs;
use crate::snapshot::workload::{self, Unread, WorkloadAccess, WorkloadServer, WorkloadSource};
use crate::snapshot::{InputError, Observer, Snapshot, SnapshotRequest};

const CLUSTERS_AT_ONCE: usize = 8;
const CLUSTER_DEADLINE: Duration = Duration::from_secs(60);

pub struct VerifyOptions {
    pub cluster: Option<String>,
    pub workload: WorkloadSource,
    pub tolerance: Tolerance,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub groups: Vec<VerifiedGroup>,
    pub unreachable: Vec<UnreachableCluster>,
    pub not_read: Vec<Unread>,
    /// None if no group's memory could be compared.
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
    /// How many were compared.
    pub nodes: usize,
    #[serde(flatten)]
    pub comparison: Comparison,
    #[serde(skip)]
    inputs: Inputs,
    /// Kept only where they differ, for the corrections.
    #[serde(skip)]
    samples: Vec<Rc<Node>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum GroupVerdict {
    Differs,
    Matches,
    NotCompared,
}

#[derive(Serialize)]
pub struct UnreachableCluster {
    pub cluster: String,
    pub message: String,
}

/// Of the forecasts, over the groups.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FleetError {
    /// Without its sign.
    pub median_percent: f64,
    pub worst_percent: f64,
}

impl Verification {
    pub async fn of(
        request: &SnapshotRequest,
        options: &VerifyOptions,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let mut snapshot =
            clusters::read_around(request, options.cluster.as_deref(), observer).await?;
        // Nobody has asked to have every Cluster's Secret read.
        let is_widened = snapshot.namespace.is_empty() && !request.all_namespaces;
        let is_fleet = snapshot.is_live()
            && !is_widened
            && options.cluster.is_none()
            && matches!(
                options.workload,
                WorkloadSource::Server(WorkloadAccess::Secret)
            );
        let chosen = match Vec::from_iter(clusters::all(&snapshot)) {
            all if is_fleet && all.len() > 1 => all,
            _ => vec![clusters::find(&snapshot, options.cluster.as_deref())?],
        };
        let namespace = if let [only] = &chosen[..] {
            only.namespace.to_string()
        } else {
            snapshot.namespace.clone()
        };
        let mut machines = snapshot.machines(&namespace).await?;

        let (mut groups, mut unreachable) = (Vec::new(), Vec::new());
        let readings = chosen.iter().map(|cluster| {
            let (snapshot, machines) = (
                &snapshot,
                machines.by_cluster.remove(cluster).unwrap_or_default(),
            );
            async move {
                let outcome = tokio::time::timeout(
                    CLUSTER_DEADLINE,
                    verify_cluster(snapshot, cluster, &machines, options),
                )
                .await;
                let too_slow = || {
                    format!(
                        "it was not read within {} seconds. Pass a dump with --workload",
                        CLUSTER_DEADLINE.as_secs()
                    )
                };
                (
                    cluster,
                    outcome.unwrap_or_else(|_| Err(InputError::Unusable(too_slow()))),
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
                Err(error) => unreachable.push(UnreachableCluster {
                    cluster: cluster.to_string(),
                    message: error.to_string(),
                }),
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

        let hidden = |unread| Unread {
            cannot_rule_out: "that a node is taken for another group's",
            ..unread
        };
        let not_read = machines.unread.into_iter().map(hidden).collect();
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

    /// Groups with the same promises and the same outcome, together. Those that differ come first.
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

async fn verify_cluster(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    machines: &ClusterMachines,
    options: &VerifyOptions,
) -> Result<Vec<VerifiedGroup>, InputError> {
    let nodes = read_nodes(snapshot, cluster, &options.workload).await?;
    let own: Vec<_> = snapshot.groups_of(cluster).collect();
    let keys: Vec<_> = own.iter().map(|inputs| inputs.key.clone()).collect();
    let mut members = machines.by_group(cluster, &keys, nodes.values());
    let settings = snapshot.settings(cluster);

    let mut groups = Vec::new();
    for inputs in own {
        let assessment = snapshot.assess(&inputs);
        let members = members.remove(&inputs.key).unwrap_or_default();
        let samples = samples::of(snapshot, &inputs, &assessment, &members, &settings).await;
        let promises = comparison::Promises {
            group: &inputs.group,
            assessment: &assessment,
            annotations: &snapshot.annotations(&inputs),
            settings: &settings,
        };
        let (verdict, comparison) = match &samples {
            Err(why) => (
                GroupVerdict::NotCompared,
                Comparison {
                    notes: vec![(*why).to_owned()],
                    ..Comparison::default()
                },
            ),
            Ok(samples) => {
                let comparison = promises.against(samples, options.tolerance);
                (
                    if comparison.holds() {
                        GroupVerdict::Matches
                    } else {
                        GroupVerdict::Differs
                    },
                    comparison,
                )
            }
        };
        let samples = samples.unwrap_or_default();
        groups.push(VerifiedGroup {
            namespace: cluster.namespace.to_string(),
            cluster: cluster.name.to_string(),
            group: inputs.key.short(),
            nodes: samples.len(),
            samples: if verdict == GroupVerdict::Differs {
                samples
            } else {
                Vec::new()
            },
            verdict,
            comparison,
            inputs,
        });
    }
    Ok(groups)
}

async fn read_nodes(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    source: &WorkloadSource,
) -> Result<BTreeMap<String, Rc<Node>>, InputError> {
    let reader = match source {
        WorkloadSource::Dump(file) => {
            return Ok(workload::read_dump(file, cluster, &*snapshot.observer)?
                .workload
                .nodes);
        }
        WorkloadSource::Server(access) => access.connect(snapshot, cluster).await?,
    };
    let mut server = WorkloadServer::new(&reader, &*snapshot.observer);
    server.require(WorkloadKind::Node).await?;
    Ok(server.finish().workload.nodes)
}

fn memory_error(groups: &[VerifiedGroup]) -> Option<FleetError> {
    let rows = groups.iter().flat_map(|group| &group.comparison.resources);
    let mut errors: Vec<_> = rows
        .filter(|row| row.name == resource::MEMORY)
        .filter_map(|row| row.error_percent)
        .collect();
    errors.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    let worst_percent = *errors.last()?;
    let middle = [(errors.len() - 1) / 2, errors.len() / 2].map(|position| errors[position].abs());
    Some(FleetError {
        worst_percent,
        median_percent: (f64::midpoint(middle[0], middle[1]) * 10.0).round() / 10.0,
    })
}
