//! `nodecast run`: the wiring, the tasks and the HTTP endpoints. May import `controller` and below.

mod http;
mod metrics;
mod run;

pub use run::{Settings, run};
