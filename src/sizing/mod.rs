//! The decision: what to report about a group and what to write to it. May import `forecast`, `policy`, `resolve` and
//! below.
//!
//! It has no client, clock or async in it. `run`, `plan` and `explain` all call [`decide`].

mod audit;
mod autoscaler;
mod bounds;
mod capacity;
mod event;
mod fit;
mod inputs;
mod learning;
mod ownership;
mod patch;
mod pool;
mod references;
mod status;
#[cfg(test)]
mod tests;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::jiff::{SignedDuration, Timestamp};

pub use event::Event;
pub use fit::{NOT_CONSIDERED, obstacles, pod_spec};
pub use inputs::{Inputs, NodeReading, Referenced, WriteHistory};
pub use learning::learned_from;
pub use patch::AnnotationWrite;
pub use status::Verdict;

use self::capacity::Capacity;
use self::ownership::Ownership;
use crate::api::{Mode, SizingStatus, whole_seconds};
use crate::model::annotation::{Annotations, by_full_name};
use crate::model::managed::Fault;
use crate::model::{Code, ConditionType, Finding, GroupKind, Problem, Reason, Truth};
use crate::policy::{Effective, Subject};

/// Three undone writes within this time make a group contested, and a write that lasts as long ends that.
pub const CONTEST_WINDOW: SignedDuration = SignedDuration::from_mins(10);
const CONTEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

pub struct Decision {
    /// As it will be once the writes below are done.
    pub status: SizingStatus,
    pub annotations: Option<AnnotationWrite>,
    /// Only after the annotations.
    pub scale: Option<Scale>,
    pub mirror: Option<ConditionWrite>,
    /// The annotations that the autoscaler finds once the writes are done, whoever set them.
    pub after: Annotations,
    /// The same, if the mode were Apply.
    pub preview: Annotations,
    /// When time alone changes the decision.
    pub expires: Option<Timestamp>,
}

pub struct Scale {
    pub replicas: i64,
    pub bounds: (i64, i64),
}

pub enum ConditionWrite {
    Set(Box<Condition>),
    Withdraw,
}

pub fn decide(inputs: &Inputs, history: &WriteHistory, now: Timestamp) -> Decision {
    let group = &*inputs.group;
    let subject = Subject { key: &inputs.key.object, group, cluster: inputs.cluster.as_deref() };
    let policy = Effective::of(&subject, &inputs.policies);
    let mut findings = references::findings(inputs);

    let templates = references::templates(inputs);
    let learning = learning::state(inputs, templates.as_ref().ok(), &policy, now, &mut findings);
    let learned = learning.learned.as_ref().filter(|_| !learning.is_suspended);
    let capacity = Capacity::of(inputs, templates.as_ref().ok(), &policy, learned, &mut findings);

    // The Apply plan is made in every mode: it is the preview.
    let applying = Ownership::to_apply(inputs, &policy, &capacity, learning.learned.as_ref(), history);
    let removing = (policy.mode == Some(Mode::Remove)).then(|| Ownership::to_remove(inputs));
    let plan = removing.as_ref().unwrap_or(&applying);
    findings.extend(plan.withheld.clone());

    let refusal = refusal(inputs, &policy, &mut findings);
    let wanted = AnnotationWrite::of(group, plan).filter(|_| refusal.is_none());
    let contested = history.contested_write.max(inputs.previous.as_ref().and_then(|report| report.contested_write));
    let contested = contested.filter(|last| wanted.is_some() || now.duration_since(*last) < CONTEST_WINDOW);
    let held =
        contested.filter(|last| wanted.is_some() && now.duration_since(*last) < CONTEST_PAUSE).map(|_| contest());
    findings.extend(contested.map(|_| Finding { code: Code::Contested, message: contest().message }));
    let failure = history.write_failure.as_ref().map(|why| {
        Problem::new(
            Reason::WriteFailed,
            why,
            "nodecast retries; if this lasts, check its rights and the admission webhooks",
        )
    });

    let is_written = refusal.is_none() && held.is_none() && failure.is_none();
    let after = if is_written { plan.result(group) } else { group.values(|_| true) };
    findings.extend(audit::findings(inputs, &policy, &capacity, &applying, &after));
    if let (Ok(templates), GroupKind::Pool, Some(bounds)) =
        (&templates, inputs.key.kind, bounds::wanted(&policy, &after))
    {
        findings.extend(pool::findings(templates.infrastructure, bounds));
    }
    let last_node_shape = audit::last_node_shape(inputs, &capacity, &mut findings);
    findings.retain(|finding| {
        finding.code.failure().is_some() || !policy.ignored_findings.contains(<&str>::from(finding.code))
    });
    findings.sort();
    findings.dedup();

    let resolved = Verdict::of(templates.err().as_ref(), Reason::Resolved, "Every reference was found and read.");
    let applied = match refusal.as_ref().or(held.as_ref()).or(failure.as_ref()) {
        Some(problem) => Verdict::against(problem),
        None if removing.is_some() => Verdict::against(&removed()),
        None => Verdict::of(applying.shortfall.as_ref(), Reason::UpToDate, "The annotations are up to date."),
    };
    let ready = Verdict::readiness([&resolved, &capacity.verdict], failure.as_ref(), &findings);
    let mirror = status::mirror(inputs, policy.mode.filter(|_| refusal.is_none()), &ready, now);
    let verdicts = [
        (ConditionType::ReferencesResolved, resolved),
        (ConditionType::CapacityKnown, capacity.verdict),
        (ConditionType::Applied, applied),
        (ConditionType::Autoscalable, autoscaler::verdict(inputs, &policy, &after)),
        (ConditionType::Ready, ready),
    ];

    let preview = applying.result(group);
    let may_scale = refusal.is_none() && removing.is_none() && held.is_none();
    Decision {
        status: SizingStatus {
            cluster_name: group.cluster_name.to_string(),
            summary: status::summary(if removing.is_some() { &after } else { &preview }, &after, &findings),
            infrastructure: references::resolved(group.infrastructure.as_ref(), inputs.infrastructure.as_ref()),
            bootstrap: references::resolved(group.bootstrap.as_ref(), inputs.bootstrap.as_ref()),
            policies: policy.policies.iter().map(|policy| policy.title()).collect(),
            node: capacity.node,
            annotations: by_full_name(&applying.owned),
            findings: status::reported(&findings),
            learned: learning.learned,
            learning: learning.revisions,
            last_node_shape,
            contested_write_time: contested.map(whole_seconds),
            conditions: status::conditions(verdicts, inputs.previous.as_deref(), now),
            settings: policy.settings.clone(),
        },
        scale: bounds::scale(inputs, &policy, &applying).filter(|_| may_scale),
        expires: contested
            .and_then(|last| last.checked_add(if held.is_some() { CONTEST_PAUSE } else { CONTEST_WINDOW }).ok()),
        annotations: wanted.filter(|_| held.is_none()),
        mirror,
        after,
        preview,
    }
}

