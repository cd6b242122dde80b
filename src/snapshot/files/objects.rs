//! A set of objects, by Kind and name.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::Resource;
use serde::de::DeserializeOwned;

use super::Object;
use crate::autoscaler::annotations::parse_bounds;
use crate::autoscaler::{AnnotatedGroup, Autoscaler};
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

    pub fn groups(&self) -> impl Iterator<Item = AnnotatedGroup> {
        Role::GROUPS.into_iter().flat_map(move |kind| {
            self.of_kind(&GroupKind::new(CLUSTER_API, kind.name()))
                .filter_map(move |object| {
                    let group = Group::read(kind, &object.value())?;
                    Some(AnnotatedGroup {
                        key: GroupKey {
                            kind,
                            object: object.key.clone(),
                        },
                        annotations: group.values(|_| true),
                        group: group.into(),
                    })
                })
        })
    }

    /// The groups whose own annotations give them a max above 0.
    pub fn groups_with_bounds(&self) -> Vec<(ObjectKey, Arc<Group>)> {
        let bounded = self
            .groups()
            .filter(|it| parse_bounds(&it.annotations).is_ok_and(|(_, max)| max > 0));
        bounded.map(|it| (it.key.object, it.group)).collect()
    }

    pub fn definitions(&self) -> BTreeMap<GroupKind, Crd> {
        self.crds()
            .map(|crd| Crd::read(&crd.value()))
            .map(|definition| (definition.kind.clone(), definition))
            .collect()
    }
}
