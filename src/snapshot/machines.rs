//! The Machines, MachineSets and control planes of a snapshot's Clusters.

use std::collections::BTreeMap;

use serde_json::Value;

use super::workload::Unread;
use super::{InputError, Snapshot};
use crate::autoscaler::ClusterMachines;
use crate::cluster::ListFailure;
use crate::cluster::index::{Role, WatchedKind};
use crate::model::json::Json;
use crate::model::{CLUSTER_API, ControlPlane, GroupKind, ObjectKey, Reference};

#[derive(Default)]
pub struct FleetMachines {
    pub by_cluster: BTreeMap<ObjectKey, ClusterMachines>,
    /// Whether a Machine that is absent does not exist. Files without any say nothing of them.
    pub is_complete: bool,
    pub unread: Vec<Unread>,
}

impl Snapshot {
    /// `namespace` is empty for all.
    pub async fn machines(&mut self, namespace: &str) -> Result<FleetMachines, InputError> {
        let mut fleet = FleetMachines {
            is_complete: self.is_live(),
            ..FleetMachines::default()
        };
        for role in Role::GROUPS
            .map(Role::Group)
            .into_iter()
            .chain([Role::Machine])
        {
            // A list that falls back to another version may give an object twice.
            let mut seen = std::collections::HashSet::new();
            let each = |object: &Value| {
                let key = ObjectKey::of(object);
                let machines = fleet
                    .by_cluster
                    .entry(key.beside(object.text("spec.clusterName")))
                    .or_default();
                match role {
                    _ if !seen.insert(key) => {}
                    Role::Group(kind) => machines.add_group(kind, object),
                    _ => machines.add_machine(object),
                }
            };
            let is_read = self
                .each_object(WatchedKind::fixed(role), namespace, each)
                .await?;
            if role == Role::Machine && is_read {
                fleet.is_complete |= !seen.is_empty();
            } else if role == Role::Machine {
                fleet.is_complete = false;
                fleet.unread.push(Unread {
                    what: "machines".into(),
                    cannot_rule_out: "that a Machine is stuck",
                });
            }
        }
        Ok(fleet)
    }

    /// Those of the files first. False if the cluster's cannot be listed.
    async fn each_object(
        &mut self,
        watched: &WatchedKind,
        namespace: &str,
        mut each: impl FnMut(&Value),
    ) -> Result<bool, InputError> {
        let given = self
            .objects
            .of_kind(&watched.kind)
            .filter(|object| namespace.is_empty() || *object.key.namespace == *namespace);
        given.for_each(|object| each(&object.value()));
        let Self {
            reader: Some(reader),
            observer,
            ..
        } = self
        else {
            return Ok(true);
        };
        let listed = reader
            .list_custom(
                watched,
                namespace,
                &|what, count| observer.progress(what, count),
                |object| each(&object.decode().object),
            )
            .await;
        match listed {
            Ok(_) => Ok(true),
            Err(error) => match error.failure {
                ListFailure::NotServed => Ok(true),
                ListFailure::Forbidden | ListFailure::Unreadable => Ok(false),
                ListFailure::ServerDown => Err(InputError::Cluster(error.into())),
            },
        }
    }

    pub async fn control_plane(&self, cluster: &ObjectKey) -> Result<Option<ControlPlane>, Unread> {
        let Some(object) = self
            .get(&GroupKind::new(CLUSTER_API, "Cluster"), cluster)
            .await?
        else {
            return Ok(None);
        };
        let Ok(Reference { kind, name, .. }) = Reference::read(&object["spec"], "controlPlaneRef")
        else {
            return Ok(None);
        };
        Ok(self
            .get(&kind, &cluster.beside(name))
            .await?
            .as_ref()
            .and_then(ControlPlane::read))
    }

    pub async fn get(&self, kind: &GroupKind, key: &ObjectKey) -> Result<Option<Value>, Unread> {
        if let Some(object) = self.objects.get(kind, key) {
            return Ok(Some(object.value()));
        }
        let Some((reader, api)) = self
            .reader
            .as_ref()
            .and_then(|reader| Some((reader, reader.collection_of(kind)?)))
        else {
            return Ok(None);
        };
        api.within(&key.namespace)
            .get(&reader.client, &key.name)
            .await
            .map_err(|_| Unread {
                what: format!("{} {key}", kind.kind()),
                cannot_rule_out: "that the control plane's version keeps a Machine from being made",
            })
    }
}
