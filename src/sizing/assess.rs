//! A typed account of one group. It holds no write: `plan` makes those, and `status` renders the account.

use k8s_openapi::jiff::Timestamp;

use super::capacity::Capacity;
use super::decision::{Decision, Goal, Pending};
use super::learning::{self, LearningState};
use super::ownership::{Ownership, adoption, drift, stale};
use super::traps::{self, Trap};
use super::{
    Condition, Inputs, Scale, WriteHistory, audit, autoscalable, bounds, hazards, hold, pool,
    references, stall,
};

use crate::api::{Mode, NodeForecast, ScaleUpFailure};
use crate::autoscaler::annotations::parse_bounds;
use crate::forecast::policy::EffectivePolicy;
use crate::model::annotation::{Annotations, Key};
use crate::model::{Code, Finding, HeldWrite, Reason};

/// The group as it will be once what is pending has been written.
pub struct Assessment {
    pub policy: EffectivePolicy,
    pub node: Option<NodeForecast>,
    /// Beside a learned node, the forecast without it.
    pub plain_node: Option<NodeForecast>,
    /// The instance type that the node is forecast by.
    pub instance_type: Option<String>,
    /// Whether someone's annotations promise GPUs that the instance type is known to lack.
    pub has_false_gpus: bool,
    pub learning: LearningState,
    pub resolved: Condition,
    pub capacity: Condition,
    pub applied: Condition,
    pub autoscalable: Condition,
    pub ready: Condition,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// What nodecast owns, or would in Apply mode.
    pub ownership: Ownership,
    /// The annotations that the autoscaler finds, whoever set them.
    pub after: Annotations,
    /// The same, if the mode were Apply.
    pub preview: Annotations,
    pub pending: Option<Pending>,
    pub scale: Option<Scale>,
    /// The min and max that the group has or would get, if the max is above 0.
    pub bounds: Option<(i64, i64)>,
    /// Whether a policy lets nodecast write to the group, and nothing forbids it.
    pub is_writable: bool,
    pub last_node_shape: Option<String>,
    pub last_scale_up_failure: Option<ScaleUpFailure>,
    /// When time alone would make the group count as stalled, or end a hold.
    pub next_change: Option<Timestamp>,
    /// While the group is contested.
    pub held: Option<HeldWrite>,
}

pub fn assess(inputs: &Inputs, history: &WriteHistory, now: Timestamp) -> Assessment {
    let group = &*inputs.group;
    let policy = EffectivePolicy::of(&inputs.policies, now);
    let mut findings = [references::findings(inputs), policy.findings.clone()].concat();

    let templates = references::templates(inputs);
    let learning = learning::state(inputs, templates.as_ref().ok(), &policy, now, &mut findings);
    let learned_in_use = if learning.is_suspended {
        None
    } else {
        learning.learned.as_ref()
    };
    let capacity = Capacity::of(
        inputs,
        templates.as_ref().ok(),
        &policy,
        learned_in_use,
        &mut findings,
    );
    let last_node_shape = audit::last_node_shape(inputs, &capacity, &mut findings);

    let goal = Goal {
        policy: &policy,
        capacity: &capacity,
        learned: learning.learned.as_ref(),
    };
    let decision = Decision::of(inputs, &goal, history, now);
    let after = decision.after;
    findings.extend(decision.findings);
    findings.extend(audit::findings(
        inputs,
        &policy,
        &capacity,
        decision.would_scale,
        &after,
    ));
    findings.extend(bounds::only_at_times(group, &policy));
    findings.extend(bounds::removed(group, &after));
    findings.extend(stale::finding(group, &policy, &decision.preview));
    findings.extend(adoption::findings(group, &capacity));
    let asked = match policy.mode {
        Some(Mode::Remove) => after.clone(),
        _ => bounds::as_asked(group, &policy, &decision.preview),
    };
    if let Some(bounds) = bounds::wanted(&policy, &asked) {
        findings.extend(pool::findings(inputs, bounds));
    }
    let traps = [
        traps::under(inputs, &capacity, &after),
        traps::under(inputs, &capacity, &asked),
    ]
    .concat();
    let bounds = bounds::expected(inputs, &policy, &after);
    if let Some((min, _)) = bounds {
        findings.extend(hazards::findings(inputs, &policy, min));
        if traps.contains(&Trap::DraCannotWake) {
            findings.push(hazards::dra_cannot_wake());
        }
    }
    findings.extend(stall::finding(inputs, now));
    // Whether they would be withheld is not known before the patch has run.
    findings.retain(|finding| {
        finding.code != Code::BoundsWithheld || capacity.verdict.reason != Reason::ExternalPatch
    });
    if decision.ownership.kept.contains(&Key::Disk) {
        findings.retain(|finding| finding.code != Code::DiskAssumed);
    }
    findings.retain(|finding| !policy.hides(finding.code));
    if history.is_overlapped {
        findings.push(overlap());
    }
    findings.sort();
    findings.dedup();

    let resolved = Condition::of(
        templates.err().as_ref(),
        Reason::Resolved,
        "Every reference was found and read.",
    );
    let needs_no_size = group.has_managed_replicas && bounds.is_none();
    let size = if needs_no_size && capacity.is_unsized() {
        Condition::of(None, Reason::Ready, "")
    } else {
        capacity.verdict.clone()
    };
    let mut ready = Condition::readiness(
        [&resolved, &size],
        decision.write_problem.as_ref(),
        &findings,
    );
    let autoscalable = autoscalable::verdict(inputs, &policy, &after, &traps);
    if ready.holds()
        && autoscalable.reason == Reason::NoCapacity
        && matches!(parse_bounds(&after), Ok((0, _)))
    {
        ready = autoscalable.clone();
    }
    if ready.holds() && !capacity.verdict.holds() {
        ready.message = "Something else scales the group, so it needs no size.".into();
    }
    Assessment {
        ready,
        autoscalable,
        resolved,
        applied: decision.applied,
        capacity: capacity.verdict,
        node: capacity.node,
        plain_node: capacity.plain,
        instance_type: capacity.instance_type,
        has_false_gpus: capacity.has_no_gpu && drift::promises_gpus(group),
        pending: decision.pending,
        scale: decision.scale,
        bounds,
        held: decision.held,
        last_scale_up_failure: stall::last_failure(inputs, now),
        next_change: [stall::due(inputs, now), hold::ends(inputs, now)]
            .into_iter()
            .flatten()
            .min(),
        ownership: decision.ownership,
        preview: decision.preview,
        is_writable: decision.is_writable,
        policy,
        learning,
        findings,
        after,
        last_node_shape,
    }
}

fn overlap() -> Finding {
    Finding::new(
        Code::InstallsOverlap,
        "Another install of nodecast reports on this group too, and disagrees. Each now writes this status only when it has something new to say",
        "Give each install its own namespaces or watchFilter, and then restart the one that keeps this group",
    )
}
