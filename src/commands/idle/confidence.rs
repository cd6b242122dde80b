//! How far an amount of idle nodes, and the part of it that would go, can be relied on.

use serde::{Serialize, Serializer};

use super::IdleNode;

/// The order is from the least to the most, so a sum has the least of its parts'.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// Pods that were not seen may fill the nodes that seem idle.
    PodsUnseen,
    /// The nodes are idle, but what was not seen may decide whether they go.
    RestsOnGap,
    /// Some nodes were not judged, or the evidence speaks against the rules.
    Uncertain,
    Certain,
}

impl Confidence {
    /// Chance picks which nodes go, and that leaves the amount much as it is.
    pub fn of_group(nodes: &[IdleNode], replicas: i64, are_pods_known: bool) -> Self {
        if !are_pods_known && nodes.iter().any(|node| !node.idle.is_zero()) {
            Self::PodsUnseen
        } else if nodes.iter().any(|node| node.rests_on_gap) {
            Self::RestsOnGap
        } else if nodes.is_empty() && replicas > 0
            || nodes
                .iter()
                .any(|node| !node.is_certain && !node.is_by_chance)
        {
            Self::Uncertain
        } else {
            Self::Certain
        }
    }

    pub fn of_sum(parts: impl Iterator<Item = Self>) -> Self {
        parts.min().unwrap_or(Self::Certain)
    }

    pub fn has_gap(self) -> bool {
        self <= Self::RestsOnGap
    }
}

/// It is printed as whether the amount is certain.
impl Serialize for Confidence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bool(*self == Self::Certain)
    }
}
