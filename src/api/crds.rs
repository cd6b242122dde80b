//! The CustomResourceDefinitions, generated from the types.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::{CustomResource, CustomResourceExt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    CatalogSpec, ConfigStatus, PolicySpec, PolicyStatus, ProfileSpec, Selector, SizingSpec,
    SizingStatus,
};

/// Declares a Kind whose spec and status have the schemas of the given types.
macro_rules! kind {
    ($wrapper:ident, $kind:literal, $spec:literal, $status:literal, $doc:literal $(, $($option:tt)+)?) => {
        #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, CustomResource)]
        #[kube(group = "nodecast.dev", version = "v1alpha1", kind = $kind, category = "nodecast")]
        #[kube(status = $status, doc = $doc $(, $($option)+)?)]
        #[schemars(with = $spec)]
        pub struct $wrapper(Value);
    };
}

kind!(
    NamespacedPolicy,
    "SizingPolicy",
    "PolicySpec",
    "PolicyStatus",
    "Governs node groups in its own namespace.",
    namespaced,
    shortname = "szp"
);
kind!(
    ClusterPolicy,
    "ClusterSizingPolicy",
    "PolicySpec",
    "PolicyStatus",
    "Governs node groups in every namespace.",
    shortname = "cszp"
);
kind!(
    Profile,
    "ProviderProfile",
    "ProfileSpec",
    "ConfigStatus",
    "Teaches nodecast an infrastructure or bootstrap Kind."
);
kind!(
    Catalog,
    "InstanceCatalog",
    "CatalogSpec",
    "ConfigStatus",
    "Teaches nodecast the sizes of instance types."
);
kind!(
    Sizing,
    "NodeGroupSizing",
    "SizingSpec",
    "SizingStatus",
    "nodecast's report on one node group.",
    namespaced,
    shortname = "ngs"
);

const READY: &str = ".status.conditions[?(@.type==\"Ready\")].status";
const REASON: &str = ".status.conditions[?(@.type==\"Ready\")].reason";

/// A printer column's name, type, path and priority.
type Column = (&'static str, &'static str, &'static str, u8);

const VERDICT: [Column; 2] = [
    ("Ready", "string", READY, 0),
    ("Reason", "string", REASON, 0),
];
const AGE: [Column; 1] = [("Age", "date", ".metadata.creationTimestamp", 0)];
const POLICY: [Column; 5] = [
    ("Mode", "string", ".spec.mode", 0),
    ("Priority", "integer", ".spec.priority", 1),
    ("Active", "boolean", ".status.active", 1),
    ("Groups", "integer", ".status.selectedGroups", 0),
    ("Groups-Ready", "integer", ".status.readyGroups", 0),
];
const PROFILE: [Column; 2] = [
    ("Kind", "string", ".spec.kind", 0),
    ("API-Group", "string", ".spec.apiGroup", 1),
];
const CATALOG: [Column; 1] = [("Kinds", "string", ".spec.kinds", 0)];
const SIZING: [Column; 7] = [
    ("Cluster", "string", ".status.clusterName", 0),
    ("CPU", "string", ".status.summary.cpu", 0),
    ("Memory", "string", ".status.summary.memory", 0),
    ("GPUs", "string", ".status.summary.gpus", 0),
    ("Min", "string", ".status.summary.min", 0),
    ("Max", "string", ".status.summary.max", 0),
    ("Replicas", "integer", ".status.replicas", 0),
];
const SIZING_DETAIL: [Column; 5] = [
    (
        "Applied",
        "string",
        ".status.conditions[?(@.type==\"Applied\")].reason",
        0,
    ),
    ("Warnings", "string", ".status.summary.warnings", 0),
    (
        "Autoscalable",
        "string",
        ".status.conditions[?(@.type==\"Autoscalable\")].reason",
        0,
    ),
    ("Template", "string", ".status.infrastructure.kind", 1),
    ("Version", "string", ".status.infrastructure.version", 1),
];

/// A Kind's name, what generates its CRD, and its printer columns.
type Source = (
    &'static str,
    fn() -> CustomResourceDefinition,
    [&'static [Column]; 3],
);

#[rustfmt::skip]
const SOURCES: [Source; 5] = [
    ("ClusterSizingPolicy", ClusterSizingPolicy::crd, [&POLICY, &VERDICT, &AGE]),
    ("InstanceCatalog", InstanceCatalog::crd, [&CATALOG, &VERDICT, &AGE]),
    ("NodeGroupSizing", NodeGroupSizing::crd, [&SIZING, &VERDICT, &SIZING_DETAIL]),
    ("ProviderProfile", ProviderProfile::crd, [&PROFILE, &VERDICT, &AGE]),
    ("SizingPolicy", SizingPolicy::crd, [&POLICY, &VERDICT, &AGE]),
];

pub fn kinds() -> impl Iterator<Item = &'static str> {
    SOURCES.into_iter().map(|(kind, ..)| kind)
}

/// Every CRD, in the order of their names.
pub fn definitions() -> Vec<Value> {
    kinds().filter_map(definition).collect()
}

/// Generates one Kind's CRD, which takes milliseconds.
pub fn definition(kind: &str) -> Option<Value> {
    let (_, generate, columns) = SOURCES.into_iter().find(|(name, ..)| *name == kind)?;
    let mut crd = json!(generate());
    let is_tenants = crd["spec"]["scope"] == "Namespaced";
    let version = &mut crd["spec"]["versions"][0];
    version["additionalPrinterColumns"] =
        columns.concat().into_iter().map(printer_column).collect();
    let schema = &mut version["schema"]["openAPIV3Schema"];
    for part in ["spec", "status"] {
        leave_unset(&mut schema["properties"][part], false);
    }
    keep_blank_lists(schema);
    if is_tenants && let Some(fields) = schema["properties"]["spec"]["properties"].as_object_mut() {
        fields.remove("tenantLimits");
        fields.remove("autoscalersAreScoped");
    }
    if schema["properties"]["spec"]["required"].is_null() {
        if let Some(keywords) = schema.as_object_mut() {
            keywords.remove("required");
        }
        schema["properties"]["spec"]["default"] = json!({});
    }
    Some(crd)
}

/// The server drops a priority of 0, and appliers would see that as drift.
fn printer_column((name, kind, path, priority): Column) -> Value {
    let mut column = json!({"name": name, "type": kind, "jsonPath": path});
    if priority > 0 {
        column["priority"] = priority.into();
    }
    column
}

/// The server would drop a selector's blank list, and the policy would then select every group.
fn keep_blank_lists(schema: &mut Value) {
    for pointer in Selector::LISTS {
        if let Some(list) = schema.pointer_mut(&pointer.replace('/', "/properties/")) {
            list["nullable"] = true.into();
        }
    }
}

/// Without defaults and nulls, a field that a user left out or left blank is stored as absent. Only an object may be
/// null, because server-side apply turns one that is emptied into that.
fn leave_unset(schema: &mut Value, is_emptiable: bool) {
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    fields.remove("default");
    fields.remove("nullable");
    if is_emptiable
        && !fields.contains_key("required")
        && fields.get("type").is_some_and(|kind| kind == "object")
    {
        fields.insert("nullable".into(), true.into());
    }
    for (keyword, value) in fields {
        match (keyword.as_str(), value) {
            ("enum", Value::Array(choices)) => choices.retain(|choice| !choice.is_null()),
            ("properties", Value::Object(properties)) => properties
                .values_mut()
                .for_each(|field| leave_unset(field, true)),
            ("items" | "additionalProperties", inner) => leave_unset(inner, false),
            _ => {}
        }
    }
}
