//! Whether Cluster API leaves a group alone because it is paused, and the words for that.

use super::Inputs;
use crate::model::{Problem, Reason};

/// The object that carries the pause.
#[derive(Clone, Copy, PartialEq)]
pub enum Pause {
    Group,
    Cluster,
}

impl Inputs {
    /// If both the group and its Cluster are paused, this names the group.
    pub fn pause(&self) -> Option<Pause> {
        if self.group.is_paused {
            return Some(Pause::Group);
        }
        match &self.cluster {
            Some(cluster) if cluster.is_paused => Some(Pause::Cluster),
            _ => None,
        }
    }
}

impl Pause {
    /// Names what is paused, as in "md/web" or "Cluster shop".
    pub fn object(self, inputs: &Inputs) -> String {
        match self {
            Self::Group => inputs.key.short(),
            Self::Cluster => format!("Cluster {}", inputs.group.cluster_name),
        }
    }

    /// This is a clause that follows a mention of [`Self::object`].
    pub fn remedy(self) -> &'static str {
        match self {
            Self::Group => "remove its cluster.x-k8s.io/paused annotation",
            Self::Cluster => "unset its spec.paused",
        }
    }

    /// Says why nodecast does not write. It advises nothing, since a pause is mostly meant.
    pub(super) fn refusal(self) -> Problem {
        let (what, remedy) = match self {
            Self::Group => (
                "The group is paused",
                "Writes resume when its cluster.x-k8s.io/paused annotation is removed",
            ),
            Self::Cluster => (
                "The group's Cluster is paused",
                "Writes resume when the Cluster's spec.paused is unset",
            ),
        };
        Problem::new(Reason::Paused, what, remedy)
    }
}
