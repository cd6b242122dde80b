//! A wait is the pod's, and not the newest Machine's.
//!
//! The autoscaler, a MachineHealthCheck and a tool that applies manifests all replace a Machine
//! that is late. So a young Machine is good news only if nothing came before it.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::cause::{Cause, CauseCode};
use super::prospect::Stuck;
use super::{GroupView, held_nodes, overdue, reset};
use crate::autoscaler::scale_up::UpcomingNode;
use crate::autoscaler::scheduler::Pod;
use crate::autoscaler::{AutoscalerEvent, Member, MemberState, ScaleUp};
use crate::commands::observed::ObservedCluster;
use crate::model::NODE_DUE_AFTER;
use crate::model::text::{lasting, quoted};

/// What happens within this time of a scale-up is a part of it.
const SAME_ATTEMPT: SignedDuration = SignedDuration::from_mins(1);

/// The time in which a group was to bring the pod a node, and has brought none.
pub struct Wait<'a> {
    observed: &'a ObservedCluster,
    group: &'a GroupView,
    started: Timestamp,
    /// These are the autoscaler's scale-ups of the group for the pod, as far as Events show them.
    scale_ups: Vec<&'a ScaleUp>,
}

impl<'a> Wait<'a> {
    pub fn find(observed: &'a ObservedCluster, pod: &Pod, group: &'a GroupView) -> Option<Self> {
        let pending_since = pod.unschedulable.as_ref()?.since;
        let mut scale_ups: Vec<_> = observed.workload_cluster.scale_ups_for(pod).collect();
        scale_ups.retain(|scale_up| scale_up.group == group.key);
        let started = match scale_ups.iter().map(|scale_up| scale_up.first).min() {
            Some(first) => first,
            None => group.short_of_new_nodes_since?.max(pending_since?),
        };
        if group.last_joined >= Some(started) {
            return None;
        }
        Some(Self {
            observed,
            group,
            started,
            scale_ups,
        })
    }

    /// `node` is on time by its own age.
    pub fn stuck(&self, node: &UpcomingNode) -> Option<Stuck<'a>> {
        let group = self.group;
        let name = group.name();
        let length = lasting(self.observed.age(self.started));
        let warning = self
            .observed
            .workload_cluster
            .events
            .warnings
            .get(&group.key);
        let warning = warning.filter(|it| it.time >= self.started);
        let has_retried = self.scale_ups.iter().any(|scale_up| scale_up.count > 1);

