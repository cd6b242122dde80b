//! What a change does to a group's `spec.replicas`.

use crate::model::annotation::Key;
use crate::model::{Code, Finding, ReplicasSource};
use crate::sizing::{Assessment, Inputs, Pin};
use crate::snapshot::Snapshot;

/// A count is absent where the manifest leaves it to Cluster API or the autoscaler.
#[derive(Clone, Copy)]
pub struct ReplicasChange {
    pub before: Option<i64>,
    pub after: Option<i64>,
}

pub fn change(old: &Inputs, new: &Inputs) -> Option<ReplicasChange> {
    let before = stated(old);
    let after = stated(new);
    if before == after {
        None
    } else {
        Some(ReplicasChange { before, after })
    }
}

/// A topology's group that is not pinned gets its replicas only when it is made.
fn stated(inputs: &Inputs) -> Option<i64> {
    let is_default = inputs.group.replicas_source == ReplicasSource::NewTopologyEntry
        && inputs.pinned_by().is_none();
    if is_default {
        None
    } else {
        inputs.group.replicas
    }
}

fn is_pinned_by_topology(inputs: &Inputs) -> bool {
    matches!(inputs.pinned_by(), Some(Pin::TopologyEntry(_)))
}

/// Warns if the change would reset the replicas to one.
///
/// When an update removes `replicas`, Cluster API keeps the count only if the updated object has
/// both bounds. What nodecast writes afterwards comes too late. `new` is the group as the files
/// leave it, and `was` is the assessment of `old`.
pub fn reset(snapshot: &Snapshot, old: &Inputs, was: &Assessment, new: &Inputs) -> Option<Finding> {
    let leaves_topology = is_pinned_by_topology(old) && !is_pinned_by_topology(new);
    let was_applied = snapshot.is_live() || old.group.replicas_source == ReplicasSource::Manifest;
    let leaves_manifest =
        was_applied && old.group.replicas.is_some() && new.group.replicas.is_none();
    if !leaves_topology && !leaves_manifest {
        return None;
    }
    let keeps_both_bounds = [Key::Min, Key::Max].into_iter().all(|key| {
        // Client-side apply deletes what the old manifest had, even if nodecast has adopted it.
        let was_only_written = !snapshot.is_live()
            && old.group.annotation(key).is_none()
            && was.after.contains_key(&key);
        new.group.annotation(key).is_some() || was_only_written
    });
    // A manifest does not show how far the autoscaler has moved the replicas.
    let may_have_scaled =
        leaves_manifest && !snapshot.is_live() && was.after.contains_key(&Key::Max);
    if keeps_both_bounds || old.group.replicas == Some(1) && !may_have_scaled {
        return None;
    }
    let place = if leaves_topology {
        "its topology entry"
    } else {
        "its manifest"
    };
    let what = format!(
        "This removes the group's replicas from {place} while the group lacks a min or a max, so \
         Cluster API resets it to one node"
    );
    let remedy = if leaves_topology {
        "In the same edit, give the entry min and max annotations around the current size"
    } else {
        "Remove spec.replicas in a change of its own, with min and max annotations around the \
         current size in the manifest. Delete those annotations in a later change"
    };
    Some(Finding::new(Code::ReplicasWouldReset, what, remedy))
}
