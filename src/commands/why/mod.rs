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
mod ignored;
mod not_created;
mod overdue;
mod prospect;
mod question;
mod request;
mod reset;
mod simulation;
mod unknown_label;
mod wait;

use std::rc::Rc;

pub use self::answer::{Answer, Answers};
pub use self::cause::{Cause, CauseCode, Verdict};
pub use self::fit::Fit;
pub use self::fleet::{GroupAnswer, GroupOutlook, ask_fleet};
use self::group::GroupView;
use self::not_created::NotCreated;
pub use self::question::{PodName, Question};
pub use self::request::WhyOptions;
pub use self::simulation::Simulation;
use super::clusters;
use super::observed::ObservedCluster;
use crate::autoscaler::Activity;
use crate::autoscaler::scheduler::{Pod, WorkloadKind};
use crate::model::Possibility;
use crate::snapshot::workload::Unread;
use crate::snapshot::{InputError, Observer, SnapshotRequest};

pub struct Why {
    pub observed: ObservedCluster,
    question: Question,
    pods: Vec<Rc<Pod>>,
    not_created: Vec<NotCreated>,
}

impl Why {
    pub async fn read(
        request: &SnapshotRequest,
        options: &WhyOptions,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let request = &request.needing_only_groups();
        let name = options.cluster.as_deref();
        let namespace = request.namespace.as_deref();
        let snapshot = clusters::read_around(request, name, observer)
            .await
            .map_err(|error| options.with_hint(error, namespace))?;
        let cluster =
            clusters::find(&snapshot, name).map_err(|error| options.with_hint(error, namespace))?;
        let (workload, question) = options.read(&snapshot, &cluster).await?;
        let observed =
            ObservedCluster::read(snapshot, &cluster, workload, request.at, Activity::ScaleUp)
                .await?;
        Ok(Self::about(question, observed))
    }

    pub fn about(question: Question, observed: ObservedCluster) -> Self {
        Self {
            pods: question.pods(&observed),
            not_created: question.not_created(&observed),
            question,
            observed,
        }
    }

    /// What is unknown of volumes or devices does not bear on pods that claim none.
    pub fn is_concerned_by(&self, unread: &Unread) -> bool {
        let mut pods = self.pods.iter();
        match unread.cannot_rule_out {
            Possibility::VolumeOutOfReach => pods.any(|pod| !pod.volume_claims.is_empty()),
            Possibility::ClaimUnmet => pods.any(|pod| !pod.resource_claims.is_empty()),
            _ => true,
        }
    }

    fn has_seen_all_pods(&self) -> bool {
        self.observed.workload().knows(WorkloadKind::Pod)
    }

    fn has_seen_named_namespace(&self) -> bool {
        let Question::PodsOf(key) = &self.question else {
            return false;
        };
        let workload = self.observed.workload();
        let mut pods = workload.pending.iter().chain(&workload.running);
        pods.any(|pod| *pod.namespace == *key.object.namespace)
    }

    /// This is the whole answer if there is no pod to answer for.
    pub fn all_clear(&self) -> String {
        let cluster = &self.observed.workload_cluster;
        if let Some(unseen) = cluster.gaps_in_kind(WorkloadKind::Pod).caveat()
            && !self.has_seen_named_namespace()
        {
            return format!("nodecast cannot tell whether a pod is pending without {unseen}.");
        }
        let seen = if self.has_seen_all_pods() {
            ""
        } else {
            " that nodecast could see"
        };
        match &self.question {
            Question::PodsOf(key) => {
                format!("No pod of {}{seen} is pending or missing.", key.title())
            }
            _ => format!("No pod{seen} is unschedulable or gated."),
        }
    }

    pub fn simulate(&self) -> Simulation<'_> {
        Simulation::run(&self.observed, &self.pods, &self.not_created)
    }
}
