//! The writes that a decision calls for, in the order they are made.

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::events;
use super::shared::Shared;
use crate::api;
use crate::client::{ApiError, Collection, Target, Write};
use crate::index::{Health, Index, Role, Via, WatchedKind};
use crate::model::json::{self, Json};
use crate::model::{GroupKey, annotation, managed};
use crate::sizing::{AnnotationWrite, ConditionWrite, Decision, Event, Inputs};
use crate::text::{joined, plain};

/// A group's inputs, and the revisions that they were seen at.
pub struct View {
    pub inputs: Inputs,
    pub group: Target,

    sizings: Collection,
    sizing: Option<Target>,
}

impl View {
    /// None if the group must be left alone.
    pub fn of(index: &Index, key: &GroupKey) -> Option<Self> {
        let (sizings, sizing) = (WatchedKind::fixed(Role::Sizing), key.sizing());
        index.table(sizings).filter(|table| *table.health(&sizing.namespace) == Health::Synced)?;
        Some(Self {
            inputs: index.inputs(key).filter(|inputs| !inputs.group.is_deleting)?,
            group: Target::of(index, WatchedKind::fixed(Role::Group(key.kind)), &key.object)?,

            sizings: Collection::around(index, sizings, &sizing)?,
            sizing: Target::of(index, sizings, &sizing),
        })
    }

