//! The autoscaler's trial: it empties one node after another, and what it has moved stays where it was put.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::budgets::Budgets;
use super::drain::{DrainRules, loss};
use super::{GroupOptions, KeepCode, KeepReason, Remedy, Utilization};
use crate::autoscaler::Flag;
use crate::autoscaler::node_health::BEING_DELETED_TAINT;
use crate::autoscaler::scheduler::{
    ANNOTATION_PREFIX, ClusterState, CycleState, NodeId, Pod, Workload,
};
use crate::autoscaler::{Behaviour, ClusterLimits, Config};
use crate::model::annotation::Key;
use crate::model::resource;
use crate::model::text::{counted, first_few};

#[derive(Clone)]
pub struct ShrinkingGroup {
    pub name: String,
    pub replicas: i64,
    pub min: i64,
    pub options: GroupOptions,
    /// What keeps every node of it.
    pub reasons: Vec<KeepReason>,
    pub nodes: Vec<GroupNode>,
}

#[derive(Clone, Default)]
pub struct GroupNode {
    pub name: String,
    pub lacks_machine: bool,
    /// Its Machine is being deleted, and no longer counts among the replicas.
    pub is_leaving: bool,
    /// The autoscaler itself shows that it has found the node unneeded.
    pub is_known_unneeded: bool,
}

pub struct NodeOutcome {
    pub name: String,
    /// Its position among the groups.
    pub group: usize,
    pub is_leaving: bool,
    pub utilization: Utilization,
    pub is_underused: bool,
    pub wait: SignedDuration,
    /// None if it would be removed. The autoscaler's first comes first.
    pub reasons: Vec<KeepReason>,
    pub not_considered: BTreeSet<String>,
}

impl NodeOutcome {
    /// Of those that stay, the one that takes the fewest changes to free, with those changes.
    pub fn easiest<'f>(fates: impl Iterator<Item = &'f Self>) -> Option<(&'f Self, Vec<Remedy>)> {
        let staying = fates.filter(|fate| !fate.reasons.is_empty());
        staying
            .map(|fate| (fate, Remedy::fewest(&fate.reasons)))
            .min_by_key(|(fate, remedies)| (!fate.is_underused, remedies.len()))
    }
}

pub struct Planner<'a> {
    rules: DrainRules<'a>,
    groups: &'a [ShrinkingGroup],
    state: ClusterState<'a>,
    budgets: Budgets<'a>,
    limits: ClusterLimits,
    /// By group.
    replicas: Vec<i64>,
    /// Those that will stay come first, so that a pod is not moved twice.
    destinations: Vec<NodeId>,
}

struct Subject<'a> {
    id: NodeId,
    node: &'a GroupNode,
    fate: NodeOutcome,
}

impl<'a> Planner<'a> {
    pub fn new(
        workload: &'a Workload,
        settings: &'a Config,
        groups: &'a [ShrinkingGroup],
        now: Timestamp,
    ) -> Self {
        let mut limits = ClusterLimits::new(settings);
        workload.nodes.values().for_each(|node| limits.add(node, 1));
        Self {
            rules: DrainRules {
                workload,
                settings,
                now,
            },
            groups,
            state: ClusterState::new(
                workload,
                settings.flags.expendable_pods_priority_cutoff.value(),
            ),
            budgets: Budgets::new(workload),
            limits,
            replicas: groups.iter().map(|group| group.replicas).collect(),
            destinations: Vec::new(),
        }
    }

    /// Of every node that is in a group, in the order that they are tried.
    pub fn run(mut self) -> Vec<NodeOutcome> {
        self.place_pending_pods();
        let members = self
            .groups
            .iter()
            .enumerate()
            .flat_map(|(position, group)| group.nodes.iter().map(move |node| (position, node)));
        let mut subjects: Vec<_> = members
            .filter_map(|(position, node)| self.subject(position, node))
            .collect();
        let has_work = |subject: &Subject<'_>| {
            self.state
                .node(subject.id)
                .pods
                .iter()
                .any(|pod| !pod.is_daemon() && !pod.is_mirror)
        };
        subjects.sort_by_cached_key(|subject| {
            (
                has_work(subject),
                subject.fate.utilization.share.to_bits(),
                subject.id,
            )
        });

        let (leaving, mut staying): (Vec<_>, Vec<_>) = subjects
            .into_iter()
            .partition(|subject| subject.node.is_leaving);
        leaving.iter().for_each(|subject| self.remove(subject.id));
        let turns = staying
            .iter()
            .rev()
            .enumerate()
            .map(|(turn, subject)| (subject.id, (self.may_go(subject), turn)));
        let turns: HashMap<_, _> = turns.collect();
        let open = self.state.nodes().filter(|(_, info)| {
            info.node.taint(BEING_DELETED_TAINT).is_none() && !info.node.is_deleting
        });
        self.destinations = open.map(|(id, _)| id).collect();
        self.destinations.sort_by_key(|id| turns.get(id));

