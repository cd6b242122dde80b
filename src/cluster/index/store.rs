//! The tables together, and which groups a change to one of them bears on.

use super::autoscalers::{Standings, bears_on_autoscalers};
use super::dependents::Dependents;
use super::deployment::DeploymentQuota;
use super::{Entry, Health, Record, Role, Table, Via, WatchedKind};
use crate::forecast::policy::{Policy, PolicyIndex, Quota};
use crate::forecast::profile::Profiles;
use crate::model::resolve::ServedResource;
use crate::model::{GroupKey, GroupKind, Identity, Machine, NodeGroupKind, ObjectKey, Problem};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;

/// What the changes since the last look call for.
#[derive(Default)]
pub struct Effects {
    /// Groups that one object's change bears on.
    pub fresh: Vec<GroupKey>,
    /// Groups that a fleet-wide change or a list bears on.
    pub backlog: Vec<GroupKey>,
    pub removed: Vec<GroupKey>,
    /// The set of Kinds to read, or the way to read one, may have changed.
    pub kinds_changed: bool,
    pub crds_changed: bool,
    /// A group refers to an object that was passed over.
    pub templates_wanted: bool,
    pub configuration_changed: bool,
    /// The fleet is to be surveyed for its autoscalers again.
    pub autoscalers_changed: bool,
}

#[derive(Default)]
pub struct Index {
    pub(super) tables: BTreeMap<WatchedKind, Table>,
    pub(super) dependents: Dependents,
    machines: BTreeSet<(GroupKey, Arc<str>)>,
    quota: Quota,
    deployment_quota: DeploymentQuota,
    /// None where nothing surveys the fleet, so that no autoscaler is seen.
    pub(super) standings: Option<Standings>,
    pub(super) cluster_policies: PolicyIndex,
    /// The Kinds that groups referred to when they were first listed, and that are not listed yet themselves.
    awaited: Option<BTreeSet<GroupKind>>,
    pub(super) effects: Effects,
}

impl Index {
    /// Starts a table afresh. Its rows stay until a list shows which are gone.
    pub fn open(
        &mut self,
        watched: &WatchedKind,
        scopes: &[Arc<str>],
        resource: &ServedResource,
        profiles: Profiles,
    ) {
        let table = self.tables.entry(watched.clone()).or_default();
        table.resources = scopes
            .iter()
            .map(|scope| (scope.clone(), resource.clone().into()))
            .collect();
        self.effects.autoscalers_changed = true;
        table.profiles = profiles;
        table.health = scopes
            .iter()
            .map(|scope| (scope.clone(), Health::Pending))
            .collect();
    }

    /// For a Kind that cannot be read at all. If the server does not have it, it has no objects either.
    pub fn shut(&mut self, watched: &WatchedKind, problem: Problem) {
        if problem.code == crate::model::Reason::KindNotServed {
            self.prune(watched, "", u32::MAX);
        }
        let table = self.tables.entry(watched.clone()).or_default();
        table.resources.clear();
        table.health.retain(|scope, _| scope.is_empty());
        self.set_health(watched, &"".into(), Health::Failed(problem));
    }

    pub fn close(&mut self, watched: &WatchedKind) {
        self.prune(watched, "", u32::MAX);
        self.tables.remove(watched);
    }

    /// Returns the mark that [`Self::finish_list`] needs.
    pub fn begin_list(&mut self, watched: &WatchedKind) -> u32 {
        self.tables.get_mut(watched).map_or(0, |table| {
            table.epoch += 1;
            table.epoch
        })
    }

    /// Drops what the list did not have.
    pub fn finish_list(
        &mut self,
        watched: &WatchedKind,
        scope: &Arc<str>,
        mark: u32,
        resource: ServedResource,
    ) {
        self.prune(watched, scope, mark);
        if let Some(table) = self.tables.get_mut(watched) {
            table.resources.insert(scope.clone(), resource.into());
            table.compact();
        }
        self.look_beyond_list(watched, scope);
        self.set_health(watched, scope, Health::Synced);
    }

    pub fn set_health(&mut self, watched: &WatchedKind, scope: &Arc<str>, health: Health) {
        let table = self.tables.entry(watched.clone()).or_default();
        let is_pending = health == Health::Pending;
        if table.health.insert(scope.clone(), health.clone()) != Some(health) && !is_pending {
            self.wake_all(watched, scope);
        }
    }

