//! One Kind's watch in one scope, kept alive through every failure.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use tokio::time::{Instant, sleep};

use super::context::{Context, WatchSpec};
use super::fetcher::Fetcher;
use super::patience::{PATIENCE_WITH_REFUSALS, patience};
use crate::api::VersionReason;
use crate::cluster::client::{
    ApiClient, ApiError, Collection, Undecoded, WatchUpdate, problem_reading,
};
use crate::cluster::index::{Health, Role, Via};
use crate::controller::backoff::Backoff;
use crate::controller::supervise::catching;
use crate::model::resolve::ServedResource;
use crate::model::{ObjectKey, Problem, Reason, label};

/// A hung conversion webhook holds a list for 30 s.
const CONVERTED_LIST_DEADLINE: Duration = Duration::from_secs(10);
const CONVERSION_CHECK_EVERY: Duration = Duration::from_secs(10);
/// A watch that lasts this long has worked, and the backoff starts over.
const STEADY: Duration = Duration::from_secs(10);

pub struct KindWatch<'a> {
    context: &'a Context,
    spec: &'a WatchSpec,
    scope: &'a Arc<str>,
    /// While the table is synced, since when.
    synced_at: Option<Instant>,
    failing_since: Option<Instant>,
    backoff: Backoff,
    /// Whether the server is asked to leave out what the Kind's label selector does not select.
    is_filtered: bool,
    /// Whether its watch has broken since one last ended at its timeout.
    has_broken: bool,
}

impl<'a> KindWatch<'a> {
    /// Never returns. After a panic, the Kind counts as unreadable until a new list has worked.
    pub async fn supervise(context: &'a Context, spec: &'a WatchSpec, scope: &'a Arc<str>) {
        let mut backoff = Backoff::default();
        loop {
            catching(Self::new(context, spec, scope).run()).await;
            context.counters.count_error("watch");
            let what = format!(
                "nodecast met an internal error in reading {}",
                spec.watched.kind
            );
            let problem = Problem::new(
                Reason::Unreadable,
                what,
                "It tries again; please report this with its log",
            );
            Self::new(context, spec, scope).set_health(Health::Failed(problem));
            sleep(backoff.next(Duration::from_secs(1), Duration::from_secs(300))).await;
        }
    }

    fn new(context: &'a Context, spec: &'a WatchSpec, scope: &'a Arc<str>) -> Self {
        // A filtered list comes from the server's cache, which would hide a broken conversion webhook.
        let is_filtered = spec.watched.label_selector().is_some() && !spec.is_converted();
        Self {
            context,
            spec,
            scope,
            synced_at: None,
            failing_since: None,
            backoff: Backoff::default(),
            is_filtered,
            has_broken: false,
        }
    }

    async fn run(mut self) {
        let WatchSpec {
            watched, resolved, ..
        } = self.spec;
        loop {
            let was_filtered = self.is_filtered;
            let mut outcome = self.list_and_watch(resolved.resource()).await;
            if was_filtered && !self.is_filtered {
                // Only the filter has failed, which is nothing to report on the groups.
                self.failing_since = None;
                continue;
            }
            let is_conversion = outcome
                .as_ref()
                .is_err_and(|error| error.suggests_conversion(resolved));
            if let Some(fallback) = resolved
                .fallback_resource()
                .filter(|_| is_conversion && self.has_failed_for(PATIENCE_WITH_REFUSALS))
            {
                tracing::warn!(kind = %watched.kind, version = fallback.version, "conversion fails; reading the storage version");
                outcome = self.list_and_watch(fallback).await;
            }
            match outcome {
                Ok(()) => {}
                Err(error @ (ApiError::Cut | ApiError::Refused { code: 410, .. })) => {
                    tracing::debug!(kind = %watched.kind, %error, "listing again");
                    self.pause(Duration::from_secs(5)).await;
                }
                Err(error) => {
                    let is_reported = self.report(&error, is_conversion);
                    self.pause(Duration::from_secs(if is_reported { 20 } else { 5 }))
                        .await;
                }
            }
        }
    }

