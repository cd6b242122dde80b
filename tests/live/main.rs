//! The real binary against a real etcd and kube-apiserver. Each test has a control plane of its own.
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/mod.rs"]
mod support;

mod admission;
mod chart;
mod check;
mod commands;
mod connecting;
mod dumps;
mod faults;
mod fleet;
mod forecasts;
mod harm;
mod idle;
mod learning;
mod leaving;
mod monitoring;
mod overload;
mod ownership;
mod policies;
mod relay;
mod release;
mod released;
mod repeats;
mod replicas;
mod restore;
mod rights;
mod rollouts;
mod sight;
mod stalls;
mod stored;
mod tenants;
mod timetable;
mod tutorial;
mod uninstalling;
mod unreferenced;
mod upstream;
mod upstream_chart;
mod verify;
mod versions;
mod waits;
mod webhook;
mod why;

/// What nearly every test here needs.
mod prelude {
    pub use serde_json::{Value, json};

    pub use crate::support::api::{items, text};
    pub use crate::support::objects::*;
    pub use crate::support::plane::Plane;
    pub use crate::support::standins::{self, CORE, INFRASTRUCTURE, crd, with_contract};
    pub use crate::support::{documents, eventually, eventually_eq, repository, yaml};
}
