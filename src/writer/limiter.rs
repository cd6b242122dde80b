//! The one guard against repeats. A write that aims at the same state as the last one means that the last was undone.

use std::collections::BTreeMap;
use std::hash::Hash;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use strum::EnumCount;

use crate::model::json;
use crate::sizing::CONTEST_WINDOW;

const UNDONE_LIMIT: usize = 3;
const FIRST_PAUSE: SignedDuration = SignedDuration::from_mins(1);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

/// Its name is the `what` label of `nodecast_writes_total`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumCount, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum WriteKind {
    Annotations,
    Replicas,
    Sizing,
    Condition,
    Status,
    Configuration,
    Event,
}

/// What a write is for, as hashes: the objects' keys would be larger than all that is kept about them.
#[derive(Clone, Copy)]
pub struct Intent {
    pub kind: WriteKind,
    subject: u64,
    goal: u32,
}

impl Intent {
    /// `goal` must be the same for two writes that say the same, whenever they are made.
    pub fn new(kind: WriteKind, subject: &impl Hash, goal: &impl Hash) -> Self {
        Self { kind, subject: json::fingerprint(subject), goal: json::fingerprint(goal) as u32 | 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hold {
    pub last_write: Timestamp,
    pub until: Timestamp,
}

#[derive(Default)]
pub struct Limiter {
    /// By subject and kind, the goal of the last write. It is 0 once that write is known to be undone.
    goals: BTreeMap<u64, [u32; WriteKind::COUNT]>,
    contests: BTreeMap<(u64, WriteKind), Contest>,
}

#[derive(Default)]
struct Contest {
    last_write: Timestamp,
    is_last_undone: bool,
    undone: Vec<Timestamp>,
    /// Zero until too many writes are undone. It then doubles with each further one.
    pause: SignedDuration,
}

impl Limiter {
    pub fn admit(&mut self, Intent { kind, subject, goal }: Intent, now: Timestamp) -> Result<(), Hold> {
        let last_goal = self.goals.get_mut(&subject).map(|goals| std::mem::take(&mut goals[kind as usize]));
        if last_goal == Some(goal) {
            self.contests.entry((subject, kind)).or_default().note_undone(now);
        }
        if self.contests.get(&(subject, kind)).is_some_and(|contest| !contest.is_last_undone && contest.has_lasted(now))
        {
            self.contests.remove(&(subject, kind));
        }
        let Some(Contest { last_write, pause, .. }) = self.contests.get(&(subject, kind)) else { return Ok(()) };
        match last_write.checked_add(*pause) {
            Ok(until) if pause.is_positive() && now < until => Err(Hold { last_write: *last_write, until }),
            _ => Ok(()),
        }
    }

    pub fn wrote(&mut self, Intent { kind, subject, goal }: Intent, now: Timestamp) {
        self.goals.entry(subject).or_default()[kind as usize] = goal;
        if let Some(contest) = self.contests.get_mut(&(subject, kind)) {
            (contest.last_write, contest.is_last_undone) = (now, false);
        }
    }

    pub fn knows(&self, subject: &impl Hash) -> bool {
        self.goals.contains_key(&json::fingerprint(subject))
    }

    pub fn forget(&mut self, subject: &impl Hash) {
        let subject = json::fingerprint(subject);
        self.goals.remove(&subject);
        self.contests.retain(|(contested, _), _| *contested != subject);
    }
}

impl Contest {
    fn has_lasted(&self, now: Timestamp) -> bool {
        now.duration_since(self.last_write) >= CONTEST_WINDOW
    }

    fn note_undone(&mut self, now: Timestamp) {
        self.undone.retain(|time| now.duration_since(*time) < CONTEST_WINDOW);
        self.undone.push(now);
        self.is_last_undone = true;
        self.pause = match self.pause.is_positive() && !self.has_lasted(now) {
            true => (self.pause * 2).min(LONGEST_PAUSE),
            false if self.undone.len() >= UNDONE_LIMIT => FIRST_PAUSE,
            false => SignedDuration::ZERO,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether each of these writes, given as second and goal, is let through.
    fn admitted(writes: impl IntoIterator<Item = (i64, u8)>) -> Vec<bool> {
        let mut limiter = Limiter::default();
        let write = |(second, goal): (i64, u8)| {
            let (intent, now) = (Intent::new(WriteKind::Status, &"a", &goal), Timestamp::from_second(second).unwrap());
            // Asking twice, as after a conflict, counts once.
            let is_admitted = limiter.admit(intent, now).and(limiter.admit(intent, now)).is_ok();
            if is_admitted {
                limiter.wrote(intent, now);
            }
            is_admitted
        };
        writes.into_iter().map(write).collect()
    }

    #[test]
    fn only_three_undone_writes_within_ten_minutes_count() {
        assert_eq!(admitted([(0, 1), (10, 1), (20, 1), (30, 1), (80, 1)]), [true, true, true, false, true]);
        assert_eq!(admitted([(0, 1), (360, 1), (720, 1), (1080, 1), (1440, 1)]), [true; 5]);
        assert_eq!(admitted([(0, 1), (0, 2), (0, 1), (0, 2), (0, 1)]), [true; 5]);
    }

    #[test]
    fn a_write_that_is_always_undone_ends_up_hourly() {
        let day = admitted((0..86_400).map(|second| (second, 1)));
        assert_eq!(day.into_iter().filter(|is_admitted| *is_admitted).count(), 3 + 6 + 22);
    }

    #[test]
    fn a_write_that_lasts_ends_the_contest() {
        let calm = admitted([(0, 1), (1, 1), (2, 1), (3, 1), (70, 1), (1000, 1), (1001, 1)]);
        assert_eq!(calm, [true, true, true, false, true, true, true]);
    }
}
