//! The one memory of undone writes. Only a write that repeats an undone one ever waits: a new goal goes at once.

use std::collections::BTreeMap;
use std::hash::Hash;

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use strum::EnumCount;

use crate::model::json;
use crate::sizing::{AnnotationPatch, CONTEST_PAUSE, RecordChange};

const UNDONE_LIMIT: usize = 3;
/// That many undone writes within this time start a pause, and a write that lasts as long ends the contest.
const CONTEST_WINDOW: SignedDuration = SignedDuration::from_mins(10);
const FIRST_PAUSE: SignedDuration = SignedDuration::from_mins(1);

/// Its name is the `what` label of `nodecast_writes_total`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumCount, strum::IntoStaticStr,
)]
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
    /// Never 0, which stands for no write.
    goal: u32,
    /// Only of annotations, where one goal may honestly take several writes: after someone's edit, for one.
    record: Option<RecordChange>,
}

impl Intent {
    /// `goal` must be the same for two writes that say the same, whenever they are made.
    pub fn new(kind: WriteKind, subject: &impl Hash, goal: &impl Hash) -> Self {
        Self {
            kind,
            subject: json::fingerprint(subject),
            goal: json::fingerprint(goal) as u32 | 1,
            record: None,
        }
    }

    pub fn of_annotations(group: &impl Hash, patch: &AnnotationPatch) -> Self {
        Self {
            record: Some(patch.record),
            ..Self::new(WriteKind::Annotations, group, &patch.goal)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Postponement {
    pub last_write: Timestamp,
    pub until: Timestamp,
}

#[derive(Default)]
pub struct Limiter {
    written: BTreeMap<u64, LastWrites>,
    contests: BTreeMap<(u64, WriteKind), Contest>,
}

#[derive(Default)]
struct LastWrites {
    /// By kind of write.
    goals: [u32; WriteKind::COUNT],
    /// The record that the last write of annotations left.
    record: u32,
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
    pub fn admit(&mut self, intent: Intent, now: Timestamp) -> Result<(), Postponement> {
        let key = (intent.subject, intent.kind);
        if self.last_of_same_goal(intent).is_none() {
            self.contests.remove(&key);
        }
        if !self.is_repeat(intent) {
            return Ok(());
        }
        let contest = self.contests.entry(key).or_default();
        contest.note_undone(intent.kind, now);
        match contest.last_write.checked_add(contest.pause) {
            Ok(until) if contest.pause.is_positive() && now < until => Err(Postponement {
                last_write: contest.last_write,
                until,
            }),
            _ => Ok(()),
        }
    }

    /// Whether the write is due only because the last one was undone.
    pub fn is_repeat(&self, intent: Intent) -> bool {
        let Some(last) = self.last_of_same_goal(intent) else {
            return false;
        };
        intent.record.is_none_or(|RecordChange { from, to }| {
            to as u32 == last.record || from as u32 != last.record
        })
    }

    fn last_of_same_goal(&self, intent: Intent) -> Option<&LastWrites> {
        self.written
            .get(&intent.subject)
            .filter(|last| last.goals[intent.kind as usize] == intent.goal)
    }

    pub fn wrote(&mut self, intent: Intent, now: Timestamp) {
        let last = self.written.entry(intent.subject).or_default();
        last.goals[intent.kind as usize] = intent.goal;
        if let Some(record) = intent.record {
            last.record = record.to as u32;
        }
        if let Some(contest) = self.contests.get_mut(&(intent.subject, intent.kind)) {
            contest.last_write = now;
            contest.is_last_undone = false;
        }
    }

    /// Carries on a pause that an earlier process reported, unless this one has made such a write itself.
    pub fn resume_pause(&mut self, intent: Intent, last_write: Timestamp) {
        if self
            .written
            .get(&intent.subject)
            .is_some_and(|last| last.goals[intent.kind as usize] != 0)
        {
            return;
        }
        self.wrote(intent, last_write);
        let contest = Contest {
            last_write,
            is_last_undone: true,
            undone: Vec::new(),
            pause: CONTEST_PAUSE,
        };
        self.contests.insert((intent.subject, intent.kind), contest);
    }

    pub fn knows(&self, subject: &impl Hash) -> bool {
        self.written.contains_key(&json::fingerprint(subject))
    }

    pub fn forget(&mut self, subject: &impl Hash) {
        let subject = json::fingerprint(subject);
        self.written.remove(&subject);
        self.contests
            .retain(|(contested, _), _| *contested != subject);
    }
}

impl Contest {
    /// Each write counts once, however often its repeat is asked for.
    fn note_undone(&mut self, kind: WriteKind, now: Timestamp) {
        if std::mem::replace(&mut self.is_last_undone, true) {
            return;
        }
        self.undone
            .retain(|time| now.duration_since(*time) < CONTEST_WINDOW);
        self.undone.push(now);
        let has_lasted = now.duration_since(self.last_write) >= CONTEST_WINDOW;
        self.pause = if self.pause.is_positive() && !has_lasted {
            (self.pause * 2).min(CONTEST_PAUSE)
        } else if self.undone.len() < UNDONE_LIMIT {
            SignedDuration::ZERO
        } else if kind == WriteKind::Annotations {
            // Each of these makes Cluster API update the MachineSets, and may be followed by a scaling.
            CONTEST_PAUSE
        } else {
            FIRST_PAUSE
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
            let (intent, now) = (
                Intent::new(WriteKind::Status, &"a", &goal),
                Timestamp::from_second(second).unwrap(),
            );
            // Asking twice, as after a conflict, counts once.
            let is_admitted = limiter
                .admit(intent, now)
                .and(limiter.admit(intent, now))
                .is_ok();
            if is_admitted {
                limiter.wrote(intent, now);
            }
            is_admitted
        };
        writes.into_iter().map(write).collect()
    }

    #[test]
    fn only_three_undone_writes_within_ten_minutes_count() {
        assert_eq!(
            admitted([(0, 1), (10, 1), (20, 1), (30, 1), (80, 1)]),
            [true, true, true, false, true]
        );
        assert_eq!(
            admitted([(0, 1), (360, 1), (720, 1), (1080, 1), (1440, 1)]),
            [true; 5]
        );
        assert_eq!(
            admitted([(0, 1), (0, 2), (0, 1), (0, 2), (0, 1)]),
            [true; 5]
        );
    }

    #[test]
    fn a_new_goal_does_not_wait_for_the_pause_of_the_last() {
        assert_eq!(
            admitted([(0, 1), (1, 1), (2, 1), (3, 1), (4, 2), (5, 1)]),
            [true, true, true, false, true, true]
        );
    }

    #[test]
    fn a_write_that_is_always_undone_ends_up_hourly() {
        let day = admitted((0..86_400).map(|second| (second, 1)));
        assert_eq!(
            day.into_iter().filter(|is_admitted| *is_admitted).count(),
            3 + 6 + 22
        );
    }

    #[test]
    fn a_write_that_lasts_ends_the_contest() {
        let calm = admitted([
            (0, 1),
            (1, 1),
            (2, 1),
            (3, 1),
            (70, 1),
            (1000, 1),
            (1001, 1),
        ]);
        assert_eq!(calm, [true, true, true, false, true, true, true]);
    }
}
