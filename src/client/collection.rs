//! Getting, listing and watching the objects of one Kind at one version.

use std::time::Duration;

use futures::{AsyncBufReadExt, Stream, StreamExt};
use kube::api::{GetParams, ListParams, WatchParams};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{ApiError, Decoded, Server};
use crate::model::json::Json;
use crate::model::{KindId, label};
use crate::resolve::ApiResource;

/// A page is held whole, so this bounds the memory of a list.
const PAGE_SIZE: u32 = 100;
/// Rights are checked only when a watch starts, so this bounds how long a revoked one goes unnoticed.
const WATCH_SECONDS: u32 = 55;

/// Told which Kind is being read, and how many of its objects so far.
pub type Progress<'a> = &'a dyn Fn(&str, usize);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Collection {
    pub group: String,
    pub version: String,
    pub plural: String,
    /// Empty for all namespaces, or a cluster-scoped Kind.
    pub namespace: String,
    pub label_selector: Option<String>,
    pub is_metadata_only: bool,
}

pub enum WatchEvent {
    Applied(Decoded),
    Deleted(Value),
    Bookmark(Value),
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: Value,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
struct Line<'a> {
    r#type: &'a str,
    object: &'a RawValue,
}

impl Collection {
    pub fn new(group: &str, version: &str, plural: &str) -> Self {
        Self { group: group.into(), version: version.into(), plural: plural.into(), ..Self::default() }
    }

    pub fn of(kind: &KindId, resource: &ApiResource) -> Self {
        Self::new(kind.group(), &resource.version, &resource.plural)
    }

    pub fn definitions() -> Self {
        Self::new("apiextensions.k8s.io", "v1", "customresourcedefinitions")
    }

    pub fn within(self, namespace: &str) -> Self {
        Self { namespace: namespace.into(), ..self }
    }

    pub fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    pub(super) fn requests(&self) -> kube::core::Request {
        let root = if self.group.is_empty() { "api" } else { "apis" };
        let scope = if self.namespace.is_empty() { String::new() } else { format!("/namespaces/{}", self.namespace) };
        kube::core::Request::new(format!("/{root}/{}{scope}/{}", self.api_version(), self.plural))
    }

    pub async fn get(&self, server: &Server, name: &str) -> Result<Option<Value>, ApiError> {
        // A name comes from someone's object, and must not be able to change the path.
        if !label::is_subdomain(name) {
            return Ok(None);
        }
        match server.json(self.requests().get(name, &GetParams::default())).await {
            Err(failure) if failure.code() == Some(404) => Ok(None),
            reply => reply.map(Some),
        }
    }

    /// Whether the server can list even one object.
    pub async fn probe(&self, server: &Server) -> Result<(), ApiError> {
        server.bytes(self.requests().list(&ListParams::default().limit(1))).await.map(drop)
    }

    /// Hands over each object, and returns the revision to watch from.
    pub async fn list(&self, server: &Server, mut each: impl FnMut(Decoded)) -> Result<String, ApiError> {
        let mut params =
            ListParams { label_selector: self.label_selector.clone(), limit: Some(PAGE_SIZE), ..ListParams::default() };
        loop {
            let request = if self.is_metadata_only {
                self.requests().list_metadata(&params)
            } else {
                self.requests().list(&params)
            };
            let bytes = match server.bytes(request).await {
                Err(ApiError::TooLarge) if params.limit > Some(1) => {
                    params.limit = params.limit.map(|limit| limit.div_ceil(10));
                    continue;
                }
                bytes => bytes?,
            };
            let page: Page<'_> = serde_json::from_slice(&bytes).map_err(|_| ApiError::Garbled)?;
            for item in page.items.unwrap_or_default() {
                each(Decoded::of(item));
                // A costly profile must not hold up the Lease or the other Kinds.
                tokio::task::yield_now().await;
            }
            match page.metadata.text("continue") {
                "" => return Ok(page.metadata.text("resourceVersion").to_owned()),
                token => params.continue_token = Some(token.to_owned()),
            }
        }
    }

    /// For a command. It waits out the 429 that a server gives while it warms its cache of a Kind, but nothing else.
    pub async fn list_once(
        &self,
        server: &Server,
        progress: Progress<'_>,
        mut each: impl FnMut(Decoded),
    ) -> Result<(), ApiError> {
        let mut retries = 0..3;
        loop {
            let mut count = 0;
            let listed = self.list(server, |decoded| {
                each(decoded);
                count += 1;
                progress(&self.plural, count);
            });
            match listed.await {
                Err(failure) if failure.code() == Some(429) && retries.next().is_some() => {
                    tokio::time::sleep(Duration::from_secs(1)).await
                }
                listed => return listed.map(drop),
            }
        }
    }

    /// The stream ends when the server closes it, when the connection breaks, and at the latest soon after its time.
    pub async fn watch(
        &self,
        server: &Server,
        revision: &str,
    ) -> Result<impl Stream<Item = Result<WatchEvent, ApiError>> + use<>, ApiError> {
        let params = WatchParams {
            label_selector: self.label_selector.clone(),
            timeout: Some(WATCH_SECONDS),
            ..WatchParams::default()
        };
        let request = if self.is_metadata_only {
            self.requests().watch_metadata(&params, revision)
        } else {
            self.requests().watch(&params, revision)
        };
        let lines = server.stream(request).await?.lines();
        let events =
            lines.take_while(|line| std::future::ready(line.is_ok())).map(|line| event(&line.unwrap_or_default()));
        Ok(events.take_until(tokio::time::sleep(Duration::from_secs((WATCH_SECONDS + 10).into()))))
    }
}

fn event(line: &str) -> Result<WatchEvent, ApiError> {
    let line: Line<'_> = serde_json::from_str(line).map_err(|_| ApiError::Garbled)?;
    let decoded = Decoded::of(line.object);
    match line.r#type {
        "ADDED" | "MODIFIED" => Ok(WatchEvent::Applied(decoded)),
        "DELETED" => Ok(WatchEvent::Deleted(decoded.object)),
        "BOOKMARK" => Ok(WatchEvent::Bookmark(decoded.object)),
        _ => Err(failure_in(&decoded.object)),
    }
}

impl WatchEvent {
    pub fn revision(&self) -> &str {
        let (Self::Applied(Decoded { object, .. }) | Self::Deleted(object) | Self::Bookmark(object)) = self;
        object.text("metadata.resourceVersion")
    }
}

/// A watch's `ERROR` event holds a `Status`.
fn failure_in(status: &Value) -> ApiError {
    ApiError::from_status(status.at("code").as_u64().and_then(|code| code.try_into().ok()).unwrap_or(500), status)
}
