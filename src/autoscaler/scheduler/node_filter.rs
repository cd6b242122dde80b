//! What a pod asks of a node's labels and taints, which no other pod has a bearing on.

use k8s_openapi::api::core::v1::{NodeSelector, Toleration};

use super::Node;
use super::node_selector::is_selected;
use super::pod::keeps_off;
use crate::model::selector::Labels;

/// Kubernetes' types have no hash, so equal filters are found by their debug text. The default
/// admits every node.
#[derive(Clone, Debug, Default)]
pub struct NodeFilter {
    pub selector: Labels,
    pub affinity: Option<NodeSelector>,
    /// This is `None` if taints do not matter.
    pub tolerations: Option<Vec<Toleration>>,
    pub compares_taint_values: bool,
}

impl NodeFilter {
    pub fn admits(&self, node: &Node) -> bool {
        is_selected(node, &self.selector, self.affinity.as_ref()) && self.tolerates(node)
    }

    fn tolerates(&self, node: &Node) -> bool {
        let Some(tolerations) = &self.tolerations else {
            return true;
        };
        !node
            .taints
            .iter()
            .any(|taint| keeps_off(taint, tolerations, self.compares_taint_values))
    }
}