    /// Nothing that is held may be used until its Kind has been listed again.
    pub fn distrust_all(&mut self) {
        if self.standings.is_some() {
            self.await_standings();
        }
        for health in self
            .tables
            .values_mut()
            .flat_map(|table| table.health.values_mut())
        {
            if *health == Health::Synced {
                *health = Health::Pending;
            }
        }
    }

    /// Says whether no group needs the object. If so, that is noted.
    pub fn skip_if_unneeded(&mut self, watched: &WatchedKind, identity: &Identity<'_>) -> bool {
        let is_owned =
            watched.role == Role::Group(NodeGroupKind::Set) && identity.belongs_to_deployment();
        if is_owned {
            self.remove(watched, &identity.key());
        }
        is_owned || self.note_if_unreferenced(watched, &identity.key())
    }

    /// False for a template that no group refers to.
    pub fn needs(&self, watched: &WatchedKind, key: &ObjectKey) -> bool {
        watched.role != Role::Template || self.dependents.has_any(&watched.kind, key)
    }

    fn note_if_unreferenced(&mut self, watched: &WatchedKind, key: &ObjectKey) -> bool {
        let is_unreferenced = !self.needs(watched, key);
        if let Some(table) = self.tables.get_mut(watched).filter(|_| is_unreferenced) {
            table.unreferenced.insert(key, table.epoch);
        }
        is_unreferenced
    }

    pub fn put(&mut self, watched: &WatchedKind, entry: Entry, via: Via) {
        if self.note_if_unreferenced(watched, &entry.key) {
            return;
        }
        let Some(mut record) = entry.record else {
            return self.remove(watched, &entry.key);
        };
        let Some(table) = self.tables.get_mut(watched) else {
            return;
        };
        if let Some(policy) = record.policy().filter(|_| watched.role == Role::Policy)
            && !self.quota.admits(
                table
                    .get(&entry.key)
                    .and_then(Record::policy)
                    .map(AsRef::as_ref),
                policy,
            )
        {
            record.replace_policy(policy.dropped());
        }
        if let Some(new) = record.deployment() {
            let old = table.get(&entry.key).and_then(Record::deployment);
            if !self.deployment_quota.admits(&entry.key, old, new) {
                tracing::warn!(deployment = %entry.key, "passed over: its namespace has too many autoscalers");
                return self.remove(watched, &entry.key);
            }
        }
        let was_unknown = table.unreferenced.remove(&entry.key);
        match table.put(&entry.key, entry.resource_version, record.clone(), via) {
            Some(old) => self.changed(watched, &entry.key, old, Some(record), via),
            None if was_unknown => self.changed(watched, &entry.key, None, None, via),
            None => {}
        }
    }

    pub fn remove(&mut self, watched: &WatchedKind, key: &ObjectKey) {
        let Some(table) = self.tables.get_mut(watched) else {
            return;
        };
        let (was_unknown, old) = (table.unreferenced.remove(key), table.remove(key));
        if was_unknown || old.is_some() {
            self.changed(watched, key, old, None, Via::Watch);
        }
    }

    /// Until it can be fetched, the template is unknown.
    pub fn fail_fetch(&mut self, watched: &WatchedKind, key: &ObjectKey, problem: Problem) {
        if self
            .tables
            .get_mut(watched)
            .is_some_and(|table| table.unreferenced.fail(key, problem))
        {
            self.changed(watched, key, None, None, Via::Watch);
        }
    }

    pub fn take_effects(&mut self) -> Effects {
        if self.are_essentials_listed() {
            let mut awaited = self
                .awaited
                .take()
                .unwrap_or_else(|| self.referenced_kinds().cloned().collect());
            let is_done = |kind: &GroupKind| {
                !self.dependents.has_kind(kind) || self.is_listed(&WatchedKind::template(kind))
            };
            while awaited.first().is_some_and(is_done) {
                awaited.pop_first();
            }
            self.awaited = Some(awaited);
        }
        std::mem::take(&mut self.effects)
    }

    /// Whether the tables have been listed, or have failed to be. A later reference to a new Kind does not undo that.
    pub fn is_settled(&self) -> bool {
        self.are_essentials_listed() && self.awaited.as_ref().is_some_and(BTreeSet::is_empty)
    }

    fn are_essentials_listed(&self) -> bool {
        WatchedKind::essential().all(|watched| self.is_listed(watched))
    }

    fn is_listed(&self, watched: &WatchedKind) -> bool {
        self.table(watched)
            .is_some_and(|table| table.healths().all(|health| *health != Health::Pending))
    }

