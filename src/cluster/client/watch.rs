//! kube's `watcher`, over a transport that adds what it lacks: a deadline and a size limit for each page, word that a
//! watch has started, and a refusal to resume one that broke.
//!
//! While a connection is broken, etcd may be restored. A server accepts a watch from a revision that it has not reached,
//! or has reached by another history, and says nothing of what differs. So only a watch that ended at its timeout goes on.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::task::Poll;
use std::time::Duration;

use futures::stream::{self, BoxStream};
use futures::{Stream, StreamExt};
use http::{Request, Response};
use kube::api::ApiResource;
use kube::client::Body;
use kube::runtime::watcher::{self, Event};
use parking_lot::Mutex;
use serde_json::json;
use tokio::time::{Instant, timeout};

use super::raw::RawObject;
use super::{ApiClient, ApiError, Collection, Decoded, Undecoded};

/// A page is held whole, so these two bound the memory of a list. A larger page is asked for again in parts.
const PAGE_SIZE: u32 = 40;
const LARGEST_PAGE: usize = 3 << 20;
/// How far from its timeout a watch may end. `watcher` gives up on a silent connection 5 s after that timeout.
const EARLIEST_END: Duration = Duration::from_secs(1);
const LATEST_END: Duration = Duration::from_secs(4);
/// The next watch must be accepted sooner than etcd can be restored and a server started on it.
const LONGEST_RESUMPTION: Duration = Duration::from_secs(10);

/// Told which Kind is being read, and how many of its objects so far.
pub type Progress<'a> = &'a dyn Fn(&str, usize);

pub enum WatchUpdate {
    Init,
    InitApply(Undecoded),
    InitDone,
    /// The server has accepted a watch, after a list or where the last one timed out.
    Connected,
    Apply(Undecoded),
    Delete(Undecoded),
    /// Only a new list can follow.
    Failed(ApiError),
}

impl Collection {
    /// Each watch is asked to last for `seconds`.
    pub fn watch(
        &self,
        client: &ApiClient,
        seconds: u32,
    ) -> impl Stream<Item = WatchUpdate> + Send + Unpin + use<> {
        let transport = Arc::new(Transport {
            client: client.clone(),
            may_be_stale: self.may_be_stale,
            page_size: PAGE_SIZE.into(),
            has_connected: false.into(),
            watch_seconds: seconds,
            due_to_end: Mutex::default(),
        });
        let mut events = if self.is_metadata_only {
            self.watcher::<true>(&transport)
        } else {
            self.watcher::<false>(&transport)
        };
        let mut waiting = None;
        stream::poll_fn(move |context| {
            let next = waiting
                .take()
                .map_or_else(|| events.poll_next_unpin(context), Poll::Ready);
            if !transport.has_connected.swap(false, Ordering::Relaxed) {
                return next;
            }
            if let Poll::Ready(event) = next {
                waiting = Some(event);
            }
            Poll::Ready(Some(WatchUpdate::Connected))
        })
    }

    /// Hands over each object once.
    pub async fn list(
        &self,
        client: &ApiClient,
        mut each: impl FnMut(Decoded),
    ) -> Result<(), ApiError> {
        self.list_undecoded(client, |object| each(object.decode()))
            .await
    }

    async fn list_undecoded(
        &self,
        client: &ApiClient,
        mut each: impl FnMut(Undecoded),
    ) -> Result<(), ApiError> {
        // It is dropped before any watch starts.
        let mut events = self.watch(client, 1);
        loop {
            match events.next().await {
                Some(WatchUpdate::Init) => {}
                Some(WatchUpdate::InitApply(object)) => each(object),
                Some(WatchUpdate::Failed(error)) => return Err(error),
                _ => return Ok(()),
            }
            tokio::task::yield_now().await;
        }
    }

