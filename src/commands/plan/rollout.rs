//! Whether a change makes Cluster API replace a group's Machines.

use serde_json::Value;

use crate::model::json::Json;
use crate::model::text::joined;
use crate::model::{CLUSTER_API, Code, Finding, GroupKind, NodeGroupKind, Reference};
use crate::sizing::{Inputs, Referenced};
use crate::snapshot::Snapshot;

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
    let (old, new) = (
        snapshot
            .before
            .as_ref()?
            .objects
            .get(&kind, &now.key.object)?,
        snapshot.objects.get(&kind, &now.key.object)?,
    );
    let mut causes = Vec::new();
    if !old.is_same_as(new) {
        let (old, new): (Value, Value) = (old.value(), new.value());
        causes.extend(
            FIELDS
                .iter()
                .filter(|(path, _)| old.text(path) != new.text(path))
                .map(|(_, name)| *name),
        );
        let after = |group: &Value| {
            group
                .time("spec.rollout.after")
                .or(group.time("spec.rolloutAfter"))
        };
        causes.extend((after(&new) > after(&old)).then_some("the time of its next rollout"));
    }

    // An edit of a MachineDeployment's template in place replaces nothing. A topology makes a new template for it.
    let follows_edits = now.key.kind == NodeGroupKind::Pool || snapshot.is_generated(now);
    let named = |reference: &Option<Reference>| reference.as_ref().map(ToString::to_string);
    let content = |referenced: &Option<Referenced>| {
        Some(referenced.as_ref()?.template.found()?.digest.clone())
    };
    for (name, references, templates) in [
        (
            "the infrastructure template",
            [&was.group.infrastructure, &now.group.infrastructure],
            [&was.infrastructure, &now.infrastructure],
        ),
        (
            "the bootstrap template",
            [&was.group.bootstrap, &now.group.bootstrap],
            [&was.bootstrap, &now.bootstrap],
        ),
    ] {
        let is_edited = follows_edits
            && content(templates[0])
                .zip(content(templates[1]))
                .is_some_and(|(old, new)| old != new);
        let is_repointed = references.iter().all(|it| it.is_some())
            && named(references[0]) != named(references[1]);
        causes.extend((is_edited || is_repointed).then_some(name));
    }

    // With this strategy, a Machine is replaced only when someone deletes it.
    let waits = |group: Value| {
        [
            group.text("spec.rollout.strategy.type"),
            group.text("spec.strategy.type"),
        ]
        .contains(&"OnDelete")
    };
    (!causes.is_empty() && !waits(new.value())).then(|| {
        let what = format!(
            "The group's Machines will be replaced, since this changes {}",
            joined(causes, " and ")
        );
        Finding::new(
            Code::MachinesReplaced,
            what,
            "Merge it when their pods can be drained",
        )
    })
}
