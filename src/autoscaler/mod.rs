//! What nodecast knows of the cluster autoscaler. It has no client in it.

pub mod annotations;
mod blockers;
mod deployment;
mod discovery;
mod flags;
mod hangs;
mod limits;
mod liveness;
mod members;
pub mod node_health;
mod releases;
mod rights;
pub mod scale_down;
pub mod scale_up;
pub mod scheduler;
mod seen;
mod settings;
mod span;
mod status;
mod taints;

pub use blockers::{AnnotatedGroup, Blocker, BlockerCode, Management, skew_finding};
pub use deployment::Autoscaler;
pub use hangs::{Hang, RIGHTS_REMEDY, SKEW_REMEDY, TEMPLATE_RIGHTS_REMEDY};
pub use limits::ClusterLimits;
pub use liveness::Liveness;
pub use members::{ClusterMachines, Members};
pub use releases::{Behaviour, version_of_image};
pub use rights::Rbac;
pub use seen::SeenAutoscalers;
pub use settings::AutoscalerSettings;
pub use span::{SPAN_REMEDY, Span};
pub use status::{AutoscalerStatus, ScaleUpEvent};
pub use taints::is_always_passed_over;
