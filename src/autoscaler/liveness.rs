//! Whether the autoscaler is at work, by what it and its cluster show.
//!
//! That evidence beats what the checks foresee.

use std::collections::HashMap;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::checks::{Impact, loop_time};
use super::node_health::BEING_DELETED_TAINT;
use super::scheduler::Workload;
use super::{AutoscalerStatus, Blocker, BlockerCode, ClusterAutoscaler, Flag};
use crate::model::text::{first_few, lasting};
use crate::model::{Certainty, Group};

/// No autoscaler is taken for dead sooner than this.
const SHORTEST_SILENCE: SignedDuration = SignedDuration::from_mins(5);
/// Informers that have their rights list well within this.
const LONGEST_START: SignedDuration = SignedDuration::from_mins(1);

pub struct Liveness<'a> {
    pub autoscaler: &'a ClusterAutoscaler,
    /// They make its loops slow.
    pub empty_groups: usize,
    pub status: Option<&'a AutoscalerStatus>,
    /// When it last wrote an Event.
    pub last_event: Option<Timestamp>,
    pub workload: &'a Workload,
    pub group_by_node: HashMap<&'a str, &'a Group>,
    pub now: Timestamp,
}

/// What the status and the Events say together.
#[derive(Clone, Copy)]
enum Pulse {
    Unknown,
    /// It was last seen at work this long ago, which is no sign of trouble.
    Working(SignedDuration),
    Initializing(SignedDuration),
    Silent(SignedDuration),
}

