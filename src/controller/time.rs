//! The time by which the controller judges. Only the Lease, which other processes read, goes by the machine's.

use std::sync::OnceLock;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

static OFFSET: OnceLock<SignedDuration> = OnceLock::new();

/// Sets the clock, which then runs on from there.
pub fn start_at(time: Timestamp) {
    OFFSET.get_or_init(|| time.duration_since(Timestamp::now()));
}

pub fn now() -> Timestamp {
    let offset = OFFSET.get().copied().unwrap_or_default();
    let shifted = Timestamp::now().checked_add(offset);
    shifted.unwrap_or(Timestamp::MAX)
}
