//! Work on many files or objects at once.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The limits on nesting are set for the main thread's stack, which has this size.
const STACK_SIZE: usize = 8 << 20;
/// Each thread gets a heap of its own, so more threads would take more memory.
const MAX_THREADS: usize = 8;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism()
        .ok()?
        .get()
        .min(MAX_THREADS);
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_SIZE)
        .build()
        .ok()
});

/// The results are in the order of the items.
pub fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Sync) -> Vec<U> {
    if items.len() > 1
        && let Some(pool) = POOL.as_ref()
    {
        return pool.install(|| items.par_iter().map(&work).collect());
    }
    items.iter().map(work).collect()
}
