//! `nodecast why`: for each pending pod, the first broken link on the way to a node.

mod answer;
mod cause;
mod chain;
mod differences;
mod evidence;
mod fit;
mod group;
mod request;
mod simulation;

use std::cell::Cell;
use std::rc::Rc;

use serde::{Serialize, Serializer};

pub use self::answer::Answer;
pub use self::cause::{CauseCode, Verdict};
use self::group::GroupView;
pub use self::request::{PodName, WhyOptions};
use self::simulation::Simulation;
use super::clusters;
use super::observed::{ClusterSummary, ObservedCluster};
use crate::autoscaler::Activity;
use crate::autoscaler::scheduler::Pod;
use crate::snapshot::{InputError, Observer, SnapshotRequest};

pub struct Why {
    pub observed: ObservedCluster,
    pods: Vec<Rc<Pod>>,
    is_any_stuck: Cell<bool>,
}

impl Why {
    pub async fn read(
        request: &SnapshotRequest,
        options: &WhyOptions,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let snapshot = clusters::read_around(request, options.cluster.as_deref(), observer).await?;
        let cluster = clusters::find(&snapshot, options.cluster.as_deref())?;
        let (workload_cluster, pods) = options.read(&snapshot, &cluster).await?;
        Ok(Self::about(
            pods,
            ObservedCluster::read(
                snapshot,
                &cluster,
                workload_cluster,
                request.at,
                Activity::ScaleUp,
            )
            .await?,
        ))
    }

    pub fn about(pods: Vec<Rc<Pod>>, observed: ObservedCluster) -> Self {
        Self {
            observed,
            pods,
            is_any_stuck: Cell::new(false),
        }
    }

    /// Each is worked out as it is asked for: those of a large cluster do not fit in memory together.
    pub fn with_answers<T>(
        &self,
        read: impl FnOnce(&mut dyn Iterator<Item = Answer<'_>>) -> T,
    ) -> T {
        let simulation = Simulation::run(&self.observed, &self.pods);
        let answers = self.pods.iter().map(|pod| Answer::new(&simulation, pod));
        read(&mut answers.inspect(|answer| {
            self.is_any_stuck
                .update(|so_far| so_far || answer.verdict == Verdict::Stuck)
        }))
    }

    /// Of the answers that have been asked for.
    pub fn passes(&self) -> bool {
        !self.is_any_stuck.get()
    }
}

impl Serialize for Why {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Report<'a> {
            #[serde(flatten)]
            summary: &'a ClusterSummary,
            #[serde(serialize_with = "answers")]
            pods: &'a Why,
        }
        fn answers<S: Serializer>(why: &&Why, serializer: S) -> Result<S::Ok, S::Error> {
            why.with_answers(|answers| serializer.collect_seq(answers))
        }
        Report {
            summary: &self.observed.summary,
            pods: self,
        }
        .serialize(serializer)
    }
}