    /// It ends well only when every Kind is to be listed again, or a fallback is no longer needed.
    async fn list_and_watch(&mut self, resource: ServedResource) -> Result<(), ApiError> {
        let is_fallback = resource.reason == VersionReason::ConversionFallback;
        let (client, chosen) = (self.client(), self.api(&self.spec.resolved.resource()));
        let needs_checking = is_fallback || self.spec.is_converted();
        let (kind, began) = (&self.spec.watched.kind, Instant::now());
        let distrusted = self.context.fleet.distrusted();
        let outcome = tokio::select! {
            biased;
            () = distrusted => Ok(()),
            error = self.consume(resource) => Err(error),
            outcome = check_conversion(&client, &chosen, is_fallback), if needs_checking => {
                outcome.inspect(|()| tracing::info!(%kind, "conversion works again"))
            }
        };
        if let Err(error) = &outcome
            && self.synced_at.is_some()
        {
            self.note_break(error);
        }
        self.interrupt(if matches!(outcome, Err(ApiError::TimedOut(_))) {
            began
        } else {
            Instant::now()
        });
        outcome
    }

    /// If etcd was restored, the other Kinds' connections may be dead without a sign of it. What they hold is harmless
    /// only while the groups' resource versions are as stale, for then a write that matters conflicts.
    fn note_break(&mut self, error: &ApiError) {
        let watched = &self.spec.watched;
        // Neither one provider's Kind nor a watch that keeps breaking may stop the whole fleet.
        if !self.has_broken
            && !matches!(
                watched.role,
                Role::Template | Role::Machine | Role::Deployment
            )
        {
            tracing::info!(kind = %watched.kind, %error, "a watch broke; listing every Kind again");
            self.context.fleet.list_all_again();
        }
        self.has_broken = true;
    }

    /// Returns the first error. Only a new list will do after it.
    async fn consume(&mut self, resource: ServedResource) -> ApiError {
        let (fleet, WatchSpec { watched, .. }) = (&self.context.fleet, self.spec);
        let seconds = self.context.watch_length.lock().seconds();
        let mut events = Collection {
            may_be_stale: self.is_filtered,
            ..self.api(&resource)
        }
        .watch(&self.client(), seconds);
        let mut list = None;
        let mut connected_at = None;
        let mut fetcher = Fetcher::new(self.context, self.spec, self.client(), self.api(&resource));
        loop {
            let event = tokio::select! {
                event = events.next() => event.unwrap_or(WatchUpdate::Failed(ApiError::Garbled)),
                never = fetcher.run(), if self.synced_at.is_some() => match never {},
            };
            match event {
                WatchUpdate::Init => list = Some(fleet.update(|index| index.begin_list(watched))),
                WatchUpdate::InitApply(object) => {
                    self.apply(&object, Via::List);
                    if matches!(watched.role, Role::Group(_)) && self.failing_since.is_none() {
                        *self.context.groups_listed_at.lock() = Instant::now();
                    }
                }
                WatchUpdate::Apply(object) => fetcher.cancel(&self.apply(&object, Via::Watch)),
                WatchUpdate::Delete(object) => {
                    let key = object.key();
                    // It may only have gained a label that the watch leaves out.
                    fleet.update(|index| {
                        index.remove(watched, &key);
                        index.note_watched(watched, &key);
                        index.look_beyond_watch(watched, &key);
                    });
                    fetcher.cancel(&key);
                }
                // The table is synced only once the watch is allowed too.
                WatchUpdate::InitDone => {}
                WatchUpdate::Connected => {
                    connected_at = Some(Instant::now());
                    if let Some(mark) = list.take() {
                        self.synced_at = connected_at;
                        fleet.update(|index| {
                            index.finish_list(watched, self.scope, mark, resource.clone())
                        });
                    } else {
                        self.has_broken = false;
                    }
                }
                WatchUpdate::Failed(error) => {
                    if list.is_some() {
                        self.stop_filtering_after(&error);
                    }
                    if let Some(began) = connected_at {
                        self.context
                            .watch_length
                            .lock()
                            .note_cut(began, Instant::now());
                    }
                    return error;
                }
            }
            // A costly profile must not hold up the Lease or the other Kinds.
            tokio::task::yield_now().await;
        }
    }

    /// A server that goes to etcd for a page scans until it has filled it, which can outlast any deadline. Nor does etcd
    /// keep the version of a cache that has long been quiet. A list of everything has neither fault.
    fn stop_filtering_after(&mut self, error: &ApiError) {
        if self.is_filtered
            && matches!(
                error,
                ApiError::TimedOut(_)
                    | ApiError::Refused {
                        code: 410 | 504,
                        ..
                    }
            )
        {
            tracing::warn!(kind = %self.spec.watched.kind, %error, "cannot list by labels; reading every object of the Kind");
            self.is_filtered = false;
        }
    }

