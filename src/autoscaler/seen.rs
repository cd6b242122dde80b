//! The autoscalers whose Deployments a command has read. The controller has no right to read any.

use std::sync::Arc;

use super::{Autoscaler, Span};
use crate::autoscaler::Takes;
use crate::model::{Group, ObjectKey};

#[derive(Default)]
pub struct SeenAutoscalers {
    all: Vec<Arc<Autoscaler>>,
    pub spans: Vec<Span>,
}

impl SeenAutoscalers {
    /// `bounded_groups` gives those that have or would get bounds. It is costly, and seldom needed.
    pub fn new(
        all: Vec<Autoscaler>,
        bounded_groups: impl FnOnce() -> Vec<(ObjectKey, Arc<Group>)>,
    ) -> Self {
        let all: Vec<_> = all.into_iter().map(Arc::new).collect();
        let wide: Vec<_> = all
            .iter()
            .filter(|autoscaler| !autoscaler.config.discovery.is_of_one_cluster())
            .collect();
        let groups = if wide.is_empty() {
            Vec::new()
        } else {
            bounded_groups()
        };
        let spans = wide
            .into_iter()
            .filter_map(|autoscaler| Span::of(autoscaler, &groups))
            .collect();
        Self { all, spans }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Those whose discovery does not name another Cluster or namespace.
    pub fn serving<'a>(
        &'a self,
        cluster: &'a ObjectKey,
    ) -> impl Iterator<Item = &'a Arc<Autoscaler>> {
        self.all
            .iter()
            .filter(|autoscaler| autoscaler.config.discovery.takes_groups_of(cluster) != Takes::No)
    }

    /// Whether one that serves the Cluster takes the group. None if no autoscaler can be seen.
    pub fn discover(&self, cluster: &ObjectKey, key: &ObjectKey, group: &Group) -> Option<bool> {
        (!self.is_empty()).then(|| {
            self.serving(cluster)
                .any(|autoscaler| autoscaler.config.discovery.takes(key, group) != Takes::No)
        })
    }

    pub fn discovering<'a>(
        &'a self,
        key: &'a ObjectKey,
        group: &'a Group,
    ) -> impl Iterator<Item = &'a Autoscaler> {
        self.all
            .iter()
            .filter(|autoscaler| autoscaler.config.discovery.takes(key, group) != Takes::No)
            .map(Arc::as_ref)
    }

    pub fn spans_of<'a>(
        &'a self,
        key: &'a ObjectKey,
        group: &'a Group,
    ) -> impl Iterator<Item = &'a Span> {
        self.spans
            .iter()
            .filter(|span| span.autoscaler.config.discovery.takes(key, group) == Takes::Yes)
    }
}
