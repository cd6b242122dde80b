//! The words of an answer: its verdict, the first broken link, and what was seen.

use std::fmt::{self, Display};

use serde::{Serialize, Serializer};

use crate::autoscaler::BlockerCode;
use crate::autoscaler::scale_up::Obstacle;
use crate::model::text::with_remedy;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Verdict {
    Stuck,
    Waiting,
    WouldWake,
}

/// In the order of the chain.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumIter)]
pub enum CauseCode {
    PodIgnored,
    #[strum(disabled)]
    Blocker(BlockerCode),
    NoMachine,
    MachineNotReady,
    NodeNeverJoined,
    NodeDiffers,
    ClusterLimit,
    NoGroupFits,
    Backoff,
    AutoscalerDisagrees,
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

#[derive(Serialize)]
pub struct Cause {
    pub code: CauseCode,
    pub object: String,
    /// What is wrong, and then the remedy.
    pub message: String,
}

impl Cause {
    pub fn new(
        code: CauseCode,
        object: impl Display,
        what: impl Display,
        remedy: impl Display,
    ) -> Self {
        Self {
            code,
            object: object.to_string(),
            message: with_remedy(what, remedy),
        }
    }

    pub fn of_obstacle(code: CauseCode, object: impl Display, obstacle: &Obstacle) -> Self {
        Self {
            code,
            object: object.to_string(),
            message: with_remedy(
                sentence(obstacle.what()),
                sentence(obstacle.change().trim_end_matches('.')),
            ),
        }
    }
}

/// An obstacle's words continue a line about the pod.
fn sentence(words: &str) -> String {
    let (first, rest) = words.split_once(' ').unwrap_or((words, ""));
    match first {
        "needs" | "wants" | "does" => format!("It {words}"),
        _ if first.contains('/')
            || first == "nodecast"
            || !first.is_ascii()
            || first.is_empty() =>
        {
            words.to_owned()
        }
        _ => format!("{}{} {rest}", first[..1].to_uppercase(), &first[1..])
            .trim_end()
            .to_owned(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, strum::Display)]
pub enum ChainLink {
    Pod,
    Autoscaler,
    Group,
    Machine,
    Node,
}

#[derive(Serialize)]
pub struct Evidence {
    pub link: ChainLink,
    pub object: String,
    pub message: String,
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;

    #[test]
    fn the_manual_has_a_remedy_for_every_cause() {
        let manual = include_str!("../../../docs/troubleshooting.md");
        for code in CauseCode::iter().chain(BlockerCode::iter().map(CauseCode::Blocker)) {
            assert!(
                manual.contains(&format!("| `{code}` |")),
                "docs/troubleshooting.md lacks {code}"
            );
        }
    }
}
