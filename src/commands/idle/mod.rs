//! `nodecast idle`: which nodes the autoscaler would remove in the end, and what keeps each of the
//! others.

mod amount;
mod candidacy;
mod cause;
mod confidence;
mod daemon_sets;
mod failures;
mod fleet;
mod group;
mod holds;
mod lottery;
mod node;
mod request;
mod rollout;
mod shrinking;
mod unseen;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

pub use self::amount::IdleAmount;
use self::candidacy::RecentWork;
pub use self::confidence::Confidence;
pub use self::fleet::{IdleFleet, IdleSummary};
pub use self::group::IdleGroup;
pub use self::node::IdleNode;
use self::unseen::Unseen;
use super::groups::GroupName;
use super::observed::{ClusterSummary, ObservedCluster};
use super::{clusters, groups};
use crate::autoscaler::Activity;
use crate::autoscaler::scale_down::{Planner, RemovalPlan};
use crate::snapshot::workload::WorkloadSource;
use crate::snapshot::{InputError, Observer, SnapshotRequest};

#[derive(Serialize)]
pub struct Idle {
    #[serde(flatten)]
    pub summary: ClusterSummary,
    /// This is the sum of the groups' `idle`.
    pub idle: IdleAmount,
    /// This is the sum of the groups' `kept`.
    pub kept: IdleAmount,
    #[serde(rename = "certain")]
    pub confidence: Confidence,
    /// The most urgent comes first.
    pub groups: Vec<IdleGroup>,
    pub nodes: Vec<IdleNode>,
    #[serde(skip)]
    pub now: Timestamp,
}

impl Idle {
    /// A `group` narrows the report, but the whole Cluster is judged, since its nodes share pods.
    pub async fn read(
        request: &SnapshotRequest,
        cluster: Option<&str>,
        group: Option<&GroupName>,
        source: &WorkloadSource,
        observer: Rc<dyn Observer>,
    ) -> Result<Self, InputError> {
        let request = &request.needing_only_groups();
        let snapshot = clusters::read_around(request, cluster, observer).await?;
        let group = group
            .map(|name| groups::find(&snapshot, name))
            .transpose()?;
        let cluster = match &group {
            Some(group) => groups::cluster_of(group, cluster)?,
            None => clusters::find(&snapshot, cluster)?,
        };
        let workload = request::read_workload(&snapshot, &cluster, source).await?;
        let observed = ObservedCluster::read(
            snapshot,
            &cluster,
            workload,
            request.at,
            Activity::ScaleDown,
        )
        .await?;
        let mut report = Self::judge(&observed);
        if let Some(group) = group {
            report.narrow_to(&group.key.short());
        }
        Ok(report)
    }

    fn narrow_to(&mut self, name: &str) {
        self.groups.retain(|group| group.group == name);
        self.nodes
            .retain(|node| node.group.as_deref() == Some(name));
        self.idle = self.groups.iter().map(|group| group.idle).sum();
        self.kept = self.groups.iter().map(|group| group.kept).sum();
        self.confidence = Confidence::of_sum(self.groups.iter().map(|group| group.confidence));
    }

    fn judge(observed: &ObservedCluster) -> Self {
        let recent = RecentWork::new(observed);
        let mut shrinking = Vec::new();
        for (inputs, members) in &observed.groups {
            shrinking.push(shrinking::group(observed, inputs, members, &recent));
        }
        let planner = Planner::new(
            observed.workload(),
            &observed.config,
            &shrinking,
            observed.now,
        );
        let RemovalPlan { outcomes, removals } = planner.run();

        let mut by_group = vec![Vec::new(); shrinking.len()];
        for outcome in &outcomes {
            by_group[outcome.group].push(outcome);
        }
        let unseen = Unseen::new(&observed.workload_cluster, &outcomes);
        let mut groups = Vec::new();
        let mut by_name = BTreeMap::new();
        for (position, own) in by_group.iter().enumerate() {
            let nodes: Vec<_> = own
                .iter()
                .map(|it| unseen.mark(IdleNode::new(observed, it), it))
                .collect();
            let group = IdleGroup::new(
                observed,
                position,
                &shrinking[position],
                own,
                &nodes,
                &removals[position],
            );
            for mut node in nodes {
                node.is_certain &= !group.is_at_risk;
                by_name.insert(node.name.clone(), node);
            }
            groups.push(group);
        }
        for name in observed.workload().nodes.keys() {
            by_name
                .entry(name.clone())
                .or_insert_with(|| IdleNode::without_group(observed, name));
        }
        let nodes = by_name.into_values().collect();
        groups.sort_by_key(|group| Reverse((group.urgency(), group.stays_above_min())));
        Self {
            idle: groups.iter().map(|group| group.idle).sum(),
            kept: groups.iter().map(|group| group.kept).sum(),
            confidence: Confidence::of_sum(groups.iter().map(|group| group.confidence)),
            now: observed.now,
            summary: observed.summary.clone(),
            groups,
            nodes,
        }
    }

    pub fn nodes_of<'a>(&'a self, group: &'a IdleGroup) -> impl Iterator<Item = &'a IdleNode> {
        self.nodes
            .iter()
            .filter(|node| node.group.as_ref() == Some(&group.group))
    }

    /// Whether no group is at risk, and none keeps an underused node that its min does not ask for.
    pub fn passes(&self) -> bool {
        self.groups.iter().all(|group| self.is_in_order(group))
    }

    fn is_in_order(&self, group: &IdleGroup) -> bool {
        !group.is_at_risk && !self.keeps_underused_node(group)
    }

    fn keeps_underused_node(&self, group: &IdleGroup) -> bool {
        let mut underused = self.nodes_of(group).filter(|node| node.is_underused);
        underused.any(|node| node.is_held() || !node.is_removable && group.stays_above_min())
    }
}
