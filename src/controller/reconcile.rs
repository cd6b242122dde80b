//! One group: decide, make the first write that is due, and decide again until none is.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use k8s_openapi::jiff::Timestamp;
use kube::runtime::controller::Action;

use super::queue::{self, Handle, Lane};
use super::shared::Shared;
use super::steps::{Step, View};
use crate::backoff::Backoff;
use crate::client::ApiError;
use crate::model::GroupKey;
use crate::sizing::{self, Decision, WriteHistory};

/// More than a pass can need, even one that ends in a contest.
const MOST_STEPS: usize = 20;

pub async fn reconcile(handle: Arc<Handle>, shared: Arc<Shared>) -> Result<Action, Infallible> {
    let metadata = &handle.metadata;
    let Some(key) = queue::key_of(metadata.namespace.as_deref(), metadata.name.as_deref().unwrap_or_default()) else {
        return Ok(Action::await_change());
    };
    // A timer woke it. Retries wait in a lane of their own, so that sick groups cannot take every slot.
    if !shared.queue.is_in_flight(&key) {
        shared.queue.push(Lane::Retry, vec![key]);
        return Ok(Action::await_change());
    }

    let mut next = None;
    if shared.leadership.is_held() {
        let began = Instant::now();
        let mut pass = Pass { shared: &shared, key: &key, failure: None, has_mirror_failed: false, wake_at: None };
        next = Box::pin(pass.run()).await;
        shared.metrics.time_reconcile(began.elapsed());
        shared.counts_changed.notify_one();
    }
    shared.queue.done(&key, next.is_some());
    Ok(next.map_or_else(Action::await_change, Action::requeue))
}

struct Pass<'a> {
    shared: &'a Arc<Shared>,
    key: &'a GroupKey,
    /// The first write to the group that was refused. Only reporting follows it.
    failure: Option<(String, ApiError)>,
    has_mirror_failed: bool,
    wake_at: Option<Timestamp>,
}

impl Pass<'_> {
    /// Returns when to look again, if nothing else changes.
    async fn run(&mut self) -> Option<Duration> {
        for _ in 0..MOST_STEPS {
            let Some(mut view) = self.shared.read(|index| View::of(index, self.key)) else {
                if !self.shared.read(|index| index.has_group(self.key)) {
                    self.shared.forget_history(self.key);
                }
                return None;
            };
            view.inputs.reading = self.shared.learner.outcome(self.key);
            let now = Timestamp::now();
            let decision = self.decide(&view, now);
            let Some(step) = self.next_step(&view, &decision, now) else { return self.finish(&view, &decision) };

            match step.take(self.shared, &view, &decision).await {
                // The reply is not the group, so the watch must bring the new revision.
                Ok(()) if step == Step::Scale => return Some(Duration::from_secs(1)),
                Ok(()) => {}
                Err(failure) if is_outdated(&failure) || matches!(failure, ApiError::Unreachable(_)) => {
                    return Some(self.backoff(&failure));
                }
                Err(failure) => {
                    tracing::warn!(group = %self.key, write = step.name(), %failure, "write failed");
                    if !step.is_on_group() {
                        return Some(self.backoff(&failure));
                    }
                    self.has_mirror_failed |= step == Step::Mirror;
                    self.failure.get_or_insert((
                        format!("Writing the {} of {} failed: {failure}", step.name(), self.key),
                        failure,
                    ));
                }
            }
        }
        Some(Duration::from_secs(60))
    }

    fn decide(&self, view: &View, now: Timestamp) -> Decision {
        let mut recall = WriteHistory {
            write_failure: self.failure.as_ref().map(|(message, _)| message.clone()),
            ..self.shared.history(self.key, |history| WriteHistory {
                contested_write: history.contested_write,
                scaled_for: history.scaled_for,
                ..WriteHistory::default()
            })
        };
        let decision = sizing::decide(&view.inputs, &recall, now);
        let is_contested = decision.status.contested_write_time.is_some();
        let newly_contested = self.shared.history(self.key, |history| {
            if !is_contested {
                history.contested_write = decision
                    .annotations
                    .as_ref()
                    .filter(|write| !write.is_for_notes)
                    .and_then(|write| history.annotations.needed(write.target, now));
            }
            history.contested_write.filter(|_| !is_contested)
        });
        if newly_contested.is_none() {
            return decision;
        }
        tracing::warn!(group = %self.key, "something keeps undoing nodecast's writes");
        recall.contested_write = newly_contested;
        sizing::decide(&view.inputs, &recall, now)
    }

    fn next_step(&mut self, view: &View, decision: &Decision, now: Timestamp) -> Option<Step> {
        for step in Step::due(view, decision) {
            let held_until = match step {
                Step::Annotations | Step::Scale if self.failure.is_some() => continue,
                Step::Mirror if self.has_mirror_failed => continue,
                Step::Mirror => {
                    self.shared.history(self.key, |history| history.mirror.held_until(step.target(decision), now))
                }
                Step::Status => {
                    self.shared.history(self.key, |history| history.status.held_until(step.target(decision), now))
                }
                _ => None,
            };
            match held_until {
                Some(until) => self.wake_at = Some(until),
                None => return Some(step),
            }
        }
        None
    }

    fn finish(&self, view: &View, decision: &Decision) -> Option<Duration> {
        let retry = match &self.failure {
            Some((_, failure)) => Some(self.backoff(failure)),
            None => self.shared.history(self.key, |history| {
                history.backoff = Backoff::default();
                history.scaled_for.take_if(|_| decision.annotations.is_none());
                None
            }),
        };
        let until = |time: Timestamp| {
            time.duration_since(Timestamp::now()).try_into().unwrap_or(Duration::ZERO) + Duration::from_secs(1)
        };
        let next_reading =
            decision.status.learning.as_ref().zip(decision.status.node.as_ref()).and_then(|(revisions, node)| {
                let stated = node
                    .labels
                    .get(crate::model::label::INSTANCE_TYPE)
                    .filter(|label| label.origin.source == crate::api::Source::Profile);
                let reader =
                    crate::workload::NodeReader::new(&view.inputs, revisions, stated.map(|label| &*label.value));
                self.shared.learner.schedule(self.key, reader)
            });
        if decision.status.learning.is_none() {
            self.shared.learner.forget(self.key);
        }
        [retry, next_reading, decision.expires.map(until), self.wake_at.map(until)].into_iter().flatten().min()
    }

    fn backoff(&self, failure: &ApiError) -> Duration {
        let (first, longest) = match failure {
            _ if is_outdated(failure) => (Duration::from_millis(50), 10),
            ApiError::Unreachable(_) | ApiError::Refused { code: 429 | 502..=504, .. } => {
                (Duration::from_millis(500), 10)
            }
            _ => (Duration::from_secs(1), 120),
        };
        self.shared.history(self.key, |history| history.backoff.next(first, Duration::from_secs(longest)))
    }
}

/// The object changed, went or was replaced after the index saw it. The watch is about to say so.
fn is_outdated(failure: &ApiError) -> bool {
    match failure {
        ApiError::Refused { message, .. } if message.contains("admission webhook") => false,
        ApiError::Refused { code: 422, message } => message.contains("metadata.uid"),
        _ => matches!(failure.code(), Some(404 | 409)),
    }
}
