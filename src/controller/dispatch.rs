//! Hands what changes in the fleet to the reconcilers that it bears on.

use super::{ConfigReconciler, GroupReconciler, OrphanSweeper};
use crate::fleet::Fleet;
use crate::leader::Leadership;

pub async fn dispatch(
    fleet: &Fleet,
    leadership: &Leadership,
    groups: &GroupReconciler,
    configuration: &ConfigReconciler,
    orphans: &OrphanSweeper,
) {
    loop {
        let is_regrouped = tokio::select! {
            changes = fleet.next_changes() => {
                let is_regrouped = changes.configuration || !changes.removed.is_empty();
                groups.note(changes);
                is_regrouped
            }
            () = leadership.acquired() => {
                groups.start_over();
                true
            }
        };
        if is_regrouped {
            configuration.wake();
            orphans.wake();
        }
    }
}
