//! Whether the autoscaler is at work, by what it and its cluster show. That evidence beats what the model foresees.

use std::sync::Arc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::deployment::Outage;
use super::node_health::BEING_DELETED_TAINT;
use super::scheduler::Workload;
use super::{Autoscaler, AutoscalerStatus, Blocker, BlockerCode, Config};
use crate::model::text::{first_few, lasting, with_remedy};

const LONGEST_SILENCE: SignedDuration = SignedDuration::from_mins(5);
/// Informers that have their rights list well within this.
const LONGEST_START: SignedDuration = SignedDuration::from_mins(1);

pub struct Liveness<'a> {
    pub settings: &'a Config,
    /// Every one that may take the Cluster's groups.
    pub autoscalers: Vec<&'a Arc<Autoscaler>>,
    pub status: Option<&'a AutoscalerStatus>,
    pub workload: &'a Workload,
    pub now: Timestamp,
}

impl Liveness<'_> {
    /// The foreseen blockers as the evidence leaves them, and those that it adds. The certain ones come first.
    pub fn weigh(&self, mut blockers: Vec<Blocker>) -> Vec<Blocker> {
        blockers
            .iter_mut()
            .for_each(|blocker| self.confirm_or_doubt(blocker));
        let is_explained = blockers
            .iter()
            .any(|blocker| blocker.is_certain && is_hang(blocker.code));
        blockers.extend(
            self.outage()
                .or_else(|| self.silence().filter(|_| !is_explained)),
        );
        blockers.extend(self.unhealthy());
        blockers.sort_by_key(|blocker| (!blocker.is_certain, blocker.code));
        blockers
    }

    /// The status, if a running autoscaler has just written it.
    pub fn current_status(&self) -> Option<&AutoscalerStatus> {
        self.status
            .filter(|status| !status.is_initializing && !self.is_silent(status))
    }

    fn is_silent(&self, status: &AutoscalerStatus) -> bool {
        let three_loops = self.settings.flags.scan_interval.value().checked_mul(3);
        self.age(status) > LONGEST_SILENCE.max(three_loops.unwrap_or_default())
    }

    fn age(&self, status: &AutoscalerStatus) -> SignedDuration {
        self.now.duration_since(status.heartbeat)
    }

    fn confirm_or_doubt(&self, blocker: &mut Blocker) {
        let Some(status) = self.status.filter(|_| is_hang(blocker.code)) else {
            return;
        };
        let age = lasting(self.age(status));
        let is_about_start = blocker.code == BlockerCode::AutoscalerLacksRights;
        let sign = if self.current_status().is_some() {
            // A loop that hangs stops the heartbeat, but that takes five minutes to show.
            if self.age(status) > LONGEST_START {
                return;
            }
            blocker.is_certain = false;
            format!("Its status was written {age} ago, so it runs for now.")
        } else if self.outage().is_some() {
            return;
        } else if is_about_start && status.is_initializing && self.age(status) > LONGEST_START {
            blocker.is_certain = true;
            format!("Its status has said Initializing for {age}.")
        } else if !is_about_start
            && self.is_silent(status)
            && blocker.code != BlockerCode::VersionSkew
        {
            blocker.is_certain = true;
            format!("Its status has not been written for {age}.")
        } else {
            return;
        };
        blocker.message = format!("{} {sign}", blocker.message);
    }

    fn outage(&self) -> Option<Blocker> {
        let first = self
            .autoscalers
            .first()
            .filter(|_| self.autoscalers.iter().all(|it| it.outage.is_some()))?;
        let state = match first.outage.as_ref()? {
            Outage::ScaledToZero => "is scaled to 0".to_owned(),
            Outage::NoAvailableReplica(None) => "has no available replica".to_owned(),
            Outage::NoAvailableReplica(Some(words)) => {
                format!("has no available replica, and says {words}")
            }
        };
        let what = format!("{} {state}", first.title());
        let remedy = format!(
            "Start it, or see why its pod fails: {}",
            first.logs_command()
        );
        Some(certain(
            BlockerCode::AutoscalerNotRunning,
            first.title(),
            what,
            &remedy,
        ))
    }

    fn silence(&self) -> Option<Blocker> {
        let status = self.status.filter(|status| self.is_silent(status))?;
        let (age, title) = (lasting(self.age(status)), status.title());
        let what = match status.is_initializing {
            true => format!(
                "The autoscaler began to start {age} ago, and {title} still says Initializing"
            ),
            false => {
                format!("The autoscaler last wrote {title} {age} ago, and it does so in every loop")
            }
        };
        let log = self
            .autoscalers
            .first()
            .map(|seen| format!(": {}", seen.logs_command()))
            .unwrap_or_default();
        let remedy = format!(
            "Look in its log for a list that is forbidden, or a server that it cannot reach{log}"
        );
        Some(certain(
            BlockerCode::AutoscalerNotRunning,
            title,
            what,
            &remedy,
        ))
    }

    fn unhealthy(&self) -> Option<Blocker> {
        let Self {
            settings,
            workload,
            now,
            ..
        } = self;
        let settled = workload.nodes.values().filter(|node| {
            !settings.is_starting(node, *now) && node.taint(BEING_DELETED_TAINT).is_none()
        });
        let unready: Vec<_> = settled
            .filter(|node| settings.why_unready(node).is_some())
            .map(|node| &node.name)
            .collect();
        let count: usize = settings.flags.ok_total_unready_count.value();
        let percentage: f64 = settings.flags.max_total_unready_percentage.value();
        let are_too_many = unready.len() > count
            && unready.len() as f64 > workload.nodes.len() as f64 * percentage / 100.0;
        if self
            .current_status()
            .and_then(|status| status.is_healthy)
            .unwrap_or(!are_too_many)
        {
            return None;
        }
        let what = match unready.len() {
            0 => {
                "The autoscaler's status says that too many nodes are not ready, so it does nothing"
                    .to_owned()
            }
            some => format!(
                "{some} of {} nodes are not ready, so the autoscaler does nothing: {}",
                workload.nodes.len(),
                first_few(&unready)
            ),
        };
        let remedy = format!(
            "Repair or delete them, or raise --ok-total-unready-count={count} in {}",
            settings.title()
        );
        Some(certain(
            BlockerCode::ClusterUnhealthy,
            "the workload cluster".into(),
            what,
            &remedy,
        ))
    }
}

fn is_hang(code: BlockerCode) -> bool {
    use BlockerCode::{
        AutoscalerHangs, AutoscalerLacksRights, AutoscalerMayNotReadTemplates, VersionSkew,
    };
    matches!(
        code,
        AutoscalerLacksRights | AutoscalerHangs | AutoscalerMayNotReadTemplates | VersionSkew
    )
}

fn certain(code: BlockerCode, object: String, what: String, remedy: &str) -> Blocker {
    Blocker {
        code,
        object,
        message: with_remedy(what, remedy),
        is_certain: true,
    }
}
