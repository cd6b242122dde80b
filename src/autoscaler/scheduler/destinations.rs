//! The nodes that pods are offered, in order, and which of them suit each sort of pod.
//!
//! Labels and taints do not change during a simulation. So they are held against a node once for
//! all the pods that ask the same of them.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use k8s_openapi::api::core::v1::{NodeSelector, NodeSelectorTerm, PersistentVolume};

use super::node_filter::NodeFilter;
use super::pod_index::distinct;
use super::volume_match::{VolumePlace, required_nodes, unmet_to_reach};
use super::{ClusterState, CycleState, Node, NodeId, Pod};
use crate::model::json::fingerprint;

/// A node's name is indexed as a label with this key, which no real label has.
const NAME: &str = "";

#[derive(Default)]
pub struct Destinations {
    nodes: Vec<(NodeId, Rc<Node>)>,
    /// This finds positions in `nodes` by the fingerprint of a label's key and value.
    by_label: HashMap<u64, Vec<usize>>,
    taint_keys: HashSet<String>,
    compares_taint_values: bool,
    /// The key is the debug text of a pod's filter and of its volumes' places.
    suitable: RefCell<HashMap<String, Rc<[NodeId]>>>,
}

/// Lists of positions that together hold every node that meets a requirement.
type Shortlist<'a> = Vec<&'a [usize]>;

impl Destinations {
    pub fn new(ids: impl IntoIterator<Item = NodeId>, state: &ClusterState<'_>) -> Self {
        let mut all = Self {
            compares_taint_values: state.workload.compares_taint_values,
            ..Self::default()
        };
        for (position, id) in ids.into_iter().enumerate() {
            let node = &state.node(id).node;
            let labels = node.labels.iter().map(|(key, value)| (key.as_str(), value));
            for label in labels.chain([(NAME, &node.name)]) {
                let positions = all.by_label.entry(fingerprint(&label)).or_default();
                positions.push(position);
            }
            for taint in &node.taints {
                all.taint_keys.insert(taint.key.clone());
            }
            all.nodes.push((id, node.clone()));
        }
        all
    }

    /// Returns the nodes whose labels and taints suit the pod and its bound volumes.
    pub(super) fn suitable_for(&self, cycle: &CycleState<'_>) -> Rc<[NodeId]> {
        let filter = self.filter_for(cycle.pod);
        let volumes: Vec<_> = cycle.volumes.bound().collect();
        let places: Vec<_> = volumes.iter().map(|it| VolumePlace::new(it)).collect();
        self.suitable
            .borrow_mut()
            .entry(format!("{filter:?}{places:?}"))
            .or_insert_with(|| self.search(&filter, &volumes))
            .clone()
    }

    /// A toleration of a taint that no node has is left out, so that more pods are alike.
    fn filter_for(&self, pod: &Pod) -> NodeFilter {
        let mut tolerations = Vec::new();
        for toleration in &pod.tolerations {
            let key = toleration.key.as_deref().unwrap_or_default();
            if key.is_empty() || self.taint_keys.contains(key) {
                tolerations.push(toleration.clone());
            }
        }
        NodeFilter {
            selector: pod.node_selector.clone(),
            affinity: pod.node_affinity.clone(),
            tolerations: Some(tolerations),
            compares_taint_values: self.compares_taint_values,
        }
    }

    fn search(&self, filter: &NodeFilter, volumes: &[&PersistentVolume]) -> Rc<[NodeId]> {
        let labels = filter.selector.iter();
        let by_selector = labels.map(|(key, value)| vec![self.with_label(key, value)]);
        let by_terms = volumes
            .iter()
            .filter_map(|volume| required_nodes(volume))
            .chain(&filter.affinity)
            .filter_map(|selector| self.shortlist_for_selector(selector));
        let positions = match shortest(by_selector.chain(by_terms)) {
            Some(shortlist) => distinct(shortlist.into_iter().flatten()),
            None => (0..self.nodes.len()).collect(),
        };

        let mut ids = Vec::new();
        for position in positions {
            let (id, node) = &self.nodes[position];
            if filter.admits(node) && volumes.iter().all(|it| unmet_to_reach(it, node).is_empty()) {
                ids.push(*id);
            }
        }
        ids.into()
    }

    /// Returns `None` if a term lists no values, and so may be met by any node.
    fn shortlist_for_selector(&self, selector: &NodeSelector) -> Option<Shortlist<'_>> {
        let mut shortlist = Vec::new();
        for term in &selector.node_selector_terms {
            shortlist.extend(self.shortlist_for_term(term)?);
        }
        Some(shortlist)
    }

    fn shortlist_for_term(&self, term: &NodeSelectorTerm) -> Option<Shortlist<'_>> {
        let of_labels = term.match_expressions.iter().flatten();
        let of_name = term.match_fields.iter().flatten();
        let shortlists = of_labels
            .map(|wanted| (wanted.key.as_str(), wanted))
            .chain(of_name.map(|wanted| (NAME, wanted)))
            .filter(|(_, wanted)| wanted.operator == "In")
            .map(|(key, wanted)| {
                let values = wanted.values.iter().flatten();
                values.map(|value| self.with_label(key, value)).collect()
            });
        shortest(shortlists)
    }

    fn with_label(&self, key: &str, value: &str) -> &[usize] {
        let positions = self.by_label.get(&fingerprint(&(key, value)));
        positions.map_or(&[], Vec::as_slice)
    }
}

fn shortest<'a>(shortlists: impl Iterator<Item = Shortlist<'a>>) -> Option<Shortlist<'a>> {
    shortlists.min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>())
}
