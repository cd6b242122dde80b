//! nodecast forecasts the next node of each Cluster API node group and writes it back as the cluster autoscaler's
//! annotations.
//!
//! The product's interface is its command line and its custom resources, so the library offers only [`main`].
//! `docs/contributing/architecture.md` describes the modules.

mod api;
mod autoscaler;
mod cli;
mod cluster;
mod commands;
mod controller;
mod forecast;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod model;
mod sizing;
mod snapshot;

pub use cli::main;
