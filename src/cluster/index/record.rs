//! From an object to its record.

use std::sync::Arc;

use serde_json::Value;

use super::{DeploymentRecord, Role, WatchedKind};
use crate::api::{PolicyStatus, Selector};
use crate::forecast::policy::Policy;
use crate::forecast::profile::{Catalog, Profile, Profiles};
use crate::model::json::{self, Json};
use crate::model::limits::{Cost, Exceeded};
use crate::model::{Cluster, Group, Machine, ObjectKey, Problem, Reason, StoredStatus, Template};

#[derive(Clone, Debug, PartialEq)]
pub enum Record {
    /// Only its revision matters: it says when the CRD must be fetched again.
    Crd(u64),
    Config(Arc<ConfigRecord>),
    StoredStatus(Arc<StoredStatus>),
    Cluster(Arc<Cluster>),
    Group(Arc<Group>),
    Machine(Arc<Machine>),
    Deployment(Arc<DeploymentRecord>),
    Template(Arc<Template>),
}

/// An object of one of the four configuration Kinds.
#[derive(Debug, PartialEq)]
pub struct ConfigRecord {
    pub uid: Box<str>,
    pub generation: i64,
    pub status: PolicyStatus,
    pub rules: Rules,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Rules {
    Policy(Arc<Policy>),
    Profile(Arc<Profile>),
    Catalog(Arc<Catalog>),
}

/// Why only a part of an object was decoded.
#[derive(Clone, Copy, PartialEq)]
pub enum DecodeFault {
    TooLarge,
    Undecodable,
}

pub struct Entry {
    pub key: ObjectKey,
    /// The resource version, which for what etcd stores is a number that only grows. 0 in a file.
    pub resource_version: u64,
    /// None for an object that is of no interest.
    pub record: Option<Record>,
}

impl Entry {
    pub fn read(watched: &WatchedKind, profiles: &Profiles, object: &Value) -> Self {
        let config = |rules| {
            let generation = object
                .at("metadata.generation")
                .as_i64()
                .unwrap_or_default();
            Some(Record::Config(
                ConfigRecord {
                    uid: object.text("metadata.uid").into(),
                    generation,
                    status: json::decode(&object["status"], "").unwrap_or_default(),
                    rules,
                }
                .into(),
            ))
        };
        let resource_version = object
            .text("metadata.resourceVersion")
            .parse()
            .unwrap_or_default();
        let without_nulls = || {
            let mut object = object.clone();
            Selector::fill_blank_lists(&mut object);
            json::drop_nulls(&mut object);
            object
        };
        let record = match watched.role {
            Role::Crd => Some(Record::Crd(resource_version)),
            Role::Policy | Role::ClusterPolicy => {
                config(Rules::Policy(Policy::read(&without_nulls()).into()))
            }
            Role::Profile => config(Rules::Profile(Profile::read(&without_nulls()).into())),
            Role::Catalog => config(Rules::Catalog(Catalog::read(object).into())),
            Role::Sizing => Some(Record::StoredStatus(StoredStatus::read(object).into())),
            Role::Cluster => Some(Record::Cluster(Cluster::read(object).into())),
            Role::Group(kind) => Group::read(kind, object).map(|group| Record::Group(group.into())),
            Role::Machine => {
                Machine::read_for_learning(object).map(|machine| Record::Machine(machine.into()))
            }
            Role::Deployment => {
                DeploymentRecord::read(object).map(|it| Record::Deployment(it.into()))
            }
            Role::Template => Some(Record::Template(
                profiles.read(&watched.kind, object).into(),
            )),
        };
        Self {
            key: ObjectKey::of(object),
            resource_version,
            record,
        }
    }

    /// For an object of which only `salvaged`, its outer levels, could be decoded.
    pub fn undecodable(
        watched: &WatchedKind,
        profiles: &Profiles,
        salvaged: &Value,
        fault: DecodeFault,
    ) -> Self {
        let mut entry = Self::read(watched, profiles, salvaged);
        let problem = match fault {
            DecodeFault::TooLarge => Problem::over_limit(Exceeded(Cost::Values)),
            DecodeFault::Undecodable => Problem::new(
                Reason::Unreadable,
                "the object cannot be decoded: it nests more than 127 levels deep, or holds an impossible value",
                "Correct or replace it",
            ),
        };
        match &mut entry.record {
            Some(Record::Cluster(cluster)) if fault == DecodeFault::TooLarge => {
                Arc::make_mut(cluster).defect = Some(
                    problem
                        .clone()
                        .within(format_args!("Cluster {}", entry.key))
                        .into(),
                )
            }
            Some(record) if record.policy().is_some() => {
                record.replace_policy(Policy::unreadable(entry.key.clone(), problem))
            }
            Some(Record::Template(template)) => *template = Template::undecodable(problem).into(),
            Some(Record::Group(group)) => Arc::make_mut(group).defect = Some(problem.into()),
            _ => {}
        }
        entry
    }
}

impl Record {
    pub fn group(&self) -> Option<&Arc<Group>> {
        if let Self::Group(group) = self {
            Some(group)
        } else {
            None
        }
    }

    pub fn deployment(&self) -> Option<&DeploymentRecord> {
        if let Self::Deployment(deployment) = self {
            Some(deployment)
        } else {
            None
        }
    }

    pub fn stored_status(&self) -> Option<&Arc<StoredStatus>> {
        if let Self::StoredStatus(report) = self {
            Some(report)
        } else {
            None
        }
    }

    pub fn policy(&self) -> Option<&Arc<Policy>> {
        if let Rules::Policy(policy) = &self.config()?.rules {
            Some(policy)
        } else {
            None
        }
    }

    /// For a record that nothing else holds yet.
    pub(super) fn replace_policy(&mut self, policy: Policy) {
        if let Self::Config(config) = self
            && let Some(config) = Arc::get_mut(config)
        {
            config.rules = Rules::Policy(policy.into());
        }
    }

    pub fn config(&self) -> Option<&Arc<ConfigRecord>> {
        if let Self::Config(config) = self {
            Some(config)
        } else {
            None
        }
    }
}
