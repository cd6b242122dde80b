//! From the pod to its node, link by link: the pod, the autoscaler, the group, its Machine, and the Node.

use k8s_openapi::jiff::SignedDuration;

use super::cause::{Cause, CauseCode};
use super::fit::Fit;
use super::simulation::{Place, Placement, Simulation};
use super::{GroupView, differences};
use crate::autoscaler::scale_up::{ObstacleCode, PendingPod, Stage, UpcomingNode};
use crate::autoscaler::scheduler::{Node, Pod};
use crate::autoscaler::{AutoscalerEvent, EventReason, Flag};
use crate::commands::observed::ObservedCluster;
use crate::model::NODE_DUE_AFTER;
use crate::model::text::{first_few, lasting, quoted};

/// The autoscaler looks every ten seconds, and the scheduler tries every pod again within five minutes.
const LONGEST_INACTION: SignedDuration = SignedDuration::from_mins(5);

pub enum Prospect<'a> {
    WouldWake(Vec<&'a GroupView>),
    /// For what, and in which group.
    Waiting(String, Option<&'a GroupView>),
    Stuck(Cause, Option<&'a GroupView>),
}

pub struct Chain<'s, 'a> {
    pub simulation: &'a Simulation<'a>,
    pub pending: &'s PendingPod<'a>,
    pub fits: &'s [Fit<'a>],
    pub outcome: &'s Placement,
}

impl<'a> Chain<'_, 'a> {
    pub fn follow(&self) -> Prospect<'a> {
        let (observed, pod) = (self.observed(), self.pod());
        if let Some(cause) = self.ignored() {
            return Prospect::Stuck(cause, None);
        }
        // A pod that does not exist yet needs no autoscaler to reach a node that has room.
        let existing = if let Some(Place::Existing(id)) = self.outcome.place {
            Some(&self.simulation.state.node(id).node)
        } else {
            None
        };
        if let Some(blocker) = observed
            .blocker()
            .filter(|_| existing.is_none() || pod.unschedulable.is_some())
        {
            let cause = Cause {
                code: CauseCode::Blocker(blocker.code()),
                object: blocker.object().to_owned(),
                message: blocker.diagnostic.message(),
            };
            return Prospect::Stuck(cause, None);
        }
        if let Some(node) = existing {
            return self.on_existing(node);
        }
        if let Some(Place::Upcoming(group, position)) = self.outcome.place {
            let group = &self.simulation.groups[group];
            return self.on_upcoming(group, &group.upcoming[position]);
        }

        let waking = self
            .fits
            .iter()
            .filter(|fit| fit.wakes())
            .map(|fit| fit.view);
        let sound: Vec<_> = waking
            .filter(|group| self.fault_in(group).is_none() && self.backoff(group).is_none())
            .collect();
        if sound.is_empty() {
            return self.without_a_group();
        }
        match &self.outcome.overflow {
            Some((group, obstacle)) => {
                let code = if obstacle.kind == ObstacleCode::ClusterLimit {
                    CauseCode::ClusterLimit
                } else {
                    CauseCode::NoGroupFits
                };
                Prospect::Stuck(Cause::of_obstacle(code, group, obstacle), Some(sound[0]))
            }
            None => self.against_the_autoscaler(sound),
        }
    }

    fn observed(&self) -> &'a ObservedCluster {
        self.simulation.observed
    }

    fn pod(&self) -> &'a Pod {
        self.pending.cycle.pod
    }

    fn title(&self) -> String {
        format!("{} {}", self.pod().kind, self.pod().key())
    }

    fn event(&self) -> Option<&'a AutoscalerEvent> {
        self.observed()
            .workload_cluster
            .event_on(self.pod())
            .filter(|_| self.pod().unschedulable.is_some())
    }

    /// For how long the scheduler has refused the pod.
    fn pending_for(&self) -> Option<SignedDuration> {
        Some(
            self.observed()
                .now
                .duration_since(self.pod().unschedulable.as_ref()?.since?),
        )
    }

    fn ignored(&self) -> Option<Cause> {
        if let Some(obstacle) = self.pending.ignored.first() {
            return Some(Cause::of_obstacle(
                CauseCode::PodIgnored,
                self.title(),
                obstacle,
            ));
        }
        let pod = self.pod();
        let is_in_cluster = || {
            self.observed()
                .workload_cluster
                .workload
                .pending
                .iter()
                .any(|stored| std::ptr::eq(&**stored, pod))
        };
        let age = pod
            .created
            .map(|created| self.observed().now.duration_since(created))?;
        (pod.unschedulable.is_none() && age > SignedDuration::from_mins(1) && is_in_cluster()).then(|| {
            let what = "No scheduler has marked it unschedulable, and the autoscaler looks only at pods that are";
            let remedy = format!("Check that {} runs", pod.scheduler.as_deref().unwrap_or("kube-scheduler"));
            Cause::new(CauseCode::PodIgnored, self.title(), what, remedy)
        })
    }

    fn on_existing(&self, node: &Node) -> Prospect<'a> {
        let refused_for = self
            .pending_for()
            .map(|time| time.min(node.ready_for(self.observed().now)));
        let Some(refusal) = self
            .pod()
            .unschedulable
            .as_ref()
            .filter(|_| refused_for > Some(LONGEST_INACTION))
        else {
            return Prospect::Waiting(
                format!(
                    "It fits the existing Node {}, so no group needs to wake.",
                    node.name
                ),
                None,
            );
        };
        let what = format!(
            "By the default filters it fits the existing Node {}, so the autoscaler adds none. Yet the scheduler says {}",
            node.name,
            quoted(&refusal.message)
        );
        let remedy = "Mend what the scheduler names. If it has plugins of its own, the autoscaler does not know them";
        Prospect::Stuck(
            Cause::new(
                CauseCode::AutoscalerDisagrees,
                format_args!("Node {}", node.name),
                what,
                remedy,
            ),
            None,
        )
    }

    fn on_upcoming(&self, group: &'a GroupView, upcoming: &UpcomingNode) -> Prospect<'a> {
        // Replicas that nothing has reacted to are as old as the scale-up, or at most as old as the pod's wait.
        let triggered = self
            .event()
            .filter(|event| event.reason == EventReason::TriggeredScaleUp)
            .map(|event| self.observed().now.duration_since(event.time));
        let upcoming = UpcomingNode {
            age: upcoming.age.or(triggered).or(self.pending_for()),
            ..upcoming.clone()
        };
        if upcoming.is_overdue() {
            return Prospect::Stuck(overdue(group, &upcoming), Some(group));
        }
        if let Some(cause) = differences::cause(self.pending, group) {
            return Prospect::Stuck(cause, Some(group));
        }
        let age = upcoming
            .age
            .map(|age| format!(" for {}", lasting(age)))
            .unwrap_or_default();
        Prospect::Waiting(
            format!(
                "A node of {} that it fits has been on its way{age}.",
                group.current.name
            ),
            Some(group),
        )
    }

    /// Why the nodes that the group makes are of no use, although the autoscaler expects the pod to fit them.
    fn fault_in(&self, group: &GroupView) -> Option<Cause> {
        let is_meant = || {
            group
                .next_node()
                .is_some_and(|node| self.pending.cycle.fits(node))
        };
        let stalled = group
            .upcoming
            .iter()
            .find(|upcoming| upcoming.is_overdue())
            .filter(|_| is_meant());
        stalled
            .map(|upcoming| overdue(group, upcoming))
            .or_else(|| differences::cause(self.pending, group))
    }

    fn backoff(&self, group: &GroupView) -> Option<Cause> {
        let (status, name) = (
            self.observed().status.as_ref()?.group(&group.key)?,
            &group.current.name,
        );
        let (what, remedy) = match &status.backoff {
            Some(error) => (
                format!(
                    "The autoscaler is leaving {name} alone after a scale-up that failed: {}",
                    quoted(error)
                ),
                format!(
                    "{}. It tries again within 30 minutes, or at once if you restart it",
                    self.last_failure(group)
                ),
            ),
            None if status.is_unhealthy => (
                format!(
                    "The autoscaler is leaving {name} alone, since too many of its nodes are not ready"
                ),
                "Repair or delete those nodes".into(),
            ),
            None => return None,
        };
        Some(Cause::new(CauseCode::Backoff, name, what, remedy))
    }

    fn last_failure(&self, group: &GroupView) -> String {
        let inputs = self
            .observed()
            .groups
            .iter()
            .map(|(inputs, _)| inputs)
            .find(|inputs| inputs.key == group.key);
        match inputs.and_then(|inputs| inputs.previous.as_ref()?.scale_up_failure.as_ref()) {
            Some(failure) => format!(
                "Mend what the group said at {}: {}",
                failure.time.0, failure.message
            ),
            None => format!(
                "Find the cause in kubectl events -n {} --for {}/{}",
                group.key.object.namespace,
                group.key.kind.name().to_lowercase(),
                group.key.object.name
            ),
        }
    }

    /// No group would grow, or none to any purpose.
    fn without_a_group(&self) -> Prospect<'a> {
        let stuck = |cause: Option<Cause>, fit: &Fit<'a>| {
            cause.map(|cause| Prospect::Stuck(cause, Some(fit.view)))
        };
        let at_limit = |fit: &Fit<'a>| {
            let limit = fit.obstacles.first().filter(|_| {
                fit.obstacles
                    .iter()
                    .all(|it| it.kind == ObstacleCode::ClusterLimit)
            });
            stuck(
                limit.map(|limit| {
                    Cause::of_obstacle(
                        CauseCode::ClusterLimit,
                        self.observed().config.title(),
                        limit,
                    )
                }),
                fit,
            )
        };
        let fits = || self.fits.iter();
        let found = fits()
            .find_map(|fit| stuck(self.fault_in(fit.view), fit))
            .or_else(|| fits().find_map(at_limit));
        found
            .or_else(|| {
                fits()
                    .filter(|fit| fit.wakes())
                    .find_map(|fit| stuck(self.backoff(fit.view), fit))
            })
            .unwrap_or_else(|| {
                let nearest = self
                    .fits
                    .first()
                    .and_then(|fit| Some((fit, fit.obstacles.first()?)));
                let cause = match nearest {
                    Some((fit, obstacle)) => {
                        Cause::of_obstacle(CauseCode::NoGroupFits, fit.group, obstacle)
                    }
                    None => Cause::new(
                        CauseCode::NoGroupFits,
                        self.title(),
                        "The Cluster has no node group",
                        "Add one",
                    ),
                };
                Prospect::Stuck(cause, nearest.map(|(fit, _)| fit.view))
            })
    }

    /// By the model, these groups would wake. What did the autoscaler do?
    fn against_the_autoscaler(&self, groups: Vec<&'a GroupView>) -> Prospect<'a> {
        let (observed, first) = (self.observed(), groups[0]);
        let names = first_few(
            &groups
                .iter()
                .map(|group| &group.current.name)
                .collect::<Vec<_>>(),
        );
        let age = |event: &AutoscalerEvent| observed.now.duration_since(event.time);
        let (code, what, remedy) = match self.event() {
            Some(event) if event.reason == EventReason::NotTriggerScaleUp => {
                let what = format!(
                    "By nodecast's model it would wake {names}, but {} ago the autoscaler said {}",
                    lasting(age(event)),
                    quoted(&event.message)
                );
                let (code, remedy) = self.read_refusal(&event.message, first);
                (code, what, remedy)
            }
            // Without the Machines, the autoscaler's word is the only sign of a node.
            Some(event) if age(event) < NODE_DUE_AFTER && !observed.are_machines_known => {
                return Prospect::Waiting(
                    format!(
                        "The autoscaler asked for a node {} ago.",
                        lasting(age(event))
                    ),
                    Some(first),
                );
            }
            Some(event) if age(event) > LONGEST_INACTION => {
                let what = format!(
                    "{} ago the autoscaler said {}, yet no node is on its way",
                    lasting(age(event)),
                    quoted(&event.message)
                );
                (
                    CauseCode::AutoscalerDisagrees,
                    what,
                    "Check that nothing, such as a manifest in Git, puts the replicas back".into(),
                )
            }
            None if self.pending_for() > Some(LONGEST_INACTION) => {
                let what = format!(
                    "By nodecast's model it would wake {names}, but no node has been asked for in {}",
                    lasting(self.pending_for().unwrap_or_default())
                );
                (
                    CauseCode::AutoscalerDisagrees,
                    what,
                    self.reason_for_silence(first),
                )
            }
            _ => return Prospect::WouldWake(groups),
        };
        Prospect::Stuck(
            Cause::new(code, observed.config.title(), what, remedy),
            Some(first),
        )
    }

    fn read_refusal(&self, words: &str, group: &GroupView) -> (CauseCode, String) {
        let (observed, name) = (self.observed(), &group.current.name);
        // The flags of an autoscaler in sight have been judged already, so only a quota is left.
        let is_quota = words.contains("exceeded quota");
        let is_limit = words.contains("max total nodes") || words.contains("max cluster");
        if is_quota || is_limit && observed.config.deployment.is_none() {
            let mut remedy = format!(
                "Raise its {}, {} or {}",
                Flag::MaxNodesTotal,
                Flag::CoresTotal,
                Flag::MemoryTotal
            );
            if is_quota {
                remedy += ", or the CapacityQuota that it names";
            }
            return (CauseCode::ClusterLimit, remedy);
        }
        if observed.status.is_none() && words.contains("backoff") {
            return (CauseCode::Backoff, self.last_failure(group));
        }
        let remedy = match self.unlisted(group) {
            Some(remedy) => remedy,
            None if group.current.replicas == 0 => format!(
                "It may remember the last real node of {name}, in place of the annotations. Restart it, and shorten its \
                 {}. If that node was faulty, the next may be too",
                Flag::NodeInfoCacheExpireTime
            ),
            None => format!("Compare the nodes of {name} with what it names"),
        };
        (CauseCode::AutoscalerDisagrees, remedy)
    }

    fn unlisted(&self, group: &GroupView) -> Option<String> {
        self.observed()
            .status
            .as_ref()
            .filter(|status| status.is_healthy.is_some() && status.group(&group.key).is_none())
            .map(|_| {
                format!(
                    "Its status does not list {}, so check its {} and the group's annotations",
                    group.current.name,
                    Flag::NodeGroupAutoDiscovery
                )
            })
    }

    fn reason_for_silence(&self, group: &GroupView) -> String {
        if let Some(remedy) = self.unlisted(group) {
            return remedy;
        }
        let observed = self.observed();
        let has_status = observed.status.is_some();
        let Some(own) = observed.autoscaler.own() else {
            return if has_status {
                format!(
                    "Look for the pod in the autoscaler's log, with {}=4",
                    Flag::Verbosity
                )
            } else {
                "nodecast sees neither an autoscaler's Deployment nor its status, so check that \
                 one runs for this Cluster"
                    .into()
            };
        };
        let title = own.title();
        if own.config.status_config_map().is_none() {
            return format!(
                "{title} has {}=false, so no status shows whether it has hung. Look for the pod in \
                 its log, and restart it if that has stopped: {}",
                Flag::WriteStatusConfigmap,
                own.logs_command()
            );
        }
        if !has_status && !own.config.flags.has_kubeconfig && own.home.is_none() {
            return format!(
                "{title} has no {}, so it watches the pods of the cluster that it runs in. Check \
                 that this is the right one",
                Flag::Kubeconfig
            );
        }
        format!(
            "Look for the pod in the log of {title}, with {}=4",
            Flag::Verbosity
        )
    }
}

