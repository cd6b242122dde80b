//! Carries out one group's planned writes. Each reply gives the resource version for the next.

use std::hash::Hash;
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use serde_json::{Value, json};

use super::{Intent, WriteError, WriteGate, WriteKind, events};
use crate::api;
use crate::cluster::client::{Collection, WriteRequest, WriteTarget};
use crate::cluster::index::{Health, Index, Role, Via, WatchedKind};
use crate::controller::withdrawal;
use crate::model::json::Json;
use crate::model::{Code, GroupKey, StoredStatus, json, label, originals};
use crate::sizing::{AnnotationPatch, GroupEvent, Scale, StatusWrite, Write};

pub struct GroupWriter<'a> {
    writer: &'a WriteGate,
    key: &'a GroupKey,
    group: WriteTarget,
    cluster: Option<String>,
    sizings: Collection,
    sizing: Option<WriteTarget>,
    report: Option<Arc<StoredStatus>>,
    /// A fingerprint of the annotations that the group was found with.
    annotations: u64,
}

impl WriteKind {
    pub fn of(write: &Write) -> Self {
        match write {
            Write::Annotations(_) => Self::Annotations,
            Write::Replicas(_) => Self::Replicas,
            Write::CreateSizing | Write::RepairSizing => Self::Sizing,
            Write::Condition(_) => Self::Condition,
            Write::Status(_) => Self::Status,
        }
    }
}

impl<'a> GroupWriter<'a> {
    /// For the objects as the index has them now. None until it is known whether the group has a `NodeGroupSizing`.
    pub fn new(writer: &'a WriteGate, index: &Index, key: &'a GroupKey) -> Option<Self> {
        let (sizings, sizing) = (WatchedKind::fixed(Role::Sizing), key.sizing());
        index
            .table(sizings)
            .filter(|table| *table.health(&sizing.namespace) == Health::Synced)?;
        Some(Self {
            writer,
            key,
            group: WriteTarget::of(
                index,
                WatchedKind::fixed(Role::Group(key.kind)),
                &key.object,
            )?,
            cluster: index.group(key)?.cluster_label().map(str::to_owned),
            sizings: Collection::around(index, sizings, &sizing)?,
            sizing: WriteTarget::of(index, sizings, &sizing),
            report: index.status_of(key).cloned(),
            annotations: json::fingerprint(&index.group(key)?.values(|_| true)),
        })
    }

    pub fn passes_over(&self, write: &Write) -> bool {
        let Write::Status(StatusWrite { status, .. }) = write else {
            return false;
        };
        // A status has nowhere to go if the creation of its `NodeGroupSizing` was refused or held back.
        let Some(sizing) = &self.sizing else {
            return true;
        };
        // Once two installs have said that they overlap, each leaves the status alone until it has something new to say.
        let is_overlapped = self
            .report
            .as_ref()
            .is_some_and(|report| report.findings.contains(&Code::InstallsOverlap));
        is_overlapped
            && self
                .writer
                .is_repeat(self.status_intent(self.key, sizing, status))
    }

    /// A change of the annotations is news, since the status that stands may be another install's and no longer true.
    fn status_intent(&self, subject: &impl Hash, sizing: &WriteTarget, status: &Value) -> Intent {
        Intent::new(
            WriteKind::Status,
            subject,
            &(&sizing.uid, api::without_times(status), self.annotations),
        )
    }

    pub async fn carry_out(&mut self, write: &Write) -> Result<(), WriteError> {
        let (writer, key, kind) = (self.writer, self.key, WriteKind::of(write));
        match write {
            Write::Annotations(patch) => {
                let intent = Intent::of_annotations(key, patch);
                let held = self.report.as_ref().and_then(|report| report.held.as_ref());
                if let Some(held) = held.filter(|held| held.goal == patch.goal) {
                    writer.resume_pause(intent, held.last_write);
                }
                writer.limited(intent, self.annotate(patch)).await?;
                self.publish(&patch.event).await;
            }
            // Each scaling is first recorded in the annotations, so the limit on those binds it too.
            Write::Replicas(scale) => {
                self.scale(scale).await?;
                self.publish(&[GroupEvent::of_scale(scale)]).await;
            }
            Write::CreateSizing | Write::RepairSizing => {
                writer
                    .limited(
                        Intent::new(kind, key, &(&self.group.uid, &self.cluster)),
                        self.frame_sizing(),
                    )
                    .await?;
            }
            Write::Condition(condition) => {
                let goal = condition
                    .as_ref()
                    .map(|condition| (&condition.reason, &condition.message));
                writer
                    .limited(
                        Intent::new(kind, key, &goal),
                        self.set_condition(condition.as_deref()),
                    )
                    .await?;
            }
            Write::Status(StatusWrite { status, events }) => {
                let Some(sizing) = &self.sizing else {
                    return Ok(());
                };
                let intent = self.status_intent(key, sizing, status);
                writer
                    .limited(intent, self.replace_status(sizing, status))
                    .await?;
                self.publish(events).await;
            }
        }
        Ok(())
    }

