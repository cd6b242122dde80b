//! The objects of a referenced Kind that are not kept. Most are of no group: old templates, and each Machine's own config.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::{ObjectKey, Problem, json};

#[derive(Default)]
pub struct Unreferenced {
    /// By namespace and a hash of the name, the list that last had the object.
    epochs: BTreeMap<Arc<str>, BTreeMap<u64, u32>>,
    /// Those that a group has since come to refer to, with why one cannot be fetched.
    wanted: BTreeMap<ObjectKey, Option<Box<Problem>>>,
}

impl Unreferenced {
    pub fn contains(&self, key: &ObjectKey) -> bool {
        self.epochs.get(&key.namespace).is_some_and(|names| names.contains_key(&json::fingerprint(&key.name)))
    }

    /// The first that is not before `from`.
    pub fn wanted_from(&self, from: &ObjectKey) -> Option<&ObjectKey> {
        self.wanted.range(from..).next().map(|(key, _)| key)
    }

    /// Those that are wanted, and not known to fail.
    pub(super) fn awaited(&self) -> impl Iterator<Item = &ObjectKey> {
        self.wanted.iter().filter(|(_, failure)| failure.is_none()).map(|(key, _)| key)
    }

    pub(super) fn failure(&self, key: &ObjectKey) -> Option<&Problem> {
        self.wanted.get(key)?.as_deref()
    }

    /// Says whether that is news.
    pub(super) fn fail(&mut self, key: &ObjectKey, problem: Problem) -> bool {
        self.wanted.get_mut(key).is_some_and(|failure| failure.replace(problem.into()) != *failure)
    }

    pub(super) fn insert(&mut self, key: &ObjectKey, epoch: u32) {
        self.epochs.entry(key.namespace.clone()).or_default().insert(json::fingerprint(&key.name), epoch);
    }

    /// Says whether it was wanted.
    pub(super) fn remove(&mut self, key: &ObjectKey) -> bool {
        if let Some(names) = self.epochs.get_mut(&key.namespace) {
            names.remove(&json::fingerprint(&key.name));
            if names.is_empty() {
                self.epochs.remove(&key.namespace);
            }
        }
        self.wanted.remove(key).is_some()
    }

    /// Says whether it must be fetched.
    pub(super) fn want(&mut self, key: ObjectKey) -> bool {
        self.contains(&key) && self.wanted.entry(key).or_default().is_none()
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
        self.wanted = std::mem::take(&mut self.wanted).into_iter().filter(|(key, _)| self.contains(key)).collect();
    }
}
