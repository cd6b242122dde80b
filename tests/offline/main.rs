//! The real binary on files, with no cluster.
#![allow(clippy::unwrap_used, clippy::panic)]

#[path = "../support/binary.rs"]
mod binary;
#[path = "../support/mod.rs"]
mod support;

mod archives;
mod autoscalers;
mod cases;
mod check;
mod dumps;
mod explain;
mod files;
mod gaps;
mod generated;
mod idle;
mod import;
mod incidents;
mod kubectl;
mod layers;
mod manual;
mod outputs;
mod pod_schemas;
mod program_name;
mod real_nodes;
mod recorded;
mod remedies;
mod repositories;
mod review;
mod rules;
mod scale_down;
mod tenants;
mod timetable;
mod topology;
mod unforeseen;
mod values_schema;
mod verify;
mod waits;
mod why;
mod workloads;
