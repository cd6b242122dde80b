//! What is free on each node, laid out so that a search passes a full node at almost no cost.
//!
//! The amounts are rounded. Rounding keeps their order, so a node that is ruled out here does lack
//! the room, and the filters judge the others exactly.

use std::collections::BTreeMap;

use super::{NodeId, NodeInfo, Pod};
use crate::model::resource::PODS;

/// Each resource has a list of what is free, by node.
#[derive(Default)]
pub struct FreeRoom(BTreeMap<String, Vec<f64>>);

/// Each amount that a pod needs is paired with its resource's list.
pub struct RoomNeeds<'a>(Vec<(f64, &'a [f64])>);

impl FreeRoom {
    pub fn update(&mut self, id: NodeId, info: &NodeInfo) {
        for name in info.node.allocatable.keys() {
            if !self.0.contains_key(name) {
                self.0.insert(name.clone(), Vec::new());
            }
        }
        for (name, by_node) in &mut self.0 {
            if by_node.len() <= id {
                by_node.resize(id + 1, 0.0);
            }
            by_node[id] = if info.is_removed {
                0.0
            } else if name == PODS {
                info.free_pod_slots() as f64
            } else {
                info.free(name).as_f64()
            };
        }
    }

    pub fn needs_of(&self, pod: &Pod) -> RoomNeeds<'_> {
        let mut needs = Vec::new();
        for (name, amount) in &pod.requests {
            if amount.is_positive() && name != PODS {
                needs.push((amount.as_f64(), self.free(name)));
            }
        }
        needs.push((1.0, self.free(PODS)));
        RoomNeeds(needs)
    }

    fn free(&self, resource: &str) -> &[f64] {
        self.0.get(resource).map_or(&[], Vec::as_slice)
    }
}

impl RoomNeeds<'_> {
    pub fn are_met_on(&self, id: NodeId) -> bool {
        for (wanted, free) in &self.0 {
            if id >= free.len() || free[id] < *wanted {
                return false;
            }
        }
        true
    }
}
