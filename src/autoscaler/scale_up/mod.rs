//! Which groups the autoscaler would grow for a pod, and what is in the way in the others.

mod candidate;
mod failures;
mod ignored;
mod obstacle;
mod packing;
mod pending;
mod selection;
mod shortage;
mod template_node;
mod upcoming;

pub use candidate::{Candidate, LargerType};
pub use obstacle::{Gist, Obstacle, ObstacleCode, ObstacleRemedy};
pub use packing::Packer;
pub use pending::PendingPod;
pub use selection::DISTANCE_OF_OTHER_VALUE;
pub use template_node::{Description, TemplateNodeInfoProvider};
pub use upcoming::{GroupProgress, Stage, UpcomingNode};
