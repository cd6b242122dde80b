//! What the caller may not read in the management cluster, and whether a command can do without.

use super::workload::{RBAC, Unread};
use super::{InputError, Snapshot, SnapshotRequest};
use crate::cluster::index::{Role, WatchedKind};
use crate::model::text::joined;
use crate::model::{GroupKind, Possibility};
use crate::sizing::Inputs;

const CRDS: &str = "customresourcedefinitions.apiextensions.k8s.io";

impl Snapshot {
    /// Fails if the command cannot go on. The error names every right that is known to be missing.
    pub(super) async fn require_rights(&self, request: &SnapshotRequest) -> Result<(), InputError> {
        let roles = Vec::from_iter(self.unlisted.iter().map(|watched| watched.role));
        let is_enough = if request.needs_only_groups {
            let hides_groups = roles.iter().any(|role| matches!(role, Role::Group(_)));
            !hides_groups || self.index.groups().next().is_some()
        } else {
            roles.iter().all(|role| *role == Role::Template)
        };
        if is_enough {
            if !request.needs_only_groups && self.are_crds_forbidden() {
                self.observer.warn(&format!(
                    "you could not read {CRDS}, so nodecast cannot rule out {}",
                    Possibility::TemplateVersionDiffers
                ));
            }
            return Ok(());
        }
        let missing = joined(self.missing_rights(request.needs_only_groups).await, ", ");
        let mut why = format!("you may not read {missing}");
        if self.namespace.is_empty() {
            why += " across the cluster. Pass -n for a namespace of yours, or ask";
        } else {
            why += &format!(" for namespace {}. Ask", self.namespace);
        }
        why += " for get and list on them. The chart's reader role has these rights";
        Err(InputError::Unusable(why))
    }

    /// A sentence to end an error with, so that one request for rights is enough.
    pub(super) async fn further_missing_rights(&self) -> String {
        let missing = self.missing_rights(true).await;
        if missing.is_empty() {
            return String::new();
        }
        let missing = joined(missing, ", ");
        format!(". In the management cluster, you also may not read {missing}")
    }

    async fn missing_rights(&self, needs_machines: bool) -> Vec<String> {
        let mut missing = Vec::from_iter(self.unread_inputs().into_iter().map(|it| it.what));
        missing.extend(self.forbidden.iter().map(|kind| self.resource_name(kind)));
        // Machines are read last, so their refusal has not come yet.
        let machines = &WatchedKind::fixed(Role::Machine).kind;
        if needs_machines
            && let Some(reader) = &self.reader
            && let Some(collection) = reader.collection_of(machines)
            && let Err(error) = collection
                .within(&self.namespace)
                .probe(&reader.client)
                .await
            && error.code() == Some(403)
        {
            missing.push(self.resource_name(machines));
        }
        missing.sort();
        missing.dedup();
        missing
    }

    /// What the groups and their forecasts had to do without.
    pub fn unread_inputs(&self) -> Vec<Unread> {
        let mut unread = Vec::new();
        if self.are_crds_forbidden() {
            unread.push(Unread {
                what: CRDS.into(),
                cannot_rule_out: Possibility::TemplateVersionDiffers,
            });
        }
        for watched in &self.unlisted {
            unread.push(Unread {
                what: self.resource_name(&watched.kind),
                cannot_rule_out: hidden_by(watched.role),
            });
        }
        unread
    }

    /// What the checks of an autoscaler had to do without.
    pub fn unread_of_autoscaler(&self, is_autoscaler_seen: bool) -> Vec<Unread> {
        let mut unread = Vec::new();
        for kind in &self.forbidden {
            let cannot_rule_out = match kind.group() {
                RBAC => Possibility::AutoscalerLacksRight,
                "apps" if is_autoscaler_seen => continue,
                "apps" => Possibility::AutoscalerDiffers,
                _ => Possibility::AutoscalerSpansClusters,
            };
            unread.push(Unread {
                what: format!("{}s of the management cluster", kind.kind().to_lowercase()),
                cannot_rule_out,
            });
        }
        unread
    }

    /// Whether the controller has annotated the group by rules that the caller may not read. Its
    /// annotations are then better evidence than a forecast without those rules.
    pub fn is_forecast_in_doubt(&self, inputs: &Inputs) -> bool {
        let mut roles = self.unlisted.iter().map(|watched| watched.role);
        inputs.group.record.is_some() && roles.any(|role| Role::CONFIGURATION.contains(&role))
    }

    fn are_crds_forbidden(&self) -> bool {
        self.reader.as_ref().is_some_and(|it| it.are_crds_forbidden)
    }

    /// The name is the one that kubectl and a role's rule go by.
    fn resource_name(&self, kind: &GroupKind) -> String {
        self.served
            .crd_name(kind)
            .unwrap_or_else(|| kind.regular_crd_name())
    }
}

fn hidden_by(role: Role) -> Possibility {
    match role {
        Role::Group(_) => Possibility::FurtherGroups,
        Role::Cluster => Possibility::ClusterPaused,
        Role::Template => Possibility::NextNodeDiffers,
        _ => Possibility::ForecastDiffers,
    }
}
