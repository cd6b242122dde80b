//! A group that might grow, and a misfit on its next node in words.

use super::{Obstacle, ObstacleKind};
use crate::api::Quantity;
use crate::autoscaler::scheduler::{Misfit, NodeInfo, Unmet};
use crate::model::text::joined;
use crate::model::{label, resource};

const MAX_RESIDENTS_NAMED: usize = 4;
/// Parts of the keys that device plugins, feature discovery and CSI drivers set.
const SET_AFTER_BOOT: [&str; 5] =
    ["nvidia.com/", "amd.com/", "feature.node.kubernetes.io/", ".csi.", "topology.gke.io/"];

pub struct Candidate {
    /// As `md/web`.
    pub name: String,
    /// What keeps it from growing for any pod.
    pub obstacles: Vec<Obstacle>,
    /// None if the autoscaler cannot size the group.
    pub node: Option<NodeInfo>,
    pub is_disk_assumed: bool,
    pub has_dra: bool,
}

impl Candidate {
    pub fn is_sized(&self) -> bool {
        self.node.is_some()
    }

    pub(super) fn obstacle(&self, info: &NodeInfo, misfit: &Misfit<'_>) -> Obstacle {
        let name = &self.name;
        match misfit {
            Misfit::NodeSelector(unmet) => self.lacks(ObstacleKind::NodeSelector, "", unmet, info),
            Misfit::NodeAffinity(unmet) => self.lacks(ObstacleKind::NodeAffinity, "", unmet, info),
            Misfit::Volume { claim, unmet } => {
                self.lacks(ObstacleKind::Volume, &format!("the volume of claim {claim} "), unmet, info)
            }
            Misfit::SpreadKey(key) => {
                self.lacks(ObstacleKind::TopologySpread, "its topology spread ", &Unmet::missing(key), info)
            }
            Misfit::AffinityKey(key) => {
                self.lacks(ObstacleKind::PodAffinity, "its pod affinity ", &Unmet::missing(key), info)
            }
            Misfit::Resource { name, wanted } => self.shortage(name, *wanted, info),
            Misfit::Taint(taint) => {
                let taint = label::format_taint(&taint.key, &taint.value, taint.effect);
                Obstacle::new(
                    ObstacleKind::Taint,
                    format_args!("does not tolerate {taint}, which {name} has"),
                    "add a toleration",
                )
            }
            Misfit::PodSlots => {
                let slots = info.node.allocatable.get(resource::PODS).map_or(0, |slots| slots.whole());
                let what = format!(
                    "needs a pod slot; {name} has {slots}, and kube-proxy and DaemonSets take {}",
                    info.pods.len()
                );
                Obstacle::new(ObstacleKind::Pods, what, "raise the node's pod limit")
            }
            Misfit::HostPort { port, holder } => {
                let what = format!(
                    "needs host port {}/{}, which {} has on {name}",
                    port.number,
                    port.protocol,
                    holder.title()
                );
                Obstacle::new(ObstacleKind::HostPort, what, "use another port")
            }
            Misfit::NoFreeVolume { claim, class } => {
                let what = format!(
                    "claim {claim} needs a free volume of StorageClass {class}, and none that suits it is in reach of {name}"
                );
                Obstacle::new(
                    ObstacleKind::Volume,
                    what,
                    "free one on an existing node, or use a class with a provisioner",
                )
            }
            Misfit::NoStorageCapacity { claim, class } => {
                let what = format!(
                    "for claim {claim}, no CSIStorageCapacity of StorageClass {class} has room for a node of {name}"
                );
                Obstacle::new(
                    ObstacleKind::Volume,
                    what,
                    "add capacity there, or set storageCapacity: false on the CSIDriver",
                )
            }
            Misfit::Attachments { driver, limit, wanted } => {
                let what =
                    format!("it would make {wanted} volumes of {driver} on a node of {name}, which attaches {limit}");
                Obstacle::new(ObstacleKind::Volume, what, "use fewer volumes, or a machine that attaches more")
            }
            Misfit::Devices { claim, is_certain } if info.node.is_described() => {
                let what = format!(
                    "it has the resource claim {claim}, and the autoscaler finds no devices on {name} until the group has a node to copy"
                );
                let obstacle = Obstacle::new(
                    ObstacleKind::ResourceClaim,
                    what,
                    "keep one node, with a min of 1, or use a device plugin's resource",
                );
                Obstacle { is_certain: *is_certain || self.has_dra, ..obstacle }
            }
            Misfit::Devices { claim, .. } => {
                let what = format!("a node of {name} has too few of the devices that resource claim {claim} asks for");
                Obstacle::new(ObstacleKind::ResourceClaim, what, "ask for fewer, or use a group that has them")
            }
            Misfit::Cordoned => {
                Obstacle::new(ObstacleKind::Taint, format_args!("the node of {name} is cordoned"), "uncordon it")
            }
            Misfit::Skew { key, skew, emptiest } => {
                let what = format!("on {name} its spread over {key} would have a skew of {skew}, above its maxSkew");
                let change = match emptiest {
                    Some(domain) => format!("make room where {key} is {domain}, or raise maxSkew"),
                    None => "add a group in another domain, or lower minDomains".into(),
                };
                Obstacle::new(ObstacleKind::TopologySpread, what, change)
            }
            Misfit::NoCompanion { key: label::HOSTNAME, .. } => {
                let what = format!(
                    "its pod affinity wants a pod beside it, and no DaemonSet puts such a pod on a new node of {name}"
                );
                Obstacle::new(ObstacleKind::PodAffinity, what, "make the affinity preferred, or widen its topologyKey")
            }
            Misfit::NoCompanion { key, is_certain } => {
                let what =
                    format!("its pod affinity wants a pod in the same {key} as {name}, and nodecast sees none there");
                let obstacle = Obstacle::new(
                    ObstacleKind::PodAffinity,
                    what,
                    "it wakes the group only once such a pod runs there",
                );
                Obstacle { is_certain: *is_certain, ..obstacle }
            }
            Misfit::Repelled { by, .. } if info.pods.iter().any(|resident| std::ptr::eq(&**resident, *by)) => {
                let what =
                    format!("anti-affinity keeps it apart from {}, which runs on every node of {name}", by.title());
                Obstacle::new(
                    ObstacleKind::PodAntiAffinity,
                    what,
                    "narrow that term, or keep the DaemonSet off the group",
                )
            }
            Misfit::Repelled { by, key } => {
                let what = format!(
                    "anti-affinity keeps it apart from Pod {}, which runs in the same {key} as {name}",
                    by.key()
                );
                Obstacle::new(
                    ObstacleKind::PodAntiAffinity,
                    what,
                    format_args!("use a group with another {key}, or narrow that term"),
                )
            }
        }
    }

