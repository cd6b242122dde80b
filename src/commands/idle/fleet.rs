//! `idle -A`: what stands idle in each group of the fleet.

use std::cmp::Reverse;
use std::rc::Rc;

use serde::Serialize;

use super::{Confidence, Idle, IdleAmount, request};
use crate::autoscaler::Activity;
use crate::commands::fleet::{FleetQuestion, FleetReport};
use crate::commands::observed::ObservedCluster;
use crate::model::ObjectKey;
use crate::snapshot::workload::{WorkloadCluster, WorkloadSource};
use crate::snapshot::{InputError, Observer, Snapshot, SnapshotRequest};

#[derive(Serialize)]
pub struct IdleFleet {
    #[serde(flatten)]
    pub fleet: FleetReport<IdleSummary>,
    /// This is the sum of the groups' `idle`.
    pub idle: IdleAmount,
    /// This is the sum of the groups' `kept`.
    pub kept: IdleAmount,
    #[serde(rename = "certain")]
    pub confidence: Confidence,
}

/// The fields mean what they do in an [`super::IdleGroup`].
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IdleSummary {
    pub idle: IdleAmount,
    pub kept: IdleAmount,
    pub cause: String,
    pub replicas: i64,
    pub settles_at: i64,
    #[serde(rename = "atRisk")]
    pub is_at_risk: bool,
    #[serde(skip)]
    pub passes: bool,
    #[serde(rename = "certain")]
    pub confidence: Confidence,
}

struct WhatIsIdle;

impl IdleFleet {
    /// The most urgent group comes first, and those that were not read come last.
    pub async fn read(
        request: &SnapshotRequest,
        source: WorkloadSource,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let mut fleet = FleetReport::ask::<WhatIsIdle>(request, source, observer).await?;
        fleet.groups.sort_by_key(|line| {
            let answer = line.answer.as_ref();
            Reverse(answer.map(|it| (it.is_at_risk, it.kept, it.idle)))
        });
        let mut confidence = Confidence::of_sum(fleet.answers().map(|group| group.confidence));
        if !fleet.unreachable.is_empty() {
            confidence = confidence.min(Confidence::Uncertain);
        }
        Ok(Self {
            confidence,
            idle: fleet.answers().map(|group| group.idle).sum(),
            kept: fleet.answers().map(|group| group.kept).sum(),
            fleet,
        })
    }
}

impl FleetQuestion for WhatIsIdle {
    type Subjects = ();
    type Answer = IdleSummary;
    const ACTIVITY: Activity = Activity::ScaleDown;

    async fn read(
        snapshot: &Snapshot,
        cluster: &ObjectKey,
        source: WorkloadSource,
    ) -> Result<(WorkloadCluster, ()), InputError> {
        Ok((
            request::read_workload(snapshot, cluster, &source).await?,
            (),
        ))
    }

    fn answer(observed: &ObservedCluster, (): ()) -> Vec<(Option<String>, IdleSummary)> {
        let report = Idle::judge(observed);
        let mut lines = Vec::new();
        for group in &report.groups {
            let summary = IdleSummary {
                idle: group.idle,
                kept: group.kept,
                cause: group.cause.clone(),
                replicas: group.replicas,
                settles_at: group.settles_at,
                is_at_risk: group.is_at_risk,
                passes: report.is_in_order(group),
                confidence: group.confidence,
            };
            lines.push((Some(group.group.clone()), summary));
        }
        lines
    }
}
