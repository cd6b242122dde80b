//! One autoscaler with the groups of several Clusters. It sees the Nodes of only one of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Autoscaler;
use crate::autoscaler::Takes;
use crate::model::text::first_few;
use crate::model::{Code, Finding, Group, ObjectKey};

pub const SPAN_REMEDY: &str = "Give each Cluster an autoscaler of its own, with \
    --node-group-auto-discovery=clusterapi:namespace=NAMESPACE,clusterName=NAME. Until then, stop this one";

pub struct Span {
    pub autoscaler: Arc<Autoscaler>,
    clusters: Vec<ObjectKey>,
}

impl Span {
    /// None unless the groups that it takes, and that have or would get bounds, are of two Clusters or more.
    pub fn of(
        autoscaler: &Arc<Autoscaler>,
        bounded_groups: &[(ObjectKey, Arc<Group>)],
    ) -> Option<Self> {
        let taken = bounded_groups
            .iter()
            .filter(|(key, group)| autoscaler.config.discovery.takes(key, group) == Takes::Yes);
        let named = taken.filter(|(_, group)| !group.cluster_name.is_empty());
        let clusters: BTreeSet<_> = named
            .map(|(key, group)| key.beside(group.cluster_name.clone()))
            .collect();
        (clusters.len() > 1).then(|| Self {
            autoscaler: autoscaler.clone(),
            clusters: clusters.into_iter().collect(),
        })
    }

    pub fn includes(&self, cluster: &ObjectKey) -> bool {
        self.clusters.contains(cluster)
    }

    pub fn describe(&self) -> String {
        format!(
            "The autoscaler in {} discovers groups that have or would get bounds in {} Clusters: {}. It sees the Nodes of \
             only one, so it takes the others' Machines for unregistered and deletes them",
            self.autoscaler.title(),
            self.clusters.len(),
            first_few(&self.clusters),
        )
    }

    pub fn finding(&self) -> Finding {
        Finding::new(Code::AutoscalerSpansClusters, self.describe(), SPAN_REMEDY)
    }
}
