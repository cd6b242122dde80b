//! Which groups the autoscaler would grow for a pod, and what is in the way in the others.

mod candidate;
mod ignored;
mod obstacle;
mod packing;
mod pending;
mod template_node;
mod upcoming;

pub use candidate::Candidate;
pub use obstacle::{Obstacle, ObstacleCode};
pub use packing::Packer;
pub use pending::PendingPod;
pub use template_node::{Description, TemplateNodeInfoProvider};
pub use upcoming::{GroupProgress, Stage, UpcomingNode};
