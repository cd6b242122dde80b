//! What the controller remembers of its own writes to one group, so that no write is repeated without end.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::backoff::Backoff;
use crate::sizing::CONTEST_WINDOW;

const UNDONE_LIMIT: usize = 3;
/// A status or a condition that keeps being undone is written again only this often.
const CONTESTED_STATUS_PAUSE: SignedDuration = SignedDuration::from_mins(1);

#[derive(Default)]
pub struct History {
    pub annotations: Repeats,
    pub mirror: Repeats,
    pub status: Repeats,
    pub contested_write: Option<Timestamp>,
    pub scaled_for: Option<(i64, i64)>,
    pub backoff: Backoff,
}

/// A write that aims at the same state as the last one means that the last one was undone.
#[derive(Default)]
pub struct Repeats {
    last_target: u64,
    /// Boxed, since nearly every group has none.
    contest: Option<Box<Contest>>,
}

#[derive(Default)]
struct Contest {
    last_write: Timestamp,
    undone: Vec<Timestamp>,
}

impl Repeats {
    pub fn wrote(&mut self, target: u64, now: Timestamp) {
        self.last_target = target;
        if let Some(contest) = &mut self.contest {
            contest.last_write = now;
        }
    }

    /// Notes that a write is needed. If too many were undone lately, the time of the last one.
    pub fn needed(&mut self, target: u64, now: Timestamp) -> Option<Timestamp> {
        if std::mem::take(&mut self.last_target) == target {
            self.contest.get_or_insert_default().undone.push(now);
        }
        let contest = self.contest.as_mut()?;
        contest.undone.retain(|time| now.duration_since(*time) < CONTEST_WINDOW);
        (contest.undone.len() >= UNDONE_LIMIT).then_some(contest.last_write)
    }

    /// For a status or a condition: when it may be written, if not now.
    pub fn held_until(&mut self, target: u64, now: Timestamp) -> Option<Timestamp> {
        self.needed(target, now)?.checked_add(CONTESTED_STATUS_PAUSE).ok().filter(|until| now < *until)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether each of these writes, given as minute and target, finds the group contested.
    fn contested(writes: &[(i64, u64)]) -> Vec<bool> {
        let mut repeats = Repeats::default();
        let write = |(minute, target): &(i64, u64)| {
            let now = Timestamp::from_second(minute * 60).unwrap();
            // Looking twice, as after a conflict, counts once.
            let is_contested = repeats.needed(*target, now).is_some() | repeats.needed(*target, now).is_some();
            repeats.wrote(*target, now);
            is_contested
        };
        writes.iter().map(write).collect()
    }

    #[test]
    fn only_three_undone_writes_within_ten_minutes_count() {
        assert_eq!(contested(&[(0, 1), (1, 1), (2, 1), (3, 1)]), [false, false, false, true]);
        assert_eq!(contested(&[(0, 1), (6, 1), (12, 1), (18, 1), (24, 1)]), [false; 5]);
        assert_eq!(contested(&[(0, 1), (0, 2), (0, 1), (0, 2), (0, 1)]), [false; 5]);
    }

    #[test]
    fn a_contested_status_waits_a_minute_from_its_last_write() {
        let (mut repeats, at) = (Repeats::default(), |second| Timestamp::from_second(second).unwrap());
        for second in [100, 110, 120] {
            assert_eq!(repeats.held_until(1, at(second)), None);
            repeats.wrote(1, at(second));
        }
        assert_eq!(repeats.held_until(1, at(130)), Some(at(180)));
        assert_eq!(repeats.held_until(1, at(180)), None);
    }
}
