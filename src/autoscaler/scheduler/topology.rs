//! The domains into which a topology key divides the nodes.

use std::collections::BTreeMap;

use super::node_filter::NodeFilter;
use super::{Node, NodeId};

/// A domain is the set of nodes that have the same value for the topology key.
pub type DomainId = usize;

/// A topology key, and which nodes take part.
#[derive(Clone, Debug, Default)]
pub struct DomainRule {
    pub key: String,
    /// A node must have these labels too.
    pub other_keys: Vec<String>,
    pub filter: NodeFilter,
}

#[derive(Clone)]
pub struct Topology {
    rule: DomainRule,
    /// A domain keeps its ID when it loses its last node.
    ids: BTreeMap<String, DomainId>,
    /// Each domain has this many nodes.
    sizes: Vec<usize>,
    /// This many domains have a node.
    domain_count: usize,
    by_node: Vec<Option<DomainId>>,
}

impl DomainRule {
    pub fn for_all_nodes(key: &str) -> Self {
        Self {
            key: key.to_owned(),
            ..Self::default()
        }
    }

    fn domain_of<'n>(&self, node: &'n Node) -> Option<&'n String> {
        let has_keys = self
            .other_keys
            .iter()
            .all(|it| node.labels.contains_key(it));
        if has_keys && self.filter.admits(node) {
            return node.labels.get(&self.key);
        }
        None
    }
}

impl Topology {
    pub fn new(rule: DomainRule) -> Self {
        Self {
            rule,
            ids: BTreeMap::new(),
            sizes: Vec::new(),
            domain_count: 0,
            by_node: Vec::new(),
        }
    }

    pub fn key(&self) -> &str {
        &self.rule.key
    }

    /// Adds or replaces a node, or with `None` takes it out.
    pub fn set_node(&mut self, id: NodeId, node: Option<&Node>) {
        if self.by_node.len() <= id {
            self.by_node.resize(id + 1, None);
        }
        if let Some(domain) = self.by_node[id].take() {
            self.sizes[domain] -= 1;
            self.domain_count -= usize::from(self.sizes[domain] == 0);
        }
        let Some(name) = node.and_then(|node| self.rule.domain_of(node)) else {
            return;
        };
        let domain = *self.ids.entry(name.clone()).or_insert(self.sizes.len());
        self.sizes.resize(self.ids.len(), 0);
        self.domain_count += usize::from(self.sizes[domain] == 0);
        self.sizes[domain] += 1;
        self.by_node[id] = Some(domain);
    }

    /// Returns `None` for a node that takes no part.
    pub fn domain_of(&self, node: NodeId) -> Option<DomainId> {
        *self.by_node.get(node)?
    }

    /// Returns `None` unless a node that takes part is in the domain.
    pub fn find(&self, name: &str) -> Option<DomainId> {
        self.ids.get(name).copied().filter(|id| self.sizes[*id] > 0)
    }

    pub fn domain_count(&self) -> usize {
        self.domain_count
    }

    /// Yields the domains that have a node, in the order of their names.
    pub fn domains(&self) -> impl Iterator<Item = (&str, DomainId)> {
        self.ids
            .iter()
            .filter(|(_, id)| self.sizes[**id] > 0)
            .map(|(name, id)| (name.as_str(), *id))
    }
}