    /// Wakes the groups of each policy whose window has opened or closed.
    pub fn note_transitions(&mut self, since: Timestamp, now: Timestamp) {
        let has_turned = |policy: &&Arc<Policy>| {
            policy
                .timetable
                .next_transition(since)
                .is_some_and(|time| time <= now)
        };
        let turned: Vec<_> = self.policies("").filter(has_turned).cloned().collect();
        self.effects.configuration_changed |= !turned.is_empty();
        self.effects.autoscalers_changed |= !turned.is_empty();
        turned.iter().for_each(|policy| self.wake_selected(policy));
    }

    pub fn templates_being_fetched(&self) -> usize {
        let count = |table: &Table| {
            table
                .unreferenced
                .awaited()
                .filter(|key| *table.health(&key.namespace) == Health::Synced)
                .count()
        };
        self.tables.values().map(count).sum()
    }

    pub fn quota(&self) -> &Quota {
        &self.quota
    }

    pub fn table(&self, watched: &WatchedKind) -> Option<&Table> {
        self.tables.get(watched)
    }

    pub fn tables(&self) -> impl Iterator<Item = (&WatchedKind, &Table)> {
        self.tables.iter()
    }

    pub fn records(&self, role: Role) -> impl Iterator<Item = (&ObjectKey, &Record)> {
        self.tables
            .get(WatchedKind::fixed(role))
            .into_iter()
            .flat_map(|table| table.rows(""))
    }

    pub fn groups(&self) -> impl Iterator<Item = GroupKey> {
        Role::GROUPS.into_iter().flat_map(|kind| {
            self.records(Role::Group(kind))
                .map(move |(key, _)| GroupKey {
                    kind,
                    object: key.clone(),
                })
        })
    }

