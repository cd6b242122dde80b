//! What the controller's tasks share. No lock is held across an await.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Notify;

use super::Settings;
use super::history::History;
use super::queue::{Lane, Queue};
use crate::client::{ApiError, Server, Write};
use crate::counters::Counters;
use crate::index::{Entry, Index, Via, WatchedKind};
use crate::leader::Leadership;
use crate::model::{GroupKey, json};
use crate::profile::Library;
use crate::workload::Learner;

pub const WRITE_DEADLINE: Duration = Duration::from_secs(20);

pub struct Shared {
    pub server: Server,
    pub settings: Settings,
    pub queue: Arc<Queue>,
    pub leadership: Arc<Leadership>,
    pub learner: Learner,
    pub metrics: Counters,
    pub counts_changed: Notify,
    pub orphans_possible: Notify,
    pub fleet: Arc<crate::fleet::Fleet>,
    /// By a hash of the group's key, which would be larger than its history.
    histories: Mutex<BTreeMap<u64, History>>,
}

impl Shared {
    pub fn new(server: Server, settings: Settings, queue: Queue) -> Self {
        let (fleet, metrics) = (Arc::<crate::fleet::Fleet>::default(), Counters::default());
        Self {
            learner: Learner::new(server.clone(), fleet.clone(), metrics.clone(), settings.learn_from_nodes),
            server,
            leadership: Leadership::new(settings.leader_elect).into(),
            settings,
            queue: queue.into(),
            metrics,
            counts_changed: Notify::new(),
            orphans_possible: Notify::new(),
            fleet,
            histories: Mutex::default(),
        }
    }

    pub fn read<T>(&self, look: impl FnOnce(&Index) -> T) -> T {
        self.fleet.read(look)
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Index) -> T) -> T {
        self.fleet.update(change)
    }

    pub fn dispatch(&self, changes: crate::fleet::Changes) {
        for key in &changes.removed {
            self.forget_history(key);
            self.learner.forget(key);
        }
        if !changes.removed.is_empty() || changes.configuration {
            self.counts_changed.notify_one();
            self.orphans_possible.notify_one();
        }
        self.queue.push(Lane::Fresh, changes.fresh);
        self.queue.push(Lane::Backlog, changes.backlog);
    }

    pub fn wake_everything(&self) {
        self.queue.push(Lane::Backlog, self.read(|index| index.groups().collect()));
        self.counts_changed.notify_one();
        self.orphans_possible.notify_one();
    }

    pub fn history<T>(&self, key: &GroupKey, use_it: impl FnOnce(&mut History) -> T) -> T {
        use_it(self.histories.lock().entry(json::fingerprint(key)).or_default())
    }

    pub fn forget_history(&self, key: &GroupKey) {
        self.histories.lock().remove(&json::fingerprint(key));
    }

    /// Every write but the lease's goes through here. It is abandoned the moment that leadership lapses.
    pub async fn write(&self, sort: &'static str, write: Write) -> Result<Value, ApiError> {
        let server = self.server.with_deadline(WRITE_DEADLINE);
        let reply = tokio::select! {
            biased;
            () = self.leadership.lapsed() => return Err(ApiError::Unreachable("this replica is not the leader".into())),
            reply = write.send(&server) => reply,
        };
        self.metrics.count_write(sort, reply.as_ref().map(drop).map_err(ApiError::code));
        reply
    }

    /// Writes, and puts the reply in the index so that the next decision need not wait for the watch.
    pub async fn write_to(
        &self,
        watched: &WatchedKind,
        sort: &'static str,
        write: Write,
        via: Via,
    ) -> Result<Value, ApiError> {
        let reply = self.write(sort, write).await?;
        let entry = Entry::read(watched, &Library::default(), &reply);
        self.update(|index| index.put(watched, entry, via));
        Ok(reply)
    }
}
