//! When to read a group's nodes: when it has no learned node, when its sample node goes, and ever more rarely after that.

mod study;

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use self::study::NodeReader;
use super::Settings;
use super::queue::Lane;
use super::shared::Shared;
use super::steps::View;
use crate::api::LearnedNode;
use crate::backoff::Backoff;
use crate::index::{Health, Role, WatchedKind};
use crate::model::{Code, Finding, GroupKey, ObjectKey};
use crate::sizing::{Decision, NodeReading};

const MOST_CLUSTERS_AT_ONCE: usize = 16;
const FIRST_PAUSE: Duration = Duration::from_secs(3);

pub struct Learner {
    attempts: Mutex<BTreeMap<GroupKey, Attempt>>,
    /// One group of a cluster at a time, so that a dead cluster takes only one of the permits.
    turns: Mutex<BTreeMap<ObjectKey, Weak<Semaphore>>>,
    permits: Semaphore,
}

#[derive(Default)]
struct Attempt {
    subject: u64,
    candidates: u64,
    outcome: Option<Result<Option<Box<LearnedNode>>, Finding>>,
    /// None while the nodes are being read.
    due: Option<Instant>,
    backoff: Backoff,
}

impl Default for Learner {
    fn default() -> Self {
        Self { attempts: Mutex::default(), turns: Mutex::default(), permits: Semaphore::new(MOST_CLUSTERS_AT_ONCE) }
    }
}

impl Learner {
    pub fn outcome(&self, settings: &Settings, key: &GroupKey) -> NodeReading {
        if !settings.learn_from_nodes {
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
    pub fn attend(&self, shared: &Arc<Shared>, view: &View, decision: &Decision) -> Option<Duration> {
        let key = &view.inputs.key;
        if decision.status.learning.is_none() {
            self.forget(key);
        }
        let study = NodeReader::of(view, decision).filter(|_| shared.settings.learn_from_nodes)?;
        let machines = shared
            .read(|index| Some(index.table(WatchedKind::fixed(Role::Machine))?.health(&key.object.namespace).clone()));
        let blind = match machines.filter(|health| *health != Health::Pending)? {
            Health::Failed(problem) => Some(Finding { code: Code::NodesUnreadable, message: problem.message }),
            _ => None,
        };

        let mut attempts = self.attempts.lock();
        let (subject, candidates) = (study.subject(), study.candidates());
        if let Some(attempt) = attempts.get(key) {
            let has_sample = matches!(&attempt.outcome, Some(Ok(Some(learned))) if study.has_node(&learned.node));
            let is_same = attempt.subject == subject && (has_sample || attempt.candidates == candidates);
            let wait = attempt.due?.checked_duration_since(Instant::now());
            if is_same
                && (wait.is_some() || study.is_empty() && blind.is_none() && matches!(attempt.outcome, Some(Ok(_))))
            {
                return wait.filter(|_| !study.is_empty());
            }
            if !is_same {
                attempts.entry(key.clone()).and_modify(|attempt| attempt.backoff = Backoff::default());
            }
        }
        let attempt = attempts.entry(key.clone()).or_default();
        (attempt.subject, attempt.candidates, attempt.due) = (subject, candidates, None);
        tokio::spawn(read(shared.clone(), key.clone(), study, blind));
        None
    }

    fn turn(&self, cluster: &ObjectKey) -> Arc<Semaphore> {
        let mut turns = self.turns.lock();
        turns.retain(|_, turn| turn.strong_count() > 0);
        let turn = turns.get(cluster).and_then(Weak::upgrade).unwrap_or_else(|| Arc::new(Semaphore::new(1)));
        turns.insert(cluster.clone(), Arc::downgrade(&turn));
        turn
    }
}

async fn read(shared: Arc<Shared>, key: GroupKey, study: NodeReader, blind: Option<Finding>) {
    let learner = &shared.learner;
    let outcome = match blind {
        Some(finding) => Err(finding),
        None if study.is_empty() => Ok(None),
        None => {
            let turn = learner.turn(&study.cluster);
            let _turn = turn.acquire().await;
            let _permit = learner.permits.acquire().await;
            // Learning may have been turned off during the wait.
            if !learner.attempts.lock().contains_key(&key) {
                return;
            }
            Box::pin(study.run(&shared)).await
        }
    };
    let longest = match &outcome {
        Ok(Some(_)) => 30 * 60,
        Ok(None) => 60,
        Err(_) => {
            shared.metrics.count_error("learning");
            5 * 60
        }
    };
    if let Some(attempt) = learner.attempts.lock().get_mut(&key) {
        attempt.due = Some(Instant::now() + attempt.backoff.next(FIRST_PAUSE, Duration::from_secs(longest)));
        attempt.outcome = Some(outcome);
    }
    shared.queue.push(Lane::Backlog, vec![key]);
}
