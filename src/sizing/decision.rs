//! What is to be written to a group now, if anything, and what stands in the way.

use k8s_openapi::jiff::Timestamp;

use super::capacity::Capacity;
use super::contest::Contest;
use super::ownership::Ownership;
use super::{Inputs, Scale, Verdict, WriteHistory, bounds, contest, desired, refusal};
use crate::api::{LearnedNode, Mode};
use crate::model::annotation::Annotations;
use crate::model::{Code, Finding, Problem, Reason};
use crate::policy::Effective;

/// What the policies and the forecast ask of the group, whatever it has now.
pub struct Wish<'a> {
    pub policy: &'a Effective,
    pub capacity: &'a Capacity,
    pub learned: Option<&'a LearnedNode>,
}

pub struct Decision {
    /// The annotations that nodecast owns, or would in Apply mode.
    pub owned: Annotations,
    /// The annotations that the autoscaler finds once what is pending is written, whoever set them.
    pub after: Annotations,
    /// The same, if the mode were Apply.
    pub preview: Annotations,
    pub pending: Option<Ownership>,
    pub scale: Option<Scale>,
    /// Whether Apply mode would move the replicas into the bounds.
    pub would_scale: bool,
    pub is_writable: bool,
    pub applied: Verdict,
    /// Why the group is not Ready, although its forecast may be sound.
    pub write_problem: Option<Problem>,
    pub contest: Option<Contest>,
    pub findings: Vec<Finding>,
}

impl Decision {
    pub fn of(inputs: &Inputs, wish: &Wish<'_>, history: &WriteHistory, now: Timestamp) -> Self {
        let group = &*inputs.group;
        let policy = wish.policy;
        let is_removing = policy.mode == Some(Mode::Remove);

        // What Apply would own is worked out in every mode: it is the preview.
        let mut applying = desired::when_applied(inputs, policy, wish.capacity, wish.learned);
        let scale = bounds::enforce(inputs, policy, &mut applying, history.owed_scale);
        let owned = applying.owned.clone();
        let preview = applying.result(group);
        let desired = if is_removing { desired::when_removed(inputs) } else { applying };

        let mut findings = Vec::from_iter(desired.withheld.clone());
        let refusal = refusal::of(inputs, policy, &mut findings);
        let is_writable = refusal.is_none();
        let differs = is_writable && !desired.is_in_place(group);
        let scales = is_writable && !is_removing && scale.is_some();

        let contest = Contest::of(inputs, history, differs || scales, now);
        if contest.is_some() {
            findings.push(Finding { code: Code::Contested, message: contest::problem().message });
        }
        let held = contest.filter(|contest| contest.holds).map(|_| contest::problem());
        let write_problem = history.problem();
        let blocked_by = refusal.or(held).or(write_problem.clone());

        let may_write = blocked_by.is_none();
        let applied = match &blocked_by {
            Some(problem) => Verdict::against(problem),
            None if is_removing => Verdict::against(&removed()),
            None => Verdict::of(desired.shortfall.as_ref(), Reason::UpToDate, "The annotations are up to date."),
        };
        Self {
            after: if may_write { desired.result(group) } else { group.values(|_| true) },
            pending: (may_write && differs).then_some(desired),
            scale: if may_write && scales { scale } else { None },
            would_scale: scale.is_some(),
            owned,
            preview,
            is_writable,
            applied,
            write_problem,
            contest,
            findings,
        }
    }
}

fn removed() -> Problem {
    Problem::new(
        Reason::Removed,
        "A policy says Remove, and nodecast has taken back what it wrote",
        "To write again, set the mode to Apply",
    )
}
