//! Whatever an object says is not in order with it.
//!
//! The rules go by Kubernetes' conventions for conditions, and not by a list of known faults, so
//! that a fault which nobody foresaw still shows.

use std::collections::HashSet;
use std::fmt::{self, Display};

use k8s_openapi::api::core::v1::NodeCondition;
use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use super::json::Json;
use super::text::{joined, quoted};
use super::{conditions, managed};

const MAX_DESCRIBED: usize = 3;

/// A condition whose type ends so is in order while it is False, unless `GOOD_IF_TRUE` has it.
const BAD_IF_TRUE: [&str; 10] = [
    "ing",
    "Paused",
    "ScalingUp",
    "ScalingDown",
    "RollingOut",
    "Degraded",
    "Stalled",
    "Failed",
    "Failure",
    "Error",
];
/// A condition whose type ends so is in order only while it is True.
const GOOD_IF_TRUE: [&str; 7] = [
    "Ready",
    "Running",
    "Healthy",
    "Available",
    "Succeeded",
    "Created",
    "Allowed",
];
/// These conditions sum up others, or the objects below.
const SUMMARIES: [&str; 9] = [
    "Ready",
    "Available",
    "MachinesReady",
    "MachineSetReady",
    "ReplicasReady",
    "Resized",
    "ScalingUp",
    "ScalingDown",
    "RollingOut",
];
/// Every healthy Machine passes through these reasons, and those that begin with `Waiting`.
const ROUTINE_REASONS: [&str; 9] = [
    "NotReady",
    "NotAvailable",
    "ReadyUnknown",
    "InspectionFailed",
    "InstanceNotReady",
    "NodeProvisioning",
    "ScalingUp",
    "ScalingDown",
    "RollingOut",
];

#[derive(Clone, Debug, PartialEq)]
pub struct Symptom {
    /// This is the condition or field that has the words. It is empty for nodecast's own words.
    pub source: String,
    pub words: String,
    pub since: Option<Timestamp>,
    pub gravity: Gravity,
}

/// The most telling comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gravity {
    /// The object's controller has given it up.
    Terminal,
    Error,
    Unusual,
    /// The object waits for a step that has not failed.
    Waiting,
    /// It only repeats what other conditions or objects say.
    Summary,
}

impl Symptom {
    /// States something that nodecast sees itself, such as a taint.
    pub fn seen(clause: String) -> Self {
        Self {
            source: String::new(),
            words: clause,
            since: None,
            gravity: Gravity::Unusual,
        }
    }

    /// Reads an object of Cluster API or of a provider. The most telling symptom comes first.
    pub fn all_of(object: &Value) -> Vec<Self> {
        let mut all = Vec::from_iter(failure(object));
        let mut in_order = HashSet::new();
        for condition in conditions::all(object) {
            let name = condition.text("type");
            if is_in_order(condition) {
                in_order.insert(name);
            } else if !in_order.contains(name) {
                all.push(Self {
                    source: name.into(),
                    words: conditions::words(condition),
                    since: condition.time("lastTransitionTime"),
                    gravity: gravity(condition),
                });
            }
        }
        Self::rank(&mut all);
        all
    }

    /// A Node's conditions mostly name a problem, which it has while they are True.
    pub fn of_node(condition: &NodeCondition) -> Option<Self> {
        let name = &condition.type_;
        let is_true = condition.status == "True";
        let is_bad = if ends_with_any(name, &GOOD_IF_TRUE) {
            !is_true
        } else {
            is_true && name != "EtcdIsVoter"
        };
        if !is_bad {
            return None;
        }
        let mut words = format!("its condition {name} is {}", condition.status);
        if let Some(message) = &condition.message {
            words += &format!(": {}", quoted(message));
        }
        let since = condition.last_transition_time.as_ref().map(|time| time.0);
        Some(Self {
            since,
            ..Self::seen(words)
        })
    }

    /// Puts the most telling first, and drops those that repeat an earlier one's words.
    pub fn rank(symptoms: &mut Vec<Self>) {
        symptoms.sort_by_key(|it| (it.gravity, is_summary(&it.source)));
        let mut kept: Vec<Self> = Vec::new();
        for symptom in symptoms.drain(..) {
            if !kept.iter().any(|earlier| symptom.repeats(earlier)) {
                kept.push(symptom);
            }
        }
        *symptoms = kept;
    }

    /// Puts ranked symptoms into one clause: the first, and any more that are out of the ordinary.
    pub fn describe(symptoms: &[Self]) -> Option<String> {
        let (first, others) = symptoms.split_first()?;
        let telling = others.iter().filter(|it| it.gravity <= Gravity::Unusual);
        let described = std::iter::once(first).chain(telling).take(MAX_DESCRIBED);
        Some(joined(described, "; "))
    }

    pub fn is_error(&self) -> bool {
        self.gravity <= Gravity::Error
    }

