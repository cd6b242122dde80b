//! Whether this replica may write, by its own monotonic clock.

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

pub struct Leadership {
    /// False if this replica leads without an election.
    pub(super) is_elected: bool,
    until: Mutex<Option<Instant>>,
    acquired: Notify,
}

impl Leadership {
    pub fn new(is_elected: bool) -> Self {
        Self {
            is_elected,
            until: Mutex::new(None),
            acquired: Notify::new(),
        }
    }

    pub fn is_held(&self) -> bool {
        !self.is_elected
            || self
                .until
                .lock()
                .is_some_and(|until| Instant::now() < until)
    }

    pub(super) fn extend(&self, until: Instant, identity: &str) {
        if !self.is_held() {
            tracing::info!(identity, "leading");
            self.acquired.notify_one();
        }
        *self.until.lock() = Some(until);
    }

    pub(super) fn resign(&self) {
        *self.until.lock() = None;
    }

    /// Returns each time that this replica becomes the leader. Only one task may wait for that.
    pub async fn acquired(&self) {
        self.acquired.notified().await;
    }

    pub async fn lapsed(&self) {
        if !self.is_elected {
            return std::future::pending().await;
        }
        loop {
            let until = *self.until.lock();
            match until.filter(|until| Instant::now() < *until) {
                Some(until) => tokio::time::sleep_until(until).await,
                None => return,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn leadership_lapses_when_it_is_not_extended() {
        let (leadership, until) = (
            Leadership::new(true),
            Instant::now() + Duration::from_secs(10),
        );
        assert!(!leadership.is_held());
        leadership.extend(until, "a");
        assert!(leadership.is_held());
        leadership.lapsed().await;
        assert_eq!((leadership.is_held(), Instant::now()), (false, until));
    }
}
