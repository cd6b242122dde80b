//! `--node-group-auto-discovery`: which groups an autoscaler takes for its own.

use super::flags::Flags;
use crate::model::{Group, ObjectKey, label};

#[derive(Clone)]
pub struct AutoDiscovery {
    /// A group must pass one of them. With none, every group is discovered.
    filters: Vec<Vec<Term>>,
    /// It watches only the first namespace that any filter names.
    watched_namespace: Option<Term>,
}

#[derive(Clone)]
enum Term {
    Namespace(String),
    ClusterName(String),
    Label(String, String),
    /// It has a variable whose value is not in the Deployment.
    Unknown,
}

impl AutoDiscovery {
    pub fn of(flags: &Flags) -> Self {
        let mut discovery = Self {
            filters: Vec::new(),
            watched_namespace: None,
        };
        for value in flags.values("node-group-auto-discovery") {
            let mut terms = Vec::new();
            for text in value.trim_start_matches("clusterapi:").split(',') {
                let Some(term) = Term::parse(text) else {
                    continue;
                };
                if text.starts_with("namespace=") {
                    discovery
                        .watched_namespace
                        .get_or_insert_with(|| term.clone());
                }
                terms.push(term);
            }
            discovery.filters.push(terms);
        }
        discovery
    }

    pub fn watches_one_namespace(&self) -> bool {
        self.watched_namespace.is_some()
    }

    /// The inner None is for a name that cannot be seen.
    pub fn watched_namespace(&self) -> Option<Option<&str>> {
        self.watched_namespace.as_ref().map(|term| {
            if let Term::Namespace(name) = term {
                Some(name.as_str())
            } else {
                None
            }
        })
    }

    /// Whether every group that it takes is of one Cluster, whatever groups there are.
    pub fn is_of_one_cluster(&self) -> bool {
        let names_cluster = |terms: &[Term]| {
            terms
                .iter()
                .any(|term| matches!(term, Term::ClusterName(_)))
        };
        self.watches_one_namespace() && matches!(&self.filters[..], [only] if names_cluster(only))
    }

    /// It may, unless a term that can be read says no.
    pub fn may_take(&self, key: &ObjectKey, group: &Group) -> bool {
        self.passes(|term| term.holds(key, group).unwrap_or(true))
    }

    pub fn surely_takes(&self, key: &ObjectKey, group: &Group) -> bool {
        self.passes(|term| term.holds(key, group).unwrap_or(false))
    }

    pub fn may_take_a_group_of(&self, cluster: &ObjectKey) -> bool {
        self.passes(|term| match term {
            Term::Namespace(name) => **name == *cluster.namespace,
            Term::ClusterName(name) => **name == *cluster.name,
            Term::Label(..) | Term::Unknown => true,
        })
    }

    fn passes(&self, holds: impl Fn(&Term) -> bool) -> bool {
        let is_watched = self.watched_namespace.as_ref().is_none_or(&holds);
        is_watched
            && (self.filters.is_empty()
                || self.filters.iter().any(|terms| terms.iter().all(&holds)))
    }
}

impl Term {
    /// None for one that restricts nothing.
    fn parse(text: &str) -> Option<Self> {
        if text.contains(['$', '{']) {
            return Some(Self::Unknown);
        }
        match text.split_once('=')? {
            ("namespace" | "clusterName", "") => None,
            ("namespace", name) => Some(Self::Namespace(name.into())),
            ("clusterName" | label::CLUSTER_NAME, name) => Some(Self::ClusterName(name.into())),
            (key, value) => Some(Self::Label(key.into(), value.into())),
        }
    }

    fn holds(&self, key: &ObjectKey, group: &Group) -> Option<bool> {
        match self {
            Self::Namespace(name) => Some(**name == *key.namespace),
            Self::ClusterName(name) => Some(**name == *group.cluster_name),
            Self::Label(label, value) => Some(group.labels.get(label) == Some(value)),
            Self::Unknown => None,
        }
    }
}
