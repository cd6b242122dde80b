//! The objects of a referenced Kind that are not kept. Most are of no group: old templates, and each Machine's own config.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::model::{ObjectKey, json};

#[derive(Default)]
pub struct Unreferenced {
    /// By namespace and a hash of the name, the list that last had the object.
    epochs: BTreeMap<Arc<str>, BTreeMap<u64, u32>>,
    /// Those that a group has since come to refer to.
    wanted: BTreeSet<ObjectKey>,
}

impl Unreferenced {
    pub fn contains(&self, key: &ObjectKey) -> bool {
        self.epochs.get(&key.namespace).is_some_and(|names| names.contains_key(&json::fingerprint(&key.name)))
    }

    /// Namespaces take turns: it is in the first one after `previous`, if any of those wants one.
    pub fn next_wanted(&self, scope: &str, previous: &str) -> Option<&ObjectKey> {
        let first_from = |namespace: &str| self.wanted.range(ObjectKey::new(namespace, "")..).next();
        match scope {
            "" => first_from(&format!("{previous}\0")).or(self.wanted.first()),
            _ => first_from(scope).filter(|key| *key.namespace == *scope),
        }
    }

    pub fn wanted(&self) -> impl Iterator<Item = &ObjectKey> {
        self.wanted.iter()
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
        self.wanted.remove(key)
    }

    /// Says whether it must be fetched.
    pub(super) fn want(&mut self, key: ObjectKey) -> bool {
        self.contains(&key) && self.wanted.insert(key)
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
        self.wanted = std::mem::take(&mut self.wanted).into_iter().filter(|key| self.contains(key)).collect();
    }
}
