//! Which Cluster a command is about.

use std::collections::BTreeSet;
use std::rc::Rc;

use crate::model::ObjectKey;
use crate::model::text::{first_few, joined};
use crate::snapshot::{InputError, Observer, Snapshot, SnapshotRequest};

/// Those that have node groups.
pub fn all(snapshot: &Snapshot) -> BTreeSet<ObjectKey> {
    let keys = snapshot
        .index
        .groups()
        .filter(|key| snapshot.covers(&key.object.namespace));
    keys.filter_map(|key| {
        Some(
            key.object
                .beside(snapshot.index.group(&key)?.cluster_name.clone()),
        )
    })
    .collect()
}

/// If no namespace is given and the context's has no such Cluster, it looks in all.
pub async fn read_around(
    request: &SnapshotRequest,
    name: Option<&str>,
    observer: Rc<dyn Observer>,
) -> Result<Snapshot, InputError> {
    let snapshot = Snapshot::read(request, observer.clone()).await?;
    let is_there = all(&snapshot)
        .iter()
        .any(|cluster| name.is_none_or(|name| *name == *cluster.name));
    if is_there || request.namespace.is_some() || snapshot.namespace.is_empty() {
        return Ok(snapshot);
    }
    Ok(Snapshot::read(
        &SnapshotRequest {
            all_namespaces: true,
            ..request.clone()
        },
        observer,
    )
    .await
    .unwrap_or(snapshot))
}

/// The one of this name, or else the only one.
pub fn find(snapshot: &Snapshot, name: Option<&str>) -> Result<ObjectKey, InputError> {
    let (all, place) = (all(snapshot), snapshot.place());
    let known = || {
        first_few(&Vec::from_iter(
            all.iter()
                .map(|cluster| &*cluster.name)
                .collect::<BTreeSet<_>>(),
        ))
    };
    let named: Vec<_> = all
        .iter()
        .filter(|cluster| name.is_none_or(|name| *name == *cluster.name))
        .collect();
    Err(InputError::Unusable(match (&named[..], name) {
        ([only], _) => return Ok((*only).clone()),
        ([], Some(name)) if !all.is_empty() => {
            format!(
                "no node group of Cluster {name} was found {place}. Pass --cluster with one of: {}",
                known()
            )
        }
        ([], _) => format!("no node group was found {place}"),
        ([first, others @ ..], _) if others.iter().all(|other| other.name == first.name) => {
            let namespaces = joined(named.iter().map(|cluster| &cluster.namespace), ", ");
            format!(
                "Cluster {} is in several namespaces. Pass -n with one of: {namespaces}",
                first.name
            )
        }
        _ => format!(
            "there are several Clusters {place}. Pass --cluster with one of: {}",
            known()
        ),
    }))
}