        if node.error().is_none() {
            if let Some(stuck) = self.remediated(node) {
                return Some(stuck);
            }
            if warning.is_none()
                && let Some(stuck) = reset::repeatedly(group, &self.scale_ups)
            {
                return Some(stuck);
            }
        }
        if self.delay(node) > SAME_ATTEMPT
            && let Some(stuck) = self.earlier_machine()
        {
            return Some(stuck);
        }
        let is_retry = has_retried || warning.is_some() || self.was_remediated();
        let what = if is_retry && self.delay(node) > SAME_ATTEMPT {
            format!("{name} has brought it no node in {length}, and is trying again")
        } else if self.observed.age(self.started) >= group.provision_time {
            let allowed = lasting(group.provision_time);
            format!("{name} has brought it no node in {length}, and is allowed {allowed}")
        } else {
            return None;
        };
        let stuck = overdue::at_stage(group, node, what);
        Some(with_warning(with_progress(stuck, node), warning))
    }

    /// Returns how long after the start of the wait this node's Machine was made.
    fn delay(&self, node: &UpcomingNode) -> SignedDuration {
        let made = match &node.member {
            Some(member) if member.state == MemberState::Deleting => member.since,
            Some(member) if member.machine.is_some() => member.created(),
            // A replica that has no Machine now was last asked for then.
            _ => self.scale_ups.iter().map(|scale_up| scale_up.last).max(),
        };
        made.map_or(SignedDuration::ZERO, |it| it.duration_since(self.started))
    }

    /// Without a scale-up, the pod may be pending because of the very Node that was replaced.
    fn was_remediated(&self) -> bool {
        let last = self.group.details.last_remediation;
        !self.scale_ups.is_empty()
            && last.is_some_and(|time| time.duration_since(self.started) > SAME_ATTEMPT)
    }

    fn remediated(&self, node: &UpcomingNode) -> Option<Stuck<'a>> {
        let group = self.group;
        let delay = self.delay(node);
        let check = group.surroundings.health_check.as_ref();
        let timeout = check.and_then(|check| check.startup_timeout);
        // An older Cluster API has no condition that dates a remediation.
        let may_have_remediated = group
            .details
            .last_remediation
            .is_none_or(|it| it > self.started);
        let has_timed_out = timeout.is_some_and(|timeout| {
            timeout < group.provision_time
                && may_have_remediated
                && delay >= timeout.saturating_mul(2)
        });
        if !(has_timed_out || self.was_remediated() && delay > SAME_ATTEMPT) {
            return None;
        }

        let title = check.map_or("A MachineHealthCheck", |check| &check.title);
        let what = format!(
            "{title} replaces the Machines of {} before they join",
            group.name()
        );
        let field = check.map_or("node startup timeout", |check| check.timeout_field);
        let remedy = format!(
            "nodecast cannot tell whether they are slow or broken. Raise its {field}, and if a \
             Machine still gets no Node, read the instance's boot log"
        );
        let mut detail = format!(
            "The pod has waited {}",
            lasting(self.observed.age(self.started))
        );
        if let Some(timeout) = timeout {
            detail += &format!(", and the check allows a Machine {}", lasting(timeout));
        }
        let object = check.map_or(group.name(), |check| &check.title);
        let cause = Cause::new(CauseCode::MachinesRemediated, what, remedy).on(object);
        Some(Stuck::in_group(cause, group).adding(detail))
    }

    /// Finds a Machine that was made during the wait, is still there, and has come to nothing.
    fn earlier_machine(&self) -> Option<Stuck<'a>> {
        let group = self.group;
        let mut overdue = group.upcoming.iter().filter(|node| node.is_overdue());
        if let Some(node) =
            overdue.find(|it| it.member.as_ref().is_some_and(|it| self.has_made(it)))
        {
            return Some(overdue::stuck(group, node));
        }
        let mut members = group.roster.out_of_order().iter();
        let member = members.find(|it| it.state == MemberState::NotReady && self.has_made(it))?;
        held_nodes::stuck(group, member)
    }

    fn has_made(&self, member: &Member) -> bool {
        let made = member.created();
        made.is_some_and(|time| self.started.duration_since(time) <= SAME_ATTEMPT)
    }
}

/// Says so if the node has an error, and the group's last attempt failed too, for whichever pod.
pub fn failing_again<'a>(
    observed: &ObservedCluster,
    group: &'a GroupView,
    node: &UpcomingNode,
) -> Option<Stuck<'a>> {
    let error = node.error()?;
    let made = node.member.as_ref()?.created();
    let warning = observed.workload_cluster.events.warnings.get(&group.key);
    let warning = warning.filter(|it| Some(it.time) > group.last_joined && Some(it.time) <= made);
    let mut overdue = group.upcoming.iter().filter(|other| other.is_overdue());
    let is_alike = overdue.any(|other| other.error().is_some_and(|it| it.words == error.words));
    // A stall that began with this very Machine is no earlier attempt.
    let stall = group.last_failure.as_ref().zip(made);
    let has_stalled =
        stall.is_some_and(|(it, made)| made.duration_since(it.time.0) >= NODE_DUE_AFTER);
    if warning.is_none() && !is_alike && !has_stalled {
        return None;
    }
    let what = format!(
        "{} of {} has an error, and the attempt before it failed",
        node.object,
        group.name()
    );
    Some(with_warning(overdue::at_stage(group, node, what), warning))
}

fn with_progress<'a>(mut stuck: Stuck<'a>, node: &UpcomingNode) -> Stuck<'a> {
    if let Some(age) = node.age {
        let lack = overdue::lack(node.stage);
        let sentence = format!("After {}, {} still {lack}", lasting(age), node.object);
        stuck.details.insert(0, sentence);
    }
    stuck
}

fn with_warning<'a>(stuck: Stuck<'a>, warning: Option<&AutoscalerEvent>) -> Stuck<'a> {
    let Some(AutoscalerEvent { message, .. }) = warning else {
        return stuck;
    };
    let sentence = format!(
        "Of an earlier attempt, the autoscaler said {}",
        quoted(message)
    );
    stuck.adding(sentence).quoting(message)
}
