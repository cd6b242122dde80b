//! Says why a group's next node lacks a label that a pod asks for, and how it could get it.

use super::{Candidate, Obstacle, ObstacleCode};
use crate::autoscaler::scheduler::{NodeInfo, Unmet};
use crate::model::annotation::Key;
use crate::model::label;

/// No change to a group cures a label that has another value.
pub const DISTANCE_OF_OTHER_VALUE: u32 = 400;
/// A label that is missing may be an oversight, so it is nearer than one with another value.
const DISTANCE_OF_MISSING_LABEL: u32 = 250;
/// Parts of the keys that device plugins, feature discovery and CSI drivers set.
const SET_AFTER_BOOT: [&str; 5] = [
    "nvidia.com/",
    "amd.com/",
    "feature.node.kubernetes.io/",
    ".csi.",
    "topology.gke.io/",
];

struct MissingLabel {
    /// This goes on from the label's name, as in "which Node a lacks".
    why: String,
    change: String,
}

impl Candidate {
    /// `who` is the part of the pod that asks, followed by a space. It is empty for the pod itself.
    pub(super) fn mismatch(
        &self,
        code: ObstacleCode,
        who: &str,
        wanted: &Unmet<'_>,
        info: &NodeInfo,
    ) -> Obstacle {
        let key = match wanted.key() {
            None | Some(label::HOSTNAME) => {
                let change = "no new node can be that one";
                return Obstacle::new(code, format_args!("{who}wants {wanted}"), change);
            }
            Some(key) => key,
        };
        if let Some(value) = info.node.labels.get(key)
            && !value.is_empty()
        {
            return Obstacle::new(
                code,
                format_args!("{who}wants {wanted}, and {} has {key}={value}", self.name),
                "use a group that matches",
            )
            .at_distance(DISTANCE_OF_OTHER_VALUE);
        }
        // A CSI driver's own zone label has the value of the common one.
        if key.ends_with("/zone")
            && let Some(zone) = info.node.labels.get(label::ZONE)
            && !wanted.accepts(zone)
        {
            return Obstacle::new(
                code,
                format_args!("{who}wants {wanted}, and {} is in zone {zone}", self.name),
                "use a group in that zone",
            )
            .at_distance(DISTANCE_OF_OTHER_VALUE);
        }
        let MissingLabel { why, change } = self.missing_label(key, info);
        Obstacle::new(
            code,
            format_args!("{who}wants label {wanted}, {why}"),
            change,
        )
        .at_distance(DISTANCE_OF_MISSING_LABEL)
    }

    fn missing_label(&self, key: &str, info: &NodeInfo) -> MissingLabel {
        let name = &self.name;
        if let Some(real) = info.node.copy_of() {
            return MissingLabel {
                why: format!(
                    "which Node {real} lacks, and the autoscaler copies that node for {name}"
                ),
                change: "put it on that Node, and have the group's kubelet set it on new ones"
                    .into(),
            };
        }
        let hidden = self.labels_behind_annotation.as_ref();
        let place = match hidden {
            Some(_) => format!("to its annotation {}", Key::Labels),
            None => "under a policy's node.labels".into(),
        };
        if hidden.is_some_and(|labels| labels.contains_key(key)) {
            return MissingLabel {
                why: format!(
                    "which the nodes of {name} get, but someone's own labels annotation leaves out"
                ),
                change: format!("add it {place}"),
            };
        }
        if SET_AFTER_BOOT.iter().any(|part| key.contains(part)) {
            let change = if hidden.is_some() {
                format!("add it {place}")
            } else if key.ends_with("/zone") {
                "name its key under a policy's node.zoneLabels".into()
            } else {
                format!("add it {place}, or its learnLabels")
            };
            let why = format!("which a node of {name} could have only after boot");
            return MissingLabel { why, change };
        }
        if key.starts_with("topology.") && hidden.is_none() {
            return MissingLabel {
                why: format!("and no {key} is known for {name}"),
                change: format!("give the group one failure domain, or add it {place}"),
            };
        }
        MissingLabel {
            why: format!("which the autoscaler does not see on {name}"),
            change: format!("if its nodes get it, add it {place}"),
        }
    }
}
