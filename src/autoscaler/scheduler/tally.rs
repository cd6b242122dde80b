//! How a set of pods is spread over the domains of a topology.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use std::rc::Rc;

use foldhash::fast::FixedState;

use super::census::PodId;
use super::topology::{DomainId, Topology};
use super::{Node, NodeId, Pod};

/// A domain without any of the pods has no entry, so a small workload's tally is small.
#[derive(Clone, Default)]
pub struct DomainTally {
    /// A search looks here for every node that it passes, so the hasher is a fast one.
    pods: HashMap<DomainId, BTreeMap<PodId, Rc<Pod>>, FixedState>,
    /// For each number of pods above zero, this many domains have that number.
    histogram: BTreeMap<usize, usize>,
}

/// A tally with its topology, as they were at one moment.
#[derive(Clone)]
pub struct Distribution {
    pub topology: Rc<Topology>,
    pub tally: Rc<DomainTally>,
}

/// How many of a distribution's pods may be in a node's domain, if one more pod is to fit the node.
pub struct DomainLimit {
    pub pods: Distribution,
    pub allowed: RangeInclusive<usize>,
    pub admits_node_without_domain: bool,
}

impl DomainTally {
    pub fn add(&mut self, domain: DomainId, id: PodId, pod: &Rc<Pod>) {
        let before = self.count(domain);
        self.pods.entry(domain).or_default().insert(id, pod.clone());
        self.recount(domain, before);
    }

    pub fn remove(&mut self, domain: DomainId, id: PodId) {
        let before = self.count(domain);
        if let Some(pods) = self.pods.get_mut(&domain) {
            pods.remove(&id);
            if pods.is_empty() {
                self.pods.remove(&domain);
            }
        }
        self.recount(domain, before);
    }

    fn recount(&mut self, domain: DomainId, before: usize) {
        if let Some(domains) = self.histogram.get_mut(&before) {
            *domains -= 1;
            if *domains == 0 {
                self.histogram.remove(&before);
            }
        }
        let count = self.count(domain);
        if count > 0 {
            *self.histogram.entry(count).or_default() += 1;
        }
    }

    fn count(&self, domain: DomainId) -> usize {
        self.pods.get(&domain).map_or(0, BTreeMap::len)
    }
}

impl Distribution {
    pub fn is_empty(&self) -> bool {
        self.tally.pods.is_empty()
    }

    /// This goes by the node's label, so the node may be a template.
    pub fn domain_around(&self, node: &Node) -> Option<DomainId> {
        self.topology.find(node.labels.get(self.topology.key())?)
    }

    pub fn count_in(&self, domain: Option<DomainId>) -> usize {
        domain.map_or(0, |domain| self.tally.count(domain))
    }

    /// Returns the pod in the node's domain that was the last to become known.
    pub fn last_around(&self, node: &Node) -> Option<(&PodId, &Rc<Pod>)> {
        let pods = self.tally.pods.get(&self.domain_around(node)?)?;
        pods.last_key_value()
    }

    /// Returns the fewest pods in any domain but this one, if there is another.
    pub fn fewest_outside(&self, domain: Option<DomainId>) -> Option<usize> {
        let own_count = domain.map(|domain| self.tally.count(domain));
        let empty_domains = self.topology.domain_count() - self.tally.pods.len();
        [(&0, &empty_domains)]
            .into_iter()
            .chain(&self.tally.histogram)
            .find(|(count, domains)| **domains > usize::from(own_count == Some(**count)))
            .map(|(count, _)| *count)
    }

    /// Names the first domain but this one that has this many pods.
    pub fn first_outside(&self, domain: Option<DomainId>, count: usize) -> Option<&str> {
        self.topology
            .domains()
            .find(|(_, other)| Some(*other) != domain && self.tally.count(*other) == count)
            .map(|(name, _)| name)
    }
}

impl DomainLimit {
    pub fn admits(&self, node: NodeId) -> bool {
        match self.pods.topology.domain_of(node) {
            Some(domain) => self.allowed.contains(&self.pods.tally.count(domain)),
            None => self.admits_node_without_domain,
        }
    }
}
