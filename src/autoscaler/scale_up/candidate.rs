//! A group that might grow, and a failed filter on its next node in words.

use super::{Obstacle, ObstacleCode};
use crate::api::Quantity;
use crate::autoscaler::scheduler::{FilterFailure, Node, NodeInfo, Pod, Requests, Unmet};
use crate::model::annotation::Key;
use crate::model::selector::Labels;
use crate::model::text::joined;
use crate::model::{label, resource};

const MAX_RESIDENTS_NAMED: usize = 4;
/// Parts of the keys that device plugins, feature discovery and CSI drivers set.
const SET_AFTER_BOOT: [&str; 5] = [
    "nvidia.com/",
    "amd.com/",
    "feature.node.kubernetes.io/",
    ".csi.",
    "topology.gke.io/",
];

#[derive(Clone, Default)]
pub struct Candidate {
    /// As `md/web`.
    pub name: String,
    /// What keeps it from growing for any pod, but for its max.
    pub obstacles: Vec<Obstacle>,
    /// None if the autoscaler cannot size the group.
    pub node: Option<NodeInfo>,
    pub replicas: i64,
    /// None unless they are valid, with a max above 0.
    pub bounds: Option<(i64, i64)>,
    pub is_disk_assumed: bool,
    pub has_dra: bool,
    /// Where someone's own annotation gives the labels, those that the forecast has.
    pub labels_behind_annotation: Option<Labels>,
    /// The larger types of its family, the smallest first, each with what it would add.
    pub larger_types: Vec<(String, Requests)>,
}

impl Candidate {
    pub fn is_sized(&self) -> bool {
        self.node.is_some()
    }

    /// Whether the pod would select the node if someone's annotation did not hide labels of it.
    pub fn selects_behind_annotation(&self, pod: &Pod, info: &NodeInfo) -> bool {
        self.labels_behind_annotation
            .as_ref()
            .is_some_and(|hidden| {
                let labels = hidden
                    .clone()
                    .into_iter()
                    .chain(info.node.labels.clone())
                    .collect();
                Node {
                    labels,
                    ..Node::default()
                }
                .is_selected_by(pod)
            })
    }

    /// How many nodes it may add.
    pub fn headroom(&self) -> i64 {
        self.bounds.map_or(0, |(_, max)| max - self.replicas)
    }

    /// Raising the max is no remedy where the new nodes would be of no use.
    pub(super) fn at_max(&self, is_all_that_is_wrong: bool) -> Option<Obstacle> {
        let (_, max) = self.bounds.filter(|_| self.headroom() <= 0)?;
        let change = if is_all_that_is_wrong {
            "raise the max"
        } else {
            "a higher one would not help until the rest is mended"
        };
        Some(Obstacle::new(
            ObstacleCode::Bounds,
            format_args!("{} is at its max of {max}", self.name),
            change,
        ))
    }

