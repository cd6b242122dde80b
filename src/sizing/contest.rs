//! What a group is told while its annotations are held back. The write gate alone decides when they are.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::Inputs;
use crate::api::whole_seconds;
use crate::model::{HeldWrite, Problem, RETRY_ANNOTATION, Reason};

/// How long after the last undone write the annotations are written again.
pub const CONTEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

pub fn pause_ends(held: &HeldWrite) -> Timestamp {
    held.last_write
        .checked_add(CONTEST_PAUSE)
        .unwrap_or(Timestamp::MAX)
}

/// The annotation's value is a part of the goal, so the goal's own digest is a value that it does not have yet.
pub fn problem(inputs: &Inputs, held: &HeldWrite) -> Problem {
    let sizing = inputs.key.sizing();
    Problem::new(
        Reason::Contested,
        format_args!(
            "Something keeps undoing nodecast's writes to this group, so nodecast waits until {} before it repeats them",
            whole_seconds(pause_ends(held)).0
        ),
        format_args!(
            "Find the tool that replaces the whole object (kubectl get --show-managed-fields) and make it patch or apply \
             instead. Then end the pause: kubectl annotate --overwrite -n {} nodegroupsizing/{} {RETRY_ANNOTATION}={}",
            sizing.namespace, sizing.name, held.goal
        ),
    )
}