        // A removal can lift what kept an earlier node, as with anti-affinity. The last round removes none, and tries every
        // node, so that its reasons are those of the end.
        let (mut fates, mut tries_all) = (
            leaving
                .into_iter()
                .map(|subject| subject.fate)
                .collect::<Vec<_>>(),
            false,
        );
        loop {
            let before = staying.len();
            let gone = staying.extract_if(.., |subject| {
                (tries_all || self.may_go(subject)) && self.try_to_remove(subject)
            });
            fates.extend(gone.map(|subject| subject.fate));
            if tries_all && staying.len() == before {
                break;
            }
            tries_all = true;
        }
        self.allow_for_rivals(&mut staying);
        fates
            .into_iter()
            .chain(staying.into_iter().map(|subject| subject.fate))
            .collect()
    }

    fn place_pending_pods(&mut self) {
        let DrainRules {
            workload, settings, ..
        } = self.rules;
        let nodes: Vec<_> = self.state.nodes().map(|(id, _)| id).collect();
        let counts = |pod: &&Rc<Pod>| {
            pod.unschedulable.is_some()
                && pod.nominated_node.is_none()
                && pod.priority.unwrap_or(0)
                    >= settings.flags.expendable_pods_priority_cutoff.value()
        };
        for pod in workload.pending.iter().filter(counts) {
            self.state.place_among(pod, &nodes, |_| true);
        }
    }

    fn subject(&self, group: usize, node: &'a GroupNode) -> Option<Subject<'a>> {
        let (id, settings, options) = (
            self.state.find(&node.name)?,
            self.rules.settings,
            &self.groups[group].options,
        );
        let utilization = self.utilization(id, |_| true);
        let is_ready = settings.why_unready(&self.state.node(id).node).is_none();
        let fate = NodeOutcome {
            name: node.name.clone(),
            group,
            is_leaving: node.is_leaving,
            is_underused: node.is_known_unneeded
                || !utilization
                    .threshold(options)
                    .keeps(utilization.share, settings),
            utilization,
            wait: if is_ready {
                options.unneeded_time
            } else {
                options.unready_time
            },
            reasons: Vec::new(),
            not_considered: BTreeSet::new(),
        };
        Some(Subject { id, node, fate })
    }

    /// By the pods that it has of its own, and not those that the trial has moved there.
    fn utilization(&self, id: NodeId, counts: impl Fn(&Pod) -> bool) -> Utilization {
        let info = self.state.node(id);
        let own = info.pods.iter().map(|pod| &**pod).filter(|pod| {
            pod.node_name
                .as_ref()
                .is_none_or(|name| *name == info.node.name)
        });
        let pods: Vec<_> = own
            .filter(|pod| !self.rules.is_long_terminating(pod) && counts(pod))
            .collect();
        Utilization::calculate(
            &info.node,
            &pods,
            &self.rules.workload.devices,
            self.rules.settings,
        )
    }

    /// By what is quick to see.
    fn may_go(&self, Subject { id, node, fate }: &Subject<'_>) -> bool {
        let group = &self.groups[fate.group];
        let is_free = |pod: &Rc<Pod>| {
            node.is_known_unneeded || self.rules.judge(pod, &self.budgets).blocks.is_empty()
        };
        fate.is_underused
            && group.reasons.is_empty()
            && self.replicas[fate.group] > group.min
            && self.state.node(*id).pods.iter().all(is_free)
    }

    /// Notes every reason that it stays.
    fn try_to_remove(&mut self, subject: &mut Subject<'_>) -> bool {
        let Subject { id, node, fate } = subject;
        let (group, pods) = (&self.groups[fate.group], self.state.node(*id).pods.clone());
        let is_own = |pod: &Pod| pod.node_name.as_ref() == Some(&node.name);
        let (mut blocks, mut delays, mut moving) = (Vec::new(), Vec::new(), Vec::new());
        for pod in &pods {
            let verdict = self.rules.judge(pod, &self.budgets);
            if is_own(pod) {
                blocks.extend(verdict.blocks);
                delays.extend(verdict.delays);
            }
            moving.extend(verdict.must_move.then_some(pod));
        }

        // The largest are the hardest to place.
        moving.sort_by_key(|pod| {
            Reverse([resource::CPU, resource::MEMORY].map(|name| pod.requests.get(name).copied()))
        });
        let before = self.state.checkpoint();
        let homeless = self.move_away(*id, &moving, &mut fate.not_considered);
        let (at_min, at_min_later) = if group.replicas <= group.min {
            (self.at_min(fate.group), None)
        } else {
            (None, self.at_min(fate.group))
        };
        fate.reasons = group.reasons.iter().cloned().chain(at_min).collect();
        let own_reasons = self.of_node(*id);
        let has_objection = !fate.is_underused
            || !own_reasons.is_empty()
            || !blocks.is_empty()
            || !homeless.is_empty();
        let is_needed = has_objection && !node.is_known_unneeded;
        let late: Vec<_> = at_min_later
            .into_iter()
            .chain(self.at_floor(*id))
            .chain(delays)
            .chain(refused(node))
            .collect();
        if !is_needed && fate.reasons.is_empty() && late.is_empty() {
            moving
                .iter()
                .filter(|pod| is_own(pod))
                .for_each(|pod| self.budgets.spend_on(pod));
            self.replicas[fate.group] -= 1;
            self.remove(*id);
            return true;
        }

        self.state.revert(before);
        if is_needed {
            let busy = self.busy(*id, fate, &homeless);
            let placeless = homeless.iter().map(|pod| placeless(pod, is_own(pod)));
            fate.reasons.extend(
                own_reasons
                    .into_iter()
                    .chain(busy)
                    .chain(blocks)
                    .chain(placeless),
            );
        }
        fate.reasons.extend(late);
        false
    }

    fn remove(&mut self, id: NodeId) {
        self.limits.add(&self.state.node(id).node, -1);
        self.state.remove(id);
    }

    /// Returns the pods that find no place.
    fn move_away(
        &mut self,
        from: NodeId,
        pods: &[&Rc<Pod>],
        not_considered: &mut BTreeSet<String>,
    ) -> Vec<Rc<Pod>> {
        let node = self.state.node(from).node.clone();
        if self.rules.settings.has(Behaviour::KeepsEmptiedDomain) {
            self.state.empty(from)
        } else {
            self.state.remove(from)
        }
        let mut homeless = Vec::new();
        for pod in pods.iter().filter(|pod| pod.deleted.is_none()) {
            if !pod.volume_claims.is_empty() || !pod.resource_claims.is_empty() {
                let gaps = CycleState::new(pod, &self.state).not_considered();
                not_considered.extend(
                    gaps.into_iter()
                        .map(|gap| format!("for Pod {}, {gap}", pod.key())),
                );
            }
            if self
                .state
                .place_among(pod, &self.destinations, |info| {
                    !Rc::ptr_eq(&info.node, &node) && !info.node.is_cordoned
                })
                .is_none()
            {
                homeless.push(Rc::clone(pod));
            }
        }
        homeless
    }

    fn at_min(&self, position: usize) -> Option<KeepReason> {
        let (
            ShrinkingGroup {
                name,
                min,
                replicas: at_first,
                ..
            },
            replicas,
        ) = (&self.groups[position], self.replicas[position]);
        if replicas == 1 && *min == 0 && self.rules.settings.release.value().cannot_scale_to_zero()
        {
            let remedy = Remedy::Other("Upgrade the autoscaler to 1.33.1 or later.".into());
            return Some(KeepReason::about_node(
                KeepCode::NodeGroupMinSizeReached,
                "Autoscaler v1.33.0 never removes a group's last node",
                remedy,
            ));
        }
        let verb = if replicas == *at_first {
            "has"
        } else {
            "would by then have"
        };
        let what = format!(
            "{name} {verb} {}, and its min is {min}",
            counted(replicas, "replica")
        );
        let remedy = match replicas {
            ..=0 => Remedy::Other(format!(
                "See why Cluster API has not deleted the Machine of this node of {name}."
            )),
            _ => Remedy::AnnotateGroup {
                group: name.clone(),
                key: Key::Min,
                value: (replicas - 1).to_string(),
            },
        };
        (replicas <= *min)
            .then(|| KeepReason::about_node(KeepCode::NodeGroupMinSizeReached, what, remedy))
    }

    fn at_floor(&self, id: NodeId) -> Option<KeepReason> {
        let node = &self.state.node(id).node;
        let limit = self.limits.forbidding_one_less(node)?;
        let what = format!(
            "Without it the cluster would have {}, below {}",
            limit.with(node, -1),
            limit.flag
        );
        Some(KeepReason::about_node(
            KeepCode::MinimalResourceLimitExceeded,
            what,
            Remedy::Other(format!("Lower the first number of {}.", limit.flag)),
        ))
    }

    fn of_node(&self, id: NodeId) -> Vec<KeepReason> {
        let (node, settings, mut reasons) =
            (&self.state.node(id).node, self.rules.settings, Vec::new());
        if node
            .annotations
            .get(&format!("{ANNOTATION_PREFIX}scale-down-disabled"))
            .is_some_and(|value| value == "true")
        {
            let remedy = Remedy::AllowScaleDown {
                node: node.name.clone(),
            };
            reasons.push(KeepReason::about_node(
                KeepCode::ScaleDownDisabledAnnotation,
                "The Node is annotated scale-down-disabled=true",
                remedy,
            ));
        }
        if let Some(why) = settings
            .why_unready(node)
            .filter(|_| !settings.flags.scale_down_unready_enabled.value())
        {
            let what = format!(
                "It is not ready, since {why}, and the autoscaler is told to keep such nodes"
            );
            let remedy = Remedy::SetFlag {
                flag: Flag::ScaleDownUnreadyEnabled,
                value: "true".into(),
            };
            reasons.push(KeepReason::about_node(
                KeepCode::ScaleDownUnreadyDisabled,
                what,
                remedy,
            ));
        }
        reasons
    }

    /// The pods without a place must end anyway, and that may be enough.
    fn busy(&self, id: NodeId, fate: &NodeOutcome, homeless: &[Rc<Pod>]) -> Option<KeepReason> {
        let (group, settings, used) = (
            &self.groups[fate.group],
            self.rules.settings,
            &fate.utilization,
        );
        let threshold = Some(used.threshold(&group.options)).filter(|_| !fate.is_underused)?;
        let mut takers: Vec<_> = self
            .state
            .node(id)
            .pods
            .iter()
            .filter_map(|pod| Some((pod.requests.get(&used.measure)?, pod)))
            .collect();
        takers.sort_by_key(|(amount, _)| Reverse(**amount));
        let largest = takers
            .first()
            .map(|(amount, pod)| format!(". The largest request is {amount}, of {}", pod.key()))
            .unwrap_or_default();
        let what = format!(
            "Pods request {used}, against a threshold of {}%{largest}",
            (threshold.value * 1000.0).round() / 10.0
        );

        let rest = self.utilization(id, |pod| {
            !homeless.iter().any(|other| std::ptr::eq(&**other, pod))
        });
        let reason = KeepReason::about_node(
            KeepCode::NotUnderutilized,
            what,
            threshold.raise_for(rest.share, &group.name, settings),
        );
        Some(KeepReason {
            remedy: reason
                .remedy
                .filter(|_| threshold.keeps(rest.share, settings)),
            ..reason
        })
    }

    /// A wider budget is spent first on the earlier nodes that wait for nothing else.
    fn allow_for_rivals(&self, staying: &mut [Subject<'_>]) {
        let mut claimed = HashMap::new();
        for Subject { id, fate, .. } in staying {
            for reason in &mut fate.reasons {
                if let Some(Remedy::WidenBudget { budget, allowed }) = &mut reason.remedy {
                    *allowed += claimed.get(budget).unwrap_or(&0);
                }
            }
            // With the budget, it may go in place of a node that has taken its group to the min.
            let group = &self.groups[fate.group];
            let is_lifted = |reason: &KeepReason| {
                matches!(reason.remedy, Some(Remedy::WidenBudget { .. }))
                    || reason.code == KeepCode::NodeGroupMinSizeReached
                        && group.replicas > group.min
            };
            if fate.reasons.iter().all(is_lifted) {
                let covering = self
                    .state
                    .node(*id)
                    .pods
                    .iter()
                    .flat_map(|pod| self.budgets.covering(pod));
                covering.for_each(|budget| *claimed.entry(budget.key.clone()).or_insert(0) += 1);
            }
        }
    }
}

fn placeless(pod: &Pod, is_own: bool) -> KeepReason {
    let selects = match pod
        .node_selector
        .iter()
        .map(|(key, value)| format!("{key}={value}"))
        .collect::<Vec<_>>()
    {
        labels if labels.is_empty() => String::new(),
        labels => format!(". It selects {}", first_few(&labels)),
    };
    let what = format!(
        "{}fits no other node that would stay{selects}",
        if is_own {
            ""
        } else {
            "would be put here, and "
        }
    );
    KeepReason::about_pod(
        KeepCode::NoPlaceToMovePods,
        pod,
        what,
        Remedy::EndPod {
            pod: pod.key(),
            loses: loss(pod),
        },
    )
}

fn refused(node: &GroupNode) -> Option<KeepReason> {
    let remedy = || {
        Remedy::Other(
            "Turn on the provider's MachinePool Machines, or use a MachineDeployment.".into(),
        )
    };
    node.lacks_machine.then(|| {
        KeepReason::about_node(
            KeepCode::DeletionRefused,
            "It has no Machine, so the autoscaler fails to delete it",
            remedy(),
        )
    })
}
