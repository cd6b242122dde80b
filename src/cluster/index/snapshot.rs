//! One group's inputs, gathered from the tables.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Entry, Health, Index, Record, Role, Rules, Table, Via, WatchedKind};
use crate::api::VersionReason;
use crate::autoscaler::NodeGroup;
use crate::forecast::policy::{Policy, PolicySubject};
use crate::forecast::profile::{Catalogs, Profiles};
use crate::model::resolve::ServedResource;
use crate::model::{
    Cluster, Group, GroupKey, GroupKind, ObjectKey, Presence, Problem, Reason, Reference,
    StoredStatus,
};
use crate::sizing::{Inputs, Referenced};

impl Index {
    /// None if the group is gone, or must be left alone until a list is complete or its template is fetched.
    pub fn inputs(&self, key: &GroupKey) -> Option<Inputs> {
        let namespace = &*key.object.namespace;
        let synced = |role| {
            self.table(WatchedKind::fixed(role))
                .filter(|table| *table.health(namespace) == Health::Synced)
        };
        let groups = synced(Role::Group(key.kind))?;
        let group = groups.get(&key.object)?.group()?.clone();

        if self.quota().is_incomplete(namespace) {
            return None;
        }
        let mut unreadable_input = self
            .cluster_of(key)
            .and_then(|cluster| cluster.defect.as_deref().cloned());
        for role in [Role::Sizing, Role::Cluster]
            .into_iter()
            .chain(Role::CONFIGURATION)
        {
            match self.table(WatchedKind::fixed(role))?.health(namespace) {
                Health::Pending => return None,
                Health::Failed(problem) if problem.code != Reason::KindNotServed => {
                    unreadable_input = unreadable_input.or(Some(problem.clone()))
                }
                _ => {}
            }
        }
        let referenced = |reference: &Option<Reference>| match reference {
            Some(reference) => self.referenced(&key.object, reference).map(Some),
            None => Some(None),
        };
        let used =
            [Role::Group(key.kind), Role::Cluster].map(|role| WatchedKind::fixed(role).clone());
        let used = used.into_iter().chain(
            group
                .references()
                .map(|reference| WatchedKind::template(&reference.kind)),
        );
        let is_fallback = |watched: &WatchedKind| {
            let resource = self
                .table(watched)
                .and_then(|table| table.resource(&key.object));
            resource.is_some_and(|resource| resource.reason == VersionReason::ConversionFallback)
        };
        let catalogs = self
            .rules(Role::Catalog, "")
            .filter_map(|rules| match rules {
                Rules::Catalog(catalog) => Some(catalog.clone()),
                _ => None,
            });

        Some(Inputs {
            key: key.clone(),
            group_resource: groups.resource(&key.object)?.clone(),
            cluster: self.cluster_of(key).cloned(),
            infrastructure: referenced(&group.infrastructure)?,
            bootstrap: referenced(&group.bootstrap)?,
            policies: self.policies_of(key).into_iter().cloned().collect(),
            refused_policies: self.quota().refusal(namespace),
            catalogs: Catalogs(catalogs.collect()),
            unreadable_input,
            fallbacks: used
                .filter(is_fallback)
                .map(|watched| watched.kind)
                .collect(),
            sizing_resource: self
                .table(WatchedKind::fixed(Role::Sizing))?
                .resource(&key.object)
                .cloned(),
            previous: self.status_of(key).cloned(),
            machines: self.machines_of(key),
            reading: Default::default(),
            autoscaler: self.standing_for(key, &group)?,
            group,
        })
    }

    pub fn node_groups(&self) -> impl Iterator<Item = NodeGroup> {
        self.groups().filter_map(|key| {
            let group = self.group(&key)?.clone();
            Some(NodeGroup { key, group })
        })
    }

    pub fn clusters(&self) -> impl Iterator<Item = ObjectKey> {
        self.records(Role::Cluster).map(|(key, _)| key.clone())
    }

    pub fn cluster(&self, key: &ObjectKey) -> Option<&Arc<Cluster>> {
        match self.table(WatchedKind::fixed(Role::Cluster))?.get(key)? {
            Record::Cluster(cluster) => Some(cluster),
            _ => None,
        }
    }

    pub fn group(&self, key: &GroupKey) -> Option<&Arc<Group>> {
        self.table(WatchedKind::fixed(Role::Group(key.kind)))?
            .get(&key.object)?
            .group()
    }

    pub fn has_group(&self, key: &GroupKey) -> bool {
        self.group(key).is_some()
    }

    fn cluster_of(&self, key: &GroupKey) -> Option<&Arc<Cluster>> {
        self.cluster(&key.object.beside(self.group(key)?.cluster_name.clone()))
    }

    fn subject<'a>(&'a self, key: &'a GroupKey) -> Option<PolicySubject<'a>> {
        Some(PolicySubject {
            key: &key.object,
            group: self.group(key)?,
            cluster: self.cluster_of(key).map(|cluster| &**cluster),
        })
    }

    pub fn status_of(&self, key: &GroupKey) -> Option<&Arc<StoredStatus>> {
        self.table(WatchedKind::fixed(Role::Sizing))?
            .get(&key.sizing())?
            .stored_status()
    }

