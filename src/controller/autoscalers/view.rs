//! What a survey needs from the index, copied so that the lock is not held while it runs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::autoscaler::NodeGroup;
use crate::cluster::index::{DeploymentRecord, Health, Index, Record, Role, WatchedKind};
use crate::model::{GroupKind, NodeGroupKind, ObjectKey, Reason};

/// What a survey reads, beside the Deployments.
const SURVEYED: [Role; 6] = [
    Role::Cluster,
    Role::Group(NodeGroupKind::Deployment),
    Role::Group(NodeGroupKind::Pool),
    Role::Group(NodeGroupKind::Set),
    Role::ClusterPolicy,
    Role::Policy,
];

pub struct View {
    pub autoscalers: Vec<Arc<DeploymentRecord>>,
    pub groups: Vec<NodeGroup>,
    /// Each Cluster object, with the Kubernetes release of its topology.
    pub clusters: BTreeMap<ObjectKey, Option<u16>>,
    pub skews: BTreeMap<GroupKind, String>,
    /// The namespaces whose autoscalers are as they were last seen.
    pub stale: BTreeSet<Arc<str>>,
    /// Whether every list of Deployments has worked.
    pub sees_deployments: bool,
    /// Whether a list of them that may yet work has not. One that is forbidden is not waited for.
    pub awaits_deployments: bool,
    /// Whether every Cluster is known, and every group and policy.
    pub has_all_clusters: bool,
    pub has_all_groups: bool,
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

fn is_known(index: &Index, role: Role) -> bool {
    healths(index, role).into_iter().all(|health| match health {
        Health::Synced => true,
        Health::Pending => false,
        Health::Failed(problem) => problem.code == Reason::KindNotServed,
    })
}

/// A template Kind's skew is known once its version has been chosen.
fn are_versions_chosen(index: &Index) -> bool {
    let mut kinds = index.referenced_kinds();
    kinds.all(|kind| index.table(&WatchedKind::template(kind)).is_some())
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
        } else if SURVEYED.into_iter().any(|role| is_pending(index, role))
            || !are_versions_chosen(index)
        {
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
            stale: stale_namespaces(index),
            groups: index.node_groups().collect(),
            clusters,
            skews: skews(index),
            sees_deployments: deployments.iter().all(|health| **health == Health::Synced),
            awaits_deployments: deployments
                .iter()
                .any(|health| **health != Health::Synced && !health.is_forbidden()),
            has_all_clusters: is_known(index, Role::Cluster),
            has_all_groups: SURVEYED.into_iter().all(|role| is_known(index, role)),
        }
    }
}

/// What was last seen stands while a list is tried again. Once the right is gone, it could never be
/// corrected, so it is left out.
fn current_autoscalers(index: &Index) -> Vec<Arc<DeploymentRecord>> {
    let Some(table) = index.table(WatchedKind::fixed(Role::Deployment)) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (key, record) in table.rows("") {
        if let Record::Deployment(record) = record
            && !table.health(&key.namespace).is_forbidden()
        {
            found.push(record.clone());
        }
    }
    found
}

fn stale_namespaces(index: &Index) -> BTreeSet<Arc<str>> {
    let mut stale = BTreeSet::new();
    if let Some(table) = index.table(WatchedKind::fixed(Role::Deployment)) {
        for (key, _) in table.rows("") {
            if *table.health(&key.namespace) != Health::Synced {
                stale.insert(key.namespace.clone());
            }
        }
    }
    stale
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