    pub async fn list_with_progress(
        &self,
        client: &ApiClient,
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

    fn watcher<const METADATA_ONLY: bool>(
        &self,
        transport: &Arc<Transport>,
    ) -> BoxStream<'static, WatchUpdate> {
        let seconds = transport.watch_seconds;
        let transport = transport.clone();
        let client = kube::Client::new(
            tower::service_fn(move |request| transport.clone().call(request)),
            "",
        );
        let (group, version, plural) = (
            self.group.clone(),
            self.version.clone(),
            self.plural.clone(),
        );
        let resource = ApiResource {
            group,
            version,
            api_version: self.api_version(),
            kind: String::new(),
            plural,
        };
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
            watcher::watcher(api, config.page_size(PAGE_SIZE).timeout(seconds)).map(|event| {
                match event {
                    Ok(Event::Init) => WatchUpdate::Init,
                    Ok(Event::InitApply(object)) => WatchUpdate::InitApply(Undecoded(object.json)),
                    Ok(Event::InitDone) => WatchUpdate::InitDone,
                    Ok(Event::Apply(object)) => WatchUpdate::Apply(Undecoded(object.json)),
                    Ok(Event::Delete(object)) => WatchUpdate::Delete(Undecoded(object.json)),
                    Err(error) => WatchUpdate::Failed(failure(error)),
                }
            });
        events.boxed()
    }
}

fn failure(error: watcher::Error) -> ApiError {
    match error {
        watcher::Error::InitialListFailed(error)
        | watcher::Error::WatchStartFailed(error)
        | watcher::Error::WatchFailed(error) => error.into(),
        watcher::Error::NoResourceVersion => ApiError::Garbled,
        watcher::Error::WatchError(status) => {
            ApiError::from_status(status.code, &json!({"message": status.message}))
        }
    }
}

struct Transport {
    client: ApiClient,
    may_be_stale: bool,
    page_size: AtomicU32,
    has_connected: AtomicBool,
    watch_seconds: u32,
    /// When the last watch should end. None before the first.
    due_to_end: Mutex<Option<RangeInclusive<Instant>>>,
}

impl Transport {
    async fn start_watch(&self, request: Request<Body>) -> Result<Response<Body>, ApiError> {
        let asked_at = Instant::now();
        let due_to_end = self.due_to_end.lock().take();
        let reply = match due_to_end {
            None => self.client.stream(request).await?,
            Some(due) if due.contains(&asked_at) => {
                timeout(LONGEST_RESUMPTION, self.client.stream(request))
                    .await
                    .map_err(|_| ApiError::Cut)??
            }
            Some(_) => return Err(ApiError::Cut),
        };
        let length = Duration::from_secs(self.watch_seconds.into());
        *self.due_to_end.lock() =
            Some(asked_at + length - EARLIEST_END..=Instant::now() + length + LATEST_END);
        self.has_connected.store(true, Ordering::Relaxed);
        Ok(reply)
    }

    async fn call(self: Arc<Self>, request: Request<Body>) -> Result<Response<Body>, ApiError> {
        let query = request.uri().query().unwrap_or_default();
        if query.contains("watch=true") {
            return self.start_watch(request).await;
        }
        let mut uri = request.uri().to_string();
        // A later page has its version in its token. With a version of 0, the server would ignore the page size.
        if self.may_be_stale && !query.contains("continue=") {
            uri += "&resourceVersion=1&resourceVersionMatch=NotOlderThan";
        }
        loop {
            let size = self.page_size.load(Ordering::Relaxed);
            let uri = uri.replacen(&format!("limit={PAGE_SIZE}"), &format!("limit={size}"), 1);
            let mut page = Request::get(uri)
                .body(Body::empty())
                .map_err(|error| ApiError::unreachable(&error))?;
            page.headers_mut().clone_from(request.headers());
            match self
                .client
                .bytes(
                    page,
                    if size > 1 {
                        LARGEST_PAGE
                    } else {
                        self.client.largest_reply
                    },
                )
                .await
            {
                Err(ApiError::TooLarge) if size > 1 => {
                    self.page_size.store(size.div_ceil(5), Ordering::Relaxed)
                }
                Err(error) => return Err(error),
                Ok(bytes) => {
                    if bytes.len() < LARGEST_PAGE / 4 {
                        self.page_size
                            .store((size * 2).min(PAGE_SIZE), Ordering::Relaxed);
                    }
                    return Ok(Response::new(bytes.into()));
                }
            }
        }
    }
}
