//! The autoscaler's filter: which groups it takes for its own.

use super::command_line::has_variable;
use crate::model::{Group, ObjectKey, label};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AutoDiscovery {
    /// A group must pass one of them. With none, every group is discovered.
    filters: Vec<Vec<Term>>,
    /// It watches only the first namespace that any filter names.
    watched_namespace: Option<Term>,
}

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Namespace(String),
    ClusterName(String),
    Label(String, String),
    /// It has a variable whose value is not in the Deployment.
    Unknown,
}

/// Whether something passes a filter. The order is that of `and` and `or`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Takes {
    No,
    Maybe,
    Yes,
}

/// Where the autoscaler lists Cluster API's objects.
#[derive(Clone, Copy)]
pub enum ListScope<'a> {
    AllNamespaces,
    Namespace(&'a str),
    Unknown,
}

impl From<bool> for Takes {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl AutoDiscovery {
    /// Each filter is a value of the flag, such as `clusterapi:namespace=a,clusterName=b`.
    pub fn parse(filters: &[String]) -> Self {
        let mut discovery = Self::default();
        for filter in filters {
            let mut terms = Vec::new();
            for text in filter.trim_start_matches("clusterapi:").split(',') {
                let Some(term) = Term::parse(text) else {
                    continue;
                };
                let may_be_namespace = text.starts_with("namespace=") || !text.contains('=');
                if may_be_namespace && discovery.watched_namespace.is_none() {
                    discovery.watched_namespace = Some(term.clone());
                }
                terms.push(term);
            }
            terms.shrink_to_fit();
            discovery.filters.push(terms);
        }
        discovery.filters.shrink_to_fit();
        discovery
    }

    /// For an autoscaler that something else, which cannot be read, may narrow.
    pub fn add_unknown_term(&mut self) {
        if self.filters.is_empty() {
            self.filters.push(Vec::new());
            self.watched_namespace = Some(Term::Unknown);
        }
        for terms in &mut self.filters {
            terms.push(Term::Unknown);
        }
    }

    pub fn scope(&self) -> ListScope<'_> {
        match &self.watched_namespace {
            None => ListScope::AllNamespaces,
            Some(Term::Namespace(name)) => ListScope::Namespace(name),
            Some(_) => ListScope::Unknown,
        }
    }

    pub fn lists_everywhere(&self) -> bool {
        self.watched_namespace.is_none()
    }

    /// Whether every group that it takes is of one Cluster, whatever groups there are.
    pub fn is_of_one_cluster(&self) -> bool {
        let mut terms = self.filters.iter().flatten();
        let Some(name) = terms.find(|term| matches!(term, Term::ClusterName(_))) else {
            return false;
        };
        self.watched_namespace.is_some() && self.filters.iter().all(|terms| terms.contains(name))
    }

    /// Whether a variable that cannot be read is a part of it.
    pub fn has_unknown_term(&self) -> bool {
        self.filters.iter().flatten().any(|it| *it == Term::Unknown)
    }

    pub fn takes(&self, key: &ObjectKey, group: &Group) -> Takes {
        self.judge(&key.namespace, &group.cluster_name, |label, value| {
            (group.labels.get(label) == Some(value)).into()
        })
    }

    /// Whether it takes the Cluster's groups, whatever their labels are.
    pub fn takes_groups_of(&self, cluster: &ObjectKey) -> Takes {
        self.judge(&cluster.namespace, &cluster.name, |_, _| Takes::Maybe)
    }

    /// Whether a filter is meant for this Cluster by name, even if its labels match no group.
    pub fn names(&self, cluster: &ObjectKey) -> bool {
        let name = Term::ClusterName(cluster.name.to_string());
        self.filters.iter().any(|terms| terms.contains(&name))
            && self.judge(&cluster.namespace, &cluster.name, |_, _| Takes::Yes) == Takes::Yes
    }

    /// The labels, as `key=value`, by which it takes the group and not the group's MachineSets.
    pub fn labels_that_sets_lack(&self, key: &ObjectKey, group: &Group) -> Vec<String> {
        let takes_sets = self.judge(&key.namespace, &group.cluster_name, |label, value| {
            (group.labels.get(label) == Some(value) && group.passes_label_on(label)).into()
        });
        let mut lacking = Vec::new();
        if takes_sets != Takes::No {
            return lacking;
        }
        for term in self.filters.iter().flatten() {
            if let Term::Label(label, value) = term
                && group.labels.get(label) == Some(value)
                && !group.passes_label_on(label)
            {
                lacking.push(format!("{label}={value}"));
            }
        }
        lacking
    }

    fn judge(
        &self,
        namespace: &str,
        cluster: &str,
        has_label: impl Fn(&str, &str) -> Takes,
    ) -> Takes {
        let judge_term = |term: &Term| match term {
            Term::Namespace(name) => (name == namespace).into(),
            Term::ClusterName(name) => (name == cluster).into(),
            Term::Label(label, value) => has_label(label, value),
            Term::Unknown => Takes::Maybe,
        };
        let is_watched = self
            .watched_namespace
            .as_ref()
            .map_or(Takes::Yes, judge_term);
        let filters = self
            .filters
            .iter()
            .map(|terms| terms.iter().map(judge_term).min().unwrap_or(Takes::Yes));
        is_watched.min(filters.max().unwrap_or(Takes::Yes))
    }
}

impl Term {
    /// None for one that restricts nothing.
    fn parse(text: &str) -> Option<Self> {
        if has_variable(text) {
            return Some(Self::Unknown);
        }
        match text.split_once('=')? {
            ("namespace" | "clusterName", "") => None,
            ("namespace", name) => Some(Self::Namespace(name.into())),
            ("clusterName" | label::CLUSTER_NAME, name) => Some(Self::ClusterName(name.into())),
            (key, value) => Some(Self::Label(key.into(), value.into())),
        }
    }
}
