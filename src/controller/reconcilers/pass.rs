//! One look at one group: assess, plan, and carry out the plan. If a write is refused, say so instead of the rest.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use crate::cluster::client::ApiError;
use crate::controller::learning::{Learner, NodeReader};
use crate::controller::time;
use crate::controller::watches::Fleet;
use crate::controller::writer::{GroupWriter, WriteError, WriteGate, WriteKind};
use crate::model::{GroupKey, HeldWrite};
use crate::sizing::{self, Assessment, GroupEvent, Inputs, Scale, Write, WriteHistory};

/// A condition can be dated years ahead, and no timer can.
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, thiserror::Error)]
pub enum PassError {
    /// The watch is about to say how.
    #[error("the object has changed since it was last seen")]
    Outdated,
    /// It says nothing about this group, and a report of it would only add to the load.
    #[error("the API server is away or overloaded: {0}")]
    Unavailable(ApiError),
    #[error("nodecast met an internal error")]
    Panicked,
    #[error("Writing the {} of {group} failed: {cause}", <&str>::from(kind))]
    Refused {
        kind: WriteKind,
        group: GroupKey,
        cause: ApiError,
    },
}

pub struct Pass<'a> {
    fleet: &'a Fleet,
    writer: &'a WriteGate,
    learner: &'a Learner,
    key: &'a GroupKey,
    history: WriteHistory,
    written: Vec<WriteKind>,
    /// When a write that was held back may be made.
    held_until: Option<Timestamp>,
    is_status_held: bool,
}

impl<'a> Pass<'a> {
    pub fn new(
        fleet: &'a Fleet,
        writer: &'a WriteGate,
        learner: &'a Learner,
        key: &'a GroupKey,
        owed_scale: Option<Scale>,
    ) -> Self {
        let history = WriteHistory {
            owed_scale,
            ..WriteHistory::default()
        };
        Self {
            fleet,
            writer,
            learner,
            key,
            history,
            written: Vec::new(),
            held_until: None,
            is_status_held: false,
        }
    }

    pub fn owed_scale(&self) -> Option<Scale> {
        self.history.owed_scale
    }

    /// A write's own event wakes nobody, and admission may have changed what was written. A scaling's event does wake.
    pub fn needs_checking(&self) -> bool {
        !self.written.is_empty() && !self.written.contains(&WriteKind::Replicas)
    }

    /// Returns when to look again, if nothing else changes.
    pub async fn run(&mut self) -> Result<Option<Duration>, PassError> {
        let Some((inputs, mut group)) = self.look() else {
            return Ok(None);
        };
        let assessment = sizing::assess(&inputs, &self.history, time::now());
        // It is owed from before the first request: the patch that records it may land although its reply is lost.
        if assessment.is_writable {
            self.history.owed_scale = assessment.scale;
        }
        let next_reading = self.schedule_reading(&inputs, &assessment);

        for write in sizing::plan(&inputs, &assessment, time::now()) {
            match self.carry_out(&mut group, &write).await {
                Err(error @ PassError::Refused { kind, .. }) => {
                    self.history.failure = Some(error.to_string());
                    self.report(Some(kind)).await;
                    return Err(error);
                }
                outcome => outcome?,
            }
            if self.history.held.is_some() {
                self.report(None).await;
                break;
            }
        }
        // Whatever else undoes a status deletes or empties it.
        if self.is_status_held
            && inputs
                .previous
                .as_ref()
                .is_some_and(|report| !report.conditions.is_empty())
        {
            self.tell_of_overlap().await;
        }
        let wait = |time: Timestamp| {
            let wait = time
                .duration_since(time::now())
                .try_into()
                .unwrap_or(Duration::ZERO);
            wait.min(LONGEST_WAIT) + Duration::from_secs(1)
        };
        Ok([
            next_reading,
            self.held_until.map(wait),
            assessment.next_change.map(wait),
        ]
        .into_iter()
        .flatten()
        .min())
    }

    /// None if the group must be left alone.
    fn look(&self) -> Option<(Inputs, GroupWriter<'a>)> {
        let (inputs, group) = self.fleet.read(|index| {
            index
                .inputs(self.key)
                .zip(GroupWriter::new(self.writer, index, self.key))
        })?;
        let inputs = Inputs {
            reading: self.learner.outcome(self.key),
            ..inputs
        };
        (self.writer.is_leader() && !inputs.group.is_deleting).then_some((inputs, group))
    }

    async fn carry_out(
        &mut self,
        group: &mut GroupWriter<'_>,
        write: &Write,
    ) -> Result<(), PassError> {
        if group.passes_over(write) {
            return Ok(());
        }
        let kind = WriteKind::of(write);
        let outcome = group.carry_out(write).await;
        if kind == WriteKind::Replicas && outcome.is_ok() {
            self.history.owed_scale = None;
        }
        match outcome {
            Ok(()) => self.written.push(kind),
            Err(WriteError::Held(hold)) => {
                tracing::debug!(
                    write = <&str>::from(kind),
                    until = %hold.until,
                    "held back, since it keeps being undone"
                );
                if let Write::Annotations(patch) = write {
                    tracing::warn!("something keeps undoing nodecast's writes");
                    self.history.held = Some(HeldWrite {
                        goal: patch.goal.clone(),
                        last_write: hold.last_write,
                    });
                }
                self.is_status_held |= kind == WriteKind::Status;
                self.held_until = Some(
                    self.held_until
                        .map_or(hold.until, |other| other.min(hold.until)),
                );
            }
            Err(WriteError::NotLeader) => return Err(PassError::Outdated),
            Err(WriteError::Api(cause)) if cause.is_outdated() => return Err(PassError::Outdated),
            Err(WriteError::Api(cause)) if cause.is_unavailable() => {
                return Err(PassError::Unavailable(cause));
            }
            Err(WriteError::Api(cause)) => {
                return Err(PassError::Refused {
                    kind,
                    group: self.key.clone(),
                    cause,
                });
            }
        }
        Ok(())
    }

    /// Tells, wherever that can still be written, why the plan was broken off.
    async fn report(&mut self, refused: Option<WriteKind>) {
        let Some((inputs, mut group)) = self.look() else {
            return;
        };
        let assessment = sizing::assess(&inputs, &self.history, time::now());
        for write in sizing::plan(&inputs, &assessment, time::now()) {
            if Some(WriteKind::of(&write)) != refused
                && let Err(error) = self.carry_out(&mut group, &write).await
            {
                tracing::debug!(%error, "cannot report");
            }
        }
        // Otherwise the change of status has made this Event.
        if let (Some(WriteKind::Sizing | WriteKind::Status), Some(failure)) =
            (refused, self.history.problem())
        {
            group.publish(&[GroupEvent::of_problem(&failure)]).await;
        }
    }

    async fn tell_of_overlap(&mut self) {
        let Some((inputs, group)) = self.look() else {
            return;
        };
        self.history.is_overlapped = true;
        let assessment = sizing::assess(&inputs, &self.history, time::now());
        if let Some(status) = sizing::status_write(&inputs, &assessment, time::now())
            && group.tell_of_overlap(&status).await.is_ok()
        {
            tracing::warn!("another install of nodecast reports on this group too");
            self.written.push(WriteKind::Status);
        }
    }

    fn schedule_reading(&self, inputs: &Inputs, assessment: &Assessment) -> Option<Duration> {
        let Some(revisions) = &assessment.learning.revisions else {
            self.learner.forget(self.key);
            return None;
        };
        assessment.node.as_ref()?;
        self.learner
            .schedule(self.key, NodeReader::new(inputs, revisions, assessment))
    }
}
