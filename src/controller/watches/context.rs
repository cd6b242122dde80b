//! What the watches work with.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::Fleet;
use super::watch_length::WatchLength;
use crate::cluster::client::ApiClient;
use crate::cluster::index::WatchedKind;
use crate::controller::counters::Counters;
use crate::forecast::profile::Profiles;
use crate::model::resolve::ResolvedKind;

/// What one Kind's watches need.
#[derive(PartialEq)]
pub struct WatchSpec {
    pub watched: WatchedKind,
    pub resolved: ResolvedKind,
    pub profiles: Profiles,
}

/// What every watch needs.
pub struct Context {
    pub client: ApiClient,
    pub fleet: Arc<Fleet>,
    pub counters: Counters,
    pub watch_filter: Option<String>,
    /// When a list of groups that has not failed last got further.
    pub groups_listed_at: Mutex<Instant>,
    pub watch_length: Mutex<WatchLength>,
}

impl WatchSpec {
    /// Whether the Kind is read through a conversion webhook.
    pub fn is_converted(&self) -> bool {
        self.resolved.has_conversion_webhook && self.resolved.fallback.is_some()
    }
}
