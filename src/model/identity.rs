//! An object's name and owners, which take a fraction of the work of decoding it all.

use serde::Deserialize;

use super::{CLUSTER_API, GroupKind, ObjectKey};

#[derive(Deserialize)]
pub struct Identity<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata<'a> {
    name: &'a str,
    namespace: &'a str,
    #[serde(default, borrow)]
    owner_references: Vec<Owner<'a>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Owner<'a> {
    api_version: &'a str,
    kind: &'a str,
}

impl Identity<'_> {
    pub fn key(&self) -> ObjectKey {
        ObjectKey::new(self.metadata.namespace, self.metadata.name)
    }

    pub fn is_owned_by_deployment(&self) -> bool {
        self.metadata.owner_references.iter().any(|owner| is_deployment(owner.api_version, owner.kind))
    }
}

pub fn is_deployment(api_version: &str, kind: &str) -> bool {
    kind == GroupKind::Deployment.name() && api_version.split_once('/').is_some_and(|(group, _)| group == CLUSTER_API)
}