    fn repeats(&self, earlier: &Self) -> bool {
        !earlier.words.is_empty() && self.words.contains(&earlier.words)
    }
}

impl Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.source.is_empty() {
            return f.write_str(&self.words);
        }
        write!(f, "{} says {}", self.source, quoted(&self.words))
    }
}

fn failure(object: &Value) -> Option<Symptom> {
    let mut stated = None;
    for field in ["failureReason", "failureMessage"] {
        for status in ["status.deprecated.v1beta1", "status"] {
            let words = object.at(status).text(field);
            if !words.is_empty() {
                stated = Some((field, words));
            }
        }
    }
    let phase = object.text("status.phase");
    let (source, words, gravity) = match stated {
        Some((field, words)) => (field, words, Gravity::Terminal),
        None if phase == "Failed" => ("phase", phase, Gravity::Terminal),
        None if phase == "Unknown" => ("phase", phase, Gravity::Unusual),
        None => return None,
    };
    Some(Symptom {
        source: source.into(),
        words: words.into(),
        since: None,
        gravity,
    })
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

fn is_summary(name: &str) -> bool {
    SUMMARIES.contains(&name) || name.starts_with("Worker")
}

fn is_in_order(condition: &Value) -> bool {
    let name = condition.text("type");
    // A Machine that is out of date works as well as any other.
    if name.ends_with("UpToDate") || name == managed::CONDITION {
        return true;
    }
    let is_true = condition["status"] == "True";
    if ends_with_any(name, &GOOD_IF_TRUE) {
        return is_true;
    }
    // A provider may end a step, such as `EKSControlPlaneCreating`, with False and the severity Info.
    let severity = condition.text("severity");
    if ends_with_any(name, &BAD_IF_TRUE) && matches!(severity, "" | "Info") {
        return !is_true;
    }
    // Of a condition whose sense is unknown, only words of its own show that it is a complaint.
    let is_complaint = !severity.is_empty() || !condition.text("message").is_empty();
    is_true || !is_complaint
}

fn gravity(condition: &Value) -> Gravity {
    let name = condition.text("type");
    let reason = condition.text("reason");
    let is_blocked = name == "ScalingUp" && condition.text("message").contains("blocked");
    if is_blocked || condition["severity"] == "Error" {
        return Gravity::Error;
    }
    if reason.starts_with("Waiting") || ROUTINE_REASONS.contains(&reason) {
        if is_summary(name) {
            return Gravity::Summary;
        }
        return Gravity::Waiting;
    }
    if reason.contains("Fail") || reason.contains("Error") {
        return Gravity::Error;
    }
    Gravity::Unusual
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::yaml;

    #[test]
    fn any_complaint_is_read_and_the_most_telling_leads() {
        let summary = "{type: Ready, status: 'False', reason: NotReady, message: '* Disk: full'}";
        let waiting =
            "{type: NodeHealthy, status: Unknown, reason: InspectionFailed, message: wait}";
        let failed = "{type: Disk, status: 'False', reason: AttachFailed, message: full}";
        for (status, expected) in [
            ("conditions: [{type: Ready, status: 'True'}]".into(), ""),
            (
                "conditions: [{type: Paused, status: 'False', message: a}]".into(),
                "",
            ),
            (
                "conditions: [{type: UpToDate, status: 'False', message: a}]".into(),
                "",
            ),
            (
                "conditions: [{type: Spare, status: 'False', reason: No}]".into(),
                "",
            ),
            (
                "conditions: [{type: Draining, status: 'True', reason: Budget}]".into(),
                r#"Draining says "Budget""#,
            ),
            ("conditions: [{type: VMRunning, status: 'True'}]".into(), ""),
            (
                "conditions: [{type: VMRunning, status: 'False', reason: Stopped}]".into(),
                r#"VMRunning says "Stopped""#,
            ),
            (
                "conditions: [{type: EKSControlPlaneCreating, status: 'False', reason: created, severity: Info}]".into(),
                "",
            ),
            (
                format!("conditions: [{summary}, {waiting}]"),
                r#"NodeHealthy says "wait""#,
            ),
            (
                format!("conditions: [{summary}, {waiting}, {failed}]"),
                r#"Disk says "full""#,
            ),
            (
                format!("failureReason: a, failureMessage: b, conditions: [{failed}]"),
                r#"failureMessage says "b"; Disk says "full""#,
            ),
            (
                format!(
                    "conditions: [{failed}], v1beta2: {{conditions: [{{type: Disk, status: 'True'}}]}}"
                ),
                "",
            ),
        ] {
            let symptoms = Symptom::all_of(&yaml(&format!("status: {{{status}}}")));
            let described = Symptom::describe(&symptoms).unwrap_or_default();
            assert_eq!(described, expected, "{status}");
        }
    }
}
