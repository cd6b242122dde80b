//! Whether a change makes Cluster API replace a group's Machines.

use k8s_openapi::jiff::Timestamp;
use serde_json::Value;

use crate::model::json::Json;
use crate::model::text::joined;
use crate::model::{CLUSTER_API, Code, Finding, GroupKind, NodeGroupKind, Reference, Template};
use crate::sizing::{Inputs, Referenced};
use crate::snapshot::Snapshot;

/// A change to any of these fields starts a rollout. Each has its name for people.
const FIELDS: [(&str, &str); 3] = [
    ("spec.template.spec.version", "the Kubernetes version"),
    ("spec.template.spec.failureDomain", "the failure domain"),
    (
        "spec.template.spec.bootstrap.dataSecretName",
        "the bootstrap Secret",
    ),
];

pub fn finding(snapshot: &Snapshot, was: &Inputs, now: &Inputs) -> Option<Finding> {
    let has_no_machines = was.group.replicas == Some(0) && !was.group.uid.is_empty();
    if now.key.kind == NodeGroupKind::Set || has_no_machines {
        return None;
    }
    let kind = GroupKind::new(CLUSTER_API, now.key.kind.name());
    let old = snapshot
        .before
        .as_ref()?
        .objects
        .get(&kind, &now.key.object)?;
    let new = snapshot.objects.get(&kind, &now.key.object)?;
    let mut causes = Vec::new();
    if !old.is_same_as(new) {
        causes = changed_fields(&old.value(), &new.value());
    }

    let follows_edits = follows_edits(snapshot, now);
    if is_repointed(&was.group.infrastructure, &now.group.infrastructure)
        || follows_edits && is_edited(&was.infrastructure, &now.infrastructure)
    {
        causes.push("the infrastructure template");
    }
    if is_repointed(&was.group.bootstrap, &now.group.bootstrap)
        || follows_edits && is_edited(&was.bootstrap, &now.bootstrap)
    {
        causes.push("the bootstrap template");
    }

    if causes.is_empty() || replaces_only_on_delete(&new.value()) {
        return None;
    }
    let what = format!(
        "The group's Machines will be replaced, since this changes {}",
        joined(causes, " and ")
    );
    let remedy = "Merge it when their pods can be drained";
    Some(Finding::new(Code::MachinesReplaced, what, remedy))
}

/// To edit a MachineDeployment's template in place replaces nothing. A topology makes a new
/// template for the edit, though.
pub fn follows_edits(snapshot: &Snapshot, group: &Inputs) -> bool {
    group.key.kind == NodeGroupKind::Pool || snapshot.is_generated(group)
}

fn changed_fields(old: &Value, new: &Value) -> Vec<&'static str> {
    let mut names = Vec::new();
    for (path, name) in FIELDS {
        if old.text(path) != new.text(path) {
            names.push(name);
        }
    }
    if rollout_after(new) > rollout_after(old) {
        names.push("the time of its next rollout");
    }
    names
}

fn rollout_after(group: &Value) -> Option<Timestamp> {
    group
        .time("spec.rollout.after")
        .or(group.time("spec.rolloutAfter"))
}

pub fn is_repointed(old: &Option<Reference>, new: &Option<Reference>) -> bool {
    match (old, new) {
        (Some(old), Some(new)) => old.kind.kind() != new.kind.kind() || old.name != new.name,
        _ => false,
    }
}

pub fn template_of(referenced: &Option<Referenced>) -> Option<&Template> {
    Some(referenced.as_ref()?.template.found()?)
}

fn is_edited(old: &Option<Referenced>, new: &Option<Referenced>) -> bool {
    match (template_of(old), template_of(new)) {
        (Some(old), Some(new)) => old.digest != new.digest,
        _ => false,
    }
}

/// With this strategy, a Machine is replaced only when someone deletes it.
fn replaces_only_on_delete(group: &Value) -> bool {
    group.text("spec.rollout.strategy.type") == "OnDelete"
        || group.text("spec.strategy.type") == "OnDelete"
}
