//! The removals that the autoscaler has tried, and failed at.

use k8s_openapi::jiff::SignedDuration;

use crate::autoscaler::scale_down::{KeepCode, KeepReason, Remedy};
use crate::commands::observed::ObservedCluster;
use crate::model::text::{lasting, quoted};

/// With its default delays, the autoscaler tries a node again within this time.
const RETRIED_WITHIN: SignedDuration = SignedDuration::from_mins(15);

pub struct FailedRemoval {
    pub what: String,
    /// Whether nothing has shown since that the next try would go better.
    pub is_recent: bool,
}

pub fn last(observed: &ObservedCluster, node: &str) -> Option<FailedRemoval> {
    let event = observed.workload_cluster.events.failed_removals.get(node)?;
    let age = observed.age(event.time);
    Some(FailedRemoval {
        what: format!(
            "{} ago the autoscaler failed to remove it, and said {}",
            lasting(age),
            quoted(&event.message)
        ),
        is_recent: age <= RETRIED_WITHIN,
    })
}

/// What the autoscaler has just failed at counts for more than what the rules allow.
pub fn recent(observed: &ObservedCluster, node: &str) -> Option<KeepReason> {
    let failure = last(observed, node).filter(|failure| failure.is_recent)?;
    let remedy = Remedy::Other("Mend what the autoscaler names.".into());
    Some(KeepReason::about_node(
        KeepCode::ScaleDownFailed,
        failure.what,
        remedy,
    ))
}
