//! The node that the autoscaler makes up for a group.

use crate::autoscaler::TaintRole;
use crate::model::annotation::Key;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::autoscaler::annotations::SimulatedNode;
use crate::autoscaler::scheduler::{ANNOTATION_PREFIX, Node, NodeInfo, NodeOrigin, Pod, Workload};
use crate::autoscaler::{Behaviour, Config};
use crate::model::annotation::Annotations;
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
    /// One of its nodes, although none that can be copied.
    pub beside: Option<&'a Node>,
}

impl TemplateNodeInfoProvider<'_> {
    pub fn described(&self, described: &Description<'_>) -> NodeInfo {
        let reads_node_info = self.config.has(Behaviour::ReadsNodeInfo);
        let SimulatedNode {
            resources,
            mut labels,
            mut taints,
        } = SimulatedNode::new(described.published, described.annotations);
        if !reads_node_info {
            labels = SimulatedNode::new(None, described.annotations).labels;
        }
        for (key, default) in [(label::OS, "linux"), (label::ARCH, "amd64")] {
            labels.entry(key.into()).or_insert_with(|| {
                if described.has_template && reads_node_info {
                    ""
                } else {
                    default
                }
                .into()
            });
        }
        for key in TAKEN_FROM_ANY_NODE {
            labels.extend(
                described
                    .beside
                    .and_then(|node| Some((key.to_owned(), node.labels.get(key)?.clone()))),
            );
        }
        for (stable, deprecated) in DEPRECATED_LABELS {
            if let Some(value) = labels.get(stable) {
                labels.insert(deprecated.to_owned(), value.clone());
            }
        }
        for taint in described
            .group
            .machine_taints()
            .filter(|_| self.config.has(Behaviour::ReadsMachineTaints))
        {
            if !taints
                .iter()
                .any(|annotated| (&annotated.key, annotated.effect) == (&taint.key, taint.effect))
            {
                taints.push(taint.clone());
            }
        }

        let listed = described
            .annotations
            .get(&Key::CsiDriver)
            .map_or("", String::as_str);
        let limits = label::parse_labels(listed).filter_map(|(driver, limit)| {
            Some((driver.trim().to_owned(), limit.trim().parse().ok()?))
        });
        let node = Node {
            labels,
            taints,
            capacity: resources.clone(),
            allocatable: resources,
            origin: NodeOrigin::Described,
            ..Node::default()
        };
        let mut info = self.sanitized(node, limits.collect());
        info.add(Pod::kube_proxy().into());
        self.add_daemon_sets(&mut info, |_| true);
        info
    }

    /// A real node, with only the pods that every node of the group gets.
    pub fn copied(&self, real: &NodeInfo) -> NodeInfo {
        let node = Node {
            origin: NodeOrigin::CopyOf(real.node.name.clone()),
            is_cordoned: false,
            ..(*real.node).clone()
        };
        let mut info = self.sanitized(
            node,
            self.workload.storage.attachment_limits(&real.node.name),
        );
        for pod in real
            .pods
            .iter()
            .filter(|pod| (pod.is_mirror || pod.is_daemon()) && pod.deleted.is_none())
        {
            info.add(pod.clone());
        }
        let runs = |daemon: &Pod| {
            real.pods.iter().any(|pod| {
                pod.namespace == daemon.namespace && pod.daemon_set() == Some(&daemon.name)
            })
        };
        let is_forced = |daemon: &Pod| {
            self.config.flags.force_ds.value()
                || self.config.has(Behaviour::ExpectsCriticalDaemonSets)
                    && daemon.priority_class.as_deref() == Some("system-node-critical")
        };
        self.add_daemon_sets(&mut info, |daemon| is_forced(daemon) && !runs(daemon));
        info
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

    /// Each that selects and tolerates the node, even if it does not fit.
    fn add_daemon_sets(&self, info: &mut NodeInfo, is_wanted: impl Fn(&Pod) -> bool) {
        for daemon in self
            .workload
            .daemon_sets
            .iter()
            .filter(|daemon| daemon.node_name.is_none() && is_wanted(daemon))
        {
            if info.node.is_selected_by(daemon)
                && info
                    .node
                    .is_tolerated_by(daemon, self.workload.compares_taint_values)
            {
                info.add(daemon.clone());
            }
        }
    }
}
