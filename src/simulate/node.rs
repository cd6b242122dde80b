//! A group, and the node that the autoscaler makes up for it.

use std::collections::BTreeMap;

use super::requests::Requests;
use super::selectors::{self, Labels, Unmet};
use super::{Obstacle, Pod, Workload};
use crate::api::{Quantity, Taint};
use crate::autoscaler::annotations::{self, SimulatedNode};
use crate::autoscaler::is_always_passed_over;
use crate::model::Code;
use crate::model::annotation::{Annotations, Key};
use crate::model::json::Json;
use crate::model::label::{self, HOSTNAME};
use crate::model::text::joined;
use crate::sizing::{Assessment, Inputs};

const MAX_RESIDENTS_NAMED: usize = 4;
const DEPRECATED_LABELS: [(&str, &str); 3] = [
    (label::INSTANCE_TYPE, "beta.kubernetes.io/instance-type"),
    (label::ZONE, "failure-domain.beta.kubernetes.io/zone"),
    (label::REGION, "failure-domain.beta.kubernetes.io/region"),
];
/// Parts of the keys that device plugins, feature discovery and CSI drivers set.
const SET_AFTER_BOOT: [&str; 5] =
    ["nvidia.com/", "amd.com/", "feature.node.kubernetes.io/", ".csi.", "topology.gke.io/"];

pub struct Candidate<'a> {
    /// As `md/web`.
    pub name: String,
    /// What keeps it from growing for any pod.
    pub obstacles: Vec<Obstacle>,
    pub(super) node: Option<Node<'a>>,
    pub(super) is_disk_assumed: bool,
}

pub(super) struct Node<'a> {
    pub resources: Requests,
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub daemons: Vec<&'a Pod>,
    pub kube_proxy: Pod,
    /// By resource, what the residents take, and who they are.
    pub taken: BTreeMap<String, (Quantity, String)>,
    pub has_dra: bool,
}

impl<'a> Candidate<'a> {
    /// `ignored_taints` are those that the autoscaler's flags name.
    pub fn new(
        inputs: &Inputs,
        assessment: &Assessment,
        annotations: &Annotations,
        workload: &'a Workload,
        ignored_taints: &[String],
    ) -> Self {
        let name = inputs.key.short();
        let is_sized = inputs.can_be_sized(annotations);
        let has = |code: Code| assessment.findings.iter().any(|finding| finding.code == code);
        // Withheld bounds come with the size.
        let bounds =
            bounds(inputs, annotations, &name).filter(|_| is_sized == Some(true) || !has(Code::BoundsWithheld));
        let mut obstacles: Vec<_> = [bounds, standstill(inputs, &name)].into_iter().flatten().collect();
        if is_sized != Some(true) {
            let unmet = [&assessment.resolved, &assessment.capacity].into_iter().find(|verdict| !verdict.holds());
            let change = annotations::first_fatal(annotations)
                .map(|fault| fault.message)
                .or(unmet.map(|verdict| verdict.message.clone()))
                .unwrap_or("apply nodecast's forecast, with a policy in Apply mode".into());
            let obstacle =
                Obstacle::new("size", format_args!("the autoscaler finds no usable cpu and memory for {name}"), change);
            // It copies a real node where there is one.
            obstacles.push(Obstacle {
                is_certain: is_sized.is_some() && inputs.group.replicas.unwrap_or(0) == 0,
                ..obstacle
            });
        }
        Self {
            node: (is_sized == Some(true)).then(|| Node::new(inputs, annotations, workload, ignored_taints)),
            is_disk_assumed: has(Code::DiskAssumed),
            name,
            obstacles,
        }
    }

    pub fn is_sized(&self) -> bool {
        self.node.is_some()
    }

    pub(super) fn lacks(&self, kind: &'static str, who: &str, Unmet { key, wanted }: Unmet) -> Obstacle {
        let (name, has) =
            (&self.name, self.node.as_ref().and_then(|node| node.labels.get(&key)).filter(|value| !value.is_empty()));
        let add = "add it under a policy's node.labels";
        let lacking = |what: String, change: String| Obstacle { distance: 250, ..Obstacle::new(kind, what, change) };
        match has {
            _ if key.is_empty() || key == HOSTNAME => {
                Obstacle::new(kind, format_args!("{who}wants {wanted}"), "no new node can be that one")
            }
            Some(value) => Obstacle::new(
                kind,
                format_args!("{who}wants {wanted}, and {name} has {key}={value}"),
                "use a group that matches",
            ),
            None if SET_AFTER_BOOT.iter().any(|part| key.contains(part)) => {
                let change = if key.ends_with("/zone") {
                    "name its key under a policy's node.zoneLabels"
                } else {
                    "add it under a policy's node.labels, or its learnLabels"
                };
                lacking(
                    format!("{who}wants label {wanted}, which a node of {name} could have only after boot"),
                    change.into(),
                )
            }
            None if key.starts_with("topology.") => lacking(
                format!("{who}wants label {wanted}, and no {key} is known for {name}"),
                format!("give the group one failure domain, or {add}"),
            ),
            None => lacking(
                format!("{who}wants label {wanted}, which the autoscaler does not see on {name}"),
                format!("if its nodes get it, {add}"),
            ),
        }
    }
}

