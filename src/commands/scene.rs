//! One Cluster as both of its API servers show it, with its autoscaler.

use std::collections::BTreeMap;

use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

use crate::autoscaler::{AutoscalerStatus, Blocker, Config, Liveness, Members};
use crate::model::{ControlPlane, GroupKey, ObjectKey};
use crate::sizing::Inputs;
use crate::snapshot::workload::{
    HIDDEN_BY_DEPLOYMENTS, HIDDEN_BY_RBAC, RBAC, Unread, WorkloadCluster,
};
use crate::snapshot::{InputError, Snapshot};

pub struct Scene {
    pub snapshot: Snapshot,
    pub seen: WorkloadCluster,
    pub groups: Vec<(Inputs, Members)>,
    pub are_machines_known: bool,
    pub control_plane: Option<ControlPlane>,
    pub settings: Config,
    /// The autoscaler's, if it has just written it.
    pub status: Option<AutoscalerStatus>,
    pub now: Timestamp,
    pub summary: SceneSummary,
}

/// What holds for every answer about the Cluster.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SceneSummary {
    pub blockers: Vec<Blocker>,
    pub autoscaler: ModelledAutoscaler,
    pub not_read: Vec<Unread>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelledAutoscaler {
    /// Without one, every flag is taken to have its default.
    pub deployment: Option<String>,
    pub release: String,
    #[serde(rename = "releaseAssumed")]
    pub is_release_assumed: bool,
}

impl Scene {
    /// `at` is the time that a person has asked about.
    pub async fn of(
        mut snapshot: Snapshot,
        cluster: &ObjectKey,
        mut seen: WorkloadCluster,
        at: Option<Timestamp>,
    ) -> Result<Self, InputError> {
        let has_own_autoscaler = snapshot.autoscalers.serving(cluster).next().is_some();
        if has_own_autoscaler {
            snapshot.keep_rights().await?;
        }
        snapshot.add_autoscalers(seen.autoscalers.clone()).await?;
        let settings = snapshot.settings(cluster);
        seen.workload.compares_taint_values = settings.flags.compares_taint_values;

        let mut fleet = snapshot.machines(&cluster.namespace).await?;
        let inputs: Vec<_> = snapshot.groups_of(cluster).collect();
        let keys: Vec<GroupKey> = inputs.iter().map(|inputs| inputs.key.clone()).collect();
        let machines = fleet.by_cluster.remove(cluster).unwrap_or_default();
        let mut members: BTreeMap<_, _> =
            machines.by_group(cluster, &keys, seen.workload.nodes.values());
        let groups = inputs
            .into_iter()
            .map(|inputs| (members.remove(&inputs.key).unwrap_or_default(), inputs));

        let mut not_read = [
            forbidden(&snapshot, settings.deployment.is_some()),
            fleet.unread,
            seen.unread.clone(),
        ]
        .concat();
        let control_plane = snapshot
            .control_plane(cluster)
            .await
            .map_err(|unread| not_read.push(unread))
            .ok()
            .flatten();

        let now = at.or(seen.taken).unwrap_or(snapshot.now);
        let liveness = Liveness {
            settings: &settings,
            autoscalers: snapshot.autoscalers.serving(cluster).collect(),
            status: settings
                .status_config_map()
                .and_then(|key| seen.statuses.get(&key)),
            workload: &seen.workload,
            now,
        };
        let summary = SceneSummary {
            blockers: liveness.weigh(snapshot.blockers(cluster, &seen.rbac)),
            autoscaler: ModelledAutoscaler {
                deployment: settings.deployment.as_ref().map(ToString::to_string),
                release: settings.release.get().to_string(),
                is_release_assumed: settings.release.given().is_none(),
            },
            not_read,
        };
        Ok(Self {
            status: liveness.current_status().cloned(),
            groups: groups.map(|(members, inputs)| (inputs, members)).collect(),
            are_machines_known: fleet.is_complete,
            control_plane,
            settings,
            now,
            summary,
            snapshot,
            seen,
        })
    }

    /// The first that stops the whole autoscaler.
    pub fn blocker(&self) -> Option<&Blocker> {
        self.summary
            .blockers
            .iter()
            .find(|blocker| blocker.is_certain)
    }

    /// Whether the autoscaler that can be seen leaves the group out.
    pub fn is_outside_discovery(&self, inputs: &Inputs) -> bool {
        self.snapshot
            .autoscalers
            .discover(&inputs.cluster_key(), &inputs.key.object, &inputs.group)
            == Some(false)
    }
}

fn forbidden(snapshot: &Snapshot, is_autoscaler_seen: bool) -> Vec<Unread> {
    let unread = |kind: &crate::model::GroupKind| {
        let cannot_rule_out = match kind.group() {
            RBAC => HIDDEN_BY_RBAC,
            "apps" if is_autoscaler_seen => return None,
            "apps" => HIDDEN_BY_DEPLOYMENTS,
            _ => "that the autoscaler takes another Cluster's groups",
        };
        Some(Unread {
            what: format!("{}s of the management cluster", kind.kind().to_lowercase()),
            cannot_rule_out,
        })
    };
    snapshot.forbidden.iter().filter_map(unread).collect()
}
