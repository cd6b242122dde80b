//! Several pods at once: which find room on the nodes that there are, and how many new nodes the rest need.

use std::rc::Rc;

use super::Candidate;
use crate::autoscaler::ClusterLimits;
use crate::autoscaler::scheduler::{ClusterState, CycleState, NodeId, NodeInfo, Pod};

/// Adds nodes to the groups as pods need them.
pub struct Packer<'g> {
    groups: Vec<&'g Candidate>,
    limits: ClusterLimits,
    /// Each new node, with the position of its group.
    added: Vec<(NodeId, usize)>,
}

impl<'g> Packer<'g> {
    pub fn new(groups: Vec<&'g Candidate>, limits: ClusterLimits) -> Self {
        Self {
            groups,
            limits,
            added: Vec::new(),
        }
    }

    /// False if there is no room for it, within the bounds and the limits.
    pub fn place(&mut self, state: &mut ClusterState<'_>, pod: &Rc<Pod>) -> bool {
        let cycle = CycleState::new(pod, state);
        let on_added = self
            .added
            .iter()
            .rev()
            .map(|(id, _)| *id)
            .find(|id| cycle.fits(state.node(*id)));
        let Some(id) = on_added.or_else(|| {
            let (position, node) = self.wanted_by(&cycle).find(|(position, node)| {
                self.added_to(*position) < self.groups[*position].headroom()
                    && self.limits.forbidding_one_more(&node.node).is_none()
            })?;
            self.limits.add(&node.node, 1);
            self.added.push((state.add_node(node), position));
            self.added.last().map(|(id, _)| *id)
        }) else {
            return false;
        };
        let devices = cycle.devices.allocate(state.node(id)).unwrap_or_default();
        state.place(pod, id, &devices);
        true
    }

    /// The groups whose next node the pod fits.
    pub fn wanted_by<'s>(
        &'s self,
        cycle: &'s CycleState<'_>,
    ) -> impl Iterator<Item = (usize, &'g NodeInfo)> {
        let nodes = self
            .groups
            .iter()
            .enumerate()
            .filter_map(|(position, group)| Some((position, group.node.as_ref()?)));
        nodes.filter(|(_, node)| cycle.fits(node))
    }

    pub fn added_to(&self, position: usize) -> i64 {
        self.added
            .iter()
            .filter(|(_, group)| *group == position)
            .count() as i64
    }

    /// Of the pods that were placed on the group's new nodes.
    pub fn most_on_one_node(&self, state: &ClusterState<'_>, position: usize) -> usize {
        let residents = self.groups[position]
            .node
            .as_ref()
            .map_or(0, |node| node.pods.len());
        let own = self.added.iter().filter(|(_, group)| *group == position);
        own.map(|(id, _)| state.node(*id).pods.len() - residents)
            .max()
            .unwrap_or(0)
    }

    pub fn limits(&self) -> &ClusterLimits {
        &self.limits
    }
}
