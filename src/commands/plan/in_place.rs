//! A template that a change edits in place. In a plan that would read as a resize.

use super::rollout::{follows_edits, is_repointed, template_of};
use crate::model::{Code, Finding};
use crate::sizing::{Inputs, Referenced};
use crate::snapshot::Snapshot;

/// `is_rolled_out` says whether the change replaces the group's Machines for another cause.
pub fn finding(
    snapshot: &Snapshot,
    was: &Inputs,
    now: &Inputs,
    is_rolled_out: bool,
) -> Option<Finding> {
    if follows_edits(snapshot, now) {
        return None;
    }
    let outcome = "No running Machine changes, and only later ones are as forecast";
    let what = if !is_repointed(&was.group.infrastructure, &now.group.infrastructure)
        && gives_another_node(&was.infrastructure, &now.infrastructure)
    {
        let edit = "This edits the group's infrastructure template in place, which providers may \
                    refuse";
        if is_rolled_out {
            edit.to_owned()
        } else {
            format!("{edit}. {outcome}")
        }
    } else if !is_repointed(&was.group.bootstrap, &now.group.bootstrap)
        && gives_another_node(&was.bootstrap, &now.bootstrap)
        && !is_rolled_out
    {
        format!("This edits the group's bootstrap template in place. {outcome}")
    } else {
        return None;
    };
    let remedy = "Put the edit in a new template with another name, and point the group at that";
    Some(Finding::new(Code::EditedInPlace, what, remedy))
}

fn gives_another_node(old: &Option<Referenced>, new: &Option<Referenced>) -> bool {
    match (template_of(old), template_of(new)) {
        (Some(old), Some(new)) => old.digest != new.digest && old.facts().ne(new.facts()),
        _ => false,
    }
}
