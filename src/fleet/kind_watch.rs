//! One list-and-watch, kept alive through every failure.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, StreamExt};
use tokio::time::{Instant, sleep, sleep_until};

use super::Fleet;
use crate::api::VersionReason;
use crate::backoff::Backoff;
use crate::client::{ApiError, Collection, Server, WatchEvent, problem_reading};
use crate::counters::Counters;
use crate::index::{Health, Role, Via, WatchedKind};
use crate::model::{ObjectKey, label};
use crate::profile::Library;
use crate::resolve::{ApiResource, ResolvedKind};

/// A server that has just started refuses briefly what it will soon allow.
const PATIENCE_WITH_REFUSALS: Duration = Duration::from_secs(2);
const PATIENCE_WITH_OVERLOAD: Duration = Duration::from_secs(25);
/// A hung conversion webhook holds a list for 30 s.
const CONVERTED_LIST_DEADLINE: Duration = Duration::from_secs(10);
const CONVERSION_CHECK_EVERY: Duration = Duration::from_secs(10);
/// A watch that lasts this long has worked, and the backoff starts over.
const STEADY: Duration = Duration::from_secs(10);

#[derive(PartialEq)]
pub struct WatchSpec {
    pub watched: WatchedKind,
    pub resolved: ResolvedKind,
    pub library: Library,
}

/// What every watch needs.
pub struct Context {
    pub server: Server,
    pub fleet: Arc<Fleet>,
    pub counters: Counters,
    pub watch_filter: Option<String>,
}

struct KindWatch {
    context: Arc<Context>,
    spec: Arc<WatchSpec>,
    scope: Arc<str>,
    synced_at: Option<Instant>,
}

pub async fn watch_kind(context: Arc<Context>, spec: Arc<WatchSpec>, scope: Arc<str>) {
    let mut watch = KindWatch { context, spec: spec.clone(), scope, synced_at: None };
    let (mut backoff, mut failing_since) = (Backoff::default(), None);
    loop {
        let began = Instant::now();
        let mut failure = watch.list_and_watch(spec.resolved.resource()).await.err();
        if watch.end_watch() {
            (backoff, failing_since) = (Backoff::default(), None);
        }
        let since = *failing_since.get_or_insert(if matches!(failure, Some(ApiError::TimedOut(_))) {
            began
        } else {
            Instant::now()
        });

        let is_conversion = failure.as_ref().is_some_and(|failure| failure.suggests_conversion(&spec.resolved));
        if let Some(fallback) =
            spec.resolved.fallback_resource().filter(|_| is_conversion && since.elapsed() >= PATIENCE_WITH_REFUSALS)
        {
            tracing::warn!(kind = %spec.watched.kind, version = fallback.version, "conversion fails; reading the storage version");
            failure = watch.list_and_watch(fallback).await.err();
            if watch.end_watch() {
                (backoff, failing_since) = (Backoff::default(), None);
            }
        }

        let longest = match &failure {
            None => Duration::ZERO,
            Some(ApiError::Refused { code: 410, .. }) => {
                tracing::debug!(kind = %spec.watched.kind, "the watch has expired; listing again");
                Duration::from_secs(5)
            }
            Some(failure) => watch.report(failure, is_conversion, &mut failing_since),
        };
        sleep(backoff.next(Duration::from_millis(400), longest)).await;
    }
}

impl KindWatch {
    fn collection(&self, resource: &ApiResource) -> Collection {
        let role = self.spec.watched.role;
        let filter = self.context.watch_filter.as_ref().filter(|_| matches!(role, Role::Group(_)));
        Collection {
            label_selector: filter.map(|value| format!("{}={value}", label::WATCH_FILTER)),
            is_metadata_only: role == Role::Definition,
            ..Collection::of(&self.spec.watched.kind, resource).within(&self.scope)
        }
    }

    fn is_converted(&self) -> bool {
        self.spec.resolved.has_conversion_webhook && self.spec.resolved.fallback.is_some()
    }

    fn server(&self) -> Server {
        if self.is_converted() {
            self.context.server.with_deadline(CONVERTED_LIST_DEADLINE)
        } else {
            self.context.server.clone()
        }
    }

    fn set_health(&self, health: Health) {
        self.context.fleet.update(|index| index.set_health(&self.spec.watched, &self.scope, health));
    }

