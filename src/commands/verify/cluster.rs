//! Reads one Cluster's nodes, and compares each of its groups with them.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use super::comparison::Promises;
use super::{Comparison, GroupVerdict, Tolerance, VerifiedGroup, VerifyOptions, samples};
use crate::autoscaler::scheduler::WorkloadKind;
use crate::autoscaler::{ClusterMachines, Config, Members};
use crate::commands::clusters;
use crate::model::ObjectKey;
use crate::sizing::Inputs;
use crate::snapshot::workload::{self, WorkloadCluster, WorkloadServer, WorkloadSource};
use crate::snapshot::{InputError, Snapshot};

const DEADLINE: Duration = Duration::from_secs(60);

pub async fn verify(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    machines: &ClusterMachines,
    options: &VerifyOptions,
) -> Result<Vec<VerifiedGroup>, InputError> {
    let verifying = verify_groups(snapshot, cluster, machines, options);
    clusters::read_within(DEADLINE, verifying).await
}

async fn verify_groups(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    machines: &ClusterMachines,
    options: &VerifyOptions,
) -> Result<Vec<VerifiedGroup>, InputError> {
    let seen = read_nodes(snapshot, cluster, &options.workload).await?;
    let now = seen.time(options.at, snapshot);
    let nodes = seen.workload.nodes;
    let own: Vec<_> = snapshot.groups_of(cluster).collect();
    let keys: Vec<_> = own.iter().map(|inputs| inputs.key.clone()).collect();
    let mut members = machines.by_group(cluster, &keys, nodes.values());
    let settings = snapshot.survey.autoscaler_of(cluster).config().clone();

    let mut groups = Vec::new();
    for inputs in own {
        let members = members.remove(&inputs.key).unwrap_or_default();
        groups.push(
            verify_group(
                snapshot,
                inputs,
                &members,
                &settings,
                options.tolerance,
                now,
            )
            .await,
        );
    }
    Ok(groups)
}

async fn verify_group(
    snapshot: &Snapshot,
    inputs: Inputs,
    members: &Members,
    settings: &Config,
    tolerance: Tolerance,
    now: Timestamp,
) -> VerifiedGroup {
    let assessment = snapshot.assess(&inputs);
    let picked = samples::pick(snapshot, &inputs, &assessment, members, settings, now).await;
    let mut group = VerifiedGroup {
        namespace: inputs.key.object.namespace.to_string(),
        cluster: inputs.group.cluster_name.to_string(),
        group: inputs.key.short(),
        verdict: GroupVerdict::NotCompared,
        nodes: 0,
        comparison: Comparison::default(),
        samples: Vec::new(),
        inputs,
    };
    let samples = match picked {
        Ok(samples) => samples,
        Err(why) => {
            group.comparison.notes.push(why.to_string());
            return group;
        }
    };
    let promises = Promises {
        group: &group.inputs.group,
        assessment: &assessment,
        is_forecast_in_doubt: snapshot.is_forecast_in_doubt(&group.inputs),
        annotations: &snapshot.annotations(&group.inputs),
        settings,
    };
    group.comparison = promises.against(&samples, tolerance);
    group.nodes = samples.len();
    if group.comparison.holds() {
        group.verdict = GroupVerdict::Matches;
    } else {
        group.verdict = GroupVerdict::Differs;
    }
    if group.comparison.needs_correction() {
        group.samples = samples;
    }
    group
}

async fn read_nodes(
    snapshot: &Snapshot,
    cluster: &ObjectKey,
    source: &WorkloadSource,
) -> Result<WorkloadCluster, InputError> {
    let observer = &*snapshot.observer;
    match source {
        WorkloadSource::Dump(paths) => workload::read_dump(paths, cluster, observer),
        WorkloadSource::Server(access) => {
            let reader = access.connect(snapshot, cluster).await?;
            let mut server = WorkloadServer::new(&reader, observer);
            server.require(WorkloadKind::Node).await?;
            server.finish(snapshot).await
        }
    }
}
