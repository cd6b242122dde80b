//! A group that the autoscaler might grow.

use super::{Obstacle, ObstacleCode};
use crate::autoscaler::scheduler::{Node, NodeInfo, Pod, Requests};
use crate::model::selector::Labels;

#[derive(Clone, Default)]
pub struct Candidate {
    /// This is the short form, as in `md/web`.
    pub name: String,
    /// These keep it from growing for any pod. Being at its max is not among them.
    pub obstacles: Vec<Obstacle>,
    /// This is its next node, or `None` if the autoscaler cannot size the group.
    pub node: Option<NodeInfo>,
    pub replicas: i64,
    /// These are its min and max, if they are valid and the max is above 0.
    pub bounds: Option<(i64, i64)>,
    pub is_disk_assumed: bool,
    pub has_dra: bool,
    /// If someone's own annotation gives the labels, these are the forecast's, which it hides.
    pub labels_behind_annotation: Option<Labels>,
    /// These are of its instance type's family, and the smallest comes first.
    pub larger_types: Vec<LargerType>,
}

#[derive(Clone)]
pub struct LargerType {
    pub name: String,
    /// Pods could use this much more than on the group's own type.
    pub gain: Requests,
}

impl Candidate {
    pub fn is_sized(&self) -> bool {
        self.node.is_some()
    }

    /// Whether the pod would select the node if someone's annotation did not hide labels of it.
    pub fn selects_behind_annotation(&self, pod: &Pod, info: &NodeInfo) -> bool {
        let Some(mut labels) = self.labels_behind_annotation.clone() else {
            return false;
        };
        labels.extend(info.node.labels.clone());
        let node = Node {
            labels,
            ..Node::default()
        };
        node.is_selected_by(pod)
    }

    /// Returns how many nodes it may add.
    pub fn headroom(&self) -> i64 {
        self.bounds.map_or(0, |(_, max)| max - self.replicas)
    }

    /// Raising the max is no remedy where the new nodes would be of no use.
    pub(super) fn at_max(&self, is_all_that_is_wrong: bool) -> Option<Obstacle> {
        let (_, max) = self.bounds?;
        if self.replicas < max {
            return None;
        }
        let change = if is_all_that_is_wrong {
            "raise the max"
        } else {
            "a higher one would not help until the rest is mended"
        };
        let what = format_args!("is at its max of {max}");
        Some(Obstacle::new(ObstacleCode::Bounds, what, change).said_of(&self.name))
    }
}