    /// Lists, then watches. It ends well only when a fallback is no longer needed.
    async fn list_and_watch(&mut self, resource: ApiResource) -> Result<(), ApiError> {
        let (context, server, collection) = (self.context.clone(), self.server(), self.collection(&resource));
        let WatchSpec { watched, library, .. } = &*self.spec.clone();
        let mark = context.fleet.update(|index| index.begin_list(watched));
        let listed = collection.list(&server, |decoded| {
            let entry = decoded.entry(watched, library);
            context.fleet.update(|index| index.put(watched, entry, Via::List));
        });
        let mut revision = listed.await?;
        // Synced only once the watch is allowed too.
        let mut events = collection.watch(&server, &revision).await?;
        let is_fallback = resource.reason == VersionReason::ConversionFallback;
        context.fleet.update(|index| index.finish_list(watched, &self.scope, mark, resource));
        self.synced_at = Some(Instant::now());

        let watching = async {
            loop {
                let began = Instant::now();
                self.consume(events, &mut revision).await?;
                sleep_until(began + Duration::from_secs(1)).await;
                events = collection.watch(&server, &revision).await?;
            }
        };
        tokio::select! {
            ended = watching => ended,
            ended = self.check_conversion(is_fallback) => ended,
        }
    }

    async fn consume(
        &self,
        events: impl Stream<Item = Result<WatchEvent, ApiError>>,
        revision: &mut String,
    ) -> Result<(), ApiError> {
        let WatchSpec { watched, library, .. } = &*self.spec;
        let mut events = pin!(events);
        while let Some(event) = events.next().await.transpose()? {
            event.revision().clone_into(revision);
            match event {
                WatchEvent::Applied(decoded) => {
                    let entry = decoded.entry(watched, library);
                    self.context.fleet.update(|index| index.put(watched, entry, Via::Watch));
                }
                WatchEvent::Deleted(object) => {
                    self.context.fleet.update(|index| index.remove(watched, &ObjectKey::of(&object)))
                }
                WatchEvent::Bookmark(_) => {}
            }
            tokio::task::yield_now().await;
        }
        Ok(())
    }

    /// A watch can stop advancing in silence when conversion breaks, and says nothing when it is mended, so only a list
    /// tells. Kinds that are read at their storage version need no such check.
    async fn check_conversion(&self, is_fallback: bool) -> Result<(), ApiError> {
        let (server, chosen) = (self.server(), self.collection(&self.spec.resolved.resource()));
        while is_fallback || self.is_converted() {
            sleep(CONVERSION_CHECK_EVERY).await;
            if !is_fallback {
                chosen.probe(&server).await?;
            } else if chosen.list(&server, drop).await.is_ok() {
                tracing::info!(kind = %self.spec.watched.kind, "conversion works again");
                return Ok(());
            }
        }
        std::future::pending().await
    }

    /// Says whether the watch had worked for a while.
    fn end_watch(&mut self) -> bool {
        let Some(synced_at) = self.synced_at.take() else { return false };
        self.set_health(Health::Pending);
        synced_at.elapsed() >= STEADY
    }

    /// Marks the Kind as failed once that has lasted, and returns the longest pause before the next try.
    fn report(&self, failure: &ApiError, is_conversion: bool, failing_since: &mut Option<Instant>) -> Duration {
        self.context.counters.count_error("watch");
        let patience = match failure {
            // Nothing can be reported while the server is away, and its absence says nothing about this Kind.
            ApiError::Unreachable(_) => {
                *failing_since = None;
                Duration::MAX
            }
            ApiError::Refused { code: 404 | 429 | 502..=504, .. } if !is_conversion => PATIENCE_WITH_OVERLOAD,
            _ => PATIENCE_WITH_REFUSALS,
        };
        if failure.code() == Some(404) {
            self.context.fleet.definitions_changed.notify_one();
        }
        let has_lasted = failing_since.is_some_and(|since| since.elapsed() >= patience);
        if has_lasted || matches!(failure, ApiError::Unreachable(_)) {
            tracing::warn!(kind = %self.spec.watched.kind, namespace = &*self.scope, %failure, "cannot list or watch");
        }
        if has_lasted {
            self.set_health(Health::Failed(problem_reading(&self.collection(&self.spec.resolved.resource()), failure)));
        }
        Duration::from_secs(if has_lasted { 20 } else { 5 })
    }
}
