//! Hands what changes in the fleet to the reconcilers that it bears on.

use super::clock::Clock;
use super::{ConfigReconciler, GroupReconciler, OrphanSweeper};
use crate::controller::leader::Leadership;
use crate::controller::watches::Fleet;

pub async fn dispatch(
    fleet: &Fleet,
    leadership: &Leadership,
    groups: &GroupReconciler,
    configuration: &ConfigReconciler,
    orphans: &OrphanSweeper,
) {
    let mut clock = Clock::new();
    loop {
        let is_regrouped = tokio::select! {
            changes = fleet.next_changes() => {
                let is_regrouped = changes.configuration || !changes.removed.is_empty();
                if changes.configuration {
                    clock.reset(fleet);
                }
                groups.note(changes);
                is_regrouped
            }
            () = clock.transition(fleet) => true,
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
