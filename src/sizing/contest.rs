//! A group whose annotations something keeps undoing.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::{Inputs, WriteHistory};
use crate::model::{Problem, Reason};

/// Three undone writes within this time make a group contested, and a write that lasts as long ends that.
pub const CONTEST_WINDOW: SignedDuration = SignedDuration::from_mins(10);
const CONTEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

/// It is kept in the status, so that it outlasts a restart.
#[derive(Clone, Copy)]
pub struct Contest {
    pub last_write: Timestamp,
    /// Whether a write has to wait.
    pub holds: bool,
}

impl Contest {
    pub fn of(inputs: &Inputs, history: &WriteHistory, is_write_due: bool, now: Timestamp) -> Option<Self> {
        let last_write =
            history.contested_write.max(inputs.previous.as_ref().and_then(|report| report.contested_write))?;
        let age = now.duration_since(last_write);
        match is_write_due {
            true if age < CONTEST_PAUSE => Some(Self { last_write, holds: true }),
            true if history.failure.is_some() => Some(Self { last_write, holds: false }),
            true => Some(Self { last_write: now, holds: false }),
            false => (age < CONTEST_WINDOW).then_some(Self { last_write, holds: false }),
        }
    }

    pub fn ends(self) -> Option<Timestamp> {
        self.last_write.checked_add(if self.holds { CONTEST_PAUSE } else { CONTEST_WINDOW }).ok()
    }
}

pub fn problem() -> Problem {
    Problem::new(
        Reason::Contested,
        "Something keeps undoing nodecast's writes to this group, so nodecast now writes at most hourly",
        "Find the tool that replaces the whole object (kubectl get --show-managed-fields) and make it patch or apply instead",
    )
}
