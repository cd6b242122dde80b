//! A node that the autoscaler has had as a candidate for far longer than it should wait.

use k8s_openapi::jiff::SignedDuration;

use crate::autoscaler::node_health::{BEING_DELETED_TAINT, CANDIDATE_TAINT, time_of_taint};
use crate::autoscaler::scale_down::{GroupOptions, KeepCode, KeepReason, Remedy};
use crate::autoscaler::scheduler::Node;
use crate::autoscaler::{EventReason, Flag};
use crate::commands::observed::ObservedCluster;
use crate::model::text::lasting;

/// A removal may come this much later than the waits and the pauses explain.
const SLACK: SignedDuration = SignedDuration::from_mins(5);
/// A removal that began this recently shows that the autoscaler works through its candidates.
const RECENT: SignedDuration = SignedDuration::from_mins(15);

/// What the autoscaler has done of late, in any group.
pub struct RecentWork<'a> {
    observed: &'a ObservedCluster,
    is_removing: bool,
    since_scale_up: Option<SignedDuration>,
}

impl<'a> RecentWork<'a> {
    pub fn new(observed: &'a ObservedCluster) -> Self {
        let is_removing = observed.workload().nodes.values().any(|node| {
            age_of_taint(observed, node, BEING_DELETED_TAINT).is_some_and(|age| age <= RECENT)
        });
        let events = observed.workload_cluster.events.on_pods.values();
        let scale_ups = events.filter(|event| event.reason == EventReason::TriggeredScaleUp);
        Self {
            observed,
            is_removing,
            since_scale_up: scale_ups.map(|event| observed.age(event.time)).min(),
        }
    }

    /// Nodes are drained one at a time, so a candidate is not overdue while others go.
    pub fn overdue(&self, node: &Node, options: &GroupOptions) -> Option<KeepReason> {
        let config = &self.observed.config;
        let age = age_of_taint(self.observed, node, CANDIDATE_TAINT)?;
        let delay = config.flags.scale_down_delay_after_add.value();
        let due = options.wait_for(node, config).saturating_add(delay);
        if age <= due.saturating_add(SLACK) || self.is_removing {
            return None;
        }
        let what = format!(
            "The autoscaler has had it as a candidate for {}, and has not removed it",
            lasting(age)
        );
        let log = format!("Read the autoscaler's log, with {}=4", Flag::Verbosity);
        let mut reason = KeepReason::about_node(
            KeepCode::ScaleDownOverdue,
            what,
            Remedy::Other(format!("{log}.")),
        );
        if config.flags.scale_down_delay_type_local.value() || !delay.is_positive() {
            reason.add_detail("nodecast cannot tell why");
            return Some(reason);
        }

        let pause = format!(
            "each scale-up of any group puts all removals off by {} ({})",
            lasting(delay),
            Flag::ScaleDownDelayAfterAdd
        );
        let local = Flag::ScaleDownDelayTypeLocal;
        match self.since_scale_up {
            Some(since) if since <= delay => {
                reason.add_detail(format_args!(
                    "It scaled up {} ago, and {pause}",
                    lasting(since)
                ));
                reason.remedy = Some(Remedy::SetFlag {
                    flag: local,
                    value: "true".into(),
                });
            }
            _ => {
                reason.add_detail(format_args!(
                    "nodecast cannot tell why. One cause is that {pause}"
                ));
                reason.remedy = Some(Remedy::Other(format!(
                    "{log}. If it says scaleDownInCooldown=true, run it with {local}=true."
                )));
            }
        }
        Some(reason)
    }
}

/// `key` is that of one of the autoscaler's taints.
pub fn age_of_taint(observed: &ObservedCluster, node: &Node, key: &str) -> Option<SignedDuration> {
    Some(observed.age(time_of_taint(node.taint(key)?)?))
}
