//! Fetches a template that was passed over, once a group refers to it. It runs between two events of the Kind's watch,
//! so that no reply can land after a later event.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::Fleet;
use crate::backoff::Backoff;
use crate::client::{ApiError, Collection, Server};
use crate::index::{Via, WatchedKind};
use crate::model::ObjectKey;
use crate::profile::Library;

pub struct Fetcher<'a> {
    fleet: &'a Fleet,
    watched: &'a WatchedKind,
    library: &'a Library,
    collection: Collection,
    previous_namespace: Arc<str>,
    failure: Option<Failure>,
}

struct Failure {
    since: Instant,
    next_try: Instant,
    backoff: Backoff,
}

impl<'a> Fetcher<'a> {
    pub fn new(fleet: &'a Fleet, watched: &'a WatchedKind, library: &'a Library, collection: Collection) -> Self {
        Self { fleet, watched, library, collection, previous_namespace: "".into(), failure: None }
    }

    pub async fn next_wanted(&mut self) -> ObjectKey {
        if let Some(failure) = &self.failure {
            sleep_until(failure.next_try).await;
        }
        loop {
            let changed = self.fleet.templates_wanted.notified();
            let wanted = self.fleet.read(|index| {
                let unreferenced = index.table(self.watched)?.unreferenced();
                unreferenced.next_wanted(&self.collection.namespace, &self.previous_namespace).cloned()
            });
            if let Some(key) = wanted {
                return key;
            }
            self.failure = None;
            changed.await;
        }
    }

    /// With an error comes how long fetches have been failing.
    pub async fn fetch(&mut self, server: &Server, key: &ObjectKey) -> Result<(), (ApiError, Duration)> {
        self.previous_namespace = key.namespace.clone();
        // A list of one name takes no right that the watch does not.
        let field_selector = Some(format!("metadata.name={}", key.name));
        let named = Collection { field_selector, ..self.collection.clone().within(&key.namespace) };
        let mut entry = None;
        if let Err(error) = named.list(server, |decoded| entry = Some(decoded.entry(self.watched, self.library))).await
        {
            let now = Instant::now();
            let failure =
                self.failure.get_or_insert(Failure { since: now, next_try: now, backoff: Backoff::default() });
            failure.next_try = now + failure.backoff.next(Duration::from_millis(400), Duration::from_secs(5));
            return Err((error, failure.since.elapsed()));
        }
        self.failure = None;
        self.fleet.update(|index| match entry.filter(|entry| entry.key == *key) {
            Some(entry) => index.put(self.watched, entry, Via::Watch),
            None => index.remove(self.watched, key),
        });
        Ok(())
    }
}
