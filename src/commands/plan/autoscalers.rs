//! What is wrong with the autoscalers of a plan's Clusters, where no group would show it.

use std::collections::BTreeSet;

use crate::autoscaler::{Blocker, BlockerCode};
use crate::model::ObjectKey;
use crate::snapshot::{Examiner, Snapshot};

#[derive(PartialEq)]
pub struct AutoscalerFault {
    pub blocker: Blocker,
    /// Whether it surely keeps a group with bounds from growing.
    pub is_error: bool,
}

/// Runs the checks on each of these Clusters' autoscalers that is in sight.
pub async fn faults(snapshot: &Snapshot, clusters: &BTreeSet<ObjectKey>) -> Vec<AutoscalerFault> {
    let examiner = Examiner::new(snapshot);
    let mut faults = Vec::new();
    let mut spans_on_groups = BTreeSet::new();
    for cluster in clusters {
        let autoscaler = snapshot.survey.autoscaler_of(cluster);
        if autoscaler.own().is_none() {
            continue;
        }
        let examination = examiner.examine(cluster, &autoscaler, None).await;
        let groups = examination.groups.iter();
        let bounded: Vec<_> = groups.filter(|it| examination.has_bounds(it)).collect();
        for blocker in examination.blockers() {
            match blocker.code() {
                // Each group with bounds has that as a finding of its own.
                BlockerCode::AutoscalerSpansClusters if !bounded.is_empty() => {
                    spans_on_groups.insert(blocker.object().to_owned());
                }
                BlockerCode::InvalidBounds | BlockerCode::ScaleDownOff => {}
                _ => {
                    let is_error = bounded.iter().any(|group| blocker.blocks(&group.key));
                    let fault = AutoscalerFault { blocker, is_error };
                    if !faults.contains(&fault) {
                        faults.push(fault);
                    }
                }
            }
        }
    }
    faults.retain(|AutoscalerFault { blocker, .. }| {
        blocker.code() != BlockerCode::AutoscalerSpansClusters
            || !spans_on_groups.contains(blocker.object())
    });
    faults
}
