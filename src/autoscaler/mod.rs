//! What nodecast knows of the cluster autoscaler. It has no client in it.

pub mod annotations;
mod blockers;
mod command_line;
mod config;
mod deployment;
mod discovery;
mod flags;
mod hangs;
mod known;
mod limits;
mod liveness;
mod members;
pub mod node_health;
mod rbac;
mod releases;

pub mod scale_down;
pub mod scale_up;
pub mod scheduler;
mod seen;
mod span;
mod status;
mod taints;

pub use blockers::{AnnotatedGroup, Blocker, BlockerCode, Management, skew_finding};
pub use command_line::go_duration;
pub use config::Config;
pub use deployment::Autoscaler;
pub use discovery::Takes;
pub use flags::Flag;
pub use hangs::{Hang, RIGHTS_REMEDY, SKEW_REMEDY, TEMPLATE_RIGHTS_REMEDY};
pub use limits::ClusterLimits;
pub use liveness::Liveness;
pub use members::{ClusterMachines, Members};
pub use rbac::Rbac;
pub use releases::{Behaviour, version_of_image};
pub use seen::SeenAutoscalers;
pub use span::{SPAN_REMEDY, Span};
pub use status::{AutoscalerStatus, ScaleUpEvent};
pub use taints::TaintRole;
