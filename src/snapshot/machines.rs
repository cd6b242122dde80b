//! The Machines, MachineSets and control planes of a snapshot's Clusters.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::workload::Unread;
use super::{InputError, Snapshot};
use crate::autoscaler::ClusterMachines;
use crate::cluster::ListFailure;
use crate::cluster::index::{Role, WatchedKind};
use crate::model::json::Json;
use crate::model::{CLUSTER_API, ControlPlane, GroupKind, ObjectKey, Possibility, Reference};

#[derive(Default)]
pub struct FleetMachines {
    pub by_cluster: BTreeMap<ObjectKey, ClusterMachines>,
    /// Whether a Machine that is absent does not exist. Files without any say nothing of them.
    pub is_complete: bool,
    pub unread: Vec<Unread>,
}

/// A selector that spares the server. Files are not narrowed, so the caller filters too.
#[derive(Clone, Copy)]
pub enum Narrowing {
    None,
    Labels(&'static str),
    Fields(&'static str),
}

impl FleetMachines {
    fn cluster_of(&mut self, object: &Value) -> &mut ClusterMachines {
        let cluster = ObjectKey::of(object).beside(object.text("spec.clusterName"));
        self.by_cluster.entry(cluster).or_default()
    }
}

impl Snapshot {
    /// An empty `namespace` stands for all.
    pub async fn machines(&mut self, namespace: &str) -> Result<FleetMachines, InputError> {
        let mut fleet = FleetMachines {
            is_complete: self.is_live(),
            ..FleetMachines::default()
        };
        for kind in Role::GROUPS {
            let watched = WatchedKind::fixed(Role::Group(kind));
            self.each_object(watched, namespace, |group| {
                fleet.cluster_of(group).add_group(kind, group)
            })
            .await?;
        }
        let is_listed = self
            .each_object(WatchedKind::fixed(Role::Machine), namespace, |machine| {
                fleet.cluster_of(machine).add_machine(machine);
                fleet.is_complete = true;
            })
            .await?;
        if !is_listed {
            fleet.is_complete = false;
            fleet.unread.push(Unread {
                what: "machines".into(),
                cannot_rule_out: Possibility::MachineStuck,
            });
        }
        Ok(fleet)
    }

    /// Visits the files' objects and then the cluster's. Returns false if the cluster's cannot be
    /// listed.
    async fn each_object(
        &mut self,
        watched: &WatchedKind,
        namespace: &str,
        mut each: impl FnMut(&Value),
    ) -> Result<bool, InputError> {
        // The files and the cluster may both have an object, and a list that falls back to another
        // version may give it twice.
        let mut seen = HashSet::new();
        for object in self.objects.of_kind(&watched.kind) {
            if namespace.is_empty() || *object.key.namespace == *namespace {
                seen.insert(object.key.clone());
                each(&object.value());
            }
        }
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
                |object| {
                    let object = object.decode().object;
                    if seen.insert(ObjectKey::of(&object)) {
                        each(&object);
                    }
                },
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
            .and_then(|plane| ControlPlane::read(plane, &object)))
    }

    /// Lists whole objects, from the cluster or else the files. Returns `None` if the cluster's
    /// cannot be listed.
    pub async fn list(
        &self,
        kind: &GroupKind,
        namespace: &str,
        narrowing: Narrowing,
    ) -> Option<Vec<Value>> {
        let Some(reader) = &self.reader else {
            let objects = self.objects.of_kind(kind);
            let within =
                objects.filter(|it| namespace.is_empty() || *it.key.namespace == *namespace);
            return Some(within.map(|object| object.value()).collect());
        };
        let mut objects = Vec::new();
        let Some(mut api) = reader.collection_of(kind) else {
            return Some(objects);
        };
        match narrowing {
            Narrowing::None => {}
            Narrowing::Labels(selector) => api.label_selector = Some(selector.into()),
            Narrowing::Fields(selector) => api.field_selector = Some(selector.into()),
        }
        reader
            .list(
                &api.within(namespace),
                &|what, count| self.observer.progress(what, count),
                |object| objects.push(object.decode().object),
            )
            .await
            .ok()?;
        Some(objects)
    }

    /// This is for an object that only adds to what its referrer says, so a failure is no matter.
    pub async fn referenced(&self, reference: &Reference, referrer: &ObjectKey) -> Option<Value> {
        let key = referrer.beside(reference.name.clone());
        self.get(&reference.kind, &key).await.ok()?
    }

    pub async fn get(&self, kind: &GroupKind, key: &ObjectKey) -> Result<Option<Value>, Unread> {
        if let Some(object) = self.objects.get(kind, key) {
            return Ok(Some(object.value()));
        }
        let Some(reader) = &self.reader else {
            return Ok(None);
        };
        let Some(api) = reader.collection_of(kind) else {
            return Ok(None);
        };
        api.within(&key.namespace)
            .get(&reader.client, &key.name)
            .await
            .map_err(|_| Unread {
                what: format!("{} {key}", kind.kind()),
                cannot_rule_out: Possibility::VersionBlocksMachine,
            })
    }
}
