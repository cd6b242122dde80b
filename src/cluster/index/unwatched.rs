//! The objects that a group refers to, and that a watch with a label selector does not show.
//!
//! Such an object has a Machine's labels, or does not exist. Only a fetch by name can tell, so it is fetched again and again.
//! An object that the watch does show is fetched once, since the watch starts from a list that may be stale.

use super::{Index, Role, WatchedKind};
use crate::model::ObjectKey;

/// In one namespace, so that a tenant's many cost little and delay nobody else's.
const MAX_IN_A_TURN: usize = 25;

impl Index {
    /// From now on, an object that is absent from the table may still exist.
    pub fn note_label_selector(&mut self, watched: &WatchedKind) {
        if let Some(table) = self
            .tables
            .get_mut(watched)
            .filter(|_| watched.role == Role::Template)
        {
            table.unwatched.get_or_insert_default();
        }
    }

    /// The watch has told of the object.
    pub fn note_watched(&mut self, watched: &WatchedKind, key: &ObjectKey) {
        if let Some(unwatched) = self
            .tables
            .get_mut(watched)
            .and_then(|table| table.unwatched.as_mut())
        {
            unwatched.remove(key);
        }
    }

    /// The server's cache has shown the object, perhaps as it was long ago. Only a fetch says what it holds, and its
    /// groups wait for that. The fetch's resource version then keeps out the older events that are still to come.
    pub fn confirm(&mut self, watched: &WatchedKind, key: &ObjectKey) {
        let is_needed = self.needs(watched, key);
        let Some(table) = self.tables.get_mut(watched) else {
            return;
        };
        table.remove(key);
        table.unreferenced.stop_wanting(key);
        if is_needed {
            self.fetch(watched, key.clone());
        } else {
            table.unreferenced.insert(key, table.epoch);
        }
    }

    /// Has it fetched, if a group needs it and the watch does not show it.
    pub fn look_beyond_watch(&mut self, watched: &WatchedKind, key: &ObjectKey) {
        let is_needed = self.needs(watched, key);
        let Some(table) = self.tables.get_mut(watched) else {
            return;
        };
        let is_absent = table.get(key).is_none() && !table.unreferenced.contains(key);
        if is_needed
            && is_absent
            && table
                .unwatched
                .as_mut()
                .is_some_and(|unwatched| unwatched.insert(key.clone()))
        {
            self.fetch(watched, key.clone());
        }
    }

    /// Has those fetched again whose turn it is. No group waits for that, or is woken by the same answer.
    pub fn poll_unwatched(&mut self, watched: &WatchedKind, scope: &str, turn: usize) {
        let keys = self.unwatched(watched, scope);
        let Some(table) = self.tables.get_mut(watched) else {
            return;
        };
        for of_namespace in keys.chunk_by(|a, b| a.namespace == b.namespace) {
            let due = of_namespace
                .chunks(MAX_IN_A_TURN)
                .nth(turn % of_namespace.len().div_ceil(MAX_IN_A_TURN));
            due.into_iter()
                .flatten()
                .for_each(|key| table.unreferenced.want_again(key.clone()));
        }
    }

    fn unwatched(&self, watched: &WatchedKind, scope: &str) -> Vec<ObjectKey> {
        let all = self
            .table(watched)
            .and_then(|table| table.unwatched.as_ref())
            .into_iter()
            .flatten();
        all.filter(|key| scope.is_empty() || *key.namespace == *scope)
            .cloned()
            .collect()
    }

    /// A list has just dropped every object that it did not have.
    pub(super) fn look_beyond_list(&mut self, watched: &WatchedKind, scope: &str) {
        if self
            .table(watched)
            .is_none_or(|table| table.unwatched.is_none())
        {
            return;
        }
        let is_within = |key: &ObjectKey| scope.is_empty() || *key.namespace == *scope;
        let mut keys = Vec::new();
        for user in self
            .dependents
            .of_kind(&watched.kind)
            .filter(|user| is_within(&user.object))
        {
            let references = self
                .group(&user)
                .into_iter()
                .flat_map(|group| group.references());
            keys.extend(
                references
                    .filter(|it| it.kind == watched.kind)
                    .map(|it| user.object.beside(it.name.clone())),
            );
        }
        keys.iter()
            .for_each(|key| self.look_beyond_watch(watched, key));
        self.unwatched(watched, scope)
            .into_iter()
            .for_each(|key| self.fetch(watched, key));
    }

    fn fetch(&mut self, watched: &WatchedKind, key: ObjectKey) {
        if let Some(table) = self.tables.get_mut(watched) {
            table.unreferenced.insert(&key, table.epoch);
            self.effects.templates_wanted |= table.unreferenced.want(key);
        }
    }
}
