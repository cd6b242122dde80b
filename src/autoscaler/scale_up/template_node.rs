//! The node that the autoscaler makes up for a group.

use std::rc::Rc;

use crate::autoscaler::annotations::SimulatedNode;
use crate::autoscaler::is_always_passed_over;
use crate::autoscaler::scheduler::{Node, NodeInfo, Pod, Workload};
use crate::model::label;

const DEPRECATED_LABELS: [(&str, &str); 3] = [
    (label::INSTANCE_TYPE, "beta.kubernetes.io/instance-type"),
    (label::ZONE, "failure-domain.beta.kubernetes.io/zone"),
    (label::REGION, "failure-domain.beta.kubernetes.io/region"),
];

/// `ignored_taints` are those that the autoscaler's flags name.
pub fn template_node(
    described: SimulatedNode,
    has_template: bool,
    workload: &Workload,
    ignored_taints: &[String],
) -> NodeInfo {
    let SimulatedNode { resources, mut labels, mut taints } = described;
    taints.retain(|taint| !is_always_passed_over(&taint.key) && !ignored_taints.contains(&taint.key));
    // A template without status.nodeInfo blanks the autoscaler's own defaults.
    for (key, default) in [(label::OS, "linux"), (label::ARCH, "amd64")] {
        labels.entry(key.into()).or_insert_with(|| if has_template { "" } else { default }.into());
    }
    let name = "(a new name)".to_owned();
    labels.insert(label::HOSTNAME.into(), name.clone());
    for (stable, deprecated) in DEPRECATED_LABELS {
        if let Some(value) = labels.get(stable) {
            labels.insert(deprecated.to_owned(), value.clone());
        }
    }

    let mut info = NodeInfo::new(Rc::new(Node { name, labels, taints, allocatable: resources }));
    info.add(Pod::kube_proxy().into());
    for daemon in &workload.daemon_sets {
        // Even if it does not fit.
        if daemon.node_name.is_none() && info.node.is_selected_by(daemon) && info.node.is_tolerated_by(daemon) {
            info.add(daemon.clone());
        }
    }
    info
}