    /// It is made while other writes of the status are held back, so the limiter counts it apart from them.
    pub async fn tell_of_overlap(&self, write: &StatusWrite) -> Result<(), WriteError> {
        let Some(sizing) = &self.sizing else {
            return Ok(());
        };
        let intent = self.status_intent(&(self.key, "overlap"), sizing, &write.status);
        self.writer
            .limited(intent, self.replace_status(sizing, &write.status))
            .await
    }

    pub async fn publish(&self, events: impl IntoIterator<Item = &GroupEvent>) {
        for event in events {
            events::publish(self.writer, self.key, &self.group, event).await;
        }
    }

    async fn send_to_group(
        &mut self,
        kind: WriteKind,
        request: WriteRequest,
    ) -> Result<Value, WriteError> {
        let reply = self.writer.send(kind, request).await?;
        reply
            .text("metadata.resourceVersion")
            .clone_into(&mut self.group.resource_version);
        // The reply to a scaling is not the group.
        if kind != WriteKind::Replicas {
            self.writer.store(
                WatchedKind::fixed(Role::Group(self.key.kind)),
                &reply,
                Via::OwnUpdate,
            );
        }
        Ok(reply)
    }

    async fn annotate(&mut self, patch: &AnnotationPatch) -> Result<(), WriteError> {
        if let Some(text) = &patch.originals {
            let fields = json!({"metadata": {"annotations": {originals::ANNOTATION: text}}});
            self.send_to_group(
                WriteKind::Annotations,
                self.group.apply_as(originals::FIELD_MANAGER, fields),
            )
            .await?;
        }
        // An empty map would make nodecast a manager of `annotations` itself.
        let fields = if patch.apply.is_empty() {
            json!({})
        } else {
            json!({"metadata": {"annotations": patch.apply}})
        };
        self.send_to_group(WriteKind::Annotations, self.group.apply(fields))
            .await?;
        if !patch.cleanup.is_empty() {
            let cleanup = self
                .group
                .merge(json!({"metadata": {"annotations": patch.cleanup}}));
            self.send_to_group(WriteKind::Annotations, cleanup).await?;
        }
        match patch.event {
            Some(_) => {
                tracing::info!(changes = patch.changes, "changed annotations")
            }
            None => {
                tracing::debug!(changes = patch.changes, "wrote annotations")
            }
        }
        Ok(())
    }

    async fn scale(&mut self, scale: &Scale) -> Result<(), WriteError> {
        self.send_to_group(WriteKind::Replicas, self.group.scale(scale.replicas))
            .await?;
        tracing::info!(replicas = scale.replicas, "enforced the bounds");
        Ok(())
    }

    async fn set_condition(&mut self, condition: Option<&Condition>) -> Result<(), WriteError> {
        let fields = condition.map_or(
            json!({}),
            |condition| json!({"status": {"conditions": [condition]}}),
        );
        let reply = self
            .send_to_group(WriteKind::Condition, self.group.apply_status(fields))
            .await?;
        // After a restore another manager holds the condition.
        if condition.is_none()
            && let Some(removal) = withdrawal::removal(&self.group, &reply)
        {
            self.send_to_group(WriteKind::Condition, removal).await?;
        }
        Ok(())
    }

    /// Writes what a `NodeGroupSizing` has besides its status. Deleting the group never waits for it.
    async fn frame_sizing(&mut self) -> Result<(), WriteError> {
        let (group, key, sizings) = (&self.group, self.key, WatchedKind::fixed(Role::Sizing));
        let owner = json!({
            "apiVersion": group.api.api_version(), "kind": group.kind, "name": key.object.name, "uid": group.uid,
            "controller": true,
        });
        let mut frame = json!({
            "apiVersion": api::API_VERSION,
            "kind": sizings.kind.kind(),
            "metadata": {"name": key.sizing().name, "ownerReferences": [owner]},
            "spec": key.sizing_spec(),
        });
        if self.cluster.is_some() || self.sizing.is_some() {
            frame["metadata"]["labels"] = json!({label::CLUSTER_NAME: self.cluster});
        }
        let (request, via) = match &self.sizing {
            Some(sizing) => (sizing.merge(frame), Via::OwnUpdate),
            None => (WriteRequest::create(&self.sizings, &frame), Via::OwnCreate),
        };
        let reply = self.writer.send(WriteKind::Sizing, request).await?;
        self.writer.store(sizings, &reply, via);
        self.sizing = Some(WriteTarget::of_object(&self.sizings, &reply));
        Ok(())
    }

    async fn replace_status(&self, sizing: &WriteTarget, status: &Value) -> Result<(), WriteError> {
        let sizings = WatchedKind::fixed(Role::Sizing);
        let reply = self
            .writer
            .send(WriteKind::Status, sizing.replace_status(status))
            .await;
        // A creation's reply may have reached the index after the object's deletion did.
        if matches!(&reply, Err(WriteError::Api(error)) if error.code() == Some(404)) {
            self.writer
                .fleet
                .update(|index| index.remove(sizings, &sizing.key));
        }
        self.writer.store(sizings, &reply?, Via::OwnUpdate);
        Ok(())
    }
}
