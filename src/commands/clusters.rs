//! Which Clusters a command is about, and those of them that it cannot read.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use serde::Serialize;

use crate::model::ObjectKey;
use crate::model::text::{first_few, joined};
use crate::snapshot::{InputError, Observer, Snapshot, SnapshotRequest};

#[derive(Serialize)]
pub struct UnreachableCluster {
    pub cluster: String,
    pub message: String,
}

impl UnreachableCluster {
    pub fn new(cluster: &ObjectKey, error: &InputError) -> Self {
        Self {
            cluster: cluster.to_string(),
            message: error.to_string(),
        }
    }
}

/// Gives up on a workload cluster that answers each request too slowly.
pub async fn read_within<T>(
    deadline: Duration,
    reading: impl Future<Output = Result<T, InputError>>,
) -> Result<T, InputError> {
    match tokio::time::timeout(deadline, reading).await {
        Ok(outcome) => outcome,
        Err(_elapsed) => Err(InputError::Unusable(format!(
            "it was not read within {} seconds. Pass a dump with --workload",
            deadline.as_secs()
        ))),
    }
}

/// Lists the Clusters that have node groups.
pub fn all(snapshot: &Snapshot) -> BTreeSet<ObjectKey> {
    let mut clusters = BTreeSet::new();
    for key in snapshot.index.groups() {
        if snapshot.covers(&key.object.namespace)
            && let Some(group) = snapshot.index.group(&key)
        {
            clusters.insert(key.object.beside(group.cluster_name.clone()));
        }
    }
    clusters
}

/// Reads a snapshot that has the Cluster. If no namespace is given and the context's has no such
/// Cluster, it looks in all of them.
pub async fn read_around(
    request: &SnapshotRequest,
    name: Option<&str>,
    observer: Rc<dyn Observer>,
) -> Result<Snapshot, InputError> {
    let snapshot = Snapshot::read(request, observer.clone()).await?;
    let is_there = all(&snapshot).iter().any(|cluster| is_named(cluster, name));
    if is_there || request.namespace.is_some() || snapshot.namespace.is_empty() {
        return Ok(snapshot);
    }
    let everywhere = SnapshotRequest {
        all_namespaces: true,
        ..request.clone()
    };
    // The caller may have no right to read other namespaces.
    Ok(Snapshot::read(&everywhere, observer)
        .await
        .unwrap_or(snapshot))
}

/// Finds the Cluster of this name. Without a name, it finds the only Cluster.
pub fn find(snapshot: &Snapshot, name: Option<&str>) -> Result<ObjectKey, InputError> {
    let all = all(snapshot);
    let named: Vec<_> = all
        .iter()
        .filter(|cluster| is_named(cluster, name))
        .collect();
    if let [only] = named[..] {
        return Ok(only.clone());
    }
    let place = snapshot.place();
    let choices = first_names(&all);
    let why = match (named.first(), name) {
        (None, Some(name)) if !all.is_empty() => format!(
            "no node group of Cluster {name} was found {place}. Pass --cluster with one of: \
             {choices}"
        ),
        (None, _) => format!(
            "no node group was found {place}. {}",
            where_groups_are(snapshot)
        ),
        (Some(first), _) if named.iter().all(|other| other.name == first.name) => format!(
            "Cluster {} is in several namespaces. Pass -n with one of: {}",
            first.name,
            joined(named.iter().map(|cluster| &cluster.namespace), ", ")
        ),
        _ => format!("there are several Clusters {place}. Pass --cluster with one of: {choices}"),
    };
    Err(InputError::Unusable(why))
}

/// Advice for a snapshot without any group, which may well be that of a workload cluster.
pub fn where_groups_are(snapshot: &Snapshot) -> &'static str {
    if snapshot.is_live() {
        "If this context is a workload cluster's, pass --context for the management cluster"
    } else {
        "-f takes the management cluster's objects, and a workload cluster's dump goes to --workload"
    }
}

/// Without a name, any Cluster will do.
fn is_named(cluster: &ObjectKey, name: Option<&str>) -> bool {
    name.is_none_or(|name| *name == *cluster.name)
}

fn first_names(clusters: &BTreeSet<ObjectKey>) -> String {
    let names: BTreeSet<_> = clusters.iter().map(|cluster| &*cluster.name).collect();
    first_few(&Vec::from_iter(names))
}
