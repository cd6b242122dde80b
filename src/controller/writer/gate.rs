//! The gate that every write passes.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;

use super::limiter::{Intent, Limiter, Postponement, WriteKind};
use crate::cluster::client::{ApiClient, ApiError, WriteRequest};
use crate::cluster::index::{Entry, Via, WatchedKind};
use crate::controller::counters::Counters;
use crate::controller::leader::Leadership;
use crate::controller::time;
use crate::controller::watches::Fleet;
use crate::forecast::profile::Profiles;

pub const WRITE_DEADLINE: Duration = Duration::from_secs(20);

pub struct WriteGate {
    client: ApiClient,
    pub(super) fleet: Arc<Fleet>,
    leadership: Arc<Leadership>,
    counters: Counters,
    limiter: Mutex<Limiter>,
    /// This install's name in its Events.
    pub(super) instance: String,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Api(#[from] ApiError),
    #[error("it was undone too often, and waits until {}", .0.until)]
    Held(Postponement),
    #[error("this replica is not the leader")]
    NotLeader,
}

impl WriteGate {
    pub fn new(
        client: &ApiClient,
        fleet: Arc<Fleet>,
        leadership: Arc<Leadership>,
        counters: Counters,
        instance: &str,
    ) -> Self {
        let instance = instance[..instance.floor_char_boundary(128)].to_owned();
        Self {
            client: client.with_deadline(WRITE_DEADLINE),
            fleet,
            leadership,
            counters,
            limiter: Mutex::default(),
            instance,
        }
    }

    pub fn is_leader(&self) -> bool {
        self.leadership.is_held()
    }

    /// Makes the requests of one write, unless the limiter holds it back.
    pub(super) async fn limited<T>(
        &self,
        intent: Intent,
        requests: impl Future<Output = Result<T, WriteError>>,
    ) -> Result<T, WriteError> {
        self.limiter
            .lock()
            .admit(intent, time::now())
            .map_err(WriteError::Held)?;
        let outcome = requests.await?;
        self.limiter.lock().wrote(intent, time::now());
        Ok(outcome)
    }

    pub async fn write(&self, intent: Intent, request: WriteRequest) -> Result<Value, WriteError> {
        self.limited(intent, self.send(intent.kind, request)).await
    }

    /// Puts a write's reply in the index, so that the next look at the object need not wait for the watch.
    pub fn store(&self, watched: &WatchedKind, reply: &Value, via: Via) {
        let entry = Entry::read(watched, &Profiles::default(), reply);
        self.fleet.update(|index| index.put(watched, entry, via));
    }

    pub(super) fn is_repeat(&self, intent: Intent) -> bool {
        self.limiter.lock().is_repeat(intent)
    }

    pub(super) fn resume_pause(&self, intent: Intent, last_write: Timestamp) {
        self.limiter.lock().resume_pause(intent, last_write);
    }

    pub fn has_written(&self, subject: &impl Hash) -> bool {
        self.limiter.lock().knows(subject)
    }

    pub fn forget(&self, subject: &impl Hash) {
        self.limiter.lock().forget(subject);
    }

    /// For a new leader: what another has written in the meantime undid nothing.
    pub fn forget_all(&self) {
        *self.limiter.lock() = Limiter::default();
    }

    /// It is abandoned the moment that leadership lapses.
    pub(super) async fn send(
        &self,
        kind: WriteKind,
        request: WriteRequest,
    ) -> Result<Value, WriteError> {
        let reply = tokio::select! {
            biased;
            () = self.leadership.lapsed() => return Err(WriteError::NotLeader),
            reply = request.send(&self.client) => reply,
        };
        self.counters.count_write(
            kind.into(),
            reply.as_ref().map(drop).map_err(ApiError::code),
        );
        Ok(reply?)
    }
}
