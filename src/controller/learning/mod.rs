//! Reading nodes in workload clusters, to learn from them.

mod connection;
mod learner;
mod node_reader;
mod places;

pub use learner::Learner;
pub use node_reader::NodeReader;
