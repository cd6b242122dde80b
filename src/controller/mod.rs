//! `nodecast run`: the wiring, the tasks and the HTTP endpoints.

mod autoscalers;
mod backoff;
mod counters;
mod http;
mod leader;
mod learning;
mod metrics;
mod problems;
mod reconcilers;
mod replicas;
mod run;
mod supervise;
pub mod time;
mod watches;
mod withdrawal;
mod writer;

pub use run::{RunOptions, run};
pub use watches::WatchScope;
pub use withdrawal::withdraw_conditions;
