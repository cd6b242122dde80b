//! What is kept of a `NodeGroupSizing`: enough to see that it is up to date, and what it remembers for nodecast.

use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::json::{self, Json};
use super::{Code, Finding, Group, GroupKey, NodeGroupKind, ObjectKey, Reason, label};
use crate::api::{LearnedNode, Quantity, ScaleUpFailure, TemplateRevisions};

/// On a `NodeGroupSizing`. A new value ends the pause of a contested group.
pub const RETRY_ANNOTATION: &str = "nodecast.dev/retry";

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::EnumIter,
)]
pub enum ConditionType {
    ReferencesResolved,
    CapacityKnown,
    Applied,
    Autoscalable,
    Ready,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::EnumString)]
pub enum ConditionStatus {
    True,
    False,
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredCondition {
    pub condition: ConditionType,
    pub status: ConditionStatus,
    pub reason: Option<Reason>,
    pub since: Timestamp,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredStatus {
    pub uid: Box<str>,
    pub generation: Option<i64>,
    pub is_deleting: bool,
    /// The group that its spec names, if that is not the one that its own name gives.
    other_subject: Option<Box<Option<GroupKey>>>,
    /// Of its owner and its Cluster label.
    frame: u64,
    status: u64,
    pub conditions: Box<[StoredCondition]>,
    pub findings: Box<[Code]>,
    pub last_node_shape: Option<Box<str>>,
    pub scale_up_failure: Option<Box<ScaleUpFailure>>,
    pub held: Option<Box<HeldWrite>>,
    /// The value of [`RETRY_ANNOTATION`], as a digest.
    pub retry: Option<Box<str>>,
    pub learning: Option<Box<StoredLearning>>,
}

/// Annotations that are not written, because they were undone too often.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldWrite {
    /// A digest of what the policies and the forecast asked for.
    pub goal: String,
    pub last_write: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredLearning {
    pub revisions: Option<TemplateRevisions>,
    pub learned: Option<LearnedNode>,
    pub failure: Option<Finding>,
    pub is_suspended: bool,
    /// How much more memory the plain forecast has than the learned node, as a share of the latter.
    pub memory_error: Option<f64>,
}

impl StoredStatus {
    pub fn read(object: &Value) -> Self {
        let status = &object["status"];
        let findings = || {
            let coded = |finding: &Value| {
                let code = finding.text("code").parse().ok()?;
                Some(Finding::from_message(code, finding.text("message")))
            };
            status.list("findings").iter().filter_map(coded)
        };
        let stored = |condition: &Value| {
            Some(StoredCondition {
                condition: condition.text("type").parse().ok()?,
                status: condition.text("status").parse().ok()?,
                reason: condition.text("reason").parse().ok(),
                since: condition.time("lastTransitionTime")?,
            })
        };
        let group = ObjectKey::new(
            object.text("metadata.namespace"),
            object.text("spec.groupName"),
        );
        let subject = NodeGroupKind::named(object.text("spec.groupKind")).map(|kind| GroupKey {
            kind,
            object: group,
        });
        let by_name = GroupKey::from_prefixed_name(
            object.text("metadata.namespace"),
            object.text("metadata.name"),
        );
        let owner = &object.at("metadata.ownerReferences")[0];
        Self {
            uid: object.text("metadata.uid").into(),
            generation: object.at("metadata.generation").as_i64(),
            is_deleting: object.has("metadata.deletionTimestamp"),
            other_subject: (subject != by_name).then(|| subject.into()),
            frame: json::fingerprint(&(
                owner.text("uid"),
                owner.group_version().1,
                object.at("metadata.labels")[label::CLUSTER_NAME].as_str(),
            )),
            status: json::fingerprint(status),
            conditions: status
                .list("conditions")
                .iter()
                .filter_map(stored)
                .collect(),
            findings: findings().map(|finding| finding.code).collect(),
            last_node_shape: status["lastNodeShape"].as_str().map(Into::into),
            scale_up_failure: Deserialize::deserialize(&status["lastScaleUpFailure"]).ok(),
            held: status.time("contestedWriteTime").map(|last_write| {
                HeldWrite {
                    goal: status.text("contestedWriteDigest").into(),
                    last_write,
                }
                .into()
            }),
            retry: object.at("metadata.annotations")[RETRY_ANNOTATION]
                .as_str()
                .map(|text| json::digest(text).into()),
            learning: (status.has("learning")
                || status.has("learned")
                || status.has("learningSuspended"))
            .then(|| {
                Box::new(StoredLearning {
                    revisions: TemplateRevisions::deserialize(&status["learning"]).ok(),
                    learned: LearnedNode::deserialize(&status["learned"]).ok(),
                    is_suspended: status["learningSuspended"] == true,
                    memory_error: memory_error(status),
                    failure: findings().find(|finding| finding.code.is_from_reading_nodes()),
                })
            }),
        }
    }

    /// The group that its spec names, given its own key.
    pub fn subject(&self, key: &ObjectKey) -> Option<GroupKey> {
        self.other_subject
            .as_deref()
            .cloned()
            .unwrap_or_else(|| GroupKey::from_prefixed_name(&key.namespace, &key.name))
    }

    pub fn belongs_to(&self, group: &Group, version: &str) -> bool {
        self.frame == json::fingerprint(&(&*group.uid, version, group.cluster_label()))
    }

    pub fn has_status(&self, status: &Value) -> bool {
        self.status == json::fingerprint(status)
    }

    pub fn condition(&self, condition: ConditionType) -> Option<&StoredCondition> {
        self.conditions
            .iter()
            .find(|stored| stored.condition == condition)
    }
}

fn memory_error(status: &Value) -> Option<f64> {
    let amount = |path| {
        Quantity::from_json(status.at(path))
            .ok()
            .filter(|amount| amount.is_positive())
    };
    Some(
        amount("plainForecast.memory")?.as_f64() / amount("learned.allocatable.memory")?.as_f64()
            - 1.0,
    )
}
