//! What is kept of a CustomResourceDefinition: what discovery does not tell.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::api::{self, PrunedField};
use crate::model::GroupKind;
use crate::model::json::Json;

#[derive(Clone, Debug, PartialEq)]
pub struct Crd {
    pub kind: GroupKind,
    pub plural: String,
    pub is_namespaced: bool,
    pub served: BTreeSet<String>,
    pub deprecated: BTreeSet<String>,
    pub storage: String,
    /// The versions that objects may still be stored at.
    pub stored: BTreeSet<String>,
    pub has_conversion_webhook: bool,
    pub contract: Option<Contract>,
    pub pruned: Vec<PrunedField>,
}

/// The newest Cluster API contract label.
#[derive(Clone, Debug, PartialEq)]
pub struct Contract {
    pub name: &'static str,
    pub versions: BTreeSet<String>,
}

impl Crd {
    pub fn read(crd: &Value) -> Self {
        let versions_that_are = |flag: &str| -> BTreeSet<String> {
            let flagged = crd
                .list("spec.versions")
                .iter()
                .filter(|version| version[flag] == true);
            flagged
                .map(|version| version.text("name").to_owned())
                .collect()
        };
        let contract = |name: &'static str| {
            let label = crd.at("metadata.labels")[format!("cluster.x-k8s.io/{name}")]
                .as_str()
                .filter(|l| !l.is_empty())?;
            Some(Contract {
                name,
                versions: label.split('_').map(str::to_owned).collect(),
            })
        };
        Self {
            kind: GroupKind::new(crd.text("spec.group"), crd.text("spec.names.kind")),
            plural: crd.text("spec.names.plural").to_owned(),
            is_namespaced: crd.text("spec.scope") == "Namespaced",
            served: versions_that_are("served"),
            deprecated: versions_that_are("deprecated"),
            storage: versions_that_are("storage").pop_first().unwrap_or_default(),
            stored: crd
                .list("status.storedVersions")
                .iter()
                .map(|version| version.text("").to_owned())
                .collect(),
            has_conversion_webhook: crd.text("spec.conversion.strategy") == "Webhook",
            pruned: api::pruned_fields(crd),
            contract: contract("v1beta2").or_else(|| contract("v1beta1")),
        }
    }
}
