//! Follows one pod to its node, link by link: the pod, the autoscaler, the group, its Machine and
//! the Node.

use k8s_openapi::jiff::SignedDuration;

use super::cause::{Cause, CauseCode, Verdict};
use super::fit::Fit;
use super::simulation::{Place, Placement, Simulation};
use super::{GroupView, differences, disagreement, overdue};
use crate::autoscaler::EventReason;
use crate::autoscaler::scale_up::{ObstacleCode, PendingPod, UpcomingNode};
use crate::autoscaler::scheduler::{Node, Pod};
use crate::commands::observed::ObservedCluster;
use crate::model::text::{lasting, quoted};

/// The autoscaler looks every ten seconds, and the scheduler tries every pod again within this.
pub const LONGEST_INACTION: SignedDuration = SignedDuration::from_mins(5);
/// A scheduler that runs has looked at a new pod within this time.
const SCHEDULED_WITHIN: SignedDuration = SignedDuration::from_mins(1);

pub enum Prospect<'a> {
    WouldWake(Vec<&'a GroupView>),
    /// This holds what the pod waits for, and in which group.
    Waiting(String, Option<&'a GroupView>),
    Stuck(Stuck<'a>),
}

pub struct Stuck<'a> {
    pub cause: Cause,
    pub group: Option<&'a GroupView>,
    /// The cause repeats these words of the scheduler, the autoscaler or an object.
    pub quote: Option<String>,
}

pub struct Chain<'s, 'a> {
    pub simulation: &'a Simulation<'a>,
    pub pending: &'s PendingPod<'a>,
    /// The nearest group comes first.
    pub fits: &'s [Fit<'a>],
    pub placement: &'s Placement,
}

impl<'a> Prospect<'a> {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::WouldWake(_) => Verdict::WouldWake,
            Self::Waiting(..) => Verdict::Waiting,
            Self::Stuck(_) => Verdict::Stuck,
        }
    }

    pub fn groups(&self) -> Vec<&'a GroupView> {
        match self {
            Self::WouldWake(groups) => groups.clone(),
            Self::Waiting(_, group) | Self::Stuck(Stuck { group, .. }) => Vec::from_iter(*group),
        }
    }
}

impl<'a> Stuck<'a> {
    fn before_any_group(cause: Cause) -> Self {
        Self {
            cause,
            group: None,
            quote: None,
        }
    }

    pub fn in_group(cause: Cause, group: &'a GroupView) -> Self {
        Self {
            cause,
            group: Some(group),
            quote: None,
        }
    }

    pub fn quoting(mut self, words: Option<&str>) -> Self {
        self.quote = words.map(str::to_owned);
        self
    }
}

impl<'a> Chain<'_, 'a> {
    pub fn follow(&self) -> Prospect<'a> {
        if let Some(cause) = self.ignored().or_else(|| self.blocked()) {
            return Prospect::Stuck(Stuck::before_any_group(cause));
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

    fn observed(&self) -> &'a ObservedCluster {
        self.simulation.observed
    }

    fn pod(&self) -> &'a Pod {
        self.pending.cycle.pod
    }

    fn pod_title(&self) -> String {
        format!("{} {}", self.pod().kind, self.pod().key())
    }

    /// Says why the autoscaler does not look at the pod at all.
    fn ignored(&self) -> Option<Cause> {
        if let Some(obstacle) = self.pending.ignored.first() {
            return Some(
                Cause::from_obstacle(CauseCode::PodIgnored, obstacle).on(self.pod_title()),
            );
        }
        let pod = self.pod();
        if pod.unschedulable.is_some() || self.observed().age(pod.created?) <= SCHEDULED_WITHIN {
            return None;
        }
        // No scheduler has seen a pod from a file, however old it says that it is.
        let mut stored = self.observed().workload().pending.iter();
        if !stored.any(|stored| std::ptr::eq(&**stored, pod)) {
            return None;
        }
        let what = "No scheduler has marked it unschedulable, and the autoscaler looks only at \
                    pods that are";
        let scheduler = pod.scheduler.as_deref().unwrap_or("kube-scheduler");
        let remedy = format!("Check that {scheduler} runs");
        Some(Cause::new(CauseCode::PodIgnored, what, remedy).on(self.pod_title()))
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
            let what = format!(
                "By the default filters it fits the existing Node {name}, so the autoscaler adds \
                 none. Yet the scheduler says {}",
                quoted(&refusal.message)
            );
            let remedy = "Mend what the scheduler names. If it has plugins of its own, the \
                          autoscaler does not know them";
            let cause = Cause::new(CauseCode::AutoscalerDisagrees, what, remedy)
                .on(format_args!("Node {name}"));
            return Prospect::Stuck(Stuck::before_any_group(cause).quoting(Some(&refusal.message)));
        }
        let what = format!("It fits the existing Node {name}, so no group needs to wake.");
        Prospect::Waiting(what, None)
    }

    fn on_upcoming(&self, group: &'a GroupView, upcoming: &UpcomingNode) -> Prospect<'a> {
        let upcoming = UpcomingNode {
            age: upcoming.age.or_else(|| self.age_of_scale_up()),
            ..upcoming.clone()
        };
        if upcoming.is_overdue() {
            return Prospect::Stuck(overdue::stuck(group, &upcoming));
        }
        if let Some(cause) = differences::cause(self.pending, group) {
            return Prospect::Stuck(Stuck::in_group(cause, group));
        }
        let mut what = format!(
            "A node of {} that it fits has been on its way",
            group.name()
        );
        if let Some(age) = upcoming.age {
            what += &format!(" for {}", lasting(age));
        }
        Prospect::Waiting(what + ".", Some(group))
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

    fn on_new_node(&self) -> Prospect<'a> {
        let mut sound = Vec::new();
        for fit in self.fits {
            if fit.wakes()
                && self.useless_nodes(fit.view).is_none()
                && disagreement::backoff(self.observed(), fit.view).is_none()
            {
                sound.push(fit.view);
            }
        }
        let Some(first) = sound.first() else {
            return Prospect::Stuck(self.without_a_group());
        };
        if let Some(overflow) = &self.placement.overflow {
            let code = match overflow.obstacle.code() {
                ObstacleCode::ClusterLimit => CauseCode::ClusterLimit,
                _ => CauseCode::NoGroupFits,
            };
            let cause = Cause::from_obstacle(code, &overflow.obstacle).on(&overflow.group);
            return Prospect::Stuck(Stuck::in_group(cause, first));
        }
        disagreement::hold_against_autoscaler(self.observed(), self.pod(), sound)
    }

    /// Says why the group's nodes are of no use, although the autoscaler expects the pod to fit.
    fn useless_nodes(&self, group: &'a GroupView) -> Option<Stuck<'a>> {
        if let Some(stalled) = group.upcoming.iter().find(|node| node.is_overdue())
            && let Some(node) = group.next_node()
            && self.pending.cycle.fits(node)
        {
            return Some(overdue::stuck(group, stalled));
        }
        let cause = differences::cause(self.pending, group)?;
        Some(Stuck::in_group(cause, group))
    }

    /// No group would grow, or none to any purpose. The most telling cause is looked for first.
    fn without_a_group(&self) -> Stuck<'a> {
        for fit in self.fits {
            if let Some(stuck) = self.useless_nodes(fit.view) {
                return stuck;
            }
        }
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
                && let Some(cause) = disagreement::backoff(self.observed(), fit.view)
            {
                return Stuck::in_group(cause, fit.view);
            }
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
