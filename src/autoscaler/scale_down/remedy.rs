//! What to change so that a node can go.

use std::fmt;

use serde::{Serialize, Serializer};

use super::KeepReason;
use crate::autoscaler::Flag;
use crate::autoscaler::scheduler::ANNOTATION_PREFIX;
use crate::model::ObjectKey;
use crate::model::annotation::Key;

#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    /// `key` is one of the autoscaler's, without its prefix.
    AnnotatePod {
        pod: ObjectKey,
        key: &'static str,
        value: String,
        loses: Option<Loss>,
    },
    EndPod {
        pod: ObjectKey,
        loses: Option<Loss>,
    },
    AllowScaleDown {
        node: String,
    },
    AnnotateGroup {
        group: String,
        key: Key,
        value: String,
    },
    /// To this many disruptions.
    WidenBudget {
        budget: ObjectKey,
        allowed: i32,
    },
    NarrowBudgets {
        pod: ObjectKey,
    },
    SetFlag {
        flag: Flag,
        value: String,
    },
    /// A whole sentence.
    Other(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Loss {
    LocalData,
    /// Nothing makes it again.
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

    pub fn loss(&self) -> Option<Loss> {
        match self {
            Self::AnnotatePod { loses, .. } | Self::EndPod { loses, .. } => *loses,
            _ => None,
        }
    }
}

fn ends_its_pod(reason: &KeepReason) -> bool {
    matches!(reason.remedy, Some(Remedy::EndPod { .. }))
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AnnotatePod {
                pod, key, value, ..
            } => {
                write!(
                    f,
                    "Annotate Pod {pod} with {ANNOTATION_PREFIX}{key}={value}."
                )
            }
            Self::EndPod {
                pod,
                loses: Some(Loss::ThePod),
            } => {
                write!(f, "Delete Pod {pod}, or make room for it on another node.")
            }
            Self::EndPod { pod, .. } => write!(
                f,
                "Scale the owner of Pod {pod} down, or let the pod fit another node. If it is only deleted, it comes back."
            ),
            Self::AllowScaleDown { node } => {
                write!(
                    f,
                    "Remove the annotation {ANNOTATION_PREFIX}scale-down-disabled from Node {node}."
                )
            }
            Self::AnnotateGroup { group, key, value } => {
                write!(
                    f,
                    "Set {key}={value} on {group}, or in the policy that gives it."
                )
            }
            Self::WidenBudget { budget, allowed } => write!(
                f,
                "Change PodDisruptionBudget {budget}, or add replicas, so that its disruptionsAllowed is {allowed}."
            ),
            Self::NarrowBudgets { pod } => {
                write!(
                    f,
                    "Narrow the selectors so that only one PodDisruptionBudget covers Pod {pod}."
                )
            }
            Self::SetFlag { flag, value } => write!(f, "Run the autoscaler with {flag}={value}."),
            Self::Other(sentence) => f.write_str(sentence),
        }?;
        f.write_str(match self.loss() {
            Some(Loss::LocalData) => " This loses the data in its local volumes.",
            Some(Loss::ThePod) => " This loses the pod and its data, since nothing makes it again.",
            None => "",
        })
    }
}

impl Serialize for Remedy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::json!({"message": self.to_string(), "losesData": self.loss().is_some()})
            .serialize(serializer)
    }
}
