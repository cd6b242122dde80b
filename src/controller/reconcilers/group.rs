//! The reconciler of node groups, on kube-runtime's `Controller`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use kube::runtime::controller::{Action, Config};
use kube::runtime::{Controller, WatchStreamExt, reflector};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span};

use super::conflicts::{Conflicts, KnownVersions};
use super::node_group::GroupHandle;
use super::pass::{Pass, PassError};
use super::{Lane, Queue};
use crate::controller::backoff::Backoff;
use crate::controller::counters::Counters;
use crate::controller::learning::Learner;
use crate::controller::supervise::catching;
use crate::controller::watches::{Changes, Fleet};
use crate::controller::writer::WriteGate;
use crate::model::GroupKey;
use crate::sizing::Scale;

pub struct GroupReconciler {
    queue: Arc<Queue>,
    fleet: Arc<Fleet>,
    writer: Arc<WriteGate>,
    learner: Arc<Learner>,
    counters: Counters,
    /// Only of groups whose last pass failed.
    backoffs: Mutex<HashMap<GroupKey, Backoff>>,
    conflicts: Mutex<Conflicts>,
    /// Scalings that a group's record may have, but that were not made.
    owed_scales: Mutex<HashMap<GroupKey, Scale>>,
}

impl GroupReconciler {
    pub fn new(
        queue: Arc<Queue>,
        fleet: Arc<Fleet>,
        writer: Arc<WriteGate>,
        learner: Arc<Learner>,
        counters: Counters,
    ) -> Self {
        Self {
            queue,
            fleet,
            writer,
            learner,
            counters,
            backoffs: Mutex::default(),
            conflicts: Mutex::default(),
            owed_scales: Mutex::default(),
        }
    }

    /// Once `stopping`, it finishes the groups in flight and returns.
    pub async fn run(self: Arc<Self>, stopping: CancellationToken) {
        let (store, store_writer) = reflector::store();
        let groups = self
            .queue
            .clone()
            .events()
            .map(Ok)
            .reflect(store_writer)
            .applied_objects();
        Controller::for_stream(groups, store)
            .with_config(Config::default().concurrency(Queue::MAX_IN_FLIGHT))
            .graceful_shutdown_on(stopping.cancelled_owned())
            .run(reconcile, error_policy, self)
            // `error_policy` has seen each failed pass. Any other error is a timer that is no longer needed.
            .for_each(|_| std::future::ready(()))
            .await;
    }

    pub(super) fn note(&self, changes: Changes) {
        for key in &changes.removed {
            self.writer.forget(key);
            self.learner.forget(key);
            self.backoffs.lock().remove(key);
            self.conflicts.lock().forget(key);
            self.owed_scales.lock().remove(key);
        }
        self.queue.push(Lane::Fresh, changes.fresh);
        self.queue.push(Lane::Backlog, changes.backlog);
    }

    fn note_conflict(&self, key: &GroupKey) {
        let known = self.fleet.read(|index| KnownVersions::read(index, key));
        if self.conflicts.lock().note(key, known, Instant::now()) {
            tracing::info!("a watch may be blind; listing every Kind again");
            self.fleet.list_all_again();
        }
    }

    pub(super) fn start_over(&self) {
        self.writer.forget_all();
        self.queue.push(
            Lane::Backlog,
            self.fleet.read(|index| index.groups().collect()),
        );
    }
}

/// Every line that is logged within this span names the group.
fn span(key: &GroupKey) -> Span {
    tracing::info_span!("reconcile", group = %key)
}

async fn reconcile(
    group: Arc<GroupHandle>,
    context: Arc<GroupReconciler>,
) -> Result<Action, PassError> {
    let Some(key) = group.key().filter(|key| context.queue.begin(key)) else {
        return Ok(Action::await_change());
    };
    // A pass with nothing to write never waits, and a run of them would hold up the Lease and the probes.
    tokio::task::yield_now().await;
    let began = Instant::now();
    let owed_scale = context.owed_scales.lock().remove(&key);
    let mut pass = Pass::new(
        &context.fleet,
        &context.writer,
        &context.learner,
        &key,
        owed_scale,
    );
    let running = Box::pin(pass.run().instrument(span(&key)));
    let outcome = tokio::select! {
        biased;
        // A write that is being retried must not land on a restored etcd. The new list wakes the group again.
        () = context.fleet.distrusted() => Ok(None),
        outcome = catching(running) => outcome.unwrap_or(Err(PassError::Panicked)),
    };
    context.counters.time_reconcile(began.elapsed());

    if let Some(scale) = pass.owed_scale() {
        context.owed_scales.lock().insert(key.clone(), scale);
    }
    if outcome.is_ok() {
        context.backoffs.lock().remove(&key);
        context.conflicts.lock().forget(&key);
        if pass.needs_checking() {
            context.queue.push(Lane::Backlog, vec![key.clone()]);
        }
    }
    context.queue.done(&key, !matches!(outcome, Ok(None)));
    Ok(outcome?.map_or_else(Action::await_change, Action::requeue))
}

fn error_policy(
    group: Arc<GroupHandle>,
    error: &PassError,
    context: Arc<GroupReconciler>,
) -> Action {
    let Some(key) = group.key() else {
        return Action::await_change();
    };
    let _span = span(&key).entered();
    if matches!(error, PassError::Outdated) {
        context.note_conflict(&key);
    }
    let (first, longest) = match error {
        PassError::Outdated => (Duration::from_millis(50), Duration::from_secs(10)),
        PassError::Unavailable(_) => (Duration::from_millis(500), Duration::from_secs(10)),
        PassError::Refused { .. } | PassError::Panicked => {
            (Duration::from_secs(1), Duration::from_secs(120))
        }
    };
    match error {
        PassError::Refused { .. } => tracing::warn!(%error, "write failed"),
        PassError::Panicked => tracing::error!(%error, "will try again"),
        _ => tracing::debug!(%error, "will try again"),
    }
    Action::requeue(
        context
            .backoffs
            .lock()
            .entry(key)
            .or_default()
            .next(first, longest),
    )
}
