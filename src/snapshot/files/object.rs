//! Objects held as compact text: a parsed tree takes ten times the memory.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::Resource;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::Selector;
use crate::autoscaler::annotations::parse_bounds;
use crate::autoscaler::{AnnotatedGroup, Autoscaler};
use crate::cluster::index::Role;
use crate::model::json::{self, Json};
use crate::model::resolve::Crd;
use crate::model::{
    CLUSTER_API, Group, GroupKey, GroupKind, LAST_APPLIED, ObjectKey, Problem, last_applied,
    spelling,
};
use crate::snapshot::topology::Edit;

const CORE_KINDS: &str = "Cluster ClusterClass MachineDeployment MachinePool MachineSet";
const CLUSTER_SCOPED: [&str; 7] = [
    "ClusterSizingPolicy",
    "ProviderProfile",
    "InstanceCatalog",
    "CustomResourceDefinition",
    "ClusterRole",
    "ClusterRoleBinding",
    "ExtensionConfig",
];

#[derive(Clone)]
pub struct Object {
    pub kind: GroupKind,
    pub version: Box<str>,
    pub key: ObjectKey,
    /// Whether it named no namespace, and so is taken to be in `default`.
    pub is_namespace_assumed: bool,
    /// Whether applying its file would set `spec.replicas`. A dump of a stored object is not meant to be applied.
    pub sets_replicas: bool,
    pub file: Arc<str>,
    /// For an object that a topology would make.
    pub generated: Option<Box<Generated>>,
    text: Arc<str>,
}

/// What the expansion knows of an object, besides its fields.
#[derive(Clone, Default)]
pub struct Generated {
    pub problem: Option<Problem>,
    pub caveats: Vec<String>,
    pub edits: Vec<Edit>,
    pub has_external_patch: bool,
}

#[derive(Clone, Default)]
pub struct Objects(BTreeMap<GroupKind, BTreeMap<ObjectKey, Object>>);

impl Object {
    /// None for anything that is not a Kubernetes object, and for Secrets, which are never kept.
    pub fn from_value(mut value: Value) -> Option<Self> {
        let kind = value.text("kind");
        let is_object = !value.text("apiVersion").is_empty()
            || is_read(kind) && value.has("spec") && value.has("metadata");
        let is_meant_for_cluster_api =
            value.group_version().0.ends_with(CLUSTER_API) && value.has("spec");
        if !is_object
            || ["Secret", "ConfigMap"].contains(&kind)
            || kind.is_empty() && !is_meant_for_cluster_api
        {
            return None;
        }
        // Helm prints these too, but they are no part of what it installs.
        if value.at("metadata.annotations")["helm.sh/hook"]
            .as_str()
            .is_some_and(|hook| hook.ends_with("-delete"))
        {
            return None;
        }
        drop_nulls(&mut value);
        if !value["metadata"].is_object() {
            value["metadata"] = json!({});
        }
        let is_cluster_scoped = CLUSTER_SCOPED.contains(&value.text("kind"));
        let is_namespace_assumed = !is_cluster_scoped
            && value
                .at("metadata.namespace")
                .as_str()
                .map_or(!value.has("metadata.namespace"), str::is_empty);
        // kustomize gives a namespace to every Kind that it does not know, and the API server ignores it.
        if is_cluster_scoped || is_namespace_assumed {
            value["metadata"]["namespace"] = if is_cluster_scoped { "" } else { "default" }.into();
        }
        slim(&mut value);
        Some(Self {
            kind: GroupKind::of(&value),
            version: value.group_version().1.into(),
            key: ObjectKey::of(&value),
            is_namespace_assumed,
            sets_replicas: value.has("spec.replicas") && !value.has("metadata.uid"),
            file: Arc::default(),
            generated: None,
            text: value.to_string().into(),
        })
    }

    /// To pass over such an object would pass a check that kubectl then fails.
    pub(super) fn check_type(&self) -> Result<(), String> {
        match spelling::meant(self.kind.kind(), CORE_KINDS)
            .filter(|_| self.kind.group() == CLUSTER_API)
        {
            Some(meant) => Err(format!("Cluster API has no such Kind. Write kind: {meant}")),
            None if self.version.is_empty() => Err("apiVersion is missing. Add it".into()),
            None if self.kind.kind().is_empty() => Err("kind is missing. Add it".into()),
            None if spelling::is_impossible_kind(self.kind.kind()) => {
                Err("Kubernetes has no such Kind. Write it in ASCII, without spaces".into())
            }
            None => Ok(()),
        }
    }

