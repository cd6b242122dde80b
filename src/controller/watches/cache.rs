//! The index behind its lock, which is never held across an await, and the changes that wait to be taken.

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::cluster::index::{Index, Standings};
use crate::model::GroupKey;

#[derive(Default)]
pub struct Fleet {
    index: Mutex<Index>,
    changes: Mutex<Changes>,
    changed: Notify,
    distrusted: Notify,
    /// The set of Kinds to watch, or the way to read one, may have changed.
    pub(super) kinds_changed: Notify,
    pub(super) crds_changed: Notify,
    pub(super) templates_wanted: Notify,
    pub autoscalers_changed: Notify,
    surveys: Mutex<Surveys>,
}

#[derive(Default)]
struct Surveys {
    /// How many changes have called for a survey, and how many of those the last one had seen.
    wanted: u64,
    covered: u64,
    distrusts: u64,
}

/// The moment at which a survey read the index.
pub struct SurveyTicket {
    wanted: u64,
    distrusts: u64,
}

/// What has happened since the controller last asked.
#[derive(Default)]
pub struct Changes {
    /// Groups that one object's change bears on.
    pub fresh: Vec<GroupKey>,
    /// Groups that a fleet-wide change or a list bears on.
    pub backlog: Vec<GroupKey>,
    pub removed: Vec<GroupKey>,
    /// A policy, a profile or a catalog has changed, or a Kind has been listed.
    pub configuration: bool,
}

impl Fleet {
    pub fn read<T>(&self, look: impl FnOnce(&Index) -> T) -> T {
        look(&self.index.lock())
    }

    /// Changes the index, and wakes whatever that bears on.
    pub fn update<T>(&self, change: impl FnOnce(&mut Index) -> T) -> T {
        let mut index = self.index.lock();
        let result = change(&mut index);
        let effects = index.take_effects();
        if effects.kinds_changed {
            self.kinds_changed.notify_one();
        }
        if effects.crds_changed {
            self.crds_changed.notify_one();
        }
        if effects.templates_wanted {
            self.templates_wanted.notify_waiters();
        }
        if effects.autoscalers_changed {
            self.surveys.lock().wanted += 1;
            self.autoscalers_changed.notify_one();
        }
        let mut changes = self.changes.lock();
        changes.fresh.extend(effects.fresh);
        changes.backlog.extend(effects.backlog);
        changes.removed.extend(effects.removed);
        changes.configuration |= effects.configuration_changed;
        if changes.configuration || changes.groups() > 0 {
            self.changed.notify_one();
        }
        result
    }

    /// For when etcd may have been restored. All Kinds stop counting at once, so that no write combines an object of the
    /// restored history with one of the undone history.
    pub fn list_all_again(&self) {
        self.update(|index| {
            self.surveys.lock().distrusts += 1;
            index.distrust_all();
        });
        self.distrusted.notify_waiters();
    }

    /// Ends at the first [`Self::list_all_again`] after this call. Work that rests on the index must stop then.
    pub fn distrusted(&self) -> impl Future<Output = ()> {
        self.distrusted.notified()
    }

    /// To be taken before a survey reads the index.
    pub fn survey_ticket(&self) -> SurveyTicket {
        let surveys = self.surveys.lock();
        SurveyTicket {
            wanted: surveys.wanted,
            distrusts: surveys.distrusts,
        }
    }

    /// The standings are dropped if what they rest on has been distrusted since the ticket.
    pub fn finish_survey(&self, ticket: SurveyTicket, standings: Standings) {
        self.update(|index| {
            if self.surveys.lock().distrusts == ticket.distrusts {
                index.set_standings(standings);
            }
        });
        self.surveys.lock().covered = ticket.wanted;
    }

    /// Only one task may wait for these.
    pub async fn next_changes(&self) -> Changes {
        self.changed.notified().await;
        std::mem::take(&mut self.changes.lock())
    }

    /// How many groups are in changes that have not been taken yet, and how many templates are yet to be fetched.
    /// A survey that is due counts as one.
    pub fn pending(&self) -> usize {
        let is_survey_due = {
            let surveys = self.surveys.lock();
            surveys.covered < surveys.wanted
        };
        let templates = self.read(Index::templates_being_fetched);
        templates + self.changes.lock().groups() + usize::from(is_survey_due)
    }
}

impl Changes {
    fn groups(&self) -> usize {
        self.fresh.len() + self.backlog.len() + self.removed.len()
    }
}
