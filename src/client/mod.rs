//! Everything that talks to an API server. May import `index` and below.
//!
//! This is the only module that uses `kube::Client`. Every request has a deadline, none is retried here, and no reply's
//! body is ever logged. It lists and watches by itself because `kube::runtime::watcher` fails a whole page for one bad
//! object, logs that page, and never lists again after a 404 or 410 at the start of a watch.

mod collection;
mod connect;
mod decode;
mod discovery;
mod error;
mod locate;
mod server;
mod snapshot;
mod writes;

pub use collection::{Collection, Progress, WatchEvent};
pub use connect::Connection;
pub use decode::Decoded;
pub use discovery::{Discovery, problem_reading};
pub use error::ApiError;
pub use server::Server;
pub use snapshot::snapshot;
pub use writes::{Target, WriteRequest};