fn overdue(
    group: &GroupView,
    UpcomingNode {
        stage,
        object,
        age,
        says,
        ..
    }: &UpcomingNode,
) -> Cause {
    let (name, age) = (&group.current.name, lasting(age.unwrap_or_default()));
    let of_provider = "Mend what the provider names, such as a quota, an image or the cloud's capacity, or offer another zone or type in a second group";
    let (code, what, remedy) = match stage {
        Stage::Blocked => (
            CauseCode::NoMachine,
            format!("{object} of {name} makes no Machine"),
            group.current.obstacles.iter().find(|it| it.kind == ObstacleCode::ControlPlane).map_or("Mend what that names".into(), |it| format!("To mend that, {}", it.change())),
        ),
        Stage::NoMachine => (
            CauseCode::NoMachine,
            format!("{name} has wanted another Machine for {age}, and none was made"),
            "Check that Cluster API's manager runs, and that neither the group nor its Cluster is paused".into(),
        ),
        Stage::NotReady => (CauseCode::MachineNotReady, format!("{name} has lacked a ready replica for {age}"), of_provider.into()),
        Stage::NoInstance => (CauseCode::MachineNotReady, format!("{object} of {name} has had no instance for {age}"), of_provider.into()),
        Stage::NoNode => (
            CauseCode::NodeNeverJoined,
            format!("{object} of {name} has an instance, and after {age} no Node"),
            "Read the instance's boot and kubelet logs, and check that it reaches the API server and that the cloud controller sets the Node's provider ID".into(),
        ),
        Stage::NodeStarting => (
            CauseCode::NodeNeverJoined,
            format!("{object} of {name} has registered, and after {age} is not ready"),
            "See which of the node's DaemonSet pods, such as its network or device plugin, does not start".into(),
        ),
    };
    Cause::new(
        code,
        object,
        format_args!(
            "{what}{}",
            says.as_ref()
                .map(|says| format!(": {says}"))
                .unwrap_or_default()
        ),
        remedy,
    )
}