    pub fn obstacle(&self, pod: &Pod, info: &NodeInfo, failure: &FilterFailure<'_>) -> Obstacle {
        let name = &self.name;
        match failure {
            FilterFailure::NodeSelector(unmet) => {
                self.lacks(ObstacleCode::NodeSelector, "", unmet, info)
            }
            FilterFailure::NodeAffinity(unmet) => {
                self.lacks(ObstacleCode::NodeAffinity, "", unmet, info)
            }
            FilterFailure::Volume { claim, unmet } => self.lacks(
                ObstacleCode::Volume,
                &format!("the volume of claim {claim} "),
                unmet,
                info,
            ),
            FilterFailure::SpreadKey(key) => self.lacks(
                ObstacleCode::TopologySpread,
                "its topology spread ",
                &Unmet::missing(key),
                info,
            ),
            FilterFailure::AffinityKey(key) => self.lacks(
                ObstacleCode::PodAffinity,
                "its pod affinity ",
                &Unmet::missing(key),
                info,
            ),
            FilterFailure::Resource { name, wanted } => self.shortage(pod, name, *wanted, info),
            FilterFailure::Taint(taint) => {
                let taint = label::format_taint(&taint.key, &taint.value, taint.effect);
                Obstacle::new(
                    ObstacleCode::Taint,
                    format_args!("does not tolerate {taint}, which {name} has"),
                    "add a toleration",
                )
            }
            FilterFailure::PodSlots => {
                let slots = info
                    .node
                    .allocatable
                    .get(resource::PODS)
                    .map_or(0, |slots| slots.whole());
                let what = format!(
                    "needs a pod slot; {name} has {slots}, and kube-proxy and DaemonSets take {}",
                    info.pods.len()
                );
                Obstacle::new(ObstacleCode::Pods, what, "raise the node's pod limit")
            }
            FilterFailure::HostPort { port, holder } => {
                let what = format!(
                    "needs host port {}/{}, which {} has on {name}",
                    port.number,
                    port.protocol,
                    holder.title()
                );
                Obstacle::new(ObstacleCode::HostPort, what, "use another port")
            }
            FilterFailure::NoFreeVolume { claim, class } => {
                let what = format!(
                    "claim {claim} needs a free volume of StorageClass {class}, and none that suits it is in reach of {name}"
                );
                Obstacle::new(
                    ObstacleCode::Volume,
                    what,
                    "free one on an existing node, or use a class with a provisioner",
                )
            }
            FilterFailure::NoStorageCapacity { claim, class } => {
                let what = format!(
                    "for claim {claim}, no CSIStorageCapacity of StorageClass {class} has room for a node of {name}"
                );
                Obstacle::new(
                    ObstacleCode::Volume,
                    what,
                    "add capacity there, or set storageCapacity: false on the CSIDriver",
                )
            }
            FilterFailure::Attachments {
                driver,
                limit,
                wanted,
            } => {
                let what = format!(
                    "it would make {wanted} volumes of {driver} on a node of {name}, which attaches {limit}"
                );
                Obstacle::new(
                    ObstacleCode::Volume,
                    what,
                    "use fewer volumes, or a machine that attaches more",
                )
            }
            FilterFailure::Devices { claim, is_certain } if info.node.is_described() => {
                let what = format!(
                    "it has the resource claim {claim}, and the autoscaler finds no devices on {name} until the group has a node to copy"
                );
                let obstacle = Obstacle::new(
                    ObstacleCode::ResourceClaim,
                    what,
                    "keep one node, with a min of 1, or use a device plugin's resource",
                );
                obstacle.certain_if(*is_certain || self.has_dra)
            }
            FilterFailure::Devices { claim, .. } => {
                let what = format!(
                    "a node of {name} has too few of the devices that resource claim {claim} asks for"
                );
                Obstacle::new(
                    ObstacleCode::ResourceClaim,
                    what,
                    "ask for fewer, or use a group that has them",
                )
            }
            FilterFailure::Cordoned => Obstacle::new(
                ObstacleCode::Taint,
                format_args!("the node of {name} is cordoned"),
                "uncordon it",
            ),
            FilterFailure::Skew {
                key,
                skew,
                emptiest,
            } => {
                let what = format!(
                    "on {name} its spread over {key} would have a skew of {skew}, above its maxSkew"
                );
                let change = match emptiest {
                    Some(domain) => format!("make room where {key} is {domain}, or raise maxSkew"),
                    None => "add a group in another domain, or lower minDomains".into(),
                };
                Obstacle::new(ObstacleCode::TopologySpread, what, change)
            }
            FilterFailure::NoCompanion {
                key: label::HOSTNAME,
                ..
            } => {
                let what = format!(
                    "its pod affinity wants a pod beside it, and no DaemonSet puts such a pod on a new node of {name}"
                );
                Obstacle::new(
                    ObstacleCode::PodAffinity,
                    what,
                    "make the affinity preferred, or widen its topologyKey",
                )
            }
            FilterFailure::NoCompanion { key, is_certain } => {
                let what = format!(
                    "its pod affinity wants a pod in the same {key} as {name}, and nodecast sees none there"
                );
                let obstacle = Obstacle::new(
                    ObstacleCode::PodAffinity,
                    what,
                    "it wakes the group only once such a pod runs there",
                );
                obstacle.certain_if(*is_certain)
            }
            FilterFailure::Repelled { by, .. }
                if info
                    .pods
                    .iter()
                    .any(|resident| std::ptr::eq(&**resident, *by)) =>
            {
                let what = format!(
                    "anti-affinity keeps it apart from {}, which runs on every node of {name}",
                    by.title()
                );
                Obstacle::new(
                    ObstacleCode::PodAntiAffinity,
                    what,
                    "narrow that term, or keep the DaemonSet off the group",
                )
            }
            FilterFailure::Repelled { by, key } => {
                let what = format!(
                    "anti-affinity keeps it apart from Pod {}, which runs in the same {key} as {name}",
                    by.key()
                );
                Obstacle::new(
                    ObstacleCode::PodAntiAffinity,
                    what,
                    format_args!("use a group with another {key}, or narrow that term"),
                )
            }
        }
    }

    fn lacks(
        &self,
        kind: ObstacleCode,
        who: &str,
        wanted: &Unmet<'_>,
        info: &NodeInfo,
    ) -> Obstacle {
        let name = &self.name;
        let Some(key) = wanted.key().filter(|key| *key != label::HOSTNAME) else {
            return Obstacle::new(
                kind,
                format_args!("{who}wants {wanted}"),
                "no new node can be that one",
            );
        };
        if let Some(value) = info.node.labels.get(key).filter(|value| !value.is_empty()) {
            return Obstacle::new(
                kind,
                format_args!("{who}wants {wanted}, and {name} has {key}={value}"),
                "use a group that matches",
            );
        }
        let (why, change) = self.missing_label(key, info);
        Obstacle::new(
            kind,
            format_args!("{who}wants label {wanted}, {why}"),
            change,
        )
        .at_distance(250)
    }

