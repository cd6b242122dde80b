//! What to change so that a node can go.

use std::fmt;

use serde::{Serialize, Serializer};

use super::KeepReason;
use crate::autoscaler::Flag;
use crate::autoscaler::scheduler::{ANNOTATION_PREFIX, PodOwner};
use crate::model::ObjectKey;
use crate::model::annotation::Key;

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// `key` is one of the autoscaler's annotations, without its prefix.
    AnnotatePod {
        pod: ObjectKey,
        owner: Option<PodOwner>,
        key: &'static str,
        value: String,
        loses: Option<Loss>,
    },
    EndPod {
        pod: ObjectKey,
        owner: Option<PodOwner>,
        loses: Option<Loss>,
    },
    DeleteOrphan {
        pod: ObjectKey,
    },
    WaitForPod {
        pod: ObjectKey,
    },
    FreeNodeFirst {
        node: String,
    },
    AllowScaleDown {
        node: String,
    },
    AnnotateGroup {
        group: String,
        key: Key,
        value: String,
    },
    WidenBudget {
        budget: ObjectKey,
    },
    MendPodsOfBudget {
        budget: ObjectKey,
    },
    NarrowBudgets {
        pod: ObjectKey,
    },
    SetFlag {
        flag: Flag,
        value: String,
    },
    /// `flag` includes its value, as in `--cores-total=8:64`.
    LowerResourceLimit {
        flag: String,
    },
    UpgradeToScaleToZero,
    /// The group has no replicas, and yet it has this node.
    InspectSurplusMachine {
        group: String,
    },
    EnableMachinePoolMachines,
    /// The caller has worded this advice itself, as a whole sentence.
    Other(String),
}

/// What a remedy costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    LocalData,
    /// The pod has no controller to make it again.
    ThePod,
}

impl Remedy {
    /// Returns the remedies that together lift all these reasons, each once. A pod that has to
    /// end needs no other remedy.
    pub fn fewest(reasons: &[KeepReason]) -> Vec<Self> {
        let mut fewest = Vec::new();
        for reason in reasons {
            let Some(remedy) = &reason.remedy else {
                continue;
            };
            let is_superseded = !ends_its_pod(reason)
                && reasons
                    .iter()
                    .any(|other| ends_its_pod(other) && other.pod() == reason.pod());
            if !is_superseded && !fewest.contains(remedy) {
                fewest.push(remedy.clone());
            }
        }
        fewest
    }

    pub fn is_for_another_node(&self) -> bool {
        matches!(self, Self::FreeNodeFirst { .. })
    }

    pub fn loss(&self) -> Option<Loss> {
        match self {
            Self::AnnotatePod { loses, .. } | Self::EndPod { loses, .. } => *loses,
            Self::DeleteOrphan { .. } => Some(Loss::ThePod),
            _ => None,
        }
    }

    fn write_action(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnnotatePod {
                pod,
                owner,
                key,
                value,
                ..
            } => {
                let annotation = format!("{ANNOTATION_PREFIX}{key}={value}");
                match owner {
                    Some(owner) if owner.rolls_out() => write!(
                        f,
                        "Add the annotation {annotation} to the pod template of {owner}, which \
                         restarts its pods."
                    ),
                    _ => write!(f, "Annotate Pod {pod} with {annotation}."),
                }
            }
            Self::EndPod { pod, owner, .. } => match owner {
                None => write!(f, "Delete Pod {pod}, or make room for it on another node."),
                Some(owner) if owner.kind == "Job" => {
                    write!(
                        f,
                        "Wait for {owner} to finish, or make room for its pods on another node."
                    )
                }
                Some(owner) => write!(f, "Scale {owner} down, or let its pods fit another node."),
            },
            Self::DeleteOrphan { pod } => write!(f, "Delete Pod {pod}."),
            Self::WaitForPod { pod } => write!(f, "Wait for Pod {pod} to finish."),
            Self::FreeNodeFirst { node } => write!(f, "Free Node {node} first."),
            Self::AllowScaleDown { node } => write!(
                f,
                "Remove the annotation {ANNOTATION_PREFIX}scale-down-disabled from Node {node}."
            ),
            Self::AnnotateGroup { group, key, value } => {
                write!(
                    f,
                    "Set {key}={value} on {group}, or in the policy that gives it."
                )
            }
            Self::WidenBudget { budget } => write!(
                f,
                "Change PodDisruptionBudget {budget}, or add replicas, so that it allows one \
                 disruption."
            ),
            Self::MendPodsOfBudget { budget } => write!(
                f,
                "Get the pods of PodDisruptionBudget {budget} ready. The budget needs no change."
            ),
            Self::NarrowBudgets { pod } => write!(
                f,
                "Narrow the selectors so that only one PodDisruptionBudget covers Pod {pod}."
            ),
            Self::SetFlag { flag, value } => write!(f, "Run the autoscaler with {flag}={value}."),
            Self::LowerResourceLimit { flag } => write!(f, "Lower the first number of {flag}."),
            Self::UpgradeToScaleToZero => f.write_str("Upgrade the autoscaler to 1.33.1 or later."),
            Self::InspectSurplusMachine { group } => write!(
                f,
                "See why Cluster API has not deleted the Machine of this node of {group}."
            ),
            Self::EnableMachinePoolMachines => f.write_str(
                "Turn on the provider's MachinePool Machines, or use a MachineDeployment.",
            ),
            Self::Other(sentence) => f.write_str(sentence),
        }
    }
}

fn ends_its_pod(reason: &KeepReason) -> bool {
    matches!(
        reason.remedy,
        Some(Remedy::EndPod { .. } | Remedy::DeleteOrphan { .. })
    )
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_action(f)?;
        match self.loss() {
            Some(Loss::LocalData) => f.write_str(" This loses the data in its local volumes."),
            Some(Loss::ThePod) => {
                f.write_str(" This loses the pod and its data, since nothing makes it again.")
            }
            None => Ok(()),
        }
    }
}

impl Serialize for Remedy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({"message": self.to_string(), "losesData": self.loss().is_some()})
            .serialize(serializer)
    }
}
