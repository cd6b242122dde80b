//! A typed account of one group. It holds no write: `plan` makes those, and `status` renders the account.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::capacity::Capacity;
use super::learning::{self, LearningState};
use super::ownership::Ownership;
use super::{
    Inputs, Scale, Verdict, WriteHistory, adoption, audit, autoscalable, bounds, desired, pool, references, refusal,
};
use crate::api::{Mode, Node};
use crate::model::annotation::Annotations;
use crate::model::{Code, Finding, GroupKind, Problem, Reason};
use crate::policy::{Effective, Subject};

/// Three undone writes within this time make a group contested, and a write that lasts as long ends that.
pub const CONTEST_WINDOW: SignedDuration = SignedDuration::from_mins(10);
const CONTEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

/// The group as it will be once what is pending has been written.
pub struct Assessment {
    pub policy: Effective,
    pub node: Option<Node>,
    /// The instance type that the node is forecast by.
    pub instance_type: Option<String>,
    pub learning: LearningState,
    pub resolved: Verdict,
    pub capacity: Verdict,
    pub applied: Verdict,
    pub autoscalable: Verdict,
    pub ready: Verdict,
    /// Worst first.
    pub findings: Vec<Finding>,
    /// The annotations that nodecast owns, or would in Apply mode.
    pub owned: Annotations,
    /// The annotations that the autoscaler finds, whoever set them.
    pub after: Annotations,
    /// The same, if the mode were Apply.
    pub preview: Annotations,
    /// What nodecast should own, where the group differs from that and may be changed now.
    pub pending: Option<Ownership>,
    pub scale: Option<Scale>,
    /// Whether a policy lets nodecast write to the group, and nothing forbids it.
    pub is_writable: bool,
    pub last_node_shape: Option<String>,
    /// While the group is contested, when it was last written to.
    pub contested_write: Option<Timestamp>,
    /// When time alone changes the assessment.
    pub expires: Option<Timestamp>,
}

pub fn assess(inputs: &Inputs, history: &WriteHistory, now: Timestamp) -> Assessment {
    let group = &*inputs.group;
    let subject = Subject { key: &inputs.key.object, group, cluster: inputs.cluster.as_deref() };
    let policy = Effective::of(&subject, &inputs.policies, now);
    let mut findings = [references::findings(inputs), policy.findings.clone()].concat();

    let templates = references::templates(inputs);
    let learning = learning::state(inputs, templates.as_ref().ok(), &policy, now, &mut findings);
    let learned = learning.learned.as_ref().filter(|_| !learning.is_suspended);
    let capacity = Capacity::of(inputs, templates.as_ref().ok(), &policy, learned, &mut findings);

    // What Apply would own is worked out in every mode: it is the preview.
    let mut applying = desired::when_applied(inputs, &policy, &capacity, learning.learned.as_ref());
    let scale = bounds::enforce(inputs, &policy, &mut applying, history.owed_scale);
    let is_removing = policy.mode == Some(Mode::Remove);
    let (owned, preview) = (applying.owned.clone(), applying.result(group));
    let desired = if is_removing { desired::when_removed(inputs) } else { applying };
    findings.extend(desired.withheld.clone());

    let refusal = refusal::of(inputs, &policy, &mut findings);
    let is_writable = refusal.is_none();
    let differs = is_writable && !desired.is_in_place(group);
    let scales = is_writable && !is_removing && scale.is_some();
    let contest = Contest::of(inputs, history, differs || scales, now);
    findings.extend(contest.map(|_| Finding { code: Code::Contested, message: contested().message }));
    let failure = history.problem();
    let hindrance =
        refusal.or_else(|| contest.filter(|contest| contest.holds).map(|_| contested())).or(failure.clone());

    let after = if hindrance.is_none() { desired.result(group) } else { group.values(|_| true) };
    findings.extend(audit::findings(inputs, &policy, &capacity, scale.is_some(), &after));
    if let (Ok(templates), GroupKind::Pool, Some(bounds)) =
        (&templates, inputs.key.kind, bounds::wanted(&policy, &after))
    {
        findings.extend(pool::findings(templates.infrastructure, bounds));
    }
    findings.extend(bounds::only_at_times(group, &policy).chain(bounds::removed(group, &after)));
    findings.extend(capacity.annotations.iter().flat_map(|forecast| adoption::findings(group, forecast)));
    let last_node_shape = audit::last_node_shape(inputs, &capacity, &mut findings);
    findings.retain(|finding| !policy.hides(finding.code));
    findings.extend(history.is_overlapped.then(overlap));
    findings.sort();
    findings.dedup();

    let resolved = Verdict::of(templates.err().as_ref(), Reason::Resolved, "Every reference was found and read.");
    let applied = match &hindrance {
        Some(problem) => Verdict::against(problem),
        None if is_removing => Verdict::against(&removed()),
        None => Verdict::of(desired.shortfall.as_ref(), Reason::UpToDate, "The annotations are up to date."),
    };
    Assessment {
        ready: Verdict::readiness([&resolved, &capacity.verdict], failure.as_ref(), &findings),
        autoscalable: autoscalable::verdict(inputs, &policy, &after),
        resolved,
        applied,
        capacity: capacity.verdict,
        node: capacity.node,
        instance_type: capacity.instance_type,
        pending: (differs && hindrance.is_none()).then_some(desired),
        scale: scale.filter(|_| scales && hindrance.is_none()),
        contested_write: contest.map(|contest| contest.last_write),
        expires: contest.and_then(Contest::ends),
        policy,
        learning,
        findings,
        owned,
        after,
        preview,
        is_writable,
        last_node_shape,
    }
}

/// It is kept in the status, so that it outlasts a restart.
#[derive(Clone, Copy)]
struct Contest {
    last_write: Timestamp,
    /// Whether a write has to wait.
    holds: bool,
}

impl Contest {
    fn of(inputs: &Inputs, history: &WriteHistory, is_write_due: bool, now: Timestamp) -> Option<Self> {
        let last_write =
            history.contested_write.max(inputs.previous.as_ref().and_then(|report| report.contested_write))?;
        let age = now.duration_since(last_write);
        match is_write_due {
            true if age < CONTEST_PAUSE => Some(Self { last_write, holds: true }),
            true if history.failure.is_some() => Some(Self { last_write, holds: false }),
            true => Some(Self { last_write: now, holds: false }),
            false => (age < CONTEST_WINDOW).then_some(Self { last_write, holds: false }),
        }
    }

    fn ends(self) -> Option<Timestamp> {
        self.last_write.checked_add(if self.holds { CONTEST_PAUSE } else { CONTEST_WINDOW }).ok()
    }
}

fn contested() -> Problem {
    Problem::new(
        Reason::Contested,
        "Something keeps undoing nodecast's writes to this group, so nodecast now writes at most hourly",
        "Find the tool that replaces the whole object (kubectl get --show-managed-fields) and make it patch or apply instead",
    )
}

fn overlap() -> Finding {
    Finding::new(
        Code::InstallsOverlap,
        "Another install of nodecast reports on this group too, and disagrees. Each now writes only when its own forecast changes",
        "Give each install its own namespaces or watchFilter, and then restart the one that keeps this group",
    )
}

fn removed() -> Problem {
    Problem::new(
        Reason::Removed,
        "A policy says Remove, and nodecast has taken back what it wrote",
        "To write again, set the mode to Apply",
    )
}