impl Decision {
    pub fn is_ready(&self) -> bool {
        self.status.condition(ConditionType::Ready.into()).is_some_and(|ready| ready.status.parse() == Ok(Truth::True))
    }
}

/// Why nothing at all may be written to the group.
fn refusal(inputs: &Inputs, policy: &Effective, findings: &mut Vec<Finding>) -> Option<Problem> {
    let group = &inputs.group;
    let mut errors: Vec<Finding> = policy
        .policies
        .iter()
        .filter_map(|policy| {
            Some(Finding { code: Code::InvalidPolicy, message: policy.defect.as_ref()?.of(policy.title()).message })
        })
        .collect();
    if group.record.as_ref().is_some_and(|record| record.fault == Some(Fault::TooNew)) {
        errors.push(Finding::new(
            Code::RecordTooNew,
            "nodecast.dev/managed was written by a later release",
            "Upgrade nodecast",
        ));
    }
    let blocked =
        errors.first().map(|finding| &finding.message).or(inputs.blind.as_ref().map(|problem| &problem.message));
    let blocked = blocked.or(group
        .defect
        .as_ref()
        .filter(|defect| defect.reason == Reason::Unreadable)
        .map(|defect| &defect.message));
    let blocked = blocked.map(|message| Problem { reason: Reason::Blocked, message: message.clone() });
    findings.append(&mut errors);

    let paused = |what: &str, remedy: &str| Some(Problem::new(Reason::Paused, what, remedy));
    match policy.mode {
        _ if blocked.is_some() => blocked,
        None => Some(Problem::new(
            Reason::NoPolicy,
            "No policy selects this group, so nothing is written",
            "To apply the forecast, create a ClusterSizingPolicy or a SizingPolicy with spec: {}",
        )),
        Some(Mode::Observe) => Some(Problem::new(
            Reason::ObserveOnly,
            format_args!(
                "{} says Observe, so nothing is written",
                policy.settings.get("mode").map_or("", |mode| &mode.policy)
            ),
            "To apply the forecast, set its mode to Apply",
        )),
        _ if group.is_deleting => paused("The group is being deleted", "Nothing needs doing"),
        _ if group.is_paused => {
            paused("The group is paused", "Writes resume when its cluster.x-k8s.io/paused annotation is removed")
        }
        _ if inputs.cluster.as_ref().is_some_and(|cluster| cluster.is_paused) => {
            paused("The group's Cluster is paused", "Writes resume when the Cluster's spec.paused is unset")
        }
        _ => None,
    }
}

fn contest() -> Problem {
    Problem::new(
        Reason::Contested,
        "Something keeps undoing nodecast's writes to this group, so nodecast now writes at most hourly",
        "Find the tool that replaces the whole object (kubectl get --show-managed-fields) and make it patch or apply instead",
    )
}

fn removed() -> Problem {
    Problem::new(
        Reason::Removed,
        "A policy says Remove, and nodecast has taken back what it wrote",
        "To write again, set the mode to Apply",
    )
}
