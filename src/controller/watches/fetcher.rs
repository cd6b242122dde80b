//! Fetches, beside a Kind's watch, what the index did not keep and now needs: a template that a group has come to refer to,
//! or that only the server's cache has shown, or the policies of a namespace that is within its limits again. A namespace has
//! one fetch at a time, and they take turns.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::time::{Instant, sleep, sleep_until};

use super::context::{Context, WatchSpec};
use super::patience::patience;
use crate::cluster::client::{ApiClient, ApiError, Collection, Decoded, problem_reading};
use crate::cluster::index::{Index, Role, Via};
use crate::controller::backoff::Backoff;
use crate::model::ObjectKey;

const MAX_IN_FLIGHT: usize = 8;
/// For the objects that the watch does not show.
const POLL_EVERY: Duration = Duration::from_secs(5);

pub struct Fetcher<'a> {
    context: &'a Context,
    spec: &'a WatchSpec,
    client: ApiClient,
    api: Collection,
    /// A key without a name stands for its whole namespace.
    in_flight: Vec<(ObjectKey, BoxFuture<'a, Result<(), ApiError>>)>,
    previous_namespace: Arc<str>,
    /// By namespace.
    failures: BTreeMap<Arc<str>, Failure>,
    next_poll: Instant,
    polls: usize,
}

struct Failure {
    since: Instant,
    backoff: Backoff,
    last: ObjectKey,
}

impl<'a> Fetcher<'a> {
    pub fn new(
        context: &'a Context,
        spec: &'a WatchSpec,
        client: ApiClient,
        api: Collection,
    ) -> Self {
        let (in_flight, previous_namespace, failures) = Default::default();
        Self {
            context,
            spec,
            client,
            api,
            in_flight,
            previous_namespace,
            failures,
            next_poll: Instant::now() + POLL_EVERY,
            polls: 0,
        }
    }

    /// It may be dropped at any time, and goes on where it was when it is called again.
    pub async fn run(&mut self) -> Infallible {
        let fleet = &self.context.fleet;
        loop {
            let changed = fleet.templates_wanted.notified();
            while self.in_flight.len() < MAX_IN_FLIGHT
                && let Some(key) = fleet.read(|index| self.next_wanted(index))
            {
                self.start(key);
            }
            if self.in_flight.is_empty() {
                self.failures.clear();
            }
            let watched = &self.spec.watched;
            let has_unwatched = watched.role == Role::Template && self.api.label_selector.is_some();
            tokio::select! {
                () = changed => {}
                () = sleep_until(self.next_poll), if has_unwatched => {
                    fleet.update(|index| index.poll_unwatched(watched, &self.api.namespace, self.polls));
                    (self.next_poll, self.polls) = (Instant::now() + POLL_EVERY, self.polls + 1);
                }
                (key, outcome) = self.next_reply() => self.finish(key, outcome),
            }
        }
    }

    /// The watch has told of the object, and a reply that is on its way may be older than that.
    pub fn cancel(&mut self, key: &ObjectKey) {
        self.in_flight.retain(|(fetched, _)| fetched != key);
    }

    /// The first one that is wanted and not before `from`.
    fn wanted_from(&self, index: &Index, from: &ObjectKey) -> Option<ObjectKey> {
        match self.spec.watched.role {
            Role::Policy => index
                .quota()
                .incomplete()
                .map(|namespace| ObjectKey::new(namespace, ""))
                .find(|key| key >= from),
            _ => index
                .table(&self.spec.watched)?
                .unreferenced()
                .wanted_from(from)
                .cloned(),
        }
    }

