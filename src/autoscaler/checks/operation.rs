//! Checks that the autoscaler runs, can read its groups' bounds, and gets its work done.

use k8s_openapi::jiff::SignedDuration;

use super::{Blocker, BlockerCode, CannotTell, CheckResult, Examination, Impact};
use crate::autoscaler::annotations::invalid_bounds;
use crate::autoscaler::deployment::Outage;
use crate::autoscaler::{Config, Flag, NodeGroup, Takes};
use crate::model::text::{counted, lasting};

/// Release 1.35.2 was seen to make this many in each loop, with or without annotations.
const REQUESTS_PER_EMPTY_GROUP: f64 = 68.0;
pub const LONGEST_GOOD_LOOP: SignedDuration = SignedDuration::from_mins(1);
/// A rate that is advised lets a loop end in this many seconds, which is the default scan interval.
const ADVISED_LOOP_SECONDS: f64 = 10.0;

pub fn not_running(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let own = &found.own.autoscaler;
    let state = match &own.outage {
        None => return Ok(Vec::new()),
        Some(Outage::ScaledToZero) => "is scaled to 0".to_owned(),
        Some(Outage::NoAvailableReplica(None)) => "has no available replica".to_owned(),
        Some(Outage::NoAvailableReplica(Some(words))) => {
            format!("has no available replica, and says {words}")
        }
    };
    let remedy = if found.own.reaches_several_clusters() {
        format!(
            "Do not start it as it is, since it reaches several Clusters. Give this Cluster an \
             autoscaler of its own, with {}=clusterapi:namespace=NAMESPACE,clusterName=NAME",
            Flag::NodeGroupAutoDiscovery
        )
    } else if own.is_scaled_to_zero() {
        format!("Start it: {}", own.start_command())
    } else {
        format!("See why its pod fails: {}", own.logs_command())
    };
    let blocker = found.blocker(
        BlockerCode::AutoscalerNotRunning,
        Impact::ScalesNothing,
        format_args!("{} {state}", own.title()),
        remedy,
    );
    // Another one, whose filter cannot be read, may have taken over.
    Ok(vec![blocker.certain_only_if(found.others.is_empty())])
}

/// One such group among those that it discovers hides all the others from it.
pub fn has_invalid_bounds(examination: &Examination<'_>) -> CheckResult {
    let mut blockers = Vec::new();
    match examination.autoscaler.found() {
        Some(found) => {
            for group in found.own.groups.iter() {
                let is_discovered = found.own.takes(group) == Takes::Yes;
                blockers.extend(bounds_fault(examination, group, is_discovered));
            }
        }
        None => {
            for group in examination.groups.iter().chain(examination.foreign_groups) {
                blockers.extend(bounds_fault(examination, group, false));
            }
        }
    }
    Ok(blockers)
}

fn bounds_fault(
    examination: &Examination<'_>,
    group: &NodeGroup,
    is_discovered: bool,
) -> Option<Blocker> {
    let why = (examination.bounds)(group).err()?;
    let mut diagnostic = invalid_bounds(&why)
        .with_code(BlockerCode::InvalidBounds)
        .on(examination.name(&group.key));
    let is_own = examination.groups.iter().any(|own| own.key == group.key);
    let is_certain = is_own || is_discovered;
    if !is_certain {
        diagnostic.add_detail(
            "It is another Cluster's, and matters only if this autoscaler discovers it",
        );
    }
    Some(Blocker::with_impact(diagnostic, Impact::ScalesNothing).certain_only_if(is_certain))
}

/// How long the requests for its empty groups hold up each loop.
pub fn loop_time(config: &Config, empty_groups: usize) -> SignedDuration {
    let requests = empty_groups as f64 * REQUESTS_PER_EMPTY_GROUP;
    let seconds = requests / config.flags.kube_client_qps.value().0;
    // A rate of 0 is the client's default, and one below 0 is no limit.
    SignedDuration::try_from_secs_f64(seconds.max(0.0)).unwrap_or_default()
}

/// The request rate at which that many empty groups do not slow a loop.
pub fn advised_rate(empty_groups: usize) -> f64 {
    (empty_groups as f64 * REQUESTS_PER_EMPTY_GROUP / ADVISED_LOOP_SECONDS).ceil()
}

impl Examination<'_> {
    /// How many of the autoscaler's groups have no replica.
    pub fn empty_groups(&self) -> usize {
        let groups = match self.autoscaler.found() {
            Some(found) => &found.own.groups,
            None => self.groups,
        };
        let empty = groups.iter().filter(|it| it.group.replicas == Some(0));
        empty.filter(|group| self.has_bounds(group)).count()
    }
}

pub fn slow(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    let rate = config.flags.kube_client_qps;
    if rate.is_unknown() {
        return Err(unreadable(config, Flag::KubeClientQps));
    }
    let empty_groups = examination.empty_groups();
    let time = loop_time(config, empty_groups);
    if time <= LONGEST_GOOD_LOOP {
        return Ok(Vec::new());
    }
    let what = format!(
        "With {} and {} requests a second, each of its loops takes about {}, and so does each \
         scale-up",
        counted(empty_groups, "empty group"),
        rate.value(),
        lasting(time)
    );
    let advised = advised_rate(empty_groups);
    let remedy = format!(
        "Run it with {}={advised} and {}={}",
        Flag::KubeClientQps,
        Flag::KubeClientBurst,
        advised * 2.0
    );
    let code = BlockerCode::AutoscalerSlow;
    Ok(vec![found.blocker(code, Impact::Delays, what, remedy)])
}

pub fn scale_down_off(examination: &Examination<'_>) -> CheckResult {
    let found = examination.found()?;
    let config = found.own.config();
    let is_enabled = config.flags.scale_down_enabled;
    if is_enabled.is_unknown() {
        return Err(unreadable(config, Flag::ScaleDownEnabled));
    }
    if is_enabled.value() {
        return Ok(Vec::new());
    }
    Ok(vec![found.blocker(
        BlockerCode::ScaleDownOff,
        Impact::RemovesNothing,
        format_args!(
            "It runs with {}=false, so it removes no node",
            Flag::ScaleDownEnabled
        ),
        "Remove that flag",
    )])
}

pub fn unreadable(config: &Config, flag: Flag) -> CannotTell {
    CannotTell(format!(
        "The value of {flag} in {} cannot be read",
        config.title()
    ))
}
