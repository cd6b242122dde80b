//! `InstanceCatalog`.

use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use super::{Quantity, schema};

/// The sizes of named instance types.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CatalogSpec {
    /// The infrastructure Kinds that use these names, as Kind or Kind.group.
    #[schemars(schema_with = "schema::qualified_kinds", length(min = 1))]
    pub kinds: Vec<String>,
    /// The types, by name. An entry replaces the built-in one of that name.
    #[schemars(extend("maxProperties" = 5000))]
    pub instance_types: BTreeMap<String, InstanceType>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
pub struct InstanceType {
    /// The nominal size, by resource: cpu, memory, ephemeral-storage, pods, hugepages-SIZE or an extended resource.
    #[schemars(schema_with = "unchecked_names")]
    pub capacity: BTreeMap<String, Quantity>,
    /// The kubernetes.io/arch label.
    #[schemars(regex(pattern = "^[a-z0-9]([a-z0-9_]{0,30}[a-z0-9])?$"))]
    pub architecture: Option<String>,
}

/// A rule on each of thousands of types would cost more than the API server allows, so `Ready` reports bad names.
fn unchecked_names(generator: &mut SchemaGenerator) -> Schema {
    let mut resources = schema::resources(generator);
    resources.remove("x-kubernetes-validations");
    resources
}
