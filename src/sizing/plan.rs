//! The writes that an assessment calls for, in the order that they must be made.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::{AnnotationPatch, Assessment, GroupEvent, Inputs, Scale};

use crate::api::{self, Mode};
use crate::model::{Reason, managed};

pub enum Write {
    /// First, because its record says that the replicas were moved: they are moved at most once, whatever fails.
    Annotations(AnnotationPatch),
    Replicas(Scale),
    CreateSizing,
    /// Its owner, its label or its spec names another object.
    RepairSizing,
    /// `SizingReady` on the group, or none to withdraw it.
    Condition(Option<Box<Condition>>),
    Status(StatusWrite),
}

pub struct StatusWrite {
    pub status: Value,
    /// What the change of status is worth telling.
    pub events: Vec<GroupEvent>,
}

pub fn plan(inputs: &Inputs, assessment: &Assessment, now: Timestamp) -> Vec<Write> {
    let annotations = assessment
        .pending
        .as_ref()
        .map(|pending| Write::Annotations(AnnotationPatch::of(inputs, assessment, pending)));
    let mut reports = [
        condition(inputs, assessment, now),
        status_write(inputs, assessment, now).map(Write::Status),
    ];
    // Each tells of the other's refusal. The one that was refused goes first, or the other would flip on every retry.
    if inputs
        .group
        .condition
        .as_ref()
        .is_some_and(|current| current.reason == Some(Reason::WriteFailed))
    {
        reports.reverse();
    }
    [
        annotations,
        assessment.scale.map(Write::Replicas),
        sizing(inputs),
    ]
    .into_iter()
    .chain(reports)
    .flatten()
    .collect()
}

fn sizing(inputs: &Inputs) -> Option<Write> {
    let Some(report) = &inputs.previous else {
        return Some(Write::CreateSizing);
    };
    let is_right = report.belongs_to(&inputs.group, &inputs.group_resource.version)
        && report.subject(&inputs.key.sizing()).as_ref() == Some(&inputs.key);
    (!is_right && !report.is_deleting).then_some(Write::RepairSizing)
}

/// It has no observedGeneration: every scaling would make that stale, or cost a write.
fn condition(inputs: &Inputs, assessment: &Assessment, now: Timestamp) -> Option<Write> {
    // At v1beta1, `status.conditions` is an older type that Cluster API summarises.
    if !assessment.is_writable || inputs.group_resource.version == "v1beta1" {
        return None;
    }
    let current = inputs.group.condition.as_ref();
    if assessment.policy.mode == Some(Mode::Remove) {
        return current.map(|_| Write::Condition(None));
    }
    let was = current.and_then(|current| Some((current.status, current.since?)));
    let condition = assessment
        .ready
        .condition(managed::CONDITION, was, None, now);
    current
        .is_none_or(|current| !current.says(&condition))
        .then(|| Write::Condition(Some(condition.into())))
}

pub fn status_write(
    inputs: &Inputs,
    assessment: &Assessment,
    now: Timestamp,
) -> Option<StatusWrite> {
    let previous = inputs.previous.as_ref();
    let generation = previous.map_or(Some(1), |report| report.generation);
    let mut status = json!(assessment.status(inputs, generation, now));
    inputs
        .sizing_resource
        .iter()
        .for_each(|resource| api::prune_status(&mut status, &resource.pruned));
    let is_due = previous.is_none_or(|report| !report.is_deleting && !report.has_status(&status));
    is_due.then(|| StatusWrite {
        status,
        events: GroupEvent::of_status(inputs, assessment),
    })
}
