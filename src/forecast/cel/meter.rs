//! The work limit. The library has none, so every value that an expression produces is charged by its size.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use cel::common::types::{CelBytes, CelList, CelMap, CelOptional, CelString};
use cel::common::value::Val;
use regex::Regex;

/// One unit is one value, or 32 bytes of text.
const BUDGET: usize = 200_000;
pub const BYTES_PER_UNIT: usize = 32;

// The library's functions are plain `fn`s, so the running evaluation's state cannot be handed to them.
thread_local! {
    static REMAINING: Cell<usize> = const { Cell::new(0) };
    static PATTERNS: RefCell<Arc<[Regex]>> = RefCell::default();
}

struct Exhausted;

pub fn within_budget<T>(
    patterns: &Arc<[Regex]>,
    evaluate: impl FnOnce() -> T,
) -> Result<T, String> {
    REMAINING.set(BUDGET);
    PATTERNS.set(patterns.clone());
    panic::catch_unwind(AssertUnwindSafe(evaluate)).map_err(|cause| {
        if cause.is::<Exhausted>() {
            format!("it exceeds the work limit of {BUDGET} units")
        } else {
            "it cannot be evaluated".into()
        }
    })
}

/// By the last evaluation on this thread.
pub fn spent() -> usize {
    BUDGET - REMAINING.get()
}

/// Unwinds when the budget is spent: `||` and `exists` would swallow an error and go on.
pub fn charge(units: usize) {
    match REMAINING.get().checked_sub(units) {
        Some(remaining) => REMAINING.set(remaining),
        None => panic::resume_unwind(Box::new(Exhausted)),
    }
}

pub fn with_pattern<T>(position: usize, use_it: impl FnOnce(&Regex) -> T) -> Option<T> {
    PATTERNS.with_borrow(|patterns| patterns.get(position).map(use_it))
}

/// The number of values in it, and its bytes of text.
pub fn size(value: &dyn Val) -> (usize, usize) {
    let add = |(values, bytes): (usize, usize), inner: &dyn Val| {
        let (more_values, more_bytes) = size(inner);
        (values + more_values, bytes + more_bytes)
    };
    if let Some(text) = value.downcast_ref::<CelString>() {
        (1, text.len())
    } else if let Some(optional) = value.downcast_ref::<CelOptional>() {
        optional.inner().into_iter().fold((1, 0), add)
    } else if let Some(map) = value.downcast_ref::<CelMap>() {
        map.inner().iter().fold((1, 0), |sum, (key, entry)| {
            add(add(sum, key.inner()), &**entry)
        })
    } else if let Some(list) = value.downcast_ref::<CelList>() {
        list.inner()
            .iter()
            .fold((1, 0), |sum, item| add(sum, &**item))
    } else {
        (
            1,
            value
                .downcast_ref::<CelBytes>()
                .map_or(0, |bytes| bytes.len()),
        )
    }
}
