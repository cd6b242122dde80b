//! The removals that the autoscaler has tried, and failed at.

use k8s_openapi::jiff::SignedDuration;

use crate::autoscaler::scale_down::{KeepCode, KeepReason, NodeOutcome, Remedy};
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
pub fn keep_nodes_that_failed(observed: &ObservedCluster, outcomes: &mut [NodeOutcome]) {
    for outcome in outcomes {
        if let Some(failure) = last(observed, &outcome.name)
            && failure.is_recent
            && !outcome.is_leaving
        {
            let remedy = Remedy::Other("Mend what the autoscaler names.".into());
            let reason = KeepReason::about_node(KeepCode::ScaleDownFailed, failure.what, remedy);
            outcome.reasons.push(reason);
        }
    }
}
