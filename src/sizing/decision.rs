//! What is to be written to a group now, if anything, and what stands in the way.

use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use super::capacity::Capacity;
use super::ownership::{Ownership, desired};
use super::refusal::{self, Refusal};
use super::{Condition, Inputs, Scale, WriteHistory, bounds, contest, hold, tenant_limits};

use crate::api::{LearnedNode, Mode};
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{Annotations, Key, by_full_name};
use crate::model::{Code, Finding, HeldWrite, Problem, Reason, json};

/// What the policies and the forecast ask of the group, whatever it has now.
pub struct Goal<'a> {
    pub policy: &'a EffectivePolicy,
    pub capacity: &'a Capacity,
    pub learned: Option<&'a LearnedNode>,
}

impl Goal<'_> {
    /// A write under a new digest is never a repeat. It is stored while the group is contested.
    fn digest(&self, inputs: &Inputs, ownership: &Ownership) -> String {
        let policy = self.policy;
        let mut parts = json!([
            policy.mode.map(|mode| mode.to_string()),
            by_full_name(&policy.annotations),
            policy.enforce.to_string(),
            policy.bounds_until.map(|time| time.as_second()),
            policy.adopt,
            self.capacity.annotations.as_ref().map(by_full_name),
            self.learned,
            inputs
                .previous
                .as_ref()
                .and_then(|report| report.retry.as_deref()),
        ]);
        if ownership.state.hold.is_some() {
            parts = json!([parts, ownership.owned.get(&Key::Min)]);
        }
        json::digest(&parts.to_string())
    }
}

/// What nodecast should own, where the group differs from that and may be changed now.
pub struct Pending {
    pub ownership: Ownership,
    /// The digest of the goal that it serves.
    pub goal: String,
}

pub struct Decision {
    /// What nodecast owns, or would in Apply mode.
    pub ownership: Ownership,
    /// The annotations that the autoscaler finds once what is pending is written, whoever set them.
    pub after: Annotations,
    /// The same, if the mode were Apply.
    pub preview: Annotations,
    pub pending: Option<Pending>,
    pub scale: Option<Scale>,
    /// Whether Apply mode would move the replicas into the bounds.
    pub would_scale: bool,
    pub is_writable: bool,
    pub applied: Condition,
    /// Why the group is not Ready, although its forecast may be sound.
    pub write_problem: Option<Problem>,
    pub held: Option<HeldWrite>,
    pub findings: Vec<Finding>,
}

impl Decision {
    pub fn of(inputs: &Inputs, goal: &Goal<'_>, history: &WriteHistory, now: Timestamp) -> Self {
        let group = &*inputs.group;
        let policy = goal.policy;
        let is_removing = policy.mode == Some(Mode::Remove);

        // What Apply would own is worked out in every mode: it is the preview.
        let mut applying = desired::when_applied(inputs, policy, goal.capacity, goal.learned);
        let scale = bounds::enforce(inputs, policy, &mut applying, history.owed_scale);
        hold::apply(inputs, &mut applying, now);
        let ownership = applying.clone();
        let preview = applying.result(group);
        let desired = if is_removing {
            desired::when_removed(inputs, policy, goal.capacity)
        } else {
            applying
        };

        let mut findings = Vec::from_iter(desired.withheld.clone());
        findings.extend(desired.findings.clone());
        let refusal = refusal::of(inputs, policy, &mut findings);
        let is_writable = refusal.is_none();
        let shortfall = desired.shortfall.clone();
        let due = match &refusal {
            None => Some(desired),
            Some(refusal) => despite(refusal, inputs, policy, now),
        };
        let due = due.filter(|desired| !desired.is_in_place(group));
        let due = due.map(|ownership| Pending {
            goal: goal.digest(inputs, &ownership),
            ownership,
        });
        let current = group.values(|_| true);
        let wanted = due
            .as_ref()
            .map_or_else(|| current.clone(), |due| due.ownership.result(group));

        let still_holds = |held: &HeldWrite| {
            due.as_ref().is_some_and(|due| due.goal == held.goal) && now < contest::pause_ends(held)
        };
        let held = history.held.clone().filter(still_holds);
        let contested = held.as_ref().map(|held| contest::problem(inputs, held));
        let failure = history.problem();
        let may_write = contested.is_none() && failure.is_none();
        let mut write_problem = failure.clone();
        if let Some(problem) = &contested {
            findings.push(problem.clone().with_code(Code::Contested));
            // If only the record is held back, the autoscaler has what it needs.
            if wanted != current {
                write_problem.get_or_insert_with(|| problem.clone());
            }
        }

        let blocked_by = refusal
            .map(|refusal| refusal.problem)
            .or(contested)
            .or(failure);
        let applied = match &blocked_by {
            Some(problem) => Condition::against(problem),
            None if is_removing => Condition::against(&removed()),
            None => Condition::of(
                shortfall.as_ref(),
                Reason::UpToDate,
                "The annotations are up to date.",
            ),
        };
        let after = if may_write { wanted } else { current };
        let pending = if may_write { due } else { None };
        let hold = pending.as_ref().map_or(group.hold(), |pending| {
            pending.ownership.state.hold.as_ref()
        });
        findings.extend(hold::finding(inputs, hold, &after, now));
        Self {
            after,
            pending,
            scale: if blocked_by.is_none() && !is_removing {
                scale
            } else {
                None
            },
            would_scale: scale.is_some(),
            ownership,
            preview,
            is_writable,
            applied,
            write_problem,
            held,
            findings,
        }
    }
}

/// The only writes that a refusal lets through: the administrator's limits, and seeing a hold through to its end.
fn despite(
    refusal: &Refusal,
    inputs: &Inputs,
    policy: &EffectivePolicy,
    now: Timestamp,
) -> Option<Ownership> {
    let lowered = if refusal.is_tenants_alone {
        tenant_limits::when_refused(inputs, policy)
    } else {
        None
    };
    if refusal.is_absolute || inputs.group.hold().is_none() {
        return lowered;
    }
    let mut ownership = lowered.unwrap_or_else(|| Ownership::current(&inputs.group));
    hold::apply(inputs, &mut ownership, now);
    Some(ownership)
}

fn removed() -> Problem {
    Problem::new(
        Reason::Removed,
        "A policy says Remove, and nodecast has taken back what it wrote",
        "To write again, set the mode to Apply",
    )
}
