//! The whole answer for one pod.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Serialize;

use super::cause::{Cause, CauseCode, Evidence, Verdict};
use super::chain::{Chain, Prospect};
use super::fit::Fit;
use super::simulation::{Place, Simulation};
use super::{GroupView, evidence};
use crate::autoscaler::scale_up::PendingPod;
use crate::autoscaler::scheduler::Pod;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer<'a> {
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub verdict: Verdict,
    pub cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub waiting_for: Option<String>,
    pub evidence: Vec<Evidence>,
    /// The groups that the autoscaler would grow for it, by the model.
    pub wakes: Vec<&'a str>,
    pub not_considered: Vec<String>,
    /// The nearest first.
    pub groups: Vec<Fit<'a>>,
    /// Those of `wakes` that the evidence has nothing against.
    #[serde(skip)]
    pub sound_groups: Vec<&'a str>,
}

impl<'a> Answer<'a> {
    pub fn new(simulation: &'a Simulation<'a>, pod: &'a Rc<Pod>) -> Self {
        let observed = simulation.observed;
        let pending = PendingPod::new(pod, &simulation.state, &observed.config, observed.now);
        let (fits, outcome) = (
            Fit::ranked(&pending, simulation.groups.iter()),
            simulation.outcome(pod),
        );
        let prospect = Chain {
            simulation,
            pending: &pending,
            fits: &fits,
            outcome: &outcome,
        }
        .follow();

        let needs_no_group =
            observed.blocker().is_some() || matches!(outcome.place, Some(Place::Existing(_)));
        let wakes = fits
            .iter()
            .filter(|fit| fit.wakes() && !needs_no_group)
            .map(|fit| fit.group)
            .collect();
        let (verdict, cause, waiting_for, groups) = match prospect {
            Prospect::WouldWake(groups) => (Verdict::WouldWake, None, None, groups),
            Prospect::Waiting(what, group) => {
                (Verdict::Waiting, None, Some(what), Vec::from_iter(group))
            }
            Prospect::Stuck(cause, group) => {
                (Verdict::Stuck, Some(cause), None, Vec::from_iter(group))
            }
        };
        // What could only turn a yes into a no does not bear on a no.
        let rests_on_a_fit = cause
            .as_ref()
            .is_none_or(|cause| cause.code == CauseCode::AutoscalerDisagrees);
        let not_considered = if rests_on_a_fit {
            caveats(&pending, &groups)
        } else {
            Vec::new()
        };
        Self {
            kind: &pod.kind,
            namespace: &pod.namespace,
            name: &pod.name,
            verdict,
            cause,
            waiting_for,
            evidence: evidence::gather(observed, pod, groups.first().copied()),
            wakes,
            not_considered,
            groups: fits,
            sound_groups: groups
                .iter()
                .map(|group| group.current.name.as_str())
                .collect(),
        }
    }

    pub fn is_unsure(&self) -> bool {
        self.wakes.is_empty() && self.groups.iter().any(Fit::is_unsure)
    }
}

/// One group of which nothing is in doubt is enough.
fn caveats(pending: &PendingPod<'_>, groups: &[&GroupView]) -> Vec<String> {
    let of_group = |group: &&GroupView| {
        let mut caveats: Vec<_> = group
            .next_node()
            .map(|node| pending.not_considered(node))
            .unwrap_or_default();
        if group.real.iter().any(|node| !pending.cycle.may_fit(node)) {
            caveats.push(format!(
                "which node of {} the autoscaler copies, since the pod would not fit all of them",
                group.current.name
            ));
        }
        [caveats, group.caveats.clone()].concat()
    };
    let all: Vec<_> = groups.iter().map(of_group).collect();
    if all.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    Vec::from_iter(all.into_iter().take(3).flatten().collect::<BTreeSet<_>>())
}
