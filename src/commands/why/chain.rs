//! Follows one pod to its node, link by link: the pod, the autoscaler, the group, its Machine and
//! the Node.

use k8s_openapi::jiff::SignedDuration;

use super::cause::{Cause, CauseCode};
use super::fit::Fit;
use super::prospect::{Prospect, Stuck};
use super::simulation::{Place, Placement, Simulation};
use super::wait::{self, Wait};
use super::{GroupView, backoff, differences, held_nodes, overdue, reset, unknown_label};
use crate::autoscaler::scale_up::{ObstacleCode, PendingPod, Stage, UpcomingNode};
use crate::autoscaler::scheduler::{Node, Pod};
use crate::autoscaler::{EventReason, MemberState, ScaleUp};
use crate::commands::observed::ObservedCluster;
use crate::model::text::{lasting, quoted};

/// The autoscaler looks every ten seconds, and the scheduler tries every pod again within this.
pub const LONGEST_INACTION: SignedDuration = SignedDuration::from_mins(5);

pub struct Chain<'s, 'a> {
    pub simulation: &'a Simulation<'a>,
    pub pending: &'s PendingPod<'a>,
    /// The nearest group comes first.
    pub fits: &'s [Fit<'a>],
    pub placement: &'s Placement,
}

impl<'a> Chain<'_, 'a> {
    pub fn follow(&self) -> Prospect<'a> {
        if let Some(cause) = self.ignored() {
            return Prospect::Stuck(Stuck {
                details: Vec::from_iter(self.victims()),
                ..Stuck::before_any_group(cause)
            });
        }
        if let Some(cause) = self.blocked() {
            return Prospect::Stuck(Stuck {
                group: self.fits.first().map(|nearest| nearest.view),
                ..Stuck::before_any_group(cause)
            });
        }
        match self.placement.place {
            Some(Place::Existing(id)) => self.on_existing(&self.simulation.state.node(id).node),
            Some(Place::Upcoming { group, node }) => {
                let group = &self.simulation.groups[group];
                self.on_upcoming(group, &group.upcoming[node])
            }
            None => self.on_new_node(),
        }
    }

    pub(super) fn observed(&self) -> &'a ObservedCluster {
        self.simulation.observed
    }

    pub(super) fn pod(&self) -> &'a Pod {
        self.pending.cycle.pod
    }

    pub(super) fn pod_title(&self) -> String {
        format!("{} {}", self.pod().kind, self.pod().key())
    }

    fn blocked(&self) -> Option<Cause> {
        // A pod that does not exist yet needs no autoscaler to reach a node that has room.
        let has_node = matches!(self.placement.place, Some(Place::Existing(_)));
        if has_node && self.pod().unschedulable.is_none() {
            return None;
        }
        let blocker = self.observed().blocker()?;
        Some(
            blocker
                .diagnostic
                .clone()
                .with_code(CauseCode::Blocker(blocker.code())),
        )
    }

    fn on_existing(&self, node: &Node) -> Prospect<'a> {
        let name = &node.name;
        if let Some(refusal) = &self.pod().unschedulable
            && self.observed().pending_for(self.pod()) > Some(LONGEST_INACTION)
            && node.ready_for(self.observed().now) > LONGEST_INACTION
        {
            let what =
                format!("It fits the existing Node {name}, yet the scheduler does not place it");
            let remedy = "The autoscaler adds no node for such a pod. nodecast cannot tell whether \
                          the scheduler has rules of its own or has stopped, but its log would";
            let cause = Cause::new(CauseCode::AutoscalerDisagrees, what, remedy)
                .on(format_args!("Node {name}"));
            let detail = format!("The scheduler says {}", quoted(&refusal.message));
            let mut stuck = Stuck::before_any_group(cause).adding(detail);
            let mut groups = self.simulation.groups.iter();
            stuck.group = groups.find(|group| group.roster.with_node(name).is_some());
            return Prospect::Stuck(stuck.quoting(&refusal.message));
        }
        let what = format!("It fits the existing Node {name}, so no group needs to wake.");
        Prospect::Waiting(what, None)
    }

    fn on_upcoming(&self, group: &'a GroupView, upcoming: &UpcomingNode) -> Prospect<'a> {
        let mut upcoming = upcoming.clone();
        upcoming.age = upcoming.age.or_else(|| self.age_of_scale_up());
        if let Some(stuck) = self.does_not_come(group, &upcoming) {
            return Prospect::Stuck(stuck);
        }
        let mut what = String::new();
        // Which pod gets which node is chance, so an error of any of them bears on this pod.
        let mut nodes = std::iter::once(&upcoming).chain(&group.upcoming);
        if let Some(error) = nodes.find_map(UpcomingNode::error_sentence) {
            what = error + " ";
        }
        what += &format!(
            "A node of {} that it fits has been on its way",
            group.name()
        );
        if let Some(age) = upcoming.age {
            what += &format!(" for {}", lasting(age));
        }
        if let Some(allowed) = upcoming.allowed_time() {
            what += &format!(", and is overdue after {}", lasting(allowed));
        }
        Prospect::Waiting(what + ".", Some(group))
    }

    /// Says why a node that is on its way will not bring the pod relief.
    fn does_not_come(&self, group: &'a GroupView, node: &UpcomingNode) -> Option<Stuck<'a>> {
        // An instance that exists can still join a paused Cluster.
        if !matches!(
            node.stage,
            Stage::NoNode | Stage::NodeStarting | Stage::NodeLost
        ) && let Some(stuck) = paused(group)
        {
            return Some(stuck);
        }
        if node.is_overdue() {
            return Some(overdue::stuck(group, node));
        }
        if let Some(cause) = differences::cause(self.pending, group) {
            return Some(Stuck::in_group(cause, group));
        }
        Wait::find(self.observed(), self.pod(), group)
            .and_then(|wait| wait.stuck(node))
            .or_else(|| wait::failing_again(self.observed(), group, node))
    }

    /// Without an Event that dates it, a scale-up is taken to be as old as the pod's wait.
    fn age_of_scale_up(&self) -> Option<SignedDuration> {
        let observed = self.observed();
        match observed.decision_on(self.pod()) {
            Some(event) if event.reason == EventReason::TriggeredScaleUp => {
                Some(observed.age(event.time))
            }
            _ => observed.pending_for(self.pod()),
        }
    }

    /// Returns the group that the autoscaler last grew for the pod.
    pub(super) fn last_scaled_up(&self) -> Option<(&Fit<'a>, &'a ScaleUp)> {
        let scale_ups = self.observed().workload_cluster.scale_ups_for(self.pod());
        let last = scale_ups.max_by_key(|scale_up| scale_up.last)?;
        let fit = self.fits.iter().find(|fit| fit.view.key == last.group)?;
        Some((fit, last))
    }

    /// Says what has undone the autoscaler's last scale-up for the pod, or holds it up.
    fn thwarted(&self) -> Option<Stuck<'a>> {
        let (fit, scale_up) = self.last_scaled_up()?;
        let group = fit.view;
        if !self.pending.cycle.fits(group.next_node()?) {
            return None;
        }
        if group.current.replicas < scale_up.size {
            return reset::stuck(self.observed(), group, scale_up);
        }
        if group.last_joined >= Some(scale_up.last) {
            return None;
        }
        let members = group.roster.out_of_order().iter();
        members
            .filter(|member| member.state == MemberState::Deleting)
            .find_map(|member| held_nodes::stuck(group, member))
    }

    fn on_new_node(&self) -> Prospect<'a> {
        if let Some(stuck) = self.thwarted() {
            return Prospect::Stuck(stuck);
        }
        let mut sound = Vec::new();
        for fit in self.fits {
            if fit.wakes()
                && self.useless_nodes(fit.view).is_none()
                && backoff::by_status(self.observed(), fit.view).is_none()
            {
                sound.push(fit.view);
            }
        }
        let Some(first) = sound.first() else {
            return self.without_a_group();
        };
        if let Some(overflow) = &self.placement.overflow {
            let code = match overflow.obstacle.code() {
                ObstacleCode::ClusterLimit => CauseCode::ClusterLimit,
                _ => CauseCode::NoGroupFits,
            };
            let cause = Cause::from_obstacle(code, &overflow.obstacle).on(&overflow.group);
            return Prospect::Stuck(Stuck::in_group(cause, first));
        }
        self.hold_against_autoscaler(sound)
    }

    /// Says why the group's nodes are of no use, although the autoscaler expects the pod to fit.
    fn useless_nodes(&self, group: &'a GroupView) -> Option<Stuck<'a>> {
        // A Node that was lost says nothing of the next.
        let overdue = group
            .upcoming
            .iter()
            .rev()
            .take_while(|node| node.is_overdue());
        let stalled = overdue
            .filter(|node| node.stage != Stage::NodeLost)
            .max_by_key(|node| node.age);
        if (stalled.is_some() || group.surplus_deletion.is_some())
            && self.pending.cycle.fits(group.next_node()?)
        {
            return match stalled {
                Some(node) => self.does_not_come(group, node),
                None => held_nodes::stuck(group, group.surplus_deletion.as_ref()?),
            };
        }
        let cause = differences::cause(self.pending, group)?;
        Some(Stuck::in_group(cause, group))
    }

    /// No group would grow, or none to any purpose. The most telling cause is looked for first.
    fn without_a_group(&self) -> Prospect<'a> {
        for fit in self.fits {
            if let Some(stuck) = self.useless_nodes(fit.view) {
                return Prospect::Stuck(stuck);
            }
        }
        // No other remedy works while Cluster API leaves the group alone.
        for fit in self.fits {
            let mut codes = fit.obstacles.iter().map(|obstacle| obstacle.code());
            if codes.all(|code| matches!(code, ObstacleCode::Paused | ObstacleCode::Bounds))
                && let Some(stuck) = paused(fit.view)
            {
                return Prospect::Stuck(stuck);
            }
        }
        for fit in self.fits {
            if let Some(prospect) = held_nodes::prospect(self.pending, &self.simulation.state, fit)
            {
                return prospect;
            }
        }
        Prospect::Stuck(self.cannot_grow())
    }

    fn cannot_grow(&self) -> Stuck<'a> {
        for fit in self.fits {
            if let Some(limit) = fit.obstacles.first()
                && fit
                    .obstacles
                    .iter()
                    .all(|it| it.code() == ObstacleCode::ClusterLimit)
            {
                let cause = Cause::from_obstacle(CauseCode::ClusterLimit, limit);
                return Stuck::in_group(cause.on(self.observed().config.title()), fit.view);
            }
        }
        for fit in self.fits {
            if fit.wakes()
                && let Some(stuck) = backoff::by_status(self.observed(), fit.view)
            {
                return stuck;
            }
        }
        if let Some(stuck) = unknown_label::stuck(self.pending, self.fits) {
            return stuck;
        }
        if let Some(nearest) = self.fits.first()
            && let Some(obstacle) = nearest.obstacles.first()
        {
            let cause = Cause::from_obstacle(CauseCode::NoGroupFits, obstacle);
            return Stuck::in_group(cause.on(nearest.group), nearest.view);
        }
        let cause = Cause::new(
            CauseCode::NoGroupFits,
            "The Cluster has no node group",
            "Add one",
        );
        Stuck::before_any_group(cause.on(self.pod_title()))
    }
}

fn paused(group: &GroupView) -> Option<Stuck<'_>> {
    let mut obstacles = group.current.obstacles.iter();
    let pause = obstacles.find(|it| it.code() == ObstacleCode::Paused)?;
    let cause = Cause::from_obstacle(CauseCode::Paused, pause);
    Some(Stuck::in_group(
        cause.on(pause.diagnostic.subject.name()),
        group,
    ))
}
