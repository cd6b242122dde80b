//! Slim records of the objects that a decision reads, and the words it answers in.
//!
//! Reading a record never fails: what is wrong with the object becomes part of the record.

pub mod annotation;
mod cluster;
pub mod conditions;
mod control_plane;
mod diagnostic;
mod fact;
mod group;
mod group_annotation;
mod group_details;
mod health_check;
mod identity;
pub mod json;
mod key;
pub mod label;
pub mod limits;
mod machine;
mod machine_set;
pub mod managed;
pub mod originals;
mod packed_labels;
mod possibility;
mod problem;
pub mod program;
mod provenance;
mod reference;
pub mod resolve;
pub mod resource;
mod rollout;
pub mod selector;
mod shortfall;
pub mod spelling;
mod stored_status;
mod symptom;
mod template;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod yaml;

pub use cluster::Cluster;
pub use control_plane::ControlPlane;
pub use diagnostic::{Certainty, Diagnostic, Subject};
pub use fact::{Deducted, Fact, Facts, KubeletMap, SourcedFact, Threshold, device_name};
pub use group::{Group, ReplicasSource};
pub use group_annotation::{Annotation, LAST_APPLIED, is_applier, last_applied};
pub use group_details::{GroupDetails, skipped_checks};
pub use health_check::HealthCheck;
pub use identity::Identity;
pub use key::{CLUSTER_API, GroupKey, GroupKind, NodeGroupKind, ObjectKey};
pub use machine::{DetailedMachine, Machine};
pub use machine_set::SetState;
pub use packed_labels::PackedLabels;
pub use possibility::Possibility;
pub use problem::{Code, Finding, Presence, Problem, Reason};
pub use provenance::Provenance;
pub use reference::Reference;
pub use rollout::Rollout;
pub use shortfall::{NODE_DUE_AFTER, Shortfall};
pub use stored_status::{
    ConditionStatus, ConditionType, HeldWrite, RETRY_ANNOTATION, StoredStatus,
};
pub use symptom::{Gravity, Symptom};
pub use template::{Published, Template};
