//! `nodecast run`: the wiring, the tasks and the HTTP endpoints.

mod http;
mod metrics;
mod problems;
mod run;

pub use run::{Settings, run};
