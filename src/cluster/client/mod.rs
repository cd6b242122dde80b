//! Everything that talks to an API server.
//!
//! This is the only module that uses `kube::Client`. Every request has a deadline, and no reply's body is ever logged.

mod collection;
mod connect;
mod decode;
mod discovery;
mod error;
mod locate;
mod raw;
mod transport;
mod watch;
mod writes;

pub use collection::Collection;
pub use connect::{Connection, open_directly};
pub use decode::{Decoded, Undecoded};
pub use discovery::{DiscoveredKinds, problem_reading};
pub use error::ApiError;
pub use transport::ApiClient;
pub use watch::{Progress, WatchUpdate};
pub use writes::{WriteRequest, WriteTarget};
