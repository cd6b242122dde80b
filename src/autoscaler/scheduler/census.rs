//! Where the pods are, counted for each selector and topology that a filter has asked about.
//!
//! A count is made once, and then follows every move. So the cost of trying a pod grows neither
//! with the cluster nor with the pod's own workload.

use std::collections::HashMap;
use std::rc::Rc;

use super::pod_index::{PodIndex, SelectorIndex};
use super::pod_selector::PodSelector;
use super::tally::{Distribution, DomainTally};
use super::topology::{DomainRule, Topology};
use super::{Node, NodeId, Pod, Workload};

/// A position in the census's list of pods.
pub type PodId = usize;
type TopologyId = usize;
type CounterId = usize;

#[derive(Default)]
pub struct Census {
    /// A node that has been removed is `None`.
    nodes: Vec<Option<Rc<Node>>>,
    /// A pod stays in this list once it is known, so the indexes only ever grow.
    pods: Vec<Placement>,
    /// A pod is known by its address, since the replicas of a workload share a name.
    pod_ids: HashMap<*const Pod, PodId>,
    pod_index: PodIndex,
    topologies: Vec<Rc<Topology>>,
    /// The key is the debug text of the topology's rule.
    topology_ids: HashMap<String, TopologyId>,
    counters: Vec<Counter>,
    /// These count the pods that their selector selects.
    selected: CounterSet,
    /// These count the pods that have an anti-affinity term with their selector.
    repelling: CounterSet,
}

/// A pod, the node that it is on now, if any, and the counters that count it.
struct Placement {
    pod: Rc<Pod>,
    node: Option<NodeId>,
    counters: Vec<CounterId>,
}

struct Counter {
    selector: Rc<PodSelector>,
    topology: TopologyId,
    tally: Rc<DomainTally>,
}

#[derive(Default)]
struct CounterSet {
    ids: HashMap<(Rc<PodSelector>, TopologyId), CounterId>,
    index: SelectorIndex,
}

impl Census {
    /// Knows the workload cluster's nodes and pods. No pod is on a node yet.
    pub fn new(workload: &Workload) -> Self {
        let mut census = Self {
            nodes: workload.nodes.values().cloned().map(Some).collect(),
            ..Self::default()
        };
        for pod in workload.running.iter().chain(&workload.pending) {
            census.add_pod(pod);
        }
        // Only now is it known which labels are rare.
        for id in 0..census.pods.len() {
            census.count_anti_affinity(id);
        }
        census
    }

    /// Adds or replaces a node, or with `None` takes it out. No pod may be on it.
    pub fn set_node(&mut self, id: NodeId, node: Option<&Rc<Node>>) {
        if self.nodes.len() <= id {
            self.nodes.resize(id + 1, None);
        }
        if self.nodes[id].as_ref().map(Rc::as_ptr) == node.map(Rc::as_ptr) {
            return;
        }
        self.nodes[id] = node.cloned();
        for topology in &mut self.topologies {
            Rc::make_mut(topology).set_node(id, node.map(Rc::as_ref));
        }
    }

    /// Returns the pod's ID. A pod that is seen for the first time is added to every index.
    pub fn register(&mut self, pod: &Rc<Pod>, workload: &Workload) -> PodId {
        if let Some(id) = self.pod_ids.get(&Rc::as_ptr(pod)) {
            return *id;
        }
        let id = self.add_pod(pod);
        self.pods[id].counters = self.selecting(&self.selected, pod, workload);
        self.count_anti_affinity(id);
        id
    }

    /// Moves the pod, and returns the node that it was on.
    pub fn relocate(&mut self, id: PodId, to: Option<NodeId>) -> Option<NodeId> {
        let placement = &mut self.pods[id];
        let from = std::mem::replace(&mut placement.node, to);
        for counter in &placement.counters {
            let counter = &mut self.counters[*counter];
            let topology = &self.topologies[counter.topology];
            let tally = Rc::make_mut(&mut counter.tally);
            if let Some(domain) = from.and_then(|node| topology.domain_of(node)) {
                tally.remove(domain, id);
            }
            if let Some(domain) = to.and_then(|node| topology.domain_of(node)) {
                tally.add(domain, id, &placement.pod);
            }
        }
        from
    }

