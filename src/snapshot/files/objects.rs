//! A set of objects, by Kind and name.

use std::collections::BTreeMap;

use k8s_openapi::Resource;
use serde::de::DeserializeOwned;

use super::Object;
use crate::autoscaler::{Autoscaler, NodeGroup};
use crate::cluster::index::Role;
use crate::model::resolve::Crd;
use crate::model::{CLUSTER_API, Group, GroupKey, GroupKind, ObjectKey};

#[derive(Clone, Default)]
pub struct Objects(BTreeMap<GroupKind, BTreeMap<ObjectKey, Object>>);

impl Objects {
    /// Returns the object of the same name that it replaces, if that one differs.
    pub fn insert(&mut self, object: Object) -> Option<Object> {
        let key = object.key.clone();
        let of_kind = self.0.entry(object.kind.clone()).or_default();
        let replaced = of_kind.insert(key.clone(), object)?;
        if of_kind[&key].is_same_as(&replaced) {
            None
        } else {
            Some(replaced)
        }
    }

    pub(super) fn remove(&mut self, kind: &GroupKind, key: &ObjectKey) {
        if let Some(of_kind) = self.0.get_mut(kind) {
            of_kind.remove(key);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Object> {
        self.0.values().flat_map(BTreeMap::values)
    }

    pub fn of_kind(&self, kind: &GroupKind) -> impl Iterator<Item = &Object> + use<'_> {
        self.0.get(kind).into_iter().flat_map(BTreeMap::values)
    }

    pub fn get(&self, kind: &GroupKind, key: &ObjectKey) -> Option<&Object> {
        self.0.get(kind)?.get(key)
    }

    pub fn crds(&self) -> impl Iterator<Item = &Object> {
        self.of_kind(&GroupKind::new(
            "apiextensions.k8s.io",
            "CustomResourceDefinition",
        ))
    }

    /// Decodes the objects of one of Kubernetes' own Kinds. Any that the API server would refuse is
    /// left out.
    pub fn typed<T: Resource + DeserializeOwned>(&self) -> Vec<T> {
        self.of_kind(&GroupKind::new(T::GROUP, T::KIND))
            .filter_map(Object::typed)
            .collect()
    }

    /// A Deployment that the API server would refuse runs no autoscaler.
    pub fn autoscalers(&self) -> Vec<Autoscaler> {
        let deployments = self
            .of_kind(&GroupKind::new("apps", "Deployment"))
            .filter(|object| object.mentions("clusterapi"));
        deployments
            .filter_map(|object| Some(Autoscaler::all_in(&object.key, &object.typed()?)))
            .flatten()
            .collect()
    }

    pub fn groups(&self) -> Vec<NodeGroup> {
        let mut groups = Vec::new();
        for kind in Role::GROUPS {
            for object in self.of_kind(&GroupKind::new(CLUSTER_API, kind.name())) {
                if let Some(group) = Group::read(kind, &object.value()) {
                    groups.push(NodeGroup {
                        key: GroupKey {
                            kind,
                            object: object.key.clone(),
                        },
                        group: group.into(),
                    });
                }
            }
        }
        groups
    }

    pub fn definitions(&self) -> BTreeMap<GroupKind, Crd> {
        self.crds()
            .map(|crd| Crd::read(&crd.value()))
            .map(|definition| (definition.kind.clone(), definition))
            .collect()
    }
}
