//! One node's fate, beside what the autoscaler and Cluster API show of it.

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::failures;
use super::group::blocked;
use super::holds::{self, DeletionHold, HoldCode};
use crate::autoscaler::Flag;
use crate::autoscaler::node_health::{BEING_DELETED_TAINT, CANDIDATE_TAINT};
use crate::autoscaler::scale_down::{GroupOptions, KeepCode, KeepReason, NodeOutcome, Remedy};
use crate::commands::observed::ObservedCluster;
use crate::model::text::lasting;

/// The longest of the autoscaler's usual pauses, which follows a scale-up, and a little more.
const USUAL_DELAY: SignedDuration = SignedDuration::from_mins(15);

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
    pub reasons: Vec<KeepReason>,
    pub held_by: Vec<DeletionHold>,
    pub evidence: Vec<String>,
    /// False if the evidence speaks against `removable`.
    #[serde(rename = "certain")]
    pub is_certain: bool,
    pub not_considered: Vec<String>,
    #[serde(skip)]
    pub usage: String,
}

impl IdleNode {
    pub fn without_group(observed: &ObservedCluster, name: &str) -> Self {
        let reason = KeepReason::about_node(
            KeepCode::NotAutoscaled,
            "It is in no node group of this Cluster",
            Remedy::Other(String::new()),
        );
        Self {
            name: name.to_owned(),
            group: None,
            is_removable: false,
            wait_seconds: GroupOptions::new(&Default::default(), &observed.config)
                .unneeded_time
                .as_secs(),
            is_underused: false,
            reasons: blocked(observed).chain([reason]).collect(),
            held_by: Vec::new(),
            evidence: Vec::new(),
            is_certain: true,
            not_considered: Vec::new(),
            usage: String::new(),
        }
    }

    pub fn new(observed: &ObservedCluster, outcome: &NodeOutcome) -> Self {
        let (inputs, members) = &observed.groups[outcome.group];
        let member = members
            .nodes
            .iter()
            .find(|(node, _)| node.name == outcome.name);
        let machine = member.and_then(|(_, machine)| members.machines.get((*machine)?));
        let marked_for = |key| {
            let since = Timestamp::from_second(member?.0.taint(key)?.value.parse().ok()?).ok()?;
            Some(observed.now.duration_since(since))
        };

        let is_removable = outcome.reasons.is_empty();
        let (mut evidence, mut is_certain) = (Vec::new(), true);
        evidence.extend(
            marked_for(BEING_DELETED_TAINT)
                .map(|time| format!("The autoscaler began to remove it {} ago.", lasting(time))),
        );
        if let Some(failure) = failures::last(observed, &outcome.name)
            && !failure.is_recent
        {
            evidence.push(format!("{}.", failure.what));
        }
        let candidates = observed
            .status
            .as_ref()
            .and_then(|status| status.group(&inputs.key))
            .map(|group| group.scale_down_candidates);
        match marked_for(CANDIDATE_TAINT).filter(|_| !outcome.is_leaving) {
            Some(time) if is_removable && time.checked_sub(USUAL_DELAY) > Some(outcome.wait) => {
                is_certain = false;
                evidence.push(format!(
                    "The autoscaler has had it as a candidate for {}, and it is still there. A scale-up of any group puts every \
                     removal off by {}; otherwise see its log.",
 lasting(time), Flag::ScaleDownDelayAfterAdd
                ));
            }
            Some(time) => evidence.push(format!(
                "The autoscaler has had it as a candidate for {}.",
                lasting(time)
            )),
            None if is_removable && !outcome.is_leaving && candidates == Some(0) => {
                is_certain = false;
                evidence.push("The autoscaler's status has no candidate in this group. It looks at a node again within five minutes; after that, see its log.".into());
            }
            None => {}
        }
        Self {
            name: outcome.name.clone(),
            group: Some(inputs.key.short()),
            is_removable,
            wait_seconds: if outcome.is_leaving {
                0
            } else {
                outcome.wait.as_secs()
            },
            is_underused: outcome.is_underused || outcome.is_leaving,
            reasons: outcome.reasons.clone(),
            held_by: if is_removable {
                holds::find(observed, inputs, machine)
            } else {
                Vec::new()
            },
            evidence,
            is_certain,
            not_considered: outcome
                .not_considered
                .iter()
                .filter(|_| is_removable)
                .cloned()
                .collect(),
            usage: outcome.utilization.to_string(),
        }
    }

    /// The autoscaler would let it go, and Cluster API does not.
    pub fn is_held(&self) -> bool {
        self.held_by
            .iter()
            .any(|hold| hold.code != HoldCode::DeletionHook)
    }
}
