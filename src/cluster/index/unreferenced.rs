//! The objects of a referenced Kind that are not kept. Most are of no group: old templates, and each Machine's own config.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{ObjectKey, Problem, json};

#[derive(Default)]
pub struct Unreferenced {
    /// By namespace and a hash of the name, the list that last had the object.
    epochs: BTreeMap<Arc<str>, BTreeMap<u64, u32>>,
    /// Those that a group refers to, and that are to be fetched.
    wanted: BTreeMap<ObjectKey, Fetch>,
}

#[derive(PartialEq)]
enum Fetch {
    /// Its groups wait for it.
    Awaited,
    /// The last answer stands until there is another.
    Repeated,
    Failed(Box<Problem>),
}

impl Unreferenced {
    pub fn contains(&self, key: &ObjectKey) -> bool {
        self.epochs
            .get(&key.namespace)
            .is_some_and(|names| names.contains_key(&json::fingerprint(&key.name)))
    }

    /// The first that is not before `from`.
    pub fn wanted_from(&self, from: &ObjectKey) -> Option<&ObjectKey> {
        self.wanted.range(from..).next().map(|(key, _)| key)
    }

    pub(super) fn awaited(&self) -> impl Iterator<Item = &ObjectKey> {
        self.wanted
            .iter()
            .filter(|(_, fetch)| **fetch == Fetch::Awaited)
            .map(|(key, _)| key)
    }

    pub(super) fn failure(&self, key: &ObjectKey) -> Option<&Problem> {
        match self.wanted.get(key)? {
            Fetch::Failed(problem) => Some(problem),
            _ => None,
        }
    }

    /// Says whether that is news.
    pub(super) fn fail(&mut self, key: &ObjectKey, problem: Problem) -> bool {
        self.wanted
            .get_mut(key)
            .is_some_and(|fetch| std::mem::replace(fetch, Fetch::Failed(problem.into())) != *fetch)
    }

    pub(super) fn insert(&mut self, key: &ObjectKey, epoch: u32) {
        self.epochs
            .entry(key.namespace.clone())
            .or_default()
            .insert(json::fingerprint(&key.name), epoch);
    }

    /// Says whether its groups were without an answer.
    pub(super) fn remove(&mut self, key: &ObjectKey) -> bool {
        if let Some(names) = self.epochs.get_mut(&key.namespace) {
            names.remove(&json::fingerprint(&key.name));
            if names.is_empty() {
                self.epochs.remove(&key.namespace);
            }
        }
        self.wanted
            .remove(key)
            .is_some_and(|fetch| fetch != Fetch::Repeated)
    }

    /// Says whether it must be fetched.
    pub(super) fn want(&mut self, key: ObjectKey) -> bool {
        self.contains(&key) && *self.wanted.entry(key).or_insert(Fetch::Awaited) == Fetch::Awaited
    }

    pub(super) fn want_again(&mut self, key: ObjectKey) {
        self.wanted.entry(key).or_insert(Fetch::Repeated);
    }

    pub(super) fn stop_wanting(&mut self, key: &ObjectKey) {
        self.wanted.remove(key);
    }

    pub(super) fn prune(&mut self, scope: &str, mark: u32) {
        self.epochs.retain(|namespace, names| {
            if scope.is_empty() || **namespace == *scope {
                names.retain(|_, epoch| *epoch >= mark);
            }
            !names.is_empty()
        });
        self.wanted = std::mem::take(&mut self.wanted)
            .into_iter()
            .filter(|(key, _)| self.contains(key))
            .collect();
    }
}
