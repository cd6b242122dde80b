//! Puts into words a filter that a pod fails on a group's next node.

use super::{Candidate, Obstacle, ObstacleCode};
use crate::autoscaler::scheduler::{FilterFailure, NodeInfo, Pod, Unmet};
use crate::model::{label, resource};

impl Candidate {
    pub fn obstacle(&self, pod: &Pod, info: &NodeInfo, failure: &FilterFailure<'_>) -> Obstacle {
        let name = &self.name;
        match failure {
            FilterFailure::NodeSelector(unmet) => self
                .mismatch(ObstacleCode::NodeSelector, "", unmet, info)
                .said_of_pod(),
            FilterFailure::NodeAffinity(unmet) => self
                .mismatch(ObstacleCode::NodeAffinity, "", unmet, info)
                .said_of_pod(),
            FilterFailure::Volume { claim, unmet } => {
                let who = format!("the volume of claim {claim} ");
                self.mismatch(ObstacleCode::Volume, &who, unmet, info)
            }
            FilterFailure::SpreadKey(key) => {
                let unmet = Unmet::missing(key);
                self.mismatch(
                    ObstacleCode::TopologySpread,
                    "its topology spread ",
                    &unmet,
                    info,
                )
            }
            FilterFailure::AffinityKey(key) => {
                let unmet = Unmet::missing(key);
                self.mismatch(ObstacleCode::PodAffinity, "its pod affinity ", &unmet, info)
            }
            FilterFailure::Resource { name, wanted } => self.shortage(pod, name, *wanted, info),
            FilterFailure::Taint(taint) => {
                let taint = label::format_taint(&taint.key, &taint.value, taint.effect);
                Obstacle::new(
                    ObstacleCode::Taint,
                    format_args!("does not tolerate {taint}, which {name} has"),
                    format!("add a toleration{}", pod.in_owner()),
                )
                .said_of_pod()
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
                Obstacle::new(ObstacleCode::Pods, what, "raise the node's pod limit").said_of_pod()
            }
            FilterFailure::HostPort { port, holder } => {
                let what = format!(
                    "needs host port {}/{}, which {} has on {name}",
                    port.number,
                    port.protocol,
                    holder.title()
                );
                Obstacle::new(
                    ObstacleCode::HostPort,
                    what,
                    format!("use another port{}", pod.in_owner()),
                )
                .said_of_pod()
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
            FilterFailure::Repelled { by, .. } if is_on_node(by, info) => {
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
                    format!("use a group with another {key}, or narrow that term"),
                )
            }
        }
    }
}

fn is_on_node(pod: &Pod, info: &NodeInfo) -> bool {
    info.pods
        .iter()
        .any(|resident| std::ptr::eq(&**resident, pod))
}