    pub fn groups_of<'a>(&'a self, cluster: &'a ObjectKey) -> impl Iterator<Item = GroupKey> {
        let is_own = |key: &GroupKey| {
            key.object.namespace == cluster.namespace
                && self
                    .group(key)
                    .is_some_and(|it| it.cluster_name == cluster.name)
        };
        self.dependents
            .of(&WatchedKind::fixed(Role::Cluster).kind, cluster)
            .filter(is_own)
    }

    /// The Kinds that some group refers to.
    pub fn referenced_kinds(&self) -> impl Iterator<Item = &GroupKind> {
        self.dependents.kinds()
    }

    pub fn machines_of(&self, group: &GroupKey) -> Vec<Arc<Machine>> {
        let names = self
            .machines
            .range((group.clone(), "".into())..)
            .take_while(|(owner, _)| owner == group);
        let table = self.tables.get(WatchedKind::fixed(Role::Machine));
        let machine =
            |(_, name): &(_, Arc<str>)| match table?.get(&group.object.beside(name.clone()))? {
                Record::Machine(machine) => Some(machine.clone()),
                _ => None,
            };
        names.filter_map(machine).collect()
    }

    fn prune(&mut self, watched: &WatchedKind, scope: &str, mark: u32) {
        if let Some(table) = self.tables.get_mut(watched) {
            table.unreferenced.prune(scope, mark);
        }
        for key in self
            .tables
            .get(watched)
            .map(|table| table.older_than(scope, mark))
            .unwrap_or_default()
        {
            if let Some(old) = self
                .tables
                .get_mut(watched)
                .and_then(|table| table.remove(&key))
            {
                self.changed(watched, &key, Some(old), None, Via::List);
            }
        }
    }

    fn changed(
        &mut self,
        watched: &WatchedKind,
        key: &ObjectKey,
        old: Option<Record>,
        new: Option<Record>,
        via: Via,
    ) {
        if bears_on_autoscalers(watched.role, old.as_ref(), new.as_ref()) {
            self.effects.autoscalers_changed = true;
            // Groups change all the time while bounds are being written.
            if !matches!(watched.role, Role::Group(_)) {
                self.reopen_first_bounds();
            }
        }
        let mut woken = Vec::new();
        match watched.role {
            Role::Group(kind) => {
                let group = GroupKey {
                    kind,
                    object: key.clone(),
                };
                let (old, new) = (
                    old.as_ref().and_then(Record::group),
                    new.as_ref().and_then(Record::group),
                );
                self.effects.kinds_changed |= self.dependents.update(&group, old, new);
                for reference in old
                    .into_iter()
                    .chain(new)
                    .flat_map(|group| group.references())
                {
                    self.update_retention(&reference.kind, key.beside(reference.name.clone()));
                }
                if new.is_some() {
                    woken.push(group)
                } else {
                    self.effects.removed.push(group)
                }
            }
            Role::Template | Role::Cluster => woken.extend(self.dependents.of(&watched.kind, key)),
            Role::Sizing => {
                let subject = new
                    .iter()
                    .chain(&old)
                    .find_map(|record| record.stored_status()?.subject(key));
                woken.extend(
                    subject
                        .into_iter()
                        .chain(GroupKey::from_prefixed_name(&key.namespace, &key.name)),
                );
            }
            Role::Machine => {
                if let Some(Record::Machine(machine)) = &old
                    && let Some(group) = &machine.group
                {
                    self.machines.remove(&(group.clone(), key.name.clone()));
                    woken.push(group.clone());
                }
                if let Some(Record::Machine(machine)) = &new
                    && let Some(group) = &machine.group
                {
                    self.machines.insert((group.clone(), key.name.clone()));
                    woken.push(group.clone());
                }
            }
            Role::Deployment => self.deployment_quota.update(
                key,
                old.as_ref().and_then(Record::deployment),
                new.as_ref().and_then(Record::deployment),
            ),
            Role::Crd => self.effects.crds_changed = true,
            Role::Policy | Role::ClusterPolicy | Role::Profile | Role::Catalog => {
                self.effects.configuration_changed = true;
                if watched.role == Role::Policy {
                    old.iter()
                        .filter_map(Record::policy)
                        .for_each(|policy| self.quota.remove(policy));
                    new.iter()
                        .filter_map(Record::policy)
                        .for_each(|policy| self.quota.add(policy));
                }
                if watched.role == Role::ClusterPolicy {
                    old.iter()
                        .filter_map(Record::policy)
                        .for_each(|policy| self.cluster_policies.remove(policy));
                    new.iter()
                        .filter_map(Record::policy)
                        .for_each(|policy| self.cluster_policies.insert(policy));
                }
                let rules = |record: &Option<Record>| {
                    record
                        .as_ref()
                        .and_then(Record::config)
                        .map(|config| config.rules.clone())
                };
                if rules(&old) != rules(&new) {
                    self.effects.kinds_changed = true;
                    match (via, watched.role) {
                        (Via::List, _) => {}
                        (_, Role::ClusterPolicy) => {
                            old.iter()
                                .chain(&new)
                                .filter_map(Record::policy)
                                .for_each(|policy| self.wake_selected(policy));
                        }
                        // A SizingPolicy can take its whole namespace past a limit.
                        _ => self.wake_all(watched, &key.namespace),
                    }
                }
            }
        }
        // A list wakes everyone when it is complete.
        if via == Via::Watch {
            self.effects.fresh.extend(woken);
        }
    }

    fn update_retention(&mut self, kind: &GroupKind, key: ObjectKey) {
        let watched = WatchedKind::template(kind);
        let Some(table) = self.tables.get_mut(&watched) else {
            return;
        };
        if self.dependents.has_any(kind, &key) {
            self.effects.templates_wanted |= table.unreferenced.want(key.clone());
            self.look_beyond_watch(&watched, &key);
        } else {
            table.release(&key);
        }
    }

    fn wake_selected(&mut self, policy: &Policy) {
        let selected = self.selected_by(policy).collect::<Vec<_>>();
        self.effects.backlog.extend(selected);
    }

    fn wake_all(&mut self, watched: &WatchedKind, scope: &str) {
        self.effects.autoscalers_changed = true;
        // The survey wakes the groups that the Deployments bear on.
        if watched.role == Role::Deployment {
            return;
        }
        self.effects.crds_changed |= watched.role == Role::Crd;
        self.effects.kinds_changed |= watched.role != Role::Template;
        self.effects.configuration_changed = true;
        if watched.role == Role::Template {
            let users = self.dependents.of_kind(&watched.kind);
            return self
                .effects
                .backlog
                .extend(users.filter(|key| scope.is_empty() || *key.object.namespace == *scope));
        }
        for kind in Role::GROUPS {
            let is_woken = match watched.role {
                Role::Group(listed) => listed == kind,
                role => role != Role::Crd,
            };
            let table = self
                .tables
                .get(WatchedKind::fixed(Role::Group(kind)))
                .filter(|_| is_woken);
            let woken = table.into_iter().flat_map(|table| table.rows(scope));
            self.effects.backlog.extend(woken.map(|(key, _)| GroupKey {
                kind,
                object: key.clone(),
            }));
        }
    }
}
