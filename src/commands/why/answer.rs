//! The whole answer for each pod.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::slice;

use k8s_openapi::jiff::Timestamp;
use serde::Serialize;

use super::GroupView;
use super::cause::{Cause, CauseCode, Verdict};
use super::chain::Chain;
use super::evidence::{self, Evidence};
use super::fit::Fit;
use super::not_created::NotCreated;
use super::prospect::Prospect;
use super::simulation::{Place, Simulation};
use crate::autoscaler::Member;
use crate::autoscaler::scale_up::PendingPod;
use crate::autoscaler::scheduler::{Pod, WorkloadKind};
use crate::commands::observed::ObservedCluster;
use crate::model::text::plain;

const MAX_GROUPS_WITH_CAVEATS: usize = 3;
/// A thousand pods would otherwise each list a thousand Machines.
const MAX_MACHINES: usize = 20;

/// Works out one answer at a time, since those of a large cluster do not fit in memory together.
pub struct Answers<'a> {
    simulation: &'a Simulation<'a>,
    not_created: slice::Iter<'a, NotCreated>,
    pods: slice::Iter<'a, Rc<Pod>>,
    is_any_stuck: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer<'a> {
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub verdict: Verdict,
    /// It is false if the verdict rests on something that nodecast could not see.
    #[serde(rename = "certain")]
    pub is_certain: bool,
    pub cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_for: Option<String>,
    /// These are the worst Machines and Nodes of the group that would serve the pod.
    pub machines: &'a [Member],
    /// So many more of them are not in order.
    pub machines_left_out: usize,
    pub evidence: Vec<Evidence>,
    /// By the model, the autoscaler would grow these groups for the pod.
    pub wakes: Vec<&'a str>,
    pub not_considered: Vec<String>,
    /// The nearest comes first.
    pub groups: Vec<Fit<'a>>,
    /// The verdict is about these groups. For `WouldWake`, they are those of `wakes` that the
    /// evidence has nothing against.
    #[serde(skip)]
    pub concerned_groups: Vec<&'a str>,
    /// Ages are judged at this time.
    #[serde(skip)]
    pub now: Timestamp,
    /// Whether one of the Cluster's blockers stops the whole autoscaler.
    #[serde(skip)]
    pub is_blocked: bool,
    /// This is the cause in a line.
    #[serde(skip)]
    pub headline: String,
    /// The cause has these sentences between what is wrong and the remedy.
    #[serde(skip)]
    pub details: Vec<String>,
    /// The cause repeats these words of someone else's.
    #[serde(skip)]
    quotes: Vec<String>,
}

impl<'a> Answers<'a> {
    pub fn new(simulation: &'a Simulation<'a>) -> Self {
        Self {
            simulation,
            not_created: simulation.not_created.iter(),
            pods: simulation.asked.iter(),
            is_any_stuck: false,
        }
    }

    /// Whether no pod is stuck. Pods whose answers nobody has taken count too.
    pub fn passes(mut self) -> bool {
        !self.is_any_stuck && self.all(|answer| answer.verdict != Verdict::Stuck)
    }
}

impl<'a> Iterator for Answers<'a> {
    type Item = Answer<'a>;

    fn next(&mut self) -> Option<Answer<'a>> {
        let answer = match self.not_created.next() {
            Some(workload) => Answer::without_pod(workload, self.simulation.observed.now),
            None => Answer::new(self.simulation, self.pods.next()?),
        };
        self.is_any_stuck |= answer.verdict == Verdict::Stuck;
        Some(answer)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.not_created.len() + self.pods.len();
        (left, Some(left))
    }
}

