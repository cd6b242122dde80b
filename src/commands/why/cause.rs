//! An answer's verdict, and the first broken link if the pod is stuck.

use std::fmt::{self, Display};

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use crate::autoscaler::BlockerCode;
use crate::autoscaler::scale_up::Obstacle;
use crate::model::Diagnostic;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Verdict {
    Stuck,
    Waiting,
    WouldWake,
}

/// These are in the order of the chain.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter)]
pub enum CauseCode {
    PodNotCreated,
    PodIgnored,
    #[strum(disabled)]
    Blocker(BlockerCode),
    Paused,
    ReplicasReset,
    NoMachine,
    MachineNotReady,
    MachinesRemediated,
    NodeNeverJoined,
    NodeDiffers,
    NodeNotReady,
    NodeCordoned,
    DeletionStuck,
    ClusterLimit,
    /// Only the line of a group has this code.
    BoundsWithheld,
    NoGroupFits,
    Backoff,
    AutoscalerDisagrees,
}

impl CauseCode {
    /// Whether objects show the cause by themselves, whatever the autoscaler's release and flags.
    pub fn is_seen(self) -> bool {
        !matches!(
            self,
            Self::PodIgnored
                | Self::Blocker(_)
                | Self::NodeDiffers
                | Self::ClusterLimit
                | Self::NoGroupFits
                | Self::Backoff
                | Self::AutoscalerDisagrees
        )
    }
}

impl Display for CauseCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blocker(code) => write!(f, "{code}"),
            own => write!(f, "{own:?}"),
        }
    }
}

impl Serialize for CauseCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Its subject is the object at the broken link.
pub type Cause = Diagnostic<CauseCode>;

impl Cause {
    pub(super) fn from_obstacle(code: CauseCode, obstacle: &Obstacle) -> Self {
        Self::new(code, obstacle.as_opening(), obstacle.change().as_sentence())
            .with_certainty(obstacle.diagnostic.certainty)
    }
}

impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Cause", 3)?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("object", self.subject.name())?;
        fields.serialize_field("message", &self.message())?;
        fields.end()
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn the_manual_explains_every_cause() {
        let manual = include_str!("../../../docs/reference/codes.md");
        let blockers = BlockerCode::iter().filter(|code| !code.is_advice());
        for code in CauseCode::iter().chain(blockers.map(CauseCode::Blocker)) {
            assert!(
                manual.contains(&format!("\n### {code}\n")),
                "docs/reference/codes.md lacks {code}"
            );
        }
    }
}
