//! What nodecast knows of the cluster autoscaler. It has no client in it.

pub mod annotations;
pub mod checks;
mod command_line;
mod config;
mod deployment;
mod discovery;
mod flags;
mod known;
mod limits;
mod liveness;
mod members;
mod needs;
pub mod node_health;
mod rbac;
mod releases;
pub mod scale_down;
pub mod scale_up;
pub mod scheduler;
mod status;
mod survey;
mod taints;

pub use checks::{Blocker, BlockerCode};
pub use command_line::go_duration;
pub use config::Config;
pub use deployment::Autoscaler;
pub use discovery::Takes;
pub use flags::{Activity, Doubt, DoubtCause, Flag};
pub use limits::ClusterLimits;
pub use liveness::Liveness;
pub use members::{ClusterMachines, Members};
pub use needs::Right;
pub use rbac::Rbac;
pub use releases::{Behaviour, version_of_image};
pub use status::{AutoscalerEvent, AutoscalerEvents, AutoscalerStatus, EventReason};
pub use survey::{ClusterAutoscaler, Match, NodeGroup, SeenAutoscaler, Survey};
pub use taints::TaintRole;