impl<'a> Answer<'a> {
    fn new(simulation: &'a Simulation<'a>, pod: &'a Rc<Pod>) -> Self {
        let observed = simulation.observed;
        let pending = PendingPod::new(pod, &simulation.state, &observed.config, observed.now);
        let fits = Fit::ranked(&pending, &simulation.groups);
        let placement = simulation.placement(pod);
        let chain = Chain {
            simulation,
            pending: &pending,
            fits: &fits,
            placement: &placement,
        };
        let prospect = chain.follow();
        let groups = prospect.groups();

        let mut wakes = Vec::new();
        let has_node = matches!(placement.place, Some(Place::Existing(_)));
        if observed.blocker().is_none() && !has_node {
            wakes.extend(fits.iter().filter(|fit| fit.wakes()).map(|fit| fit.group));
        }
        let out_of_order = match groups.first() {
            Some(group) => group.roster.out_of_order(),
            None => &[],
        };
        let machines = &out_of_order[..out_of_order.len().min(MAX_MACHINES)];
        let mut answer = Self {
            kind: &pod.kind,
            namespace: &pod.namespace,
            name: &pod.name,
            verdict: prospect.verdict(),
            is_certain: true,
            cause: None,
            waiting_for: None,
            machines,
            machines_left_out: out_of_order.len() - machines.len(),
            evidence: evidence::gather(observed, pod, groups.first().copied()),
            wakes,
            not_considered: Vec::new(),
            groups: fits,
            concerned_groups: groups.iter().map(|group| group.name()).collect(),
            now: observed.now,
            is_blocked: observed.blocker().is_some(),
            headline: String::new(),
            details: Vec::new(),
            quotes: Vec::new(),
        };
        match prospect {
            Prospect::WouldWake(_) => {}
            Prospect::Waiting(what, _) => answer.waiting_for = Some(what),
            Prospect::Stuck(stuck) => {
                let mut cause = stuck.cause;
                answer.headline = match answer.groups.first() {
                    _ if let Some(headline) = &stuck.headline => plain(headline),
                    Some(nearest) if cause.code == CauseCode::NoGroupFits && !nearest.wakes() => {
                        plain(&nearest.miss_in_short())
                    }
                    _ => cause.sentence(),
                };
                for detail in &stuck.details {
                    cause.add_detail(detail);
                }
                answer.cause = Some(cause);
                answer.details = stuck.details;
                answer.quotes = stuck.quotes;
            }
        }
        // A caveat could only turn a yes into a no, so it does not bear on a no.
        let cause = answer.cause.as_ref();
        if cause.is_none_or(|cause| cause.code == CauseCode::AutoscalerDisagrees) {
            answer.not_considered = caveats(&pending, &groups);
            let gaps = observed.workload_cluster.gaps_in_scale_up(pod);
            answer.not_considered.extend(gaps.caveat());
        } else if cause.is_some_and(|cause| cause.code == CauseCode::NoGroupFits) {
            answer.not_considered.extend(unseen_nodes(observed));
        }
        let is_cause_certain = answer.cause.as_ref().is_none_or(Cause::is_certain);
        answer.is_certain =
            is_cause_certain && answer.not_considered.is_empty() && !answer.is_unsure();
        answer
    }

    fn without_pod(not_created: &'a NotCreated, now: Timestamp) -> Self {
        let NotCreated {
            workload,
            cause,
            detail,
        } = not_created;
        let mut whole = cause.clone();
        if let Some(whole) = &mut whole {
            whole.add_detail(detail);
        }
        Self {
            kind: workload.kind.into(),
            namespace: &workload.object.namespace,
            name: &workload.object.name,
            verdict: if cause.is_some() {
                Verdict::Stuck
            } else {
                Verdict::Waiting
            },
            is_certain: cause.as_ref().is_some_and(Cause::is_certain),
            cause: whole,
            waiting_for: cause.is_none().then(|| format!("{detail}.")),
            machines: &[],
            machines_left_out: 0,
            evidence: Vec::new(),
            wakes: Vec::new(),
            not_considered: Vec::new(),
            groups: Vec::new(),
            concerned_groups: Vec::new(),
            now,
            is_blocked: false,
            headline: cause.as_ref().map(Cause::sentence).unwrap_or_default(),
            details: vec![detail.clone()],
            quotes: Vec::new(),
        }
    }

    pub fn is_unsure(&self) -> bool {
        self.wakes.is_empty() && self.groups.iter().any(Fit::is_unsure)
    }

    /// Leaves out the evidence whose words have been quoted already.
    pub fn further_evidence(&self) -> Vec<&Evidence> {
        let mut quotes: BTreeSet<_> = self.quotes.iter().collect();
        let mut further = Vec::from_iter(&self.evidence);
        further.retain(|it| it.quote.as_ref().is_none_or(|quote| quotes.insert(quote)));
        further
    }

    /// Whether the cause has quoted what the Machine or its Node says.
    pub fn has_quoted(&self, member: &Member) -> bool {
        let first = member.symptoms.first();
        first.is_some_and(|symptom| self.quotes.contains(&symptom.words))
    }
}

/// The autoscaler copies a real node where a group has one, and that may turn a no into a yes.
fn unseen_nodes(observed: &ObservedCluster) -> Option<String> {
    let mut groups = observed.groups.iter();
    if groups.all(|(inputs, _)| inputs.group.replicas == Some(0)) {
        return None;
    }
    let cluster = &observed.workload_cluster;
    cluster.gaps_in_kind(WorkloadKind::Node).caveat()
}

/// There are none if any one of the groups is beyond doubt.
fn caveats(pending: &PendingPod<'_>, groups: &[&GroupView]) -> Vec<String> {
    let mut all = BTreeSet::new();
    for (position, group) in groups.iter().enumerate() {
        let own = caveats_of_group(pending, group);
        if own.is_empty() {
            return Vec::new();
        }
        if position < MAX_GROUPS_WITH_CAVEATS {
            all.extend(own);
        }
    }
    all.into_iter().collect()
}

fn caveats_of_group(pending: &PendingPod<'_>, group: &GroupView) -> Vec<String> {
    let mut caveats = group.caveats.clone();
    if let Some(node) = group.next_node() {
        caveats.extend(pending.not_considered(node));
    }
    if group.real.iter().any(|node| !pending.cycle.may_fit(node)) {
        caveats.push(format!(
            "which node of {} the autoscaler copies, since the pod would not fit all of them",
            group.name()
        ));
    }
    caveats
}
