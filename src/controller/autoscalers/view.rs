//! What a survey needs from the index, copied so that the lock is not held while it runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::autoscaler::NodeGroup;
use crate::cluster::index::{DeploymentRecord, Health, Index, Record, Role, WatchedKind};
use crate::model::{GroupKind, ObjectKey};

pub struct View {
    pub autoscalers: Vec<Arc<DeploymentRecord>>,
    pub groups: Vec<NodeGroup>,
    /// Each Cluster object, with the Kubernetes release of its topology.
    pub clusters: BTreeMap<ObjectKey, Option<u16>>,
    pub skews: BTreeMap<GroupKind, String>,
    /// Whether every list of Deployments has worked.
    pub sees_deployments: bool,
    /// Whether a list of them that may yet work has not. One that is forbidden is not waited for.
    pub awaits_deployments: bool,
    pub awaits_clusters: bool,
}

/// How far the lists have come that a survey rests on.
pub enum ListProgress {
    /// No group could be worked on yet.
    NoGroups,
    WithoutDeployments,
    WithoutSomeGroups,
    Complete,
}

fn healths(index: &Index, role: Role) -> Vec<&Health> {
    match index.table(WatchedKind::fixed(role)) {
        Some(table) => table.healths().collect(),
        None => vec![&Health::Pending],
    }
}

fn is_pending(index: &Index, role: Role) -> bool {
    healths(index, role).contains(&&Health::Pending)
}

impl ListProgress {
    pub fn of(index: &Index) -> Self {
        let groups = Role::GROUPS.map(Role::Group);
        let is_listed_somewhere = |role| {
            let mut healths = healths(index, role).into_iter();
            healths.any(|health| *health != Health::Pending)
        };
        if !is_listed_somewhere(Role::Cluster) || !groups.into_iter().any(is_listed_somewhere) {
            Self::NoGroups
        } else if is_pending(index, Role::Deployment) {
            Self::WithoutDeployments
        } else if WatchedKind::essential().any(|watched| is_pending(index, watched.role)) {
            Self::WithoutSomeGroups
        } else {
            Self::Complete
        }
    }
}

impl View {
    pub fn of(index: &Index) -> Self {
        let deployments = healths(index, Role::Deployment);

        let mut clusters = BTreeMap::new();
        for key in index.clusters() {
            let minor_version = index.cluster(&key).and_then(|it| it.minor_version);
            clusters.insert(key, minor_version);
        }
        Self {
            autoscalers: current_autoscalers(index),
            groups: index.node_groups().collect(),
            clusters,
            skews: skews(index),
            sees_deployments: deployments.iter().all(|health| **health == Health::Synced),
            awaits_deployments: deployments
                .iter()
                .any(|health| **health != Health::Synced && !health.is_forbidden()),
            awaits_clusters: is_pending(index, Role::Cluster),
        }
    }
}

/// What was seen before a list failed could never be corrected, so it is left out.
fn current_autoscalers(index: &Index) -> Vec<Arc<DeploymentRecord>> {
    let Some(table) = index.table(WatchedKind::fixed(Role::Deployment)) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (key, record) in table.rows("") {
        if let Record::Deployment(record) = record
            && *table.health(&key.namespace) == Health::Synced
        {
            found.push(record.clone());
        }
    }
    found
}

fn skews(index: &Index) -> BTreeMap<GroupKind, String> {
    let mut skews = BTreeMap::new();
    for (watched, table) in index.tables() {
        if let Some(preferred) = table.resources().find_map(|it| it.skew.as_ref()) {
            skews.insert(watched.kind.clone(), preferred.to_string());
        }
    }
    skews
}
