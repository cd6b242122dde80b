//! `nodecast why`: for each pending pod, the first broken link on the way to a node.
//!
//! [`Why::read`] gathers the Cluster and the pods. [`Why::simulate`] then places all the pods
//! together, and [`Answers`] follows the chain of each one in turn.

mod answer;
mod backoff;
mod cause;
mod chain;
mod differences;
mod disagreement;
mod evidence;
mod fit;
mod fleet;
mod group;
mod group_faults;
mod growth;
mod held_nodes;
mod overdue;
mod prospect;
mod request;
mod reset;
mod simulation;
mod wait;

use std::rc::Rc;

pub use self::answer::{Answer, Answers};
pub use self::cause::{Cause, CauseCode, Verdict};
pub use self::fit::Fit;
pub use self::fleet::{GroupAnswer, GroupOutlook, ask_fleet};
use self::group::GroupView;
pub use self::request::{PodName, WhyOptions};
pub use self::simulation::Simulation;
use super::clusters;
use super::observed::ObservedCluster;
use crate::autoscaler::Activity;
use crate::autoscaler::scheduler::{Pod, WorkloadKind};
use crate::snapshot::workload::Unread;
use crate::snapshot::{InputError, Observer, SnapshotRequest};

pub struct Why {
    pub observed: ObservedCluster,
    pods: Vec<Rc<Pod>>,
}

impl Why {
    pub async fn read(
        request: &SnapshotRequest,
        options: &WhyOptions,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let request = &request.needing_only_groups();
        let snapshot = clusters::read_around(request, options.cluster.as_deref(), observer).await?;
        let cluster = clusters::find(&snapshot, options.cluster.as_deref())?;
        let (workload, pods) = options.read(&snapshot, &cluster).await?;
        let observed =
            ObservedCluster::read(snapshot, &cluster, workload, request.at, Activity::ScaleUp)
                .await?;
        Ok(Self::about(pods, observed))
    }

    pub fn about(pods: Vec<Rc<Pod>>, observed: ObservedCluster) -> Self {
        Self { observed, pods }
    }

    /// What is unknown of volumes or devices does not bear on pods that claim none.
    pub fn is_concerned_by(&self, unread: &Unread) -> bool {
        let mut pods = self.pods.iter();
        if unread.cannot_rule_out == WorkloadKind::PersistentVolume.hides() {
            pods.any(|pod| !pod.volume_claims.is_empty())
        } else if unread.cannot_rule_out == WorkloadKind::ResourceClaim.hides() {
            pods.any(|pod| !pod.resource_claims.is_empty())
        } else {
            true
        }
    }

    pub fn has_seen_all_pods(&self) -> bool {
        self.observed.workload().knows(WorkloadKind::Pod)
    }

    pub fn simulate(&self) -> Simulation<'_> {
        Simulation::run(&self.observed, &self.pods)
    }
}
