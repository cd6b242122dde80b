//! From a template or a Cluster back to the groups that use it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Role, WatchedKind};
use crate::model::{Group, GroupKey, GroupKind, KindId, ObjectKey, json};

#[derive(Default)]
pub struct Dependents {
    /// By a hash of what is used: a collision costs only a needless look at a group.
    links: BTreeSet<(u64, GroupKey)>,
    users_of_kind: BTreeMap<KindId, usize>,
}

impl Dependents {
    /// Says whether the set of referenced Kinds changed.
    pub fn update(&mut self, key: &GroupKey, old: Option<&Arc<Group>>, new: Option<&Arc<Group>>) -> bool {
        for target in old.into_iter().flat_map(|group| targets(key, group)) {
            self.links.remove(&(target, key.clone()));
        }
        self.links.extend(new.into_iter().flat_map(|group| targets(key, group)).map(|target| (target, key.clone())));

        let before = self.users_of_kind.len();
        for reference in new.into_iter().flat_map(|group| group.references()) {
            *self.users_of_kind.entry(reference.kind.clone()).or_default() += 1;
        }
        let most = self.users_of_kind.len();
        for reference in old.into_iter().flat_map(|group| group.references()) {
            self.users_of_kind.entry(reference.kind.clone()).and_modify(|users| *users -= 1);
        }
        self.users_of_kind.retain(|_, users| *users > 0);
        before != most || most != self.users_of_kind.len()
    }

    pub fn of(&self, kind: &KindId, key: &ObjectKey) -> impl Iterator<Item = GroupKey> {
        let wanted = target(kind, &key.namespace, &key.name);
        let first = GroupKey { kind: GroupKind::Deployment, object: ObjectKey::new("", "") };
        self.links
            .range((wanted, first)..)
            .take_while(move |(target, _)| *target == wanted)
            .map(|(_, group)| group.clone())
    }

    pub fn has_any(&self, kind: &KindId, key: &ObjectKey) -> bool {
        self.of(kind, key).next().is_some()
    }

    pub fn has_kind(&self, kind: &KindId) -> bool {
        self.users_of_kind.contains_key(kind)
    }

    pub fn kinds(&self) -> impl Iterator<Item = &KindId> {
        self.users_of_kind.keys()
    }
}

fn target(kind: &KindId, namespace: &str, name: &str) -> u64 {
    json::fingerprint(&(kind.group(), kind.kind(), namespace, name))
}

fn targets(key: &GroupKey, group: &Group) -> impl Iterator<Item = u64> {
    let references = group.references().map(|reference| (&reference.kind, &reference.name));
    let cluster = (&WatchedKind::fixed(Role::Cluster).kind, &group.cluster_name);
    references.chain([cluster]).map(|(kind, name)| target(kind, &key.object.namespace, name))
}
