//! The autoscalers among a snapshot's Deployments.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::files::Objects;
use super::workload::{RBAC, RBAC_KINDS};
use super::{InputError, Snapshot};
use crate::autoscaler::{Autoscaler, Rbac, Survey};
use crate::cluster::index::{Index, Role, WatchedKind};
use crate::model::annotation::Annotations;
use crate::model::{GroupKind, ObjectKey};
use crate::sizing::Inputs;

impl Snapshot {
    pub(super) async fn read_autoscalers(&mut self) -> Result<(), InputError> {
        let deployments = GroupKind::new("apps", "Deployment");
        self.keep(&deployments, "").await?;
        // A tenant's autoscaler usually runs beside its Cluster.
        if self.forbidden.contains(&deployments) && !self.namespace.is_empty() {
            self.keep(&deployments, &self.namespace.clone()).await?;
        }
        let autoscalers = self.objects.autoscalers();
        if !autoscalers.is_empty() {
            self.keep_rights().await?;
        }
        self.survey_autoscalers(autoscalers).await?;
        self.add_standings().await;
        self.add_standings_before();
        Ok(())
    }

    /// Takes in those that run in this Cluster's workload cluster.
    ///
    /// The standings stay as they are, since the controller does not see those.
    pub async fn add_autoscalers(
        &mut self,
        cluster: &ObjectKey,
        in_workload: &[Autoscaler],
    ) -> Result<(), InputError> {
        self.add_autoscalers_of_each([(cluster, in_workload)]).await
    }

    /// The same for several Clusters, whose autoscalers may be alike in name and flags.
    pub async fn add_autoscalers_of_each(
        &mut self,
        clusters: impl IntoIterator<Item = (&ObjectKey, &[Autoscaler])>,
    ) -> Result<(), InputError> {
        let mut clusters = Vec::from_iter(clusters);
        clusters.retain(|(_, in_workload)| !in_workload.is_empty());
        if clusters.is_empty() {
            return Ok(());
        }
        let seen = self.survey.autoscalers.iter();
        let mut all: Vec<_> = seen.map(|it| (*it.autoscaler).clone()).collect();
        let in_management = all.len();
        for (cluster, in_workload) in clusters {
            for autoscaler in in_workload {
                // A cluster that manages itself is read twice.
                let mut known = all[..in_management].iter();
                let known = known.position(|it| it.config == autoscaler.config);
                let position = known.unwrap_or_else(|| {
                    all.push(autoscaler.clone());
                    all.len() - 1
                });
                if !autoscaler.config.flags.has_kubeconfig {
                    all[position].home = Some(cluster.clone());
                }
            }
        }
        self.survey_autoscalers(all).await
    }

    async fn survey_autoscalers(&mut self, all: Vec<Autoscaler>) -> Result<(), InputError> {
        let may_span = all
            .iter()
            .any(|it| !it.config.discovery.is_of_one_cluster());
        if (may_span || self.asks_for_first_bounds()) && !self.namespace.is_empty() {
            for role in Role::GROUPS
                .map(Role::Group)
                .into_iter()
                .chain([Role::Cluster])
            {
                self.keep(&WatchedKind::fixed(role).kind, "").await?;
            }
        }
        self.survey = self.survey_of(all, &self.objects, &self.index);
        Ok(())
    }

    /// Whether those are withheld depends on the Clusters of every namespace.
    fn asks_for_first_bounds(&self) -> bool {
        let mut groups = self.index.node_groups();
        self.is_live()
            && groups.any(|it| !it.group.has_bounds() && self.index.is_given_bounds(&it.key))
    }

    pub(super) fn cluster_objects(&self, objects: &Objects, index: &Index) -> BTreeSet<ObjectKey> {
        let kept = objects.of_kind(&WatchedKind::fixed(Role::Cluster).kind);
        kept.map(|object| object.key.clone())
            .chain(index.clusters())
            .collect()
    }

    pub(super) fn survey_of(
        &self,
        all: Vec<Autoscaler>,
        objects: &Objects,
        index: &Index,
    ) -> Survey {
        let mut groups: Vec<_> = index.node_groups().collect();
        // Of a cluster, the index has only the namespace that was asked for.
        if self.is_live() && !self.namespace.is_empty() {
            let kept = objects.groups().into_iter();
            groups.extend(kept.filter(|group| !index.has_group(&group.key)));
        }
        Survey::new(
            all.into_iter().map(Arc::new),
            groups,
            self.cluster_objects(objects, index),
        )
    }

    pub async fn keep_rights(&mut self) -> Result<(), InputError> {
        for kind in RBAC_KINDS {
            self.keep(&GroupKind::new(RBAC, kind), "").await?;
        }
        Ok(())
    }

    /// None if any of it may not be listed.
    pub fn rbac(&self) -> Option<Rbac> {
        if self.forbidden.iter().any(|kind| kind.group() == RBAC) {
            return None;
        }
        Some(Rbac {
            roles: self.objects.typed(),
            cluster_roles: self.objects.typed(),
            role_bindings: self.objects.typed(),
            cluster_role_bindings: self.objects.typed(),
            is_complete: self.is_live(),
        })
    }

    /// What the autoscaler finds on the group. For files, that is once their policies are carried out.
    pub fn annotations(&self, inputs: &Inputs) -> Annotations {
        if self.is_live() && self.before.is_none() {
            inputs.group.values(|_| true)
        } else {
            self.assess(inputs).after
        }
    }
}
