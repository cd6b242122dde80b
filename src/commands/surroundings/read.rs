//! Reads the objects of the management cluster that only a pending pod makes worth a request.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Complaint;
use crate::autoscaler::Members;
use crate::model::json::Json;
use crate::model::{
    CLUSTER_API, GroupKey, GroupKind, HealthCheck, NodeGroupKind, ObjectKey, Possibility,
    Reference, Symptom,
};
use crate::sizing::Inputs;
use crate::snapshot::workload::Unread;
use crate::snapshot::{Narrowing, Snapshot};

/// clusterctl and the operator put this label on the Deployment of each provider.
const PROVIDER: &str = "cluster.x-k8s.io/provider";
/// The API server keeps an Event for this long by default.
const EVENTS_LAST: SignedDuration = SignedDuration::from_hours(1);

#[derive(Default)]
pub struct ClusterSurroundings {
    /// These bear on every group.
    pub(super) complaints: Vec<Complaint>,
    pub(super) stopped_manager: Option<Complaint>,
    /// These are of each MachinePool's object at its provider.
    pub(super) pools: BTreeMap<GroupKey, Complaint>,
    pub(super) health_checks: Vec<(HealthCheck, Option<Complaint>)>,
    /// Each is paired with its object's name, and the newest comes first.
    pub(super) warnings: Vec<(String, Complaint)>,
    pub unread: Vec<Unread>,
}

impl ClusterSurroundings {
    pub async fn read(
        snapshot: &Snapshot,
        cluster: &ObjectKey,
        groups: &[(Inputs, Members)],
        now: Timestamp,
    ) -> Self {
        let mut read = Self::default();
        read.add_cluster(snapshot, cluster).await;
        read.add_pools(snapshot, groups).await;
        read.add_managers(snapshot).await;
        read.add_health_checks(snapshot, cluster).await;
        read.add_warnings(snapshot, cluster, now).await;
        read
    }

    async fn add_cluster(&mut self, snapshot: &Snapshot, cluster: &ObjectKey) {
        let kind = GroupKind::new(CLUSTER_API, "Cluster");
        let Ok(Some(object)) = snapshot.get(&kind, cluster).await else {
            return;
        };
        self.complaints.extend(complaint_of(&object));
        for field in ["controlPlaneRef", "infrastructureRef"] {
            if let Ok(reference) = Reference::read(&object["spec"], field)
                && let Some(part) = snapshot.referenced(&reference, cluster).await
            {
                self.complaints.extend(complaint_of(&part));
            }
        }
    }

    async fn add_pools(&mut self, snapshot: &Snapshot, groups: &[(Inputs, Members)]) {
        for (Inputs { key, group, .. }, _) in groups {
            if key.kind == NodeGroupKind::Pool
                && group.replicas > Some(0)
                && let Some(reference) = &group.infrastructure
                && let Some(pool) = snapshot.referenced(reference, &key.object).await
                && let Some(complaint) = complaint_of(&pool)
            {
                self.pools.insert(key.clone(), complaint);
            }
        }
    }

    /// Few people may list the providers' Deployments, so no answer counts on having seen them.
    async fn add_managers(&mut self, snapshot: &Snapshot) {
        let kind = GroupKind::new("apps", "Deployment");
        let listed = snapshot.list(&kind, "", Narrowing::Labels(PROVIDER)).await;
        for deployment in listed.unwrap_or_default() {
            let provider = deployment.at("metadata.labels")[PROVIDER].text("");
            let is_stopped = deployment.at("spec.replicas") == 0
                || deployment.has("status")
                    && deployment.at("status.availableReplicas").as_i64() < Some(1);
            if provider.is_empty() || !is_stopped {
                continue;
            }
            let complaint = Complaint {
                object: format!("Deployment {}", ObjectKey::of(&deployment)),
                symptom: Symptom::seen("it has no available replica".into()),
            };
            if provider == "cluster-api" {
                self.stopped_manager = Some(complaint.clone());
            }
            self.complaints.push(complaint);
        }
    }

    async fn add_health_checks(&mut self, snapshot: &Snapshot, cluster: &ObjectKey) {
        let kind = GroupKind::new(CLUSTER_API, "MachineHealthCheck");
        let Some(checks) = snapshot
            .list(&kind, &cluster.namespace, Narrowing::None)
            .await
        else {
            self.unread.push(Unread {
                what: "machinehealthchecks".into(),
                cannot_rule_out: Possibility::MachinesRemediated,
            });
            return;
        };
        for check in checks {
            if check.text("spec.clusterName") == &*cluster.name {
                self.health_checks
                    .push((HealthCheck::read(&check), complaint_of(&check)));
            }
        }
    }

    async fn add_warnings(&mut self, snapshot: &Snapshot, cluster: &ObjectKey, now: Timestamp) {
        let kind = GroupKind::new("", "Event");
        let only_warnings = Narrowing::Fields("type=Warning");
        let Some(events) = snapshot
            .list(&kind, &cluster.namespace, only_warnings)
            .await
        else {
            self.unread.push(Unread {
                what: "events of the management cluster".into(),
                cannot_rule_out: Possibility::ProviderExplained,
            });
            return;
        };
        for event in &events {
            let (group, _) = event["involvedObject"].group_version();
            let time = ["lastTimestamp", "series.lastObservedTime", "eventTime"]
                .into_iter()
                .find_map(|field| event.time(field));
            let is_recent = time.is_none_or(|time| now.duration_since(time) <= EVENTS_LAST);
            let is_foreign = !group.is_empty() && !group.ends_with(CLUSTER_API);
            let kind = event.text("involvedObject.kind");
            let is_about_machines = kind.contains("Machine") || kind.ends_with("Config");
            if event["type"] != "Warning" || !is_recent || is_foreign || !is_about_machines {
                continue;
            }
            let name = event.text("involvedObject.name");
            let symptom = Symptom {
                source: format!("the Event {}", event.text("reason")),
                since: time,
                ..Symptom::seen(event.text("message").into())
            };
            let object = format!("{kind} {name}");
            self.warnings
                .push((name.into(), Complaint { object, symptom }));
        }
        self.warnings
            .sort_by_key(|(_, it)| Reverse(it.symptom.since));
    }
}

fn complaint_of(object: &Value) -> Option<Complaint> {
    let title = format!("{} {}", object.text("kind"), object.text("metadata.name"));
    Complaint::from_symptoms(title, &Symptom::all_of(object))
}
