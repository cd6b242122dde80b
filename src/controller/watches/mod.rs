//! Watches into the index, and the changes that come out of it.
//!
//! Every replica runs these, leader or not.

mod cache;
mod context;
mod fetcher;
mod kind_watch;
mod patience;
mod supervisor;
mod watch_length;

pub use cache::{Changes, Fleet};
pub use supervisor::{WatchScope, watch_fleet};
