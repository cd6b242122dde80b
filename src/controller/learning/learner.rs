//! When to read a group's nodes: when it has no learned node, when its sample node goes, and ever more rarely after that.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::NodeReader;
use super::places::{ClusterHandle, Places};
use crate::cluster::AllowedNetworks;

use crate::api::LearnedNode;
use crate::cluster::client::ApiClient;
use crate::cluster::index::{Health, Role, WatchedKind};
use crate::controller::backoff::Backoff;
use crate::controller::counters::Counters;
use crate::controller::supervise::catching;
use crate::controller::watches::Fleet;
use crate::model::{Code, Finding, GroupKey};
use crate::sizing::NodeReading;

const FIRST_PAUSE: Duration = Duration::from_secs(3);

pub struct Learner {
    client: ApiClient,
    fleet: Arc<Fleet>,
    counters: Counters,
    is_enabled: bool,
    networks: AllowedNetworks,
    /// Readings that are due, each with the reason that it cannot be made if there is one.
    due: Mutex<Vec<(GroupKey, NodeReader, Option<Finding>)>>,
    became_due: Notify,
    attempts: Mutex<BTreeMap<GroupKey, Attempt>>,
    places: Places,
}

#[derive(Default)]
struct Attempt {
    subject: u64,
    candidates: u64,
    outcome: Option<Result<Option<Box<LearnedNode>>, Finding>>,
    /// None while the nodes are being read.
    due: Option<Instant>,
    backoff: Backoff,
    /// Held between readings, so that it is remembered whether the cluster answers.
    cluster: Option<ClusterHandle>,
}

impl Learner {
    pub fn new(
        client: ApiClient,
        fleet: Arc<Fleet>,
        counters: Counters,
        is_enabled: bool,
        networks: AllowedNetworks,
    ) -> Self {
        Self {
            client,
            fleet,
            counters,
            is_enabled,
            networks,
            due: Mutex::default(),
            became_due: Notify::new(),
            attempts: Mutex::default(),
            places: Places::default(),
        }
    }

    /// Makes the readings as they fall due, and tells of each group whose reading has ended.
    pub async fn run(&self, on_read: impl Fn(GroupKey)) {
        let mut readings = FuturesUnordered::new();
        loop {
            tokio::select! {
                () = self.became_due.notified() => {
                    let due = std::mem::take(&mut *self.due.lock());
                    readings.extend(due.into_iter().map(|(key, reader, unreadable_input)| self.read(key, reader, unreadable_input)));
                }
                Some(key) = readings.next() => on_read(key),
            }
        }
    }

    pub fn outcome(&self, key: &GroupKey) -> NodeReading {
        if !self.is_enabled {
            return NodeReading::Disabled;
        }
        self.attempts
            .lock()
            .get(key)
            .and_then(|attempt| attempt.outcome.clone())
            .map_or(NodeReading::Stored, NodeReading::Read)
    }

    pub fn forget(&self, key: &GroupKey) {
        self.attempts.lock().remove(key);
    }

    /// Starts a reading in the background if one is due, or says how long until it is.
    pub fn schedule(&self, key: &GroupKey, reader: NodeReader) -> Option<Duration> {
        let machines = self.fleet.read(|index| {
            Some(
                index
                    .table(WatchedKind::fixed(Role::Machine))?
                    .health(&key.object.namespace)
                    .clone(),
            )
        });
        let unreadable_input = match machines.filter(|health| *health != Health::Pending)? {
            Health::Failed(problem) => Some(problem.with_code(Code::NodesUnreadable)),
            _ => None,
        };

        let mut attempts = self.attempts.lock();
        let (subject, candidates) = (reader.subject(), reader.candidates());
        if let Some(attempt) = attempts.get(key) {
            let has_sample = matches!(&attempt.outcome, Some(Ok(Some(learned))) if reader.has_node(&learned.node));
            let is_same =
                attempt.subject == subject && (has_sample || attempt.candidates == candidates);
            let wait = attempt.due?.checked_duration_since(Instant::now());
            if is_same
                && (wait.is_some()
                    || reader.is_empty()
                        && unreadable_input.is_none()
                        && matches!(attempt.outcome, Some(Ok(_))))
            {
                return wait.filter(|_| !reader.is_empty());
            }
            if !is_same {
                attempts
                    .entry(key.clone())
                    .and_modify(|attempt| attempt.backoff = Backoff::default());
            }
        }
        let attempt = attempts.entry(key.clone()).or_default();
        (attempt.subject, attempt.candidates, attempt.due) = (subject, candidates, None);
        self.due
            .lock()
            .push((key.clone(), reader, unreadable_input));
        self.became_due.notify_one();
        None
    }

    async fn read(
        &self,
        key: GroupKey,
        reader: NodeReader,
        unreadable_input: Option<Finding>,
    ) -> GroupKey {
        let outcome = match unreadable_input {
            Some(finding) => Err(finding),
            None if reader.is_empty() => Ok(None),
            None => self.read_in_turn(&key, &reader).await,
        };
        let longest = match &outcome {
            Ok(Some(_)) => 30 * 60,
            Ok(None) => 60,
            Err(_) => {
                self.counters.count_error("learning");
                5 * 60
            }
        };
        if let Some(attempt) = self.attempts.lock().get_mut(&key) {
            attempt.due = Some(
                Instant::now()
                    + attempt
                        .backoff
                        .next(FIRST_PAUSE, Duration::from_secs(longest)),
            );
            attempt.outcome = Some(outcome);
        }
        key
    }

    async fn read_in_turn(
        &self,
        key: &GroupKey,
        reader: &NodeReader,
    ) -> Result<Option<Box<LearnedNode>>, Finding> {
        let cluster = self
            .places
            .cluster(&reader.cluster, reader.stored_reachability);
        if let Some(attempt) = self.attempts.lock().get_mut(key) {
            attempt.cluster = Some(cluster.clone());
        }
        let reading = async {
            // Learning may have been turned off during the wait.
            if !self.attempts.lock().contains_key(key) {
                return Ok(None);
            }
            catching(Box::pin(reader.run(
                &self.client,
                &self.fleet,
                &self.networks,
            )))
            .await
            .unwrap_or_else(|| {
                let what = "nodecast met an internal error in reading the group's nodes";
                Err(Finding::new(
                    Code::NodesUnreadable,
                    what,
                    "It tries again; please report this with its log",
                ))
            })
        };
        self.places.run(&cluster, reading).await
    }
}