    fn missing_label(&self, key: &str, info: &NodeInfo) -> (String, String) {
        let name = &self.name;
        if let Some(real) = info.node.copy_of() {
            let change = "put it on that Node, and have the group's kubelet set it on new ones";
            return (
                format!("which Node {real} lacks, and the autoscaler copies that node for {name}"),
                change.into(),
            );
        }
        let place = if self.labels_behind_annotation.is_some() {
            format!("to its annotation {}", Key::Labels)
        } else {
            "under a policy's node.labels".into()
        };
        if self
            .labels_behind_annotation
            .as_ref()
            .is_some_and(|labels| labels.contains_key(key))
        {
            let change =
                format!("add it {place}, or remove that annotation so that nodecast writes it");
            (
                format!(
                    "which the nodes of {name} get, but someone's own labels annotation leaves out"
                ),
                change,
            )
        } else if SET_AFTER_BOOT.iter().any(|part| key.contains(part)) {
            let change = match (&self.labels_behind_annotation, key.ends_with("/zone")) {
                (Some(_), _) => format!("add it {place}"),
                (None, true) => "name its key under a policy's node.zoneLabels".into(),
                (None, false) => format!("add it {place}, or its learnLabels"),
            };
            (
                format!("which a node of {name} could have only after boot"),
                change,
            )
        } else if key.starts_with("topology.") && self.labels_behind_annotation.is_none() {
            (
                format!("and no {key} is known for {name}"),
                format!("give the group one failure domain, or add it {place}"),
            )
        } else {
            (
                format!("which the autoscaler does not see on {name}"),
                format!("if its nodes get it, add it {place}"),
            )
        }
    }

    fn shortage(&self, pod: &Pod, resource: &str, wanted: Quantity, info: &NodeInfo) -> Obstacle {
        let name = &self.name;
        if !info
            .node
            .allocatable
            .get(resource)
            .is_some_and(|amount| amount.is_positive())
        {
            let change = match info.node.copy_of() {
                Some(real) => format!("it copies Node {real}, so if that should have some, see its device plugin"),
                None if self.has_dra && resource::is_extended(resource) => {
                    "its devices are offered through DRA, which wakes no empty group, so offer them through a device plugin".into()
                }
                None => "if its nodes have some, state it under a policy's node.capacity".into(),
            };
            let what = format!("needs {wanted} of {resource}; the autoscaler sees none on {name}");
            return Obstacle::new(ObstacleCode::Resource, what, change).at_distance(220);
        }
        let free = info.free(resource);
        let free = if resource::is_bytes(resource) && free.whole() >> 24 > 0 {
            free.as_bytes().floor_mebibytes()
        } else {
            free
        };
        let is_enough = |more: &Requests| {
            pod.requests.iter().all(|(name, wanted)| {
                *wanted <= info.free(name) + more.get(name).copied().unwrap_or_default()
            })
        };
        let larger = match self.larger_types.iter().find(|(_, more)| is_enough(more)) {
            Some((larger, _)) => format!("use a larger machine, such as {larger}"),
            None => "use a larger machine".into(),
        };
        let change = if resource == resource::DISK
            && self.is_disk_assumed
            && info.node.is_described()
        {
            "that size is only assumed, so state the real one in its template or under a policy's node.capacity".into()
        } else if free.is_positive() {
            format!("request at most {free}, or {larger}")
        } else {
            larger
        };
        let what = format!(
            "needs {wanted} of {resource}; {name} has {free} free{}",
            takers(resource, info)
        );
        Obstacle::new(ObstacleCode::Resource, what, change)
            .at_distance(100 + (100.0 * (1.0 - free.as_f64() / wanted.as_f64())) as u32)
    }
}

/// As in " after kube-proxy (100m) and DaemonSet cilium (600m)".
fn takers(resource: &str, info: &NodeInfo) -> String {
    let amounts = info
        .pods
        .iter()
        .filter_map(|pod| Some((*pod.requests.get(resource)?, pod)));
    let mut takers: Vec<_> = amounts.filter(|(amount, _)| amount.is_positive()).collect();
    takers.sort_by_key(|(amount, pod)| (pod.is_daemon(), std::cmp::Reverse(*amount)));
    let mut parts: Vec<_> = takers
        .iter()
        .take(MAX_RESIDENTS_NAMED)
        .map(|(amount, pod)| format!("{} ({amount})", pod.title()))
        .collect();
    if takers.len() > MAX_RESIDENTS_NAMED {
        parts.push(format!("{} more", takers.len() - MAX_RESIDENTS_NAMED));
    }
    match parts.split_last() {
        None => String::new(),
        Some((only, [])) => format!(" after {only}"),
        Some((last, others)) => format!(" after {} and {last}", joined(others, ", ")),
    }
}