fn bounds(inputs: &Inputs, annotations: &Annotations, name: &str) -> Option<Obstacle> {
    let (what, change) = match annotations::parse_bounds(annotations) {
        Err(why) => (format!("the bounds of {name} are invalid, since {why}"), "correct them"),
        Ok((_, 0)) => {
            (format!("{name} has no max size above 0, so the autoscaler leaves it alone"), "set bounds.max in a policy")
        }
        Ok((_, max)) if inputs.group.replicas >= Some(max) => {
            (format!("{name} is at its max of {max}"), "raise the max")
        }
        Ok(_) => return None,
    };
    Some(Obstacle::new("bounds", what, change))
}

fn standstill(inputs: &Inputs, name: &str) -> Option<Obstacle> {
    let (kind, what, change) = if inputs.group.is_deleting {
        ("deleting", "is being deleted", "use another group")
    } else if inputs.group.is_paused {
        ("paused", "is paused, so no Machine is made", "remove its cluster.x-k8s.io/paused annotation")
    } else if inputs.cluster.as_ref().is_some_and(|cluster| cluster.is_paused) {
        ("paused", "is in a paused Cluster, so no Machine is made", "unset the Cluster's spec.paused")
    } else {
        inputs.pinned_by()?;
        (
            "replicas",
            "has its replicas set by something else, which undoes every scaling",
            "see ReplicasPinned in nodecast's manual",
        )
    };
    Some(Obstacle::new(kind, format_args!("{name} {what}"), change))
}

impl<'a> Node<'a> {
    fn new(inputs: &Inputs, annotations: &Annotations, workload: &'a Workload, ignored_taints: &[String]) -> Self {
        let SimulatedNode { resources, mut labels, mut taints } = SimulatedNode::of(inputs.published(), annotations);
        taints.retain(|taint| !is_always_passed_over(&taint.key) && !ignored_taints.contains(&taint.key));
        // A template without status.nodeInfo blanks the autoscaler's own defaults.
        let has_template =
            inputs.infrastructure.as_ref().is_some_and(|referenced| referenced.template.found().is_some());
        for (key, default) in [(label::OS, "linux"), (label::ARCH, "amd64")] {
            labels.entry(key.into()).or_insert_with(|| if has_template { "" } else { default }.into());
        }
        labels.insert(HOSTNAME.into(), "(a new name)".into());
        for (stable, deprecated) in DEPRECATED_LABELS {
            labels.extend(labels.get(stable).map(|value| (deprecated.to_owned(), value.clone())));
        }

        let has_dra = annotations.contains_key(&Key::DraDriver);
        let mut node = Self {
            resources,
            labels,
            taints,
            daemons: Vec::new(),
            kube_proxy: Pod::kube_proxy(),
            taken: BTreeMap::new(),
            has_dra,
        };
        node.daemons = workload.daemons.iter().filter(|daemon| node.runs(daemon)).collect();
        let mut totals = Requests::new();
        for (name, amount) in node.residents().flat_map(|pod| &pod.requests) {
            let total: &mut Quantity = totals.entry(name.clone()).or_default();
            *total = *total + *amount;
        }
        let taken = totals.into_iter().map(|(name, total)| (name.clone(), (total, node.takers(&name)))).collect();
        Self { taken, ..node }
    }

    /// As in " after kube-proxy (100m) and DaemonSet cilium (600m)".
    fn takers(&self, resource: &str) -> String {
        let mut takers: Vec<_> = self
            .residents()
            .filter_map(|pod| Some((*pod.requests.get(resource).filter(|amount| amount.is_positive())?, pod)))
            .collect();
        takers.sort_by_key(|(amount, pod)| (pod.kind == "DaemonSet", std::cmp::Reverse(*amount)));
        let mut parts: Vec<_> = takers
            .iter()
            .take(MAX_RESIDENTS_NAMED)
            .map(|(amount, pod)| format!("{} ({amount})", pod.title()))
            .collect();
        parts.extend(
            (takers.len() > MAX_RESIDENTS_NAMED).then(|| format!("{} more", takers.len() - MAX_RESIDENTS_NAMED)),
        );
        match parts.split_last() {
            None => String::new(),
            Some((only, [])) => format!(" after {only}"),
            Some((last, others)) => format!(" after {} and {last}", joined(others, ", ")),
        }
    }

    /// Even if it does not fit.
    fn runs(&self, daemon: &Pod) -> bool {
        !daemon.spec.has("nodeName")
            && self.unmet(daemon).next().is_none()
            && !self.taints.iter().any(|taint| daemon.is_kept_off_by(taint))
    }

    pub fn unmet<'p>(&'p self, pod: &'p Pod) -> impl Iterator<Item = (&'static str, Unmet)> {
        let affinity = pod
            .node_affinity()
            .as_object()
            .map(|_| selectors::unmet_terms(pod.node_affinity().list("nodeSelectorTerms"), &self.labels));
        let selector =
            selectors::unmet_labels(&pod.spec["nodeSelector"], &self.labels).map(|unmet| ("nodeSelector", unmet));
        selector.chain(affinity.into_iter().flatten().map(|unmet| ("nodeAffinity", unmet)))
    }

    pub fn residents(&self) -> impl Iterator<Item = &Pod> {
        [&self.kube_proxy].into_iter().chain(self.daemons.iter().copied())
    }
}
