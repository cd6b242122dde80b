//! From a template or a Cluster back to the groups that use it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Role, WatchedKind};
use crate::model::{Group, GroupKey, GroupKind, NodeGroupKind, ObjectKey, json};

const NAME_BITS: u64 = u64::MAX >> 20;

#[derive(Default)]
pub struct Dependents {
    /// By a hash of what is used, whose first bits are of its Kind alone. A collision costs only a needless look at a group.
    links: BTreeSet<(u64, GroupKey)>,
    users_of_kind: BTreeMap<GroupKind, usize>,
}

impl Dependents {
    /// Says whether the set of referenced Kinds changed.
    pub fn update(
        &mut self,
        key: &GroupKey,
        old: Option<&Arc<Group>>,
        new: Option<&Arc<Group>>,
    ) -> bool {
        for target in old.into_iter().flat_map(|group| targets(key, group)) {
            self.links.remove(&(target, key.clone()));
        }
        self.links.extend(
            new.into_iter()
                .flat_map(|group| targets(key, group))
                .map(|target| (target, key.clone())),
        );

        let mut are_kinds_changed = false;
        for reference in new.into_iter().flat_map(|group| group.references()) {
            let users = self
                .users_of_kind
                .entry(reference.kind.clone())
                .or_default();
            *users += 1;
            are_kinds_changed |= *users == 1;
        }
        for reference in old.into_iter().flat_map(|group| group.references()) {
            match self.users_of_kind.get_mut(&reference.kind) {
                Some(users @ 2..) => *users -= 1,
                _ => are_kinds_changed |= self.users_of_kind.remove(&reference.kind).is_some(),
            }
        }
        are_kinds_changed
    }

    pub fn of(&self, kind: &GroupKind, key: &ObjectKey) -> impl Iterator<Item = GroupKey> {
        let wanted = target(kind, &key.namespace, &key.name);
        self.between(wanted, wanted)
    }

    pub fn of_kind(&self, kind: &GroupKind) -> impl Iterator<Item = GroupKey> {
        self.between(kind_bits(kind), kind_bits(kind) | NAME_BITS)
    }

    fn between(&self, lowest: u64, highest: u64) -> impl Iterator<Item = GroupKey> {
        let first = GroupKey {
            kind: NodeGroupKind::Deployment,
            object: ObjectKey::new("", ""),
        };
        let links = self
            .links
            .range((lowest, first)..)
            .take_while(move |(target, _)| *target <= highest);
        links.map(|(_, group)| group.clone())
    }

    pub fn has_any(&self, kind: &GroupKind, key: &ObjectKey) -> bool {
        self.of(kind, key).next().is_some()
    }

    pub fn has_kind(&self, kind: &GroupKind) -> bool {
        self.users_of_kind.contains_key(kind)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &GroupKind> {
        self.users_of_kind.keys()
    }
}

fn kind_bits(kind: &GroupKind) -> u64 {
    json::fingerprint(&(kind.group(), kind.kind())) & !NAME_BITS
}

fn target(kind: &GroupKind, namespace: &str, name: &str) -> u64 {
    kind_bits(kind) | json::fingerprint(&(namespace, name)) & NAME_BITS
}

fn targets(key: &GroupKey, group: &Group) -> impl Iterator<Item = u64> {
    let references = group
        .references()
        .map(|reference| (&reference.kind, &reference.name));
    let cluster = (&WatchedKind::fixed(Role::Cluster).kind, &group.cluster_name);
    references
        .chain([cluster])
        .map(|(kind, name)| target(kind, &key.object.namespace, name))
}