    /// What a `NodeGroupSizing` has besides its status. Deleting the group never waits for it.
    fn sizing_frame(&self) -> Value {
        let (group, key) = (&self.group, &self.inputs.key);
        let owner = json!({"apiVersion": group.collection.api_version(), "kind": group.kind, "name": key.object.name, "uid": group.uid, "controller": true});
        json!({
            "apiVersion": api::API_VERSION,
            "kind": "NodeGroupSizing",
            "metadata": {"name": key.sizing().name, "ownerReferences": [owner]},
            "spec": key.sizing_spec(),
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Annotations,
    Scale,
    Mirror,
    CreateSizing,
    RepairSizing,
    Status,
}

impl Step {
    pub fn due(view: &View, decision: &Decision) -> impl Iterator<Item = Self> + use<> {
        let sizing = match &view.inputs.previous {
            None => Some(Self::CreateSizing),
            Some(report) if report.is_deleting => None,
            Some(report) if !report.is_owned_by(&view.inputs.group.uid, &view.group.collection.version) => {
                Some(Self::RepairSizing)
            }
            Some(report) if report.subject.as_ref() != Some(&view.inputs.key) => Some(Self::RepairSizing),
            Some(report) => (!report.has_status(&json!(decision.status))).then_some(Self::Status),
        };
        let on_group = [
            decision.annotations.as_ref().map(|_| Self::Annotations),
            decision.scale.as_ref().map(|_| Self::Scale),
            decision.mirror.as_ref().map(|_| Self::Mirror),
        ];
        on_group.into_iter().chain([sizing]).flatten()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Annotations => "annotations",
            Self::Scale => "replicas",
            Self::Mirror => "condition",
            Self::CreateSizing | Self::RepairSizing => "sizing",
            Self::Status => "status",
        }
    }

    pub fn is_on_group(self) -> bool {
        matches!(self, Self::Annotations | Self::Scale | Self::Mirror)
    }

    /// The same for two conditions or statuses that say the same, whenever they were made.
    pub fn target(self, decision: &Decision) -> u64 {
        match (self, &decision.mirror) {
            (Self::Mirror, Some(ConditionWrite::Set(condition))) => {
                json::fingerprint(&(&condition.reason, &condition.message))
            }
            (Self::Mirror, _) => 1,
            _ => json::fingerprint(&json!(decision.status)),
        }
    }

    pub async fn take(self, shared: &Shared, view: &View, decision: &Decision) -> Result<(), ApiError> {
        let (key, sizings) = (&view.inputs.key, WatchedKind::fixed(Role::Sizing));
        let mut events = Vec::new();
        match (self, decision, &view.sizing) {
            (Self::Annotations, Decision { annotations: Some(write), .. }, _) => {
                annotate(shared, view, write).await?;
                shared.history(key, |history| {
                    history.annotations.wrote(write.target, Timestamp::now());
                    history.contested_write = decision.status.contested_write_time.as_ref().map(|_| Timestamp::now());
                });
                events.extend(write.event.clone().map(|event| event.for_group(&view.inputs)));
            }
            (Self::Scale, Decision { scale: Some(scale), .. }, _) => {
                shared.write(self.name(), view.group.scale(scale.replicas)).await?;
                shared.history(key, |history| history.scaled_for = Some(scale.bounds));
                tracing::info!(group = %key, replicas = scale.replicas, "enforced the bounds");
                events.push(Event::of_scale(scale));
            }
            (Self::Mirror, Decision { mirror: Some(write), .. }, _) => {
                mirror(shared, view, write).await?;
                shared.history(key, |history| history.mirror.wrote(self.target(decision), Timestamp::now()));
            }
            (Self::CreateSizing, ..) => {
                shared
                    .write_to(sizings, self.name(), Write::create(&view.sizings, &view.sizing_frame()), Via::OwnCreate)
                    .await?;
                shared.history(key, |history| history.status = Default::default());
            }
            (Self::RepairSizing, _, Some(sizing)) => {
                shared.write_to(sizings, self.name(), sizing.merge(view.sizing_frame()), Via::OwnUpdate).await?;
            }
            (Self::Status, _, Some(sizing)) => {
                let written = shared
                    .write_to(sizings, self.name(), sizing.replace_status(&json!(decision.status)), Via::OwnUpdate)
                    .await;
                if written.as_ref().is_err_and(|failure| failure.code() == Some(404)) {
                    shared.update(|index| index.remove(sizings, &sizing.key));
                }
                written?;
                shared.history(key, |history| history.status.wrote(self.target(decision), Timestamp::now()));
                events = Event::of_status(&view.inputs, decision);
            }
            _ => {}
        }
        events::publish(shared, &view.group, events).await;
        Ok(())
    }
}

/// Writes to the group, and returns the reply and the group at its new revision.
async fn write_group(shared: &Shared, view: &View, step: Step, write: Write) -> Result<(Value, Target), ApiError> {
    let reply = shared
        .write_to(WatchedKind::fixed(Role::Group(view.inputs.key.kind)), step.name(), write, Via::OwnUpdate)
        .await?;
    let target = Target { revision: reply.text("metadata.resourceVersion").to_owned(), ..view.group.clone() };
    Ok((reply, target))
}

async fn annotate(shared: &Shared, view: &View, write: &AnnotationWrite) -> Result<(), ApiError> {
    // An empty map would make nodecast a manager of `annotations` itself.
    let fields = if write.apply.is_empty() { json!({}) } else { json!({"metadata": {"annotations": write.apply}}) };
    let (_, applied) = write_group(shared, view, Step::Annotations, view.group.apply(fields)).await?;
    if !write.cleanup.is_empty() {
        write_group(
            shared,
            view,
            Step::Annotations,
            applied.merge(json!({"metadata": {"annotations": write.cleanup}})),
        )
        .await?;
    }
    let changes = plain(&joined(annotation::changes(&view.inputs.group.values(|_| true), &write.result), "; "));
    match write.event {
        Some(_) => tracing::info!(group = %view.inputs.key, changes, "changed annotations"),
        None => tracing::debug!(group = %view.inputs.key, changes, "wrote annotations"),
    }
    Ok(())
}

async fn mirror(shared: &Shared, view: &View, write: &ConditionWrite) -> Result<(), ApiError> {
    let fields = match write {
        ConditionWrite::Set(condition) => json!({"status": {"conditions": [condition]}}),
        ConditionWrite::Withdraw => json!({}),
    };
    let (reply, applied) = write_group(shared, view, Step::Mirror, view.group.apply_status(fields)).await?;
    // After a restore another manager holds the condition.
    let (ours, others): (Vec<_>, Vec<_>) =
        reply.list("status.conditions").iter().partition(|c| c["type"] == managed::CONDITION);
    if matches!(write, ConditionWrite::Withdraw) && !ours.is_empty() {
        write_group(shared, view, Step::Mirror, applied.merge_status(json!({"conditions": others}))).await?;
    }
    Ok(())
}
