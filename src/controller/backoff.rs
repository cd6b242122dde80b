//! Delays that double until something has really worked.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct Backoff {
    attempts: u8,
}

impl Backoff {
    /// Up to a fifth shorter at random, so that things that failed together do not retry together.
    pub fn next(&mut self, first: Duration, longest: Duration) -> Duration {
        let delay = first
            .saturating_mul(1 << self.attempts.min(20))
            .min(longest);
        self.attempts = self.attempts.saturating_add(1);
        delay.mul_f64(1.0 - (RandomState::new().hash_one(()) % 200) as f64 / 1000.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_grow_to_the_limit_and_stay_there() {
        let mut backoff = Backoff::default();
        for expected in [1.0, 2.0, 4.0, 8.0].into_iter().chain([10.0; 300]) {
            let delay = backoff
                .next(Duration::from_secs(1), Duration::from_secs(10))
                .as_secs_f64();
            assert!(
                delay > 0.8 * expected && delay <= expected,
                "{delay} for {expected}"
            );
        }
    }
}
