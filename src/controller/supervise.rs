//! A panic in one group's or one Kind's work must neither end the others' nor pass in silence.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;

/// The message of a panic is left out: it may quote a Secret or bootstrap data.
pub fn log_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string);
        tracing::error!(place, "internal error; please report this with the log");
    }));
}

/// None if it panicked. No lock in nodecast is poisoned by that, and the caller is expected to try again.
pub async fn catching<T>(work: impl Future<Output = T>) -> Option<T> {
    AssertUnwindSafe(work).catch_unwind().await.ok()
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn a_panic_after_a_wait_ends_only_its_own_work() {
        let work = |is_broken: bool| async move {
            tokio::task::yield_now().await;
            assert!(!is_broken);
        };
        assert_eq!(
            tokio::join!(super::catching(work(true)), super::catching(work(false))),
            (None, Some(()))
        );
    }
}
