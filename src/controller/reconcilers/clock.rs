//! Wakes the groups when a policy's window opens or closes. It sleeps until then, and does not poll.

use k8s_openapi::jiff::Timestamp;

use crate::controller::time;
use crate::controller::watches::Fleet;

pub struct Clock {
    /// The transitions up to here have been acted on.
    since: Timestamp,
    next: Option<Timestamp>,
}

impl Clock {
    pub fn new() -> Self {
        Self {
            since: time::now(),
            next: None,
        }
    }

    /// To be called when the policies have changed.
    pub fn reset(&mut self, fleet: &Fleet) {
        // A timetable remembers only the day that it was last asked about.
        let now = time::now();
        if self.next.is_none_or(|next| next > now) {
            self.since = now;
        }
        self.find_next(fleet);
    }

    fn find_next(&mut self, fleet: &Fleet) {
        self.next = fleet.read(|index| {
            index
                .policies("")
                .filter_map(|policy| policy.timetable.next_transition(self.since))
                .min()
        });
    }

    pub async fn transition(&mut self, fleet: &Fleet) {
        let Some(next) = self.next else {
            return std::future::pending().await;
        };
        // A timer runs on another clock than the wall's, and may be early by it.
        while let Ok(wait) = std::time::Duration::try_from(next.duration_since(time::now())) {
            tokio::time::sleep(wait).await;
        }
        let now = time::now();
        fleet.update(|index| index.note_transitions(self.since, now));
        self.since = now;
        self.find_next(fleet);
    }
}