    /// Returns the pod if it is on a node now.
    pub fn placed(&self, id: PodId) -> Option<&Rc<Pod>> {
        let placement = &self.pods[id];
        placement.node?;
        Some(&placement.pod)
    }

    /// Returns the pods that the selector selects, whether or not they are on a node.
    pub fn selected_by(&self, selector: &PodSelector, workload: &Workload) -> Vec<PodId> {
        let mut ids = self.pod_index.candidates(selector);
        ids.retain(|id| selector.selects(&self.pods[*id].pod, workload));
        ids
    }

    /// Returns how the selector's pods are spread over the rule's domains.
    pub fn distribution(
        &mut self,
        selector: &Rc<PodSelector>,
        rule: DomainRule,
        workload: &Workload,
    ) -> Distribution {
        let topology = self.topology_for(rule);
        let next_id = self.counters.len();
        let id = self
            .selected
            .id_for(selector, topology, next_id, &self.pod_index);
        if id == next_id {
            let mut counter = Counter::new(selector, topology);
            for pod in self.selected_by(selector, workload) {
                let placement = &mut self.pods[pod];
                placement.counters.push(id);
                if let Some(node) = placement.node
                    && let Some(domain) = self.topologies[topology].domain_of(node)
                {
                    Rc::make_mut(&mut counter.tally).add(domain, pod, &placement.pod);
                }
            }
            self.counters.push(counter);
        }
        self.reading_of(id)
    }

    /// For each anti-affinity term that selects the pod, returns where the pods that have it are.
    pub fn repelling(&self, pod: &Pod, workload: &Workload) -> Vec<Distribution> {
        let ids = self.selecting(&self.repelling, pod, workload);
        ids.into_iter().map(|id| self.reading_of(id)).collect()
    }

    fn add_pod(&mut self, pod: &Rc<Pod>) -> PodId {
        let id = self.pods.len();
        self.pod_ids.insert(Rc::as_ptr(pod), id);
        self.pod_index.push(pod);
        self.pods.push(Placement {
            pod: pod.clone(),
            node: None,
            counters: Vec::new(),
        });
        id
    }

    /// The pod must be on no node yet.
    fn count_anti_affinity(&mut self, id: PodId) {
        let pod = self.pods[id].pod.clone();
        for term in &pod.anti_affinity {
            let selector = Rc::new(PodSelector::for_term(term, &pod));
            let topology = self.topology_for(DomainRule::for_all_nodes(&term.topology_key));
            let next_id = self.counters.len();
            let counter = self
                .repelling
                .id_for(&selector, topology, next_id, &self.pod_index);
            if counter == next_id {
                self.counters.push(Counter::new(&selector, topology));
            }
            self.pods[id].counters.push(counter);
        }
    }

    fn selecting(&self, set: &CounterSet, pod: &Pod, workload: &Workload) -> Vec<CounterId> {
        let mut ids = set.index.candidates(pod);
        ids.retain(|id| self.counters[*id].selector.selects(pod, workload));
        ids
    }

    fn topology_for(&mut self, rule: DomainRule) -> TopologyId {
        let next_id = self.topologies.len();
        let id = *self
            .topology_ids
            .entry(format!("{rule:?}"))
            .or_insert(next_id);
        if id == next_id {
            let mut topology = Topology::new(rule);
            for (position, node) in self.nodes.iter().enumerate() {
                topology.set_node(position, node.as_deref());
            }
            self.topologies.push(Rc::new(topology));
        }
        id
    }

    fn reading_of(&self, id: CounterId) -> Distribution {
        let counter = &self.counters[id];
        Distribution {
            topology: self.topologies[counter.topology].clone(),
            tally: counter.tally.clone(),
        }
    }
}

impl Counter {
    fn new(selector: &Rc<PodSelector>, topology: TopologyId) -> Self {
        Self {
            selector: selector.clone(),
            topology,
            tally: Rc::default(),
        }
    }
}

impl CounterSet {
    /// Returns `next_id` if the set had no such counter. The caller must then make it.
    fn id_for(
        &mut self,
        selector: &Rc<PodSelector>,
        topology: TopologyId,
        next_id: CounterId,
        pods: &PodIndex,
    ) -> CounterId {
        let id = *self
            .ids
            .entry((selector.clone(), topology))
            .or_insert(next_id);
        if id == next_id {
            self.index.insert(selector, id, pods);
        }
        id
    }
}
