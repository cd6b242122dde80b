//! The autoscalers among a snapshot's Deployments.

use std::sync::Arc;

use super::files::Objects;
use super::workload::{RBAC, RBAC_KINDS};
use super::{InputError, Snapshot};
use crate::autoscaler::Takes;
use crate::autoscaler::{
    AnnotatedGroup, Autoscaler, Blocker, Config, Management, Rbac, SeenAutoscalers,
};
use crate::cluster::index::{Index, Role, WatchedKind};
use crate::model::annotation::Annotations;
use crate::model::{GroupKind, ObjectKey};
use crate::sizing::Inputs;

impl Snapshot {
    pub(super) async fn read_autoscalers(&mut self) -> Result<(), InputError> {
        self.keep(&GroupKind::new("apps", "Deployment"), "").await?;
        self.add_autoscalers(Vec::new()).await
    }

    pub async fn keep_rights(&mut self) -> Result<(), InputError> {
        for kind in RBAC_KINDS {
            self.keep(&GroupKind::new(RBAC, kind), "").await?;
        }
        Ok(())
    }

    /// Of the autoscaler that takes this Cluster's groups.
    pub fn settings(&self, cluster: &ObjectKey) -> Config {
        let own: Vec<_> = self.groups_of(cluster).collect();
        let takes_any = |it: &&Arc<Autoscaler>| {
            own.iter().any(|inputs| {
                it.config.discovery.takes(&inputs.key.object, &inputs.group) != Takes::No
            })
        };
        let autoscaler = self.autoscalers.serving(cluster).find(takes_any);
        autoscaler.map(|it| it.config.clone()).unwrap_or_default()
    }

    /// What stops this Cluster's autoscaler.
    pub fn blockers(&self, cluster: &ObjectKey, workload_rbac: &Rbac) -> Vec<Blocker> {
        let annotated = |inputs: Inputs| AnnotatedGroup {
            annotations: self.annotations(&inputs),
            key: inputs.key,
            group: inputs.group,
        };
        let mut groups: Vec<_> = self.groups().map(annotated).collect();
        if self.is_live() {
            groups.extend(
                self.objects
                    .groups()
                    .filter(|it| !self.covers(&it.key.object.namespace)),
            );
        }
        let (autoscalers, served, rbac) = (&self.autoscalers, &self.served, self.rbac());
        Management {
            cluster,
            autoscalers,
            groups: &groups,
            served,
            rbac: rbac.as_ref(),
            workload_rbac,
        }
        .blockers()
    }

    /// What the autoscaler finds on the group. For files, that is once their policies are carried out.
    pub fn annotations(&self, inputs: &Inputs) -> Annotations {
        if self.is_live() && self.before.is_none() {
            inputs.group.values(|_| true)
        } else {
            self.assess(inputs).after
        }
    }

    /// None if any of it may not be listed.
    pub fn rbac(&self) -> Option<Rbac> {
        self.forbidden
            .iter()
            .all(|kind| kind.group() != RBAC)
            .then(|| Rbac {
                roles: self.objects.typed(),
                cluster_roles: self.objects.typed(),
                role_bindings: self.objects.typed(),
                cluster_role_bindings: self.objects.typed(),
                is_complete: self.is_live(),
            })
    }

    /// `others` run in a workload cluster.
    pub async fn add_autoscalers(&mut self, mut others: Vec<Autoscaler>) -> Result<(), InputError> {
        let mut all = self.objects.autoscalers();
        // A cluster that manages itself is read twice.
        others.retain(|other| !all.iter().any(|known| known.config == other.config));
        all.extend(others);
        let is_wide = |autoscaler: &Autoscaler| !autoscaler.config.discovery.is_of_one_cluster();
        if !self.namespace.is_empty() && all.iter().any(is_wide) {
            for kind in Role::GROUPS {
                self.keep(&WatchedKind::fixed(Role::Group(kind)).kind, "")
                    .await?;
            }
        }
        self.autoscalers = self.seen(all, &self.objects, &self.index);
        if let Some(mut before) = self.before.take() {
            before.autoscalers =
                self.seen(before.objects.autoscalers(), &before.objects, &before.index);
            self.before = Some(before);
        }
        Ok(())
    }

    fn seen(&self, all: Vec<Autoscaler>, objects: &Objects, index: &Index) -> Arc<SeenAutoscalers> {
        let bounded_groups = || {
            let mut groups = index.bounded_groups(self.now);
            // Of a cluster, the index has only the namespace that was asked for.
            if self.is_live() {
                groups.extend(
                    objects
                        .groups_with_bounds()
                        .into_iter()
                        .filter(|(key, _)| !self.covers(&key.namespace)),
                );
            }
            groups
        };
        SeenAutoscalers::new(all, bounded_groups).into()
    }
}
