//! The node that the autoscaler expects a group to add, which upstream calls its `TemplateNodeInfo`.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::autoscaler::annotations::SimulatedNode;
use crate::autoscaler::scheduler::{ANNOTATION_PREFIX, Node, NodeInfo, NodeOrigin, Pod, Workload};
use crate::autoscaler::{Behaviour, Config, TaintRole};
use crate::model::annotation::{Annotations, Key};
use crate::model::selector::Labels;
use crate::model::{Group, Published, label};

const DEPRECATED_LABELS: [(&str, &str); 3] = [
    (label::INSTANCE_TYPE, "beta.kubernetes.io/instance-type"),
    (label::ZONE, "failure-domain.beta.kubernetes.io/zone"),
    (label::REGION, "failure-domain.beta.kubernetes.io/region"),
];

const TAKEN_FROM_ANY_NODE: [&str; 9] = [
    label::ARCH,
    "beta.kubernetes.io/arch",
    label::OS,
    "beta.kubernetes.io/os",
    label::INSTANCE_TYPE,
    "beta.kubernetes.io/instance-type",
    label::REGION,
    "failure-domain.beta.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone",
];

pub struct TemplateNodeInfoProvider<'a> {
    pub config: &'a Config,
    pub workload: &'a Workload,
}

/// What the autoscaler reads of a group that has no node to copy.
pub struct Description<'a> {
    pub group: &'a Group,
    pub annotations: &'a Annotations,
    pub published: Option<&'a Published>,
    pub has_template: bool,
    /// This is one of its nodes, if it has some but none that can be copied.
    pub any_node: Option<&'a Node>,
}

impl TemplateNodeInfoProvider<'_> {
    /// Makes the node from the group's annotations and its template's status.
    pub fn described(&self, description: &Description<'_>) -> NodeInfo {
        let simulated = SimulatedNode::new(description.published, description.annotations);
        let mut taints = simulated.taints;
        if self.config.has(Behaviour::ReadsMachineTaints) {
            for taint in description.group.machine_taints() {
                if !taints
                    .iter()
                    .any(|it| it.key == taint.key && it.effect == taint.effect)
                {
                    taints.push(taint.clone());
                }
            }
        }
        let node = Node {
            labels: self.described_labels(description),
            taints,
            capacity: simulated.resources.clone(),
            allocatable: simulated.resources,
            origin: NodeOrigin::Described,
            ..Node::default()
        };
        let mut info = self.sanitized(node, attachment_limits(description.annotations));
        info.add(Pod::kube_proxy().into());
        for daemon in &self.workload.daemon_sets {
            self.add_daemon(&mut info, daemon);
        }
        info
    }

    fn described_labels(&self, description: &Description<'_>) -> Labels {
        let reads_node_info = self.config.has(Behaviour::ReadsNodeInfo);
        let published = if reads_node_info {
            description.published
        } else {
            None
        };
        let mut labels = SimulatedNode::new(published, description.annotations).labels;
        for (key, default) in [(label::OS, "linux"), (label::ARCH, "amd64")] {
            // A release that reads the template's nodeInfo leaves empty what that does not give.
            let value = if reads_node_info && description.has_template {
                ""
            } else {
                default
            };
            labels.entry(key.into()).or_insert_with(|| value.into());
        }
        if let Some(node) = description.any_node {
            for key in TAKEN_FROM_ANY_NODE {
                if let Some(value) = node.labels.get(key) {
                    labels.insert(key.to_owned(), value.clone());
                }
            }
        }
        for (stable, deprecated) in DEPRECATED_LABELS {
            if let Some(value) = labels.get(stable) {
                labels.insert(deprecated.to_owned(), value.clone());
            }
        }
        labels
    }

    /// Copies a real node, with only the pods that every node of the group gets.
    pub fn copied(&self, real: &NodeInfo) -> NodeInfo {
        let node = Node {
            origin: NodeOrigin::CopyOf(real.node.name.clone()),
            is_cordoned: false,
            ..(*real.node).clone()
        };
        let limits = self.workload.storage.attachment_limits(&real.node.name);
        let mut info = self.sanitized(node, limits);
        for pod in &real.pods {
            if (pod.is_mirror || pod.is_daemon()) && pod.deleted.is_none() {
                info.add(pod.clone());
            }
        }
        for daemon in &self.workload.daemon_sets {
            if self.is_forced(daemon) && !runs_on(daemon, real) {
                self.add_daemon(&mut info, daemon);
            }
        }
        info
    }

    /// Whether the DaemonSet is expected even where the node that is copied does not run it.
    fn is_forced(&self, daemon: &Pod) -> bool {
        let is_critical = daemon.priority_class.as_deref() == Some("system-node-critical");
        self.config.flags.force_ds.value()
            || is_critical && self.config.has(Behaviour::ExpectsCriticalDaemonSets)
    }

    fn sanitized(&self, mut node: Node, attachment_limits: BTreeMap<String, i32>) -> NodeInfo {
        let heeds_limits = self.config.flags.enable_csi_node_aware_scheduling.value();
        node.attachment_limits = if heeds_limits {
            attachment_limits
        } else {
            BTreeMap::new()
        };
        node.name = "(a new name)".to_owned();
        node.labels
            .insert(label::HOSTNAME.into(), node.name.clone());
        if self.config.has(Behaviour::LabelsTemplateNodes) {
            node.labels
                .insert(format!("{ANNOTATION_PREFIX}template-node"), "true".into());
        }
        node.taints
            .retain(|taint| self.config.taint_role(&taint.key) == TaintRole::Lasting);
        NodeInfo::new(Rc::new(node))
    }

    /// Adds the DaemonSet's pod if it selects and tolerates the node, even if it does not fit.
    fn add_daemon(&self, info: &mut NodeInfo, daemon: &Rc<Pod>) {
        let node = &info.node;
        if daemon.node_name.is_none()
            && node.is_selected_by(daemon)
            && node.is_tolerated_by(daemon, self.workload.compares_taint_values)
        {
            info.add(daemon.clone());
        }
    }
}

fn runs_on(daemon: &Pod, node: &NodeInfo) -> bool {
    let mut pods = node.pods.iter();
    pods.any(|pod| pod.namespace == daemon.namespace && pod.daemon_set() == Some(&daemon.name))
}

/// Reads how many volumes each CSI driver can attach.
fn attachment_limits(annotations: &Annotations) -> BTreeMap<String, i32> {
    let listed = annotations.get(&Key::CsiDriver).map_or("", String::as_str);
    let mut limits = BTreeMap::new();
    for (driver, limit) in label::parse_labels(listed) {
        if let Ok(limit) = limit.trim().parse() {
            limits.insert(driver.trim().to_owned(), limit);
        }
    }
    limits
}
