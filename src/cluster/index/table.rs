//! One Kind's records, and how far they can be trusted. A scope is a namespace, or empty for all.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Record;
use super::unreferenced::Unreferenced;
use crate::forecast::profile::Profiles;
use crate::model::resolve::ServedResource;
use crate::model::{ObjectKey, Problem, Reason};

#[derive(Clone, Debug, PartialEq)]
pub enum Health {
    /// A list is under way, or the server is away: groups that depend on it are left alone.
    Pending,
    Synced,
    Failed(Problem),
}

impl Health {
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Failed(problem) if problem.code == Reason::Forbidden)
    }
}

/// How an object came to be known, which decides whether it may replace what is held.
#[derive(Clone, Copy, PartialEq)]
pub enum Via {
    /// Authoritative, even if etcd was restored and revisions went back.
    List,
    Watch,
    /// The reply to nodecast's own update. It may arrive after the object's deletion, and wakes nobody.
    OwnUpdate,
    OwnCreate,
}

#[derive(Default)]
pub struct Table {
    pub(super) health: BTreeMap<Arc<str>, Health>,
    pub(super) resources: BTreeMap<Arc<str>, Arc<ServedResource>>,
    /// The profiles that its records were made with.
    pub(super) profiles: Profiles,
    pub(super) epoch: u32,
    rows: BTreeMap<ObjectKey, Row>,
    pub(super) unreferenced: Unreferenced,
    /// The referenced objects that the watch does not show. None if it shows all.
    pub(super) unwatched: Option<BTreeSet<ObjectKey>>,
    /// Files may hold one Kind at several versions.
    pub(super) written_as: BTreeMap<ObjectKey, Arc<ServedResource>>,
}

struct Row {
    record: Record,
    resource_version: u64,
    epoch: u32,
}

impl Table {
    pub fn health(&self, namespace: &str) -> &Health {
        self.health
            .get(namespace)
            .or(self.health.get(""))
            .unwrap_or(&Health::Pending)
    }

    pub fn healths(&self) -> impl Iterator<Item = &Health> {
        self.health.values()
    }

    pub fn resource(&self, key: &ObjectKey) -> Option<&Arc<ServedResource>> {
        self.written_as
            .get(key)
            .or(self.resources.get(&key.namespace))
            .or(self.resources.get(""))
    }

    pub fn resources(&self) -> impl Iterator<Item = &Arc<ServedResource>> {
        self.resources.values().chain(self.written_as.values())
    }

    pub fn get(&self, key: &ObjectKey) -> Option<&Record> {
        self.rows.get(key).map(|row| &row.record)
    }

    pub fn unreferenced(&self) -> &Unreferenced {
        &self.unreferenced
    }

    pub fn resource_version(&self, key: &ObjectKey) -> Option<u64> {
        self.rows.get(key).map(|row| row.resource_version)
    }

    pub fn rows<'a>(&'a self, scope: &'a str) -> impl Iterator<Item = (&'a ObjectKey, &'a Record)> {
        self.within(scope).map(|(key, row)| (key, &row.record))
    }

    fn within<'a>(&'a self, scope: &'a str) -> impl Iterator<Item = (&'a ObjectKey, &'a Row)> {
        self.rows
            .range(ObjectKey::new(scope, "")..)
            .take_while(move |(key, _)| scope.is_empty() || *key.namespace == *scope)
    }

    /// If the record changed, the one that was there before.
    pub(super) fn put(
        &mut self,
        key: &ObjectKey,
        resource_version: u64,
        record: Record,
        via: Via,
    ) -> Option<Option<Record>> {
        let Some(row) = self.rows.get_mut(key) else {
            return (via != Via::OwnUpdate).then(|| {
                // Neighbours share one copy of their namespace's name.
                let neighbour = self
                    .rows
                    .range(..key)
                    .next_back()
                    .filter(|(neighbour, _)| neighbour.namespace == key.namespace);
                let key = neighbour.map_or_else(
                    || key.clone(),
                    |(neighbour, _)| neighbour.beside(key.name.clone()),
                );
                self.rows.insert(
                    key,
                    Row {
                        record,
                        resource_version,
                        epoch: self.epoch,
                    },
                );
                None
            });
        };
        row.epoch = self.epoch;
        // A write's reply overtakes the watch.
        if via != Via::List && resource_version < row.resource_version {
            return None;
        }
        row.resource_version = resource_version;
        (row.record != record).then(|| Some(std::mem::replace(&mut row.record, record)))
    }

    pub(super) fn remove(&mut self, key: &ObjectKey) -> Option<Record> {
        self.rows.remove(key).map(|row| row.record)
    }

    /// A list comes in order, which leaves every node of the tree half empty.
    pub(super) fn compact(&mut self) {
        self.rows = std::mem::take(&mut self.rows).into_iter().collect();
    }

    /// Keeps only that the object exists.
    pub(super) fn release(&mut self, key: &ObjectKey) {
        self.unreferenced.stop_wanting(key);
        if let Some(row) = self.rows.remove(key) {
            self.unreferenced.insert(key, row.epoch);
        }
        // Nothing would tell of its deletion.
        if self
            .unwatched
            .as_mut()
            .is_some_and(|unwatched| unwatched.remove(key))
        {
            self.unreferenced.remove(key);
        }
    }

    pub(super) fn older_than(&self, scope: &str, epoch: u32) -> Vec<ObjectKey> {
        self.within(scope)
            .filter(|(_, row)| row.epoch < epoch)
            .map(|(key, _)| key.clone())
            .collect()
    }
}
