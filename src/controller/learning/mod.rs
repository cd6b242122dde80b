//! Reading nodes in workload clusters, to learn from them.

mod connection;
mod learner;
mod networks;
mod node_reader;

pub use learner::Learner;
pub use networks::AllowedNetworks;
pub use node_reader::NodeReader;
