//! Packs several pods onto new nodes, to see how far the groups would have to grow.

use std::rc::Rc;

use super::Candidate;
use crate::autoscaler::ClusterLimits;
use crate::autoscaler::scheduler::{ClusterState, CycleState, NodeId, NodeInfo, Pod};

/// Adds nodes to the groups as pods need them.
pub struct Packer<'g> {
    groups: Vec<&'g Candidate>,
    limits: ClusterLimits,
    added: Vec<AddedNode>,
}

struct AddedNode {
    id: NodeId,
    /// This is a position in `groups`.
    group: usize,
}

impl<'g> Packer<'g> {
    pub fn new(groups: Vec<&'g Candidate>, limits: ClusterLimits) -> Self {
        Self {
            groups,
            limits,
            added: Vec::new(),
        }
    }

    /// Returns false if there is no room for the pod within the bounds and the limits.
    pub fn place(&mut self, state: &mut ClusterState<'_>, pod: &Rc<Pod>) -> bool {
        let cycle = CycleState::new(pod, state);
        let mut newest_first = self.added.iter().rev();
        let found = newest_first.find(|added| cycle.fits(state.node(added.id)));
        let found = found.map(|added| added.id);
        let mut to_grow = None;
        if found.is_none() {
            to_grow = self.group_to_grow(&cycle);
        }
        let needs = cycle.into_devices();
        let id = match (found, to_grow) {
            (Some(id), _) => id,
            (None, Some((group, node))) => {
                self.limits.add(&node.node, 1);
                let id = state.add_node(node);
                self.added.push(AddedNode { id, group });
                id
            }
            (None, None) => return false,
        };
        let devices = needs.allocate(state.node(id)).unwrap_or_default();
        state.place(pod, id, &devices);
        true
    }

    fn group_to_grow(&self, cycle: &CycleState<'_>) -> Option<(usize, &'g NodeInfo)> {
        self.wanted_by(cycle).find(|(position, node)| {
            self.added_to(*position) < self.groups[*position].headroom()
                && self.limits.forbidding_one_more(&node.node).is_none()
        })
    }

    /// Lists the position and the next node of each group that the pod fits.
    pub fn wanted_by<'s>(
        &'s self,
        cycle: &'s CycleState<'_>,
    ) -> impl Iterator<Item = (usize, &'g NodeInfo)> {
        let groups = self.groups.iter().enumerate();
        groups
            .filter_map(|(position, group)| Some((position, group.node.as_ref()?)))
            .filter(|(_, node)| cycle.fits(node))
    }

    pub fn added_to(&self, position: usize) -> i64 {
        self.added
            .iter()
            .filter(|added| added.group == position)
            .count() as i64
    }

    /// Returns the most pods that were placed on any one of the group's new nodes.
    pub fn most_on_one_node(&self, state: &ClusterState<'_>, position: usize) -> usize {
        let template = self.groups[position].node.as_ref();
        let residents = template.map_or(0, |node| node.pods.len());
        let own = self.added.iter().filter(|added| added.group == position);
        let placed = own.map(|added| state.node(added.id).pods.len() - residents);
        placed.max().unwrap_or(0)
    }

    pub fn limits(&self) -> &ClusterLimits {
        &self.limits
    }
}
