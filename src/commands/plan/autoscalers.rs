//! What is wrong with the autoscalers of a plan's Clusters, said once for all their groups.

use std::collections::BTreeSet;

use crate::autoscaler::{Blocker, BlockerCode};
use crate::model::{Code, ObjectKey};
use crate::sizing::{Assessment, Inputs};

pub struct AutoscalerFault {
    pub blocker: Blocker,
    /// Whether it surely keeps a group with bounds from growing.
    pub is_error: bool,
}

#[derive(Default)]
pub struct AutoscalerReport {
    faults: Vec<AutoscalerFault>,
    /// Whether a span has been told as a group's finding.
    is_span_told: bool,
    /// The Clusters with bounds whose autoscaler is not in sight.
    pub unseen: BTreeSet<ObjectKey>,
}

impl AutoscalerReport {
    pub fn add(&mut self, inputs: &Inputs, assessment: &Assessment) {
        let standing = &inputs.autoscaler;
        let has_bounds = assessment.bounds.is_some();
        let mut codes = assessment.findings.iter().map(|finding| finding.code);
        self.is_span_told |= codes.any(|code| code == Code::AutoscalerSpansClusters);
        if has_bounds && standing.own.is_none() && !assessment.policy.are_autoscalers_scoped {
            self.unseen.insert(inputs.cluster_key());
        }
        for blocker in &standing.blockers {
            let is_error = match blocker.code() {
                // The first is a finding of its own group, and the second is somebody's choice.
                BlockerCode::InvalidBounds | BlockerCode::ScaleDownOff => continue,
                // Where it is an error, it is a finding.
                BlockerCode::AutoscalerSpansClusters => false,
                _ => has_bounds && blocker.blocks(&inputs.key),
            };
            // A Cluster's groups mostly follow each other, so the search is short from the end.
            match self.faults.iter_mut().rfind(|it| it.blocker == *blocker) {
                Some(known) => known.is_error |= is_error,
                None => self.faults.push(AutoscalerFault {
                    blocker: blocker.clone(),
                    is_error,
                }),
            }
        }
    }

    pub fn faults(&self) -> impl Iterator<Item = &AutoscalerFault> {
        self.faults.iter().filter(|fault| {
            !self.is_span_told || fault.blocker.code() != BlockerCode::AutoscalerSpansClusters
        })
    }
}