    fn next_wanted(&self, index: &Index) -> Option<ObjectKey> {
        let scope = &*self.api.namespace;
        let from =
            |namespace: &str, name: &str| self.wanted_from(index, &ObjectKey::new(namespace, name));
        let after = |namespace: &str| match scope {
            "" => from(&format!("{namespace}\0"), "").or_else(|| from("", "")),
            _ => from(scope, "").filter(|key| *key.namespace == *scope),
        };
        let first =
            std::iter::successors(after(&self.previous_namespace), |key| after(&key.namespace))
                .take(MAX_IN_FLIGHT)
                .find(|key| {
                    self.in_flight
                        .iter()
                        .all(|(fetched, _)| fetched.namespace != key.namespace)
                })?;
        let failed = self
            .failures
            .get(&first.namespace)
            .map(|failure| &failure.last);
        let next = failed.and_then(|failed| from(&failed.namespace, &format!("{}\0", failed.name)));
        Some(
            next.filter(|next| next.namespace == first.namespace)
                .unwrap_or(first),
        )
    }

    fn start(&mut self, key: ObjectKey) {
        let (
            fleet,
            WatchSpec {
                watched, profiles, ..
            },
        ) = (&self.context.fleet, self.spec);
        let failure = self.failures.get_mut(&key.namespace);
        let delay = failure.map(|failure| {
            failure
                .backoff
                .next(Duration::from_millis(400), Duration::from_secs(5))
        });
        let (client, api, wanted) = (self.client.clone(), self.collection_of(&key), key.clone());
        let fetch = async move {
            if let Some(delay) = delay {
                sleep(delay).await;
            }
            // The watch may have told of a policy's deletion meanwhile, and an update revives nothing.
            let (via, mut is_found) = if wanted.name.is_empty() {
                (Via::OwnUpdate, true)
            } else {
                (Via::Watch, false)
            };
            let keep = |decoded: Decoded| {
                let entry = decoded.entry(watched, profiles);
                is_found |= entry.key == wanted;
                // If no group needs it any more, to note it would claim that the watch shows it.
                fleet.update(|index| {
                    if index.needs(watched, &entry.key) {
                        index.put(watched, entry, via)
                    }
                });
            };
            api.list(&client, keep).await?;
            if !is_found {
                fleet.update(|index| index.remove(watched, &wanted));
            }
            Ok(())
        };
        self.previous_namespace = key.namespace.clone();
        self.in_flight.push((key, fetch.boxed()));
    }

    /// A list of one name takes no right that the watch does not.
    fn collection_of(&self, key: &ObjectKey) -> Collection {
        let field_selector = (!key.name.is_empty()).then(|| format!("metadata.name={}", key.name));
        Collection {
            field_selector,
            label_selector: None,
            ..self.api.clone().within(&key.namespace)
        }
    }

    async fn next_reply(&mut self) -> (ObjectKey, Result<(), ApiError>) {
        poll_fn(|task| {
            for at in 0..self.in_flight.len() {
                if let Poll::Ready(outcome) = self.in_flight[at].1.poll_unpin(task) {
                    return Poll::Ready((self.in_flight.swap_remove(at).0, outcome));
                }
            }
            Poll::Pending
        })
        .await
    }

    fn finish(&mut self, key: ObjectKey, outcome: Result<(), ApiError>) {
        let (
            Context {
                fleet, counters, ..
            },
            watched,
        ) = (self.context, &self.spec.watched);
        if fleet.read(|index| self.wanted_from(index, &key)).as_ref() != Some(&key) {
            self.failures.remove(&key.namespace);
            return;
        }
        let first = || Failure {
            since: Instant::now(),
            backoff: Backoff::default(),
            last: key.clone(),
        };
        let failure = self
            .failures
            .entry(key.namespace.clone())
            .or_insert_with(first);
        failure.last = key.clone();
        let Err(error) = outcome else { return };
        counters.count_error("watch");
        tracing::warn!(kind = %watched.kind, name = %key, %error, "cannot fetch");
        if failure.since.elapsed() >= patience(&error, false) {
            let problem = problem_reading(&self.collection_of(&key), &error);
            fleet.update(|index| index.fail_fetch(watched, &key, problem));
        }
    }
}
