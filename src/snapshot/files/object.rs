//! An object that is held as compact text, because a parsed tree takes ten times the memory.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::Selector;
use crate::model::json::{self, Json};
use crate::model::{
    CLUSTER_API, GroupKind, LAST_APPLIED, ObjectKey, Problem, last_applied, spelling,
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
    /// Whether applying its file would set `spec.replicas`. A dump of a stored object is not meant
    /// to be applied.
    pub sets_replicas: bool,
    pub file: Arc<str>,
    /// It is set for an object that a topology would make.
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

#[derive(Debug, thiserror::Error)]
pub(super) enum TypeMistake {
    #[error("Cluster API has no such Kind. Write kind: {0}")]
    MisspeltKind(&'static str),
    #[error("apiVersion is missing. Add it")]
    NoVersion,
    #[error("kind is missing. Add it")]
    NoKind,
    #[error("Kubernetes has no such Kind. Write it in ASCII, without spaces")]
    ImpossibleKind,
}

impl Object {
    /// Returns None for anything that is not a Kubernetes object, and for Secrets and ConfigMaps,
    /// which are never kept.
    pub fn from_value(mut value: Value) -> Option<Self> {
        if !is_kept(&value) {
            return None;
        }
        drop_nulls(&mut value);
        if !value["metadata"].is_object() {
            value["metadata"] = json!({});
        }
        let is_cluster_scoped = CLUSTER_SCOPED.contains(&value.text("kind"));
        let namespace = value.at("metadata.namespace");
        let is_namespace_assumed = !is_cluster_scoped && (namespace.is_null() || namespace == "");
        if is_cluster_scoped {
            // kustomize gives a namespace to every Kind that it does not know, and the API server
            // ignores it.
            value["metadata"]["namespace"] = "".into();
        } else if is_namespace_assumed {
            value["metadata"]["namespace"] = "default".into();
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
    pub(super) fn check_type(&self) -> Result<(), TypeMistake> {
        let kind = self.kind.kind();
        if self.kind.group() == CLUSTER_API
            && let Some(meant) = spelling::meant(kind, CORE_KINDS)
        {
            Err(TypeMistake::MisspeltKind(meant))
        } else if self.version.is_empty() {
            Err(TypeMistake::NoVersion)
        } else if kind.is_empty() {
            Err(TypeMistake::NoKind)
        } else if spelling::is_impossible_kind(kind) {
            Err(TypeMistake::ImpossibleKind)
        } else {
            Ok(())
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

    /// Returns None if the API server would refuse it as one of these.
    pub fn typed<T: DeserializeOwned>(&self) -> Option<T> {
        serde_json::from_str(&self.text).ok()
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

fn is_kept(value: &Value) -> bool {
    let kind = value.text("kind");
    let has_version = !value.text("apiVersion").is_empty();
    // Helm prints its deletion hooks too, but they are no part of what it installs.
    let hook = value.at("metadata.annotations")["helm.sh/hook"].text("");
    if ["Secret", "ConfigMap"].contains(&kind) || hook.ends_with("-delete") {
        return false;
    }
    // One that was meant for a forecast is kept even so, for `check_type` to refuse.
    if kind.is_empty() {
        return value.group_version().0.ends_with(CLUSTER_API) && value.has("spec");
    }
    has_version || is_read(kind) && value.has("spec") && value.has("metadata")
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
        if let Some(list) = object.pointer_mut(pointer) {
            *list = Value::Null;
        }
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

/// Drops what is never read. From `managedFields`, nodecast needs only who holds which annotation
/// and who has edited the spec or its replicas. From what kubectl applied last, it needs only the annotations.
fn slim(object: &mut Value) {
    if let Some(applied) = last_applied(object) {
        let kept = json!({"metadata": {"annotations": applied.at("metadata.annotations")}});
        object["metadata"]["annotations"][LAST_APPLIED] = kept.to_string().into();
    }
    let Some(Value::Array(entries)) = object["metadata"].get_mut("managedFields") else {
        return;
    };
    for entry in entries.iter_mut().filter(|entry| entry.is_object()) {
        let mut kept =
            json!({"f:metadata": {"f:annotations": entry.at("fieldsV1.f:metadata.f:annotations")}});
        if entry.has("fieldsV1.f:spec") {
            kept["f:spec"] = json!({});
        }
        if entry.has("fieldsV1.f:spec.f:replicas") {
            kept["f:spec"]["f:replicas"] = json!({});
        }
        entry["fieldsV1"] = kept;
    }
}