    fn lacks(&self, kind: ObstacleKind, who: &str, wanted: &Unmet<'_>, info: &NodeInfo) -> Obstacle {
        let name = &self.name;
        let Some(key) = wanted.key().filter(|key| *key != label::HOSTNAME) else {
            return Obstacle::new(kind, format_args!("{who}wants {wanted}"), "no new node can be that one");
        };
        if let Some(value) = info.node.labels.get(key).filter(|value| !value.is_empty()) {
            return Obstacle::new(
                kind,
                format_args!("{who}wants {wanted}, and {name} has {key}={value}"),
                "use a group that matches",
            );
        }
        let (why, change) = if SET_AFTER_BOOT.iter().any(|part| key.contains(part)) {
            let change = if key.ends_with("/zone") {
                "name its key under a policy's node.zoneLabels"
            } else {
                "add it under a policy's node.labels, or its learnLabels"
            };
            (format!("which a node of {name} could have only after boot"), change)
        } else if key.starts_with("topology.") {
            (
                format!("and no {key} is known for {name}"),
                "give the group one failure domain, or add it under a policy's node.labels",
            )
        } else {
            (
                format!("which the autoscaler does not see on {name}"),
                "if its nodes get it, add it under a policy's node.labels",
            )
        };
        Obstacle { distance: 250, ..Obstacle::new(kind, format_args!("{who}wants label {wanted}, {why}"), change) }
    }

    fn shortage(&self, resource: &str, wanted: Quantity, info: &NodeInfo) -> Obstacle {
        let name = &self.name;
        if !info.node.allocatable.contains_key(resource) {
            let change = if self.has_dra && resource::is_extended(resource) {
                "its devices are offered through DRA, so use a resource claim"
            } else {
                "if its nodes have some, state it under a policy's node.capacity"
            };
            let what = format!("needs {wanted} of {resource}; the autoscaler sees none on {name}");
            return Obstacle { distance: 220, ..Obstacle::new(ObstacleKind::Resource, what, change) };
        }
        let free = info.free(resource);
        let change = if resource == resource::DISK && self.is_disk_assumed {
            "that size is only assumed, so state the real one in its template or under a policy's node.capacity".into()
        } else if free.is_positive() {
            format!("request at most {free}, or use a larger machine")
        } else {
            "use a larger machine".into()
        };
        let what = format!("needs {wanted} of {resource}; {name} has {free} free{}", takers(resource, info));
        let distance = 100 + (100.0 * (1.0 - free.as_f64() / wanted.as_f64())) as u32;
        Obstacle { distance, ..Obstacle::new(ObstacleKind::Resource, what, change) }
    }
}

/// As in " after kube-proxy (100m) and DaemonSet cilium (600m)".
fn takers(resource: &str, info: &NodeInfo) -> String {
    let amounts = info.pods.iter().filter_map(|pod| Some((*pod.requests.get(resource)?, pod)));
    let mut takers: Vec<_> = amounts.filter(|(amount, _)| amount.is_positive()).collect();
    takers.sort_by_key(|(amount, pod)| (pod.is_daemon(), std::cmp::Reverse(*amount)));
    let mut parts: Vec<_> =
        takers.iter().take(MAX_RESIDENTS_NAMED).map(|(amount, pod)| format!("{} ({amount})", pod.title())).collect();
    if takers.len() > MAX_RESIDENTS_NAMED {
        parts.push(format!("{} more", takers.len() - MAX_RESIDENTS_NAMED));
    }
    match parts.split_last() {
        None => String::new(),
        Some((only, [])) => format!(" after {only}"),
        Some((last, others)) => format!(" after {} and {last}", joined(others, ", ")),
    }
}
