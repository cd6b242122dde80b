//! What the planner is told about each node group.

use super::{GroupOptions, KeepReason};

#[derive(Clone)]
pub struct ShrinkingGroup {
    pub name: String,
    pub replicas: i64,
    pub min: i64,
    pub options: GroupOptions,
    /// These reasons keep every node of the group.
    pub reasons: Vec<KeepReason>,
    pub nodes: Vec<GroupNode>,
}

#[derive(Clone, Default)]
pub struct GroupNode {
    pub name: String,
    pub lacks_machine: bool,
    /// The node's Machine is being deleted, and no longer counts among the replicas.
    pub is_leaving: bool,
    /// The autoscaler itself shows that it has found the node unneeded.
    pub is_known_unneeded: bool,
    /// The autoscaler has just failed to remove the node.
    pub failure: Option<KeepReason>,
    /// The node should have gone long ago. This counts only if no rule explains why it has not.
    pub overdue: Option<KeepReason>,
}
