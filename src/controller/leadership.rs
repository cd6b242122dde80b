//! Whether this replica may write, by its own monotonic clock.

use parking_lot::Mutex;
use tokio::time::Instant;

pub struct Leadership {
    is_elected: bool,
    until: Mutex<Option<Instant>>,
}

impl Leadership {
    pub fn new(is_elected: bool) -> Self {
        Self { is_elected, until: Mutex::new(None) }
    }

    pub fn is_held(&self) -> bool {
        !self.is_elected || self.until.lock().is_some_and(|until| Instant::now() < until)
    }

    pub fn set(&self, until: Option<Instant>) {
        *self.until.lock() = until;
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
