//! The objects of one Kind at one version.

use kube::api::{GetParams, ListParams};
use serde_json::Value;

use super::{ApiClient, ApiError};
use crate::model::resolve::ServedResource;
use crate::model::{GroupKind, label};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Collection {
    pub group: String,
    pub version: String,
    pub plural: String,
    /// Empty for all namespaces, or a cluster-scoped Kind.
    pub namespace: String,
    pub label_selector: Option<String>,
    pub field_selector: Option<String>,
    pub is_metadata_only: bool,
    /// A list may come from the server's watch cache, which can lag by any amount.
    pub may_be_stale: bool,
}

impl Collection {
    pub fn new(group: &str, version: &str, plural: &str) -> Self {
        Self {
            group: group.into(),
            version: version.into(),
            plural: plural.into(),
            ..Self::default()
        }
    }

    pub fn of(kind: &GroupKind, resource: &ServedResource) -> Self {
        Self::new(kind.group(), &resource.version, &resource.plural)
    }

    pub fn crds() -> Self {
        Self::new("apiextensions.k8s.io", "v1", "customresourcedefinitions")
    }

    pub fn within(self, namespace: &str) -> Self {
        Self {
            namespace: namespace.into(),
            ..self
        }
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() {
            self.version.clone()
        } else {
            format!("{}/{}", self.group, self.version)
        }
    }

    pub(super) fn requests(&self) -> kube::core::Request {
        let root = if self.group.is_empty() { "api" } else { "apis" };
        let scope = if self.namespace.is_empty() {
            String::new()
        } else {
            format!("/namespaces/{}", self.namespace)
        };
        kube::core::Request::new(format!(
            "/{root}/{}{scope}/{}",
            self.api_version(),
            self.plural
        ))
    }

    pub async fn get(&self, client: &ApiClient, name: &str) -> Result<Option<Value>, ApiError> {
        // A name comes from someone's object, and must not be able to change the path.
        if !label::is_subdomain(name)
            || !(self.namespace.is_empty() || label::is_subdomain(&self.namespace))
        {
            return Ok(None);
        }
        match client
            .json(self.requests().get(name, &GetParams::default()))
            .await
        {
            Err(failure) if failure.code() == Some(404) => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// Whether the server can list even one object.
    pub async fn probe(&self, client: &ApiClient) -> Result<(), ApiError> {
        let request = self.requests().list(&ListParams::default().limit(1));
        let request = request.map_err(|error| ApiError::unreachable(&error))?;
        client
            .bytes(request.map(Into::into), client.largest_reply)
            .await
            .map(drop)
    }
}