    fn apply(&self, object: &Undecoded, via: Via) -> ObjectKey {
        let (
            fleet,
            WatchSpec {
                watched, profiles, ..
            },
        ) = (&self.context.fleet, self.spec);
        fleet.update(|index| {
            if self.is_filtered && watched.role == Role::Template {
                let key = object.key();
                if via == Via::List
                    || index
                        .table(watched)
                        .is_none_or(|table| table.get(&key).is_none())
                {
                    index.confirm(watched, &key);
                    index.note_watched(watched, &key);
                    return key;
                }
            }
            let key = object.put_into(index, watched, profiles, via);
            index.note_watched(watched, &key);
            key
        })
    }

    fn api(&self, resource: &ServedResource) -> Collection {
        let role = self.spec.watched.role;
        let filter = self
            .context
            .watch_filter
            .as_ref()
            .filter(|_| matches!(role, Role::Group(_)));
        let filter = filter.map(|value| format!("{}={value}", label::WATCH_FILTER));
        let own_selector = self
            .spec
            .watched
            .label_selector()
            .filter(|_| self.is_filtered);
        let selectors: Vec<_> = filter.as_deref().into_iter().chain(own_selector).collect();
        Collection {
            label_selector: (!selectors.is_empty()).then(|| selectors.join(",")),
            is_metadata_only: role == Role::Crd,
            ..Collection::of(&self.spec.watched.kind, resource).within(self.scope)
        }
    }

    fn client(&self) -> ApiClient {
        let client = &self.context.client;
        if self.spec.is_converted() {
            client.with_deadline(CONVERTED_LIST_DEADLINE)
        } else {
            client.clone()
        }
    }

    fn set_health(&self, health: Health) {
        self.context
            .fleet
            .update(|index| index.set_health(&self.spec.watched, self.scope, health));
    }

    /// Notes that the table has not been following the server since `time`.
    fn interrupt(&mut self, time: Instant) {
        if let Some(synced_at) = self.synced_at.take() {
            self.set_health(Health::Pending);
            if synced_at.elapsed() >= STEADY {
                (self.backoff, self.failing_since) = (Backoff::default(), None);
            }
        }
        self.failing_since.get_or_insert(time);
    }

    fn has_failed(&self) -> bool {
        self.context.fleet.read(|index| {
            let table = index.table(&self.spec.watched);
            table.is_some_and(|table| matches!(table.health(self.scope), Health::Failed(_)))
        })
    }

    fn has_failed_for(&self, time: Duration) -> bool {
        self.failing_since
            .is_some_and(|since| since.elapsed() >= time)
    }

    /// Marks the Kind as failed once that has lasted, and says whether it has.
    fn report(&mut self, error: &ApiError, is_conversion: bool) -> bool {
        // The right to read Deployments is optional, so its lack is told once and is no error.
        let is_optional = self.spec.watched.role == Role::Deployment && error.code() == Some(403);
        if !is_optional {
            self.context.counters.count_error("watch");
        }
        let (has_lasted, is_away) = (
            self.has_failed_for(patience(error, is_conversion)),
            matches!(error, ApiError::Unreachable(_)),
        );
        if has_lasted && is_optional {
            if !self.has_failed() {
                tracing::info!(
                    namespace = &**self.scope,
                    "may not read Deployments, so no autoscaler is seen"
                );
            }
        } else if has_lasted || is_away {
            tracing::warn!(kind = %self.spec.watched.kind, namespace = &**self.scope, %error, "cannot list or watch");
        }
        if is_away {
            self.failing_since = None;
        }
        if error.code() == Some(404) {
            self.context.fleet.crds_changed.notify_one();
        }
        if has_lasted {
            self.set_health(Health::Failed(problem_reading(
                &self.api(&self.spec.resolved.resource()),
                error,
            )));
        }
        has_lasted
    }

    async fn pause(&mut self, longest: Duration) {
        sleep(self.backoff.next(Duration::from_millis(400), longest)).await;
    }
}

/// A watch can stop advancing in silence when conversion breaks, and says nothing when it is mended, so only a list
/// tells. Kinds that are read at their storage version need no such check.
async fn check_conversion(
    client: &ApiClient,
    chosen: &Collection,
    is_fallback: bool,
) -> Result<(), ApiError> {
    loop {
        sleep(CONVERSION_CHECK_EVERY).await;
        if !is_fallback {
            chosen.probe(client).await?;
        } else if chosen.list(client, drop).await.is_ok() {
            return Ok(());
        }
    }
}
