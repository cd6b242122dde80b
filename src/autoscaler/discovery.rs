//! `--node-group-auto-discovery`: which groups an autoscaler takes for its own.

use super::flags::Flags;
use crate::model::{Group, ObjectKey, label};

/// With no filter, every group is discovered.
pub struct AutoDiscovery {
    filters: Vec<Vec<Term>>,
}

enum Term {
    Namespace(String),
    ClusterName(String),
    Label(String, String),
    /// It has a variable, which could hold anything.
    Unknown,
}

impl AutoDiscovery {
    pub fn of(flags: &Flags) -> Self {
        let filters = flags.values("node-group-auto-discovery").filter_map(|value| value.strip_prefix("clusterapi:"));
        Self { filters: filters.map(|filter| filter.split(',').filter_map(Term::parse).collect()).collect() }
    }

    pub fn may_take(&self, key: &ObjectKey, group: &Group) -> bool {
        self.any_filter(|term| match term {
            Term::Label(label, value) => group.labels.get(label) == Some(value),
            other => other.allows_cluster(&key.namespace, &group.cluster_name),
        })
    }

    pub fn may_take_a_group_of(&self, cluster: &ObjectKey) -> bool {
        self.any_filter(|term| term.allows_cluster(&cluster.namespace, &cluster.name))
    }

    fn any_filter(&self, holds: impl Fn(&Term) -> bool) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|terms| terms.iter().all(&holds))
    }
}

impl Term {
    fn parse(text: &str) -> Option<Self> {
        Some(match text.split_once('=')? {
            _ if text.contains("$(") => Self::Unknown,
            ("namespace", name) => Self::Namespace(name.into()),
            ("clusterName" | label::CLUSTER_NAME, name) => Self::ClusterName(name.into()),
            (key, value) => Self::Label(key.into(), value.into()),
        })
    }

    fn allows_cluster(&self, namespace: &str, cluster: &str) -> bool {
        match self {
            Self::Namespace(name) => name == namespace,
            Self::ClusterName(name) => name == cluster,
            Self::Label(..) | Self::Unknown => true,
        }
    }
}