impl Liveness<'_> {
    /// The foreseen blockers as the evidence leaves them, and those that it adds.
    ///
    /// The certain ones come first.
    pub fn weigh(&self, mut blockers: Vec<Blocker>) -> Vec<Blocker> {
        for blocker in &mut blockers {
            self.confirm_or_doubt(blocker);
        }
        if !blockers.iter().any(explains_silence) {
            blockers.extend(self.silence());
        }
        blockers.extend(self.unhealthy());
        blockers.sort_by_key(|blocker| (!blocker.blocks_all(), blocker.code()));
        blockers
    }

    /// The status, if a running autoscaler has just written it.
    pub fn current_status(&self) -> Option<&AutoscalerStatus> {
        let status = self.status?;
        let is_current = self.now.duration_since(status.heartbeat) <= self.allowed_silence();
        if is_current && !status.is_initializing {
            return Some(status);
        }
        None
    }

    /// A status bears the time at which its loop began, so its age reaches that of two loops.
    fn allowed_silence(&self) -> SignedDuration {
        let config = self.autoscaler.config();
        let one_loop = loop_time(config, self.empty_groups).max(config.flags.scan_interval.value());
        SHORTEST_SILENCE.max(one_loop.saturating_mul(3))
    }

    fn pulse(&self) -> Pulse {
        let heartbeat = self.status.map(|status| status.heartbeat);
        let Some(last_sign) = heartbeat.max(self.last_event) else {
            return Pulse::Unknown;
        };
        let age = self.now.duration_since(last_sign);
        let is_initializing = self.status.is_some_and(|status| status.is_initializing);
        // A status that no longer follows the Events was left behind by an earlier autoscaler.
        let is_status_kept_up =
            heartbeat.is_some_and(|time| last_sign.duration_since(time) <= self.allowed_silence());
        if is_initializing && heartbeat == Some(last_sign) {
            Pulse::Initializing(age)
        } else if age <= self.allowed_silence() {
            Pulse::Working(age)
        } else if is_status_kept_up {
            Pulse::Silent(age)
        } else {
            // An autoscaler with nothing to say writes no Event.
            Pulse::Unknown
        }
    }

    fn confirm_or_doubt(&self, blocker: &mut Blocker) {
        let is_stopped = matches!(self.autoscaler, ClusterAutoscaler::Stopped(_));
        let (certainty, sign) = match (blocker.impact, self.pulse()) {
            // A loop that hangs stops the heartbeat, but that takes minutes to show.
            (Impact::NeverStarts | Impact::Hangs, Pulse::Working(age)) if age <= LONGEST_START => {
                let sign = format!("It was at work {} ago, so it runs for now", lasting(age));
                (Certainty::Possible, sign)
            }
            _ if is_stopped => return,
            (Impact::NeverStarts, Pulse::Initializing(age)) if age > LONGEST_START => {
                let sign = format!("Its status has said Initializing for {}", lasting(age));
                (Certainty::Certain, sign)
            }
            (Impact::Hangs, Pulse::Silent(age) | Pulse::Initializing(age))
                if age > self.allowed_silence() && blocker.code() != BlockerCode::VersionSkew =>
            {
                let sign = format!("Its status has not been written for {}", lasting(age));
                (Certainty::Certain, sign)
            }
            _ => return,
        };
        blocker.diagnostic.certainty = certainty;
        blocker.diagnostic.add_detail(sign);
    }

    fn silence(&self) -> Option<Blocker> {
        let title = self.status?.title();
        let what = match self.pulse() {
            Pulse::Initializing(age) if age > self.allowed_silence() => format!(
                "The autoscaler began to start {} ago, and {title} still says Initializing",
                lasting(age)
            ),
            Pulse::Silent(_) => format!(
                "The autoscaler last wrote {title} {} ago, and it does so in every loop",
                lasting(self.now.duration_since(self.status?.heartbeat))
            ),
            _ => return None,
        };
        let mut remedy =
            "Look in its log for a list that is forbidden, or a server that it cannot reach"
                .to_owned();
        if let Some(own) = self.autoscaler.own() {
            remedy += &format!(": {}", own.logs_command());
        }
        let code = BlockerCode::AutoscalerNotRunning;
        Some(Blocker::new(code, Impact::Hangs, title, what, remedy))
    }

    fn unhealthy(&self) -> Option<Blocker> {
        let config = self.autoscaler.config();
        let nodes = &self.workload.nodes;
        let mut unready = Vec::new();
        for node in nodes.values() {
            let group = self.group_by_node.get(node.name.as_str()).copied();
            if config.why_unready(node).is_some()
                && node.taint(BEING_DELETED_TAINT).is_none()
                && !config.is_starting(node, group, self.now)
            {
                unready.push(&node.name);
            }
        }
        let allowed_count = config.flags.ok_total_unready_count;
        let allowed_percentage = config.flags.max_total_unready_percentage;
        let are_too_many = unready.len() > allowed_count.value()
            && unready.len() as f64 > nodes.len() as f64 * allowed_percentage.value().0 / 100.0;
        let reported_health = self.current_status().and_then(|status| status.is_healthy);
        if reported_health.unwrap_or(!are_too_many) {
            return None;
        }

        let what = if unready.is_empty() {
            "The autoscaler's status says that too many nodes are not ready, so it does nothing"
                .to_owned()
        } else {
            format!(
                "{} of {} nodes are not ready, so the autoscaler does nothing: {}",
                unready.len(),
                nodes.len(),
                first_few(&unready)
            )
        };
        let remedy = format!(
            "Repair or delete them, or raise {}={} in {}",
            Flag::OkTotalUnreadyCount,
            allowed_count.value(),
            config.title()
        );
        let blocker = Blocker::new(
            BlockerCode::ClusterUnhealthy,
            Impact::ScalesNothing,
            "the workload cluster",
            what,
            remedy,
        );
        let is_limit_known = !allowed_count.is_unknown() && !allowed_percentage.is_unknown();
        Some(blocker.certain_only_if(reported_health.is_some() || is_limit_known))
    }
}

fn explains_silence(blocker: &Blocker) -> bool {
    let stops_its_loop = matches!(blocker.impact, Impact::NeverStarts | Impact::Hangs)
        || blocker.code() == BlockerCode::AutoscalerNotRunning;
    stops_its_loop && blocker.diagnostic.is_certain()
}