    /// Whether a forecast can depend on it.
    pub(super) fn is_read(&self) -> bool {
        let group = self.kind.group();
        match self.kind.kind() {
            "Cluster" => group == CLUSTER_API,
            kind => {
                is_read(kind)
                    || kind.ends_with("Pool") && group.ends_with(CLUSTER_API)
                    || group.starts_with("bootstrap.")
            }
        }
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_default()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.text == other.text
    }

    pub(super) fn mentions(&self, text: &str) -> bool {
        self.text.contains(text)
    }

    pub fn title(&self) -> String {
        format!("{} {}", self.kind.kind(), self.key)
    }
}

/// A blank list in a policy's manifest stays, for admission to refuse.
fn drop_nulls(object: &mut Value) {
    if !object.text("kind").ends_with("SizingPolicy") {
        return json::drop_nulls(object);
    }
    let mut blanks = Vec::from(Selector::LISTS);
    blanks.retain(|pointer| {
        object.pointer(pointer) == Some(&Value::Null) && !object.has("metadata.uid")
    });
    Selector::fill_blank_lists(object);
    json::drop_nulls(object);
    for pointer in blanks {
        object.pointer_mut(pointer).map(Value::take);
    }
}

fn is_read(kind: &str) -> bool {
    CORE_KINDS.split(' ').any(|known| known == kind)
        || [
            "SizingPolicy",
            "ProviderProfile",
            "InstanceCatalog",
            "MachineTemplate",
            "ConfigTemplate",
        ]
        .iter()
        .any(|end| kind.ends_with(end))
}

/// Of `managedFields`, only who holds which annotation and who has edited the spec is ever read. Of what
/// kubectl applied last, only the annotations are.
fn slim(object: &mut Value) {
    if let Some(applied) = last_applied(object) {
        let kept = json!({"metadata": {"annotations": applied.at("metadata.annotations")}});
        object["metadata"]["annotations"][LAST_APPLIED] = kept.to_string().into();
    }
    let metadata = &mut object["metadata"];
    for entry in metadata
        .get_mut("managedFields")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter(|e| e.is_object())
    {
        let mut kept =
            json!({"f:metadata": {"f:annotations": entry.at("fieldsV1.f:metadata.f:annotations")}});
        if entry.has("fieldsV1.f:spec") {
            kept["f:spec"] = json!({});
        }
        entry["fieldsV1"] = kept;
    }
}

impl Objects {
    /// Returns the object of the same name that it replaces, if that one differs.
    pub fn insert(&mut self, object: Object) -> Option<Object> {
        let (of_kind, key) = (
            self.0.entry(object.kind.clone()).or_default(),
            object.key.clone(),
        );
        let replaced = of_kind.insert(key.clone(), object)?;
        of_kind
            .get(&key)
            .is_some_and(|kept| kept.text != replaced.text)
            .then_some(replaced)
    }

    pub(super) fn remove(&mut self, kind: &GroupKind, key: &ObjectKey) {
        self.0.get_mut(kind).map(|of_kind| of_kind.remove(key));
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

    /// Those of one of Kubernetes' own Kinds, but for any that the API server would refuse.
    pub fn typed<T: Resource + DeserializeOwned>(&self) -> Vec<T> {
        self.of_kind(&GroupKind::new(T::GROUP, T::KIND))
            .filter_map(|object| serde_json::from_str(&object.text).ok())
            .collect()
    }

    /// A Deployment that the API server would refuse runs no autoscaler.
    pub fn autoscalers(&self) -> Vec<Autoscaler> {
        let deployments = self
            .of_kind(&GroupKind::new("apps", "Deployment"))
            .filter(|object| object.mentions("clusterapi"));
        let autoscalers_in = |object: &Object| {
            Some(Autoscaler::all_in(
                &object.key,
                &serde_json::from_str(&object.text).ok()?,
            ))
        };
        deployments.filter_map(autoscalers_in).flatten().collect()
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