    fn referenced(&self, group: &ObjectKey, reference: &Reference) -> Option<Referenced> {
        let table = self.table(&WatchedKind::template(&reference.kind))?;
        let key = group.beside(reference.name.clone());
        let template = match (table.health(&key.namespace), table.get(&key)) {
            (Health::Failed(problem), _) => Presence::Unknown(problem.clone()),
            (Health::Pending, _) => return None,
            _ if table.profiles != self.profiles(&reference.kind) => return None,
            _ if let Some(problem) = table.unreferenced.failure(&key) => {
                Presence::Unknown(problem.clone())
            }
            (_, Some(Record::Template(template))) => Presence::Found(template.clone()),
            _ if table.unreferenced.contains(&key) => return None,
            _ => Presence::Missing,
        };
        Some(Referenced {
            resource: table.resource(&key).cloned(),
            template,
            profiles: table.profiles.clone(),
        })
    }

    fn rules<'a>(&'a self, role: Role, scope: &'a str) -> impl Iterator<Item = &'a Rules> {
        let rows = self
            .table(WatchedKind::fixed(role))
            .into_iter()
            .flat_map(move |table| table.rows(scope));
        rows.filter_map(|(_, record)| Some(&record.config()?.rules))
    }

    /// The policies that can reach a namespace, or all of them.
    pub fn policies<'a>(&'a self, scope: &'a str) -> impl Iterator<Item = &'a Arc<Policy>> {
        self.records(Role::ClusterPolicy)
            .filter_map(|(_, record)| record.policy())
            .chain(self.tenant_policies(scope))
    }

    fn tenant_policies<'a>(&'a self, scope: &'a str) -> impl Iterator<Item = &'a Arc<Policy>> {
        let is_refused = self.quota().refusal(scope).is_some();
        let table = if is_refused {
            None
        } else {
            self.table(WatchedKind::fixed(Role::Policy))
        };
        table
            .into_iter()
            .flat_map(move |table| table.rows(scope))
            .filter_map(|(_, record)| record.policy())
    }

    /// Those that select the group, whether or not their windows are open.
    pub fn policies_of<'a>(&'a self, key: &'a GroupKey) -> Vec<&'a Arc<Policy>> {
        let Some(subject) = self.subject(key) else {
            return Vec::new();
        };
        let mut policies = self.cluster_policies.selecting(&subject);
        policies.extend(
            self.tenant_policies(&key.object.namespace)
                .filter(|policy| policy.selects(&subject)),
        );
        policies
    }

    pub(super) fn selected_by<'a>(&'a self, policy: &'a Policy) -> impl Iterator<Item = GroupKey> {
        let scopes = match &policy.spec.selector.namespaces {
            Some(namespaces) if policy.is_cluster_wide() => {
                namespaces.iter().map(String::as_str).collect()
            }
            _ => vec![&*policy.key.namespace],
        };
        let names = &policy.spec.selector.names;
        let mut reached = Vec::new();
        for kind in Role::GROUPS {
            let Some(table) = self.table(WatchedKind::fixed(Role::Group(kind))) else {
                continue;
            };
            let keys = scopes
                .iter()
                .flat_map(|scope| table.rows(scope))
                .map(|(key, _)| key);
            let named = keys.filter(|key| {
                names.is_none() || names.iter().flatten().any(|name| **name == *key.name)
            });
            reached.extend(named.map(|key| GroupKey {
                kind,
                object: key.clone(),
            }));
        }
        reached.into_iter().filter(|key| {
            self.subject(key)
                .is_some_and(|subject| policy.selects(&subject))
        })
    }

    /// Whether it has a policy that is the same in every way.
    pub fn has_policy(&self, policy: &Arc<Policy>) -> bool {
        let role = if policy.is_cluster_wide() {
            Role::ClusterPolicy
        } else {
            Role::Policy
        };
        self.table(WatchedKind::fixed(role))
            .and_then(|table| table.get(&policy.key)?.policy())
            == Some(policy)
    }

    /// The profiles that a Kind's objects should be read with.
    pub fn profiles(&self, kind: &GroupKind) -> Profiles {
        let own = self
            .rules(Role::Profile, "")
            .filter_map(|rules| match rules {
                Rules::Profile(profile) => Some(profile),
                _ => None,
            });
        Profiles::for_kind(kind, own)
    }

    /// Fills a table from files, where each object has a version of its own.
    pub fn load(
        &mut self,
        watched: &WatchedKind,
        profiles: Profiles,
        written_as: BTreeMap<ObjectKey, Arc<ServedResource>>,
        entries: Vec<Entry>,
    ) {
        let table = self.tables.entry(watched.clone()).or_default();
        (table.profiles, table.written_as) = (profiles, written_as);
        self.set_health(watched, &"".into(), Health::Synced);
        entries
            .into_iter()
            .for_each(|entry| self.put(watched, entry, Via::List));
    }

    /// Why an essential Kind cannot be read, other than that it is not installed.
    pub fn essential_failure(&self) -> Option<&Problem> {
        let tables = WatchedKind::essential().filter_map(|watched| self.table(watched));
        tables
            .flat_map(Table::healths)
            .find_map(|health| match health {
                Health::Failed(problem) if problem.code != Reason::KindNotServed => Some(problem),
                _ => None,
            })
    }
}
