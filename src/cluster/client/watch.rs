//! kube's `watcher`, over a transport that adds what it lacks: a deadline and a size limit for each page, and word that
//! a watch has started.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::task::Poll;

use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt};
use http::{Request, Response};
use kube::api::ApiResource;
use kube::client::Body;
use kube::runtime::watcher::{self, Event};

use serde_json::json;

use super::raw::RawObject;
use super::{Api, ApiError, Client, Decoded, Undecoded};

/// A page is held whole, so these two bound the memory of a list. A larger page is asked for again in parts.
const PAGE_SIZE: u32 = 40;
const LARGEST_PAGE: usize = 3 << 20;
/// Rights are checked only when a watch starts, so this bounds how long a revoked one goes unnoticed.
const WATCH_SECONDS: u32 = 55;

/// Told which Kind is being read, and how many of its objects so far.
pub type Progress<'a> = &'a dyn Fn(&str, usize);

pub enum WatchEvent {
    Init,
    InitApply(Undecoded),
    InitDone,
    /// The server has accepted a watch, after a list or where the last one ended.
    Connected,
    Apply(Undecoded),
    Delete(Undecoded),
    /// The stream goes on from the last event, if it is asked to.
    Interrupted(ApiError),
    /// Only a new list can follow.
    Failed(ApiError),
}

impl Api {
    pub fn watch(&self, client: &Client) -> impl Stream<Item = WatchEvent> + Send + Unpin + use<> {
        let transport = Arc::new(Transport {
            client: client.clone(),
            may_be_stale: self.may_be_stale,
            page_size: PAGE_SIZE.into(),
            has_connected: false.into(),
        });
        let mut events =
            if self.is_metadata_only { self.watcher::<true>(&transport) } else { self.watcher::<false>(&transport) };
        let mut waiting = None;
        stream::poll_fn(move |context| {
            let next = waiting.take().map_or_else(|| events.poll_next_unpin(context), Poll::Ready);
            if !transport.has_connected.swap(false, Ordering::Relaxed) {
                return next;
            }
            if let Poll::Ready(event) = next {
                waiting = Some(event);
            }
            Poll::Ready(Some(WatchEvent::Connected))
        })
    }

    /// Hands over each object once.
    pub async fn list(&self, client: &Client, mut each: impl FnMut(Decoded)) -> Result<(), ApiError> {
        self.list_undecoded(client, |object| each(object.decode())).await
    }

    async fn list_undecoded(&self, client: &Client, mut each: impl FnMut(Undecoded)) -> Result<(), ApiError> {
        let mut events = self.watch(client);
        loop {
            match events.next().await {
                Some(WatchEvent::Init) => {}
                Some(WatchEvent::InitApply(object)) => each(object),
                Some(WatchEvent::Interrupted(error) | WatchEvent::Failed(error)) => return Err(error),
                _ => return Ok(()),
            }
            tokio::task::yield_now().await;
        }
    }

    pub async fn list_with_progress(
        &self,
        client: &Client,
        progress: Progress<'_>,
        mut each: impl FnMut(Undecoded),
    ) -> Result<(), ApiError> {
        let mut count = 0;
        let counted = |object| {
            each(object);
            count += 1;
            progress(&self.plural, count);
        };
        self.list_undecoded(client, counted).await
    }

    fn watcher<const METADATA_ONLY: bool>(&self, transport: &Arc<Transport>) -> BoxStream<'static, WatchEvent> {
        let transport = transport.clone();
        let client = kube::Client::new(tower::service_fn(move |request| transport.clone().call(request)), "");
        let (group, version, plural) = (self.group.clone(), self.version.clone(), self.plural.clone());
        let resource = ApiResource { group, version, api_version: self.api_version(), kind: String::new(), plural };
        let api: kube::Api<RawObject<METADATA_ONLY>> = match self.namespace.as_str() {
            "" => kube::Api::all_with(client, &resource),
            namespace => kube::Api::namespaced_with(client, namespace, &resource),
        };
        let config = watcher::Config {
            label_selector: self.label_selector.clone(),
            field_selector: self.field_selector.clone(),
            ..Default::default()
        };
        let events =
            watcher::watcher(api, config.page_size(PAGE_SIZE).timeout(WATCH_SECONDS)).map(|event| match event {
                Ok(Event::Init) => WatchEvent::Init,
                Ok(Event::InitApply(object)) => WatchEvent::InitApply(Undecoded(object.json)),
                Ok(Event::InitDone) => WatchEvent::InitDone,
                Ok(Event::Apply(object)) => WatchEvent::Apply(Undecoded(object.json)),
                Ok(Event::Delete(object)) => WatchEvent::Delete(Undecoded(object.json)),
                Err(error) => failure(error),
            });
        events.boxed()
    }
}

/// The watcher itself would go on asking for a version that is gone, of a Kind that is gone.
fn failure(error: watcher::Error) -> WatchEvent {
    let error = match error {
        watcher::Error::InitialListFailed(error) => return WatchEvent::Failed(error.into()),
        watcher::Error::NoResourceVersion => return WatchEvent::Failed(ApiError::Garbled),
        watcher::Error::WatchStartFailed(error) | watcher::Error::WatchFailed(error) => error.into(),
        watcher::Error::WatchError(status) => ApiError::from_status(status.code, &json!({"message": status.message})),
    };
    // A garbled event is a lost one.
    if matches!(error.code(), Some(404 | 410)) || error == ApiError::Garbled {
        WatchEvent::Failed(error)
    } else {
        WatchEvent::Interrupted(error)
    }
}

struct Transport {
    client: Client,
    may_be_stale: bool,
    page_size: AtomicU32,
    has_connected: AtomicBool,
}

impl Transport {
    async fn call(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>, ApiError> {
        let query = request.uri().query().unwrap_or_default();
        if query.contains("watch=true") {
            let reply = self.client.stream(request).await?;
            self.has_connected.store(true, Ordering::Relaxed);
            return Ok(reply);
        }
        let mut uri = request.uri().to_string();
        // A later page has its version in its token. With a version of 0, the server would ignore the page size.
        if self.may_be_stale && !query.contains("continue=") {
            uri += "&resourceVersion=1&resourceVersionMatch=NotOlderThan";
        }
        loop {
            let size = self.page_size.load(Ordering::Relaxed);
            let uri = uri.replacen(&format!("limit={PAGE_SIZE}"), &format!("limit={size}"), 1);
            let mut page = Request::get(uri).body(Body::empty()).map_err(|error| ApiError::unreachable(&error))?;
            page.headers_mut().clone_from(request.headers());
            match self.client.bytes(page, if size > 1 { LARGEST_PAGE } else { self.client.largest_reply }).await {
                Err(ApiError::TooLarge) if size > 1 => self.page_size.store(size.div_ceil(5), Ordering::Relaxed),
                Err(error) => return Err(error),
                Ok(bytes) => {
                    if bytes.len() < LARGEST_PAGE / 4 {
                        self.page_size.store((size * 2).min(PAGE_SIZE), Ordering::Relaxed);
                    }
                    return Ok(Response::new(bytes.into()));
                }
            }
        }
    }
}
