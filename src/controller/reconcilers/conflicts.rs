//! Conflicts that no watch event explains. They mean that a watch has gone blind without breaking.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::cluster::index::{Index, Role, WatchedKind};
use crate::model::GroupKey;

/// With the pauses between them these take about 6 s, by which time a working watch has told of the change.
const LONG_RUN: u32 = 8;
/// If a list does not help, more of them would only stop the other groups.
const BETWEEN_LISTS: Duration = Duration::from_secs(600);

/// The resource versions that a group's writes carry.
#[derive(Clone, Copy, PartialEq)]
pub struct KnownVersions {
    group: Option<u64>,
    sizing: Option<u64>,
}

impl KnownVersions {
    pub fn read(index: &Index, key: &GroupKey) -> Self {
        let groups = index.table(WatchedKind::fixed(Role::Group(key.kind)));
        let sizings = index.table(WatchedKind::fixed(Role::Sizing));
        Self {
            group: groups.and_then(|table| table.resource_version(&key.object)),
            sizing: sizings.and_then(|table| table.resource_version(&key.sizing())),
        }
    }
}

#[derive(Default)]
pub struct Conflicts {
    runs: HashMap<GroupKey, Run>,
    listed_at: Option<Instant>,
}

struct Run {
    known: KnownVersions,
    length: u32,
}

impl Conflicts {
    /// Counts a conflict, and says whether everything should be listed again.
    pub fn note(&mut self, key: &GroupKey, known: KnownVersions, now: Instant) -> bool {
        let run = self
            .runs
            .entry(key.clone())
            .or_insert(Run { known, length: 0 });
        // An object that merely changes often has a new version each time.
        if run.known != known {
            *run = Run { known, length: 0 };
        }
        run.length = run.length.saturating_add(1);
        if run.length == LONG_RUN {
            tracing::warn!("writes keep conflicting, yet the watch shows no change");
        }
        let is_due = run.length >= LONG_RUN
            && self
                .listed_at
                .is_none_or(|time| now >= time + BETWEEN_LISTS);
        if is_due {
            self.listed_at = Some(now);
        }
        is_due
    }

    pub fn forget(&mut self, key: &GroupKey) {
        self.runs.remove(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_run_on_one_version_calls_for_a_list_and_not_again_soon() {
        let key = GroupKey::from_prefixed_name("default", "md-a").unwrap();
        let now = Instant::now();
        let mut conflicts = Conflicts::default();
        for version in 0..100 {
            assert!(!conflicts.note(
                &key,
                KnownVersions {
                    group: Some(version),
                    sizing: None
                },
                now
            ));
        }
        let stuck = KnownVersions {
            group: Some(100),
            sizing: None,
        };
        for count in 1..100 {
            assert_eq!(conflicts.note(&key, stuck, now), count == LONG_RUN);
        }
        assert!(conflicts.note(&key, stuck, now + BETWEEN_LISTS));
    }
}
