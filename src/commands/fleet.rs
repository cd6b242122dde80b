//! Goes through every Cluster of the fleet, for `why -A` and `idle -A`. A Cluster that cannot be
//! read stops no other.

use std::rc::Rc;
use std::time::Duration;

use futures::future::join_all;
use serde::Serialize;

use super::clusters::{self, UnreachableCluster};
use super::observed::ObservedCluster;
use crate::autoscaler::Activity;
use crate::model::ObjectKey;
use crate::snapshot::workload::{Unread, WorkloadAccess, WorkloadCluster, WorkloadSource};
use crate::snapshot::{InputError, Observer, Snapshot, SnapshotRequest};

/// A dead Cluster costs a wait and nothing else, so many are tried together.
const CONNECTED_AT_ONCE: usize = 64;
/// Each of these is in memory with all its pods.
const READ_AT_ONCE: usize = 8;
const DEADLINE: Duration = Duration::from_secs(120);

/// What a command asks of each Cluster.
pub trait FleetQuestion {
    /// This is what it picks out of the workload cluster while that is read.
    type Subjects;
    /// This is what it says of one group.
    type Answer;
    const ACTIVITY: Activity;

    async fn read(
        snapshot: &Snapshot,
        cluster: &ObjectKey,
        source: WorkloadSource,
    ) -> Result<(WorkloadCluster, Self::Subjects), InputError>;

    /// Returns an answer for each group by its name, and perhaps one that is about no group.
    fn answer(
        observed: &ObservedCluster,
        subjects: Self::Subjects,
    ) -> Vec<(Option<String>, Self::Answer)>;
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FleetReport<Answer> {
    pub groups: Vec<FleetLine<Answer>>,
    pub unreachable: Vec<UnreachableCluster>,
    /// Each of these could not be read for one Cluster or more.
    pub not_read: Vec<Unread>,
    /// These are the entries of `not_read` that a better dump would have.
    #[serde(skip)]
    pub not_dumped: Vec<Unread>,
}

#[derive(Serialize)]
pub struct FleetLine<Answer> {
    pub namespace: String,
    pub cluster: String,
    pub group: Option<String>,
    /// There is none if the Cluster could not be read.
    pub answer: Option<Answer>,
}

impl<Answer> FleetReport<Answer> {
    /// The lines are in the order of their namespaces, Clusters and groups.
    pub async fn ask<Question: FleetQuestion<Answer = Answer>>(
        request: &SnapshotRequest,
        source: WorkloadSource,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let mut snapshot = Snapshot::read(&request.needing_only_groups(), observer).await?;
        let all = Vec::from_iter(clusters::all(&snapshot));
        let mut fleet = Self {
            groups: Vec::new(),
            unreachable: Vec::new(),
            not_read: Vec::new(),
            not_dumped: Vec::new(),
        };
        let uses_secrets = matches!(source, WorkloadSource::Server(WorkloadAccess::Secret));
        if !uses_secrets || !snapshot.is_live() || all.is_empty() {
            // A dump or a kubeconfig is that of one Cluster.
            let cluster = clusters::find(&snapshot, None)?;
            let (workload, subjects) = Question::read(&snapshot, &cluster, source).await?;
            let observed =
                ObservedCluster::read(snapshot, &cluster, workload, request.at, Question::ACTIVITY)
                    .await?;
            fleet.add_answers::<Question>(&cluster, &observed, subjects);
            fleet.not_dumped = observed.summary.not_dumped;
            return Ok(fleet);
        }

        let mut machines = snapshot.machines("").await?;
        let survey = snapshot.survey.clone();
        let mut done = 0;
        for some in all.chunks(CONNECTED_AT_ONCE) {
            let reached = fleet.connect(&snapshot, some).await;
            done += some.len() - reached.len();
            let mut reached = reached.into_iter().peekable();
            // No request is in flight while answers are worked out, or its deadline could pass.
            while reached.peek().is_some() {
                let batch = reached.by_ref().take(READ_AT_ONCE);
                let readings = batch.map(|(cluster, it)| read::<Question>(&snapshot, cluster, it));
                for (cluster, reading) in join_all(readings).await {
                    done += 1;
                    let (workload, subjects) = match reading {
                        Ok(reading) => reading,
                        Err(error) => {
                            fleet.add_unreachable(&snapshot, cluster, &error);
                            continue;
                        }
                    };
                    let observed = ObservedCluster::among(
                        snapshot,
                        &mut machines,
                        cluster,
                        workload,
                        request.at,
                        Question::ACTIVITY,
                    )
                    .await?;
                    fleet.add_answers::<Question>(cluster, &observed, subjects);
                    snapshot = observed.snapshot;
                    // An autoscaler that runs in this workload cluster is not the next one's.
                    if !observed.workload_cluster.autoscalers.is_empty() {
                        snapshot.survey = survey.clone();
                    }
                }
                let what = format!("{} Clusters", all.len());
                snapshot.observer.progress(&what, done);
            }
        }
        fleet.unreachable.sort_by(|a, b| a.cluster.cmp(&b.cluster));
        fleet.groups.sort_by(|a, b| a.place().cmp(&b.place()));
        Ok(fleet)
    }

    /// Returns the Clusters that answer.
    async fn connect<'a>(
        &mut self,
        snapshot: &Snapshot,
        clusters: &'a [ObjectKey],
    ) -> Vec<(&'a ObjectKey, WorkloadAccess)> {
        let attempts = clusters
            .iter()
            .map(|cluster| WorkloadAccess::Secret.connect(snapshot, cluster));
        let mut reached = Vec::new();
        for (cluster, attempt) in clusters.iter().zip(join_all(attempts).await) {
            match attempt {
                Ok(reader) => reached.push((cluster, WorkloadAccess::Open(reader))),
                Err(error) => self.add_unreachable(snapshot, cluster, &error),
            }
        }
        reached
    }

    fn add_answers<Question: FleetQuestion<Answer = Answer>>(
        &mut self,
        cluster: &ObjectKey,
        observed: &ObservedCluster,
        subjects: Question::Subjects,
    ) {
        for (group, answer) in Question::answer(observed, subjects) {
            self.add_line(cluster, group, Some(answer));
        }
        for unread in &observed.summary.not_read {
            if !self.not_read.contains(unread) {
                self.not_read.push(unread.clone());
            }
        }
    }

    fn add_unreachable(&mut self, snapshot: &Snapshot, cluster: &ObjectKey, error: &InputError) {
        for group in snapshot.index.groups_of(cluster) {
            self.add_line(cluster, Some(group.short()), None);
        }
        self.unreachable
            .push(UnreachableCluster::new(cluster, error));
    }

    fn add_line(&mut self, cluster: &ObjectKey, group: Option<String>, answer: Option<Answer>) {
        self.groups.push(FleetLine {
            namespace: cluster.namespace.to_string(),
            cluster: cluster.name.to_string(),
            group,
            answer,
        });
    }

    pub fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.groups.iter().filter_map(|line| line.answer.as_ref())
    }
}

impl<Answer> FleetLine<Answer> {
    fn place(&self) -> (&str, &str, Option<&str>) {
        (&self.namespace, &self.cluster, self.group.as_deref())
    }
}

async fn read<'a, Question: FleetQuestion>(
    snapshot: &Snapshot,
    cluster: &'a ObjectKey,
    access: WorkloadAccess,
) -> (
    &'a ObjectKey,
    Result<(WorkloadCluster, Question::Subjects), InputError>,
) {
    let reading = Question::read(snapshot, cluster, WorkloadSource::Server(access));
    (cluster, clusters::read_within(DEADLINE, reading).await)
}
