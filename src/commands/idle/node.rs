//! The report on one node: the planner's outcome, beside what the autoscaler and Cluster API show.

use serde::Serialize;

use super::candidacy::age_of_taint;
use super::holds::{self, DeletionHold};
use super::{IdleAmount, failures, shrinking};
use crate::autoscaler::node_health::{BEING_DELETED_TAINT, CANDIDATE_TAINT};
use crate::autoscaler::scale_down::{GroupOptions, KeepCode, KeepReason, NodeOutcome, Remedy};
use crate::autoscaler::scheduler::Node;
use crate::commands::observed::ObservedCluster;
use crate::model::text::lasting;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct IdleNode {
    pub name: String,
    pub group: Option<String>,
    #[serde(rename = "removable")]
    pub is_removable: bool,
    pub wait_seconds: i64,
    #[serde(rename = "underused")]
    pub is_underused: bool,
    /// This is zero for a node that is in use, or in no group.
    #[serde(skip_serializing_if = "IdleAmount::is_zero")]
    pub idle: IdleAmount,
    pub reasons: Vec<KeepReason>,
    pub held_by: Vec<DeletionHold>,
    pub evidence: Vec<String>,
    /// It is false if the evidence speaks against `removable`, or if chance decides.
    #[serde(rename = "certain")]
    pub is_certain: bool,
    /// The order in which the autoscaler tries the nodes decides whether this one goes.
    #[serde(rename = "byChance")]
    pub is_by_chance: bool,
    pub not_considered: Vec<String>,
    /// Something that could not be seen may change the verdict, which is then not certain.
    #[serde(skip)]
    pub rests_on_gap: bool,
    #[serde(skip)]
    pub usage: String,
}

impl IdleNode {
    pub fn without_group(observed: &ObservedCluster, name: &str) -> Self {
        let mut reasons = shrinking::blockers(observed);
        reasons.push(KeepReason::about_node(
            KeepCode::NotAutoscaled,
            "It is in no node group of this Cluster",
            Remedy::Other(String::new()),
        ));
        let options = GroupOptions::new(&Default::default(), &observed.config);
        Self {
            name: name.to_owned(),
            group: None,
            is_removable: false,
            wait_seconds: options.unneeded_time.as_secs(),
            is_underused: false,
            idle: IdleAmount::default(),
            reasons,
            held_by: Vec::new(),
            evidence: Vec::new(),
            is_certain: true,
            is_by_chance: false,
            not_considered: Vec::new(),
            rests_on_gap: false,
            usage: String::new(),
        }
    }

    pub fn new(observed: &ObservedCluster, outcome: &NodeOutcome) -> Self {
        let (inputs, _) = &observed.groups[outcome.group];
        let mut report = Self {
            name: outcome.name.clone(),
            group: Some(inputs.key.short()),
            is_removable: outcome.reasons.is_empty(),
            wait_seconds: if outcome.is_leaving {
                0
            } else {
                outcome.wait.as_secs()
            },
            is_underused: outcome.is_underused || outcome.is_leaving,
            idle: IdleAmount::default(),
            reasons: outcome.reasons.clone(),
            held_by: Vec::new(),
            evidence: Vec::new(),
            is_certain: !outcome.is_by_chance,
            is_by_chance: outcome.is_by_chance,
            not_considered: Vec::new(),
            rests_on_gap: false,
            usage: outcome.utilization.to_string(),
        };
        let member = observed.roster_of(inputs).with_node(&outcome.name);
        let Some(node) = member.and_then(|member| member.node.as_ref()) else {
            return report;
        };
        if outcome.is_idle() || outcome.is_leaving {
            let devices = &observed.workload().devices;
            report.idle = IdleAmount::on_node(node, &outcome.requested, devices);
        }
        if report.is_removable {
            report.held_by = holds::find(observed, inputs, &node.name);
            report.not_considered = outcome.not_considered.iter().cloned().collect();
        }
        report.note_removals(observed, node);
        if !outcome.is_leaving {
            report.note_candidacy(observed, node, outcome);
        }
        report
    }

    /// Notes a removal that has begun, and one that failed too long ago to keep the node.
    fn note_removals(&mut self, observed: &ObservedCluster, node: &Node) {
        if let Some(age) = age_of_taint(observed, node, BEING_DELETED_TAINT) {
            let age = lasting(age);
            self.evidence
                .push(format!("The autoscaler began to remove it {age} ago."));
        }
        if let Some(failure) = failures::last(observed, &node.name)
            && !failure.is_recent
        {
            self.evidence.push(format!("{}.", failure.what));
        }
    }

    /// Notes whether the autoscaler itself finds the node unneeded, which may belie the rules.
    fn note_candidacy(&mut self, observed: &ObservedCluster, node: &Node, outcome: &NodeOutcome) {
        let (inputs, _) = &observed.groups[outcome.group];
        let candidates = observed.scale_down_candidates(&inputs.key);
        let evidence = match age_of_taint(observed, node, CANDIDATE_TAINT) {
            Some(_)
                if self
                    .reasons
                    .iter()
                    .any(|it| it.code == KeepCode::ScaleDownOverdue) =>
            {
                return;
            }
            Some(age) => format!(
                "The autoscaler has had it as a candidate for {}.",
                lasting(age)
            ),
            None if self.is_removable && candidates == Some(0) => {
                self.is_certain = false;
                "The autoscaler's status has no candidate in this group. It looks at a node again \
                 within five minutes; after that, see its log."
                    .into()
            }
            None => return,
        };
        self.evidence.push(evidence);
    }

    pub fn would_go(&self) -> bool {
        self.is_removable && !self.is_held()
    }

    /// Whether the autoscaler would let it go, and Cluster API surely does not.
    pub fn is_held(&self) -> bool {
        self.held_by.iter().any(DeletionHold::is_certain)
    }
}
