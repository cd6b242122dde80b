//! Reasons and findings: closed sets shared by conditions, Events, metrics and `docs/reference/codes.md`.

use crate::api::{ReportedFinding, Severity};
use crate::model::Diagnostic;
use crate::model::limits::Exceeded;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::IntoStaticStr,
    strum::EnumIter,
    strum::EnumString,
)]
pub enum Reason {
    Resolved,
    InvalidReference,
    KindNotServed,
    TemplateNotFound,
    Forbidden,
    ConversionFailed,
    ClassNotFound,
    TopologyInvalid,
    Unreadable,

    Derived,
    Annotated,
    NoCapacitySource,
    UnknownInstanceType,
    ProfileFailed,
    NothingAllocatable,
    ImplausibleSize,
    ReferencesUnresolved,
    ExternalPatch,
    UpToDate,
    NoPolicy,
    ObserveOnly,
    Removed,
    Paused,
    Blocked,
    WriteFailed,
    Contested,

    FromZero,
    AboveZero,
    NoBounds,
    InvalidBounds,
    InvalidAnnotation,
    NoCapacity,
    ReplicasPinned,
    PoolCannotShrink,
    DraCannotWake,
    AutoscalerNotRunning,
    AutoscalerLacksRights,
    AutoscalerMayNotReadTemplates,
    AutoscalerTooNew,
    AutoscalerHangs,
    OutsideDiscoveryScope,
    DiscoveryLabelMissing,

    Ready,
    BoundsWithheld,
    InvalidPolicy,
    RecordTooNew,
    KubeletWouldRefuse,
    AutoscalerSpansClusters,

    Accepted,
    NoGroupsSelected,
    Invalid,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::IntoStaticStr,
    strum::EnumIter,
    strum::EnumString,
)]
pub enum Code {
    AutoscalerSpansClusters,
    InvalidPolicy,
    RecordTooNew,
    InvalidBounds,
    InvalidAnnotation,
    KubeletWouldRefuse,
    BoundsWithheld,
    ReplicasPinned,
    RolloutAtRisk,
    StaleAnnotations,
    ScaleUpStalled,
    VersionSkew,
    AnnotationDrift,
    UnitlessQuantity,
    ReplicasOutOfBounds,
    ResourceNotExpressible,
    Contested,
    ConversionFallback,
    RecordUnreadable,
    GpuCountUnknown,
    TaintsOverridden,
    KubeletValueInvalid,
    LearningDisabled,
    KubeconfigRefused,
    KubeconfigMissing,
    NodesUnreadable,
    ForecastMismatch,
    PoolCannotShrink,
    PoolLimitsNarrower,
    Limited,
    InstallsOverlap,
    BoundsOnlyAtTimes,
    AdoptionWouldLose,
    BoundsRemoved,
    UnknownFinding,
    ReplicasWouldReset,
    ReplicasInGit,
    StartupTaintInSpec,
    DraCannotWake,
    CapabilityLost,
    LabelSkipped,
    ForecastIncomplete,
    CachedNodeShape,
    DiskAssumed,
    AcceleratorLabelMissing,
    StartsAtOne,
    MachinesReplaced,
    EditedInPlace,
    AnnotationsKept,
    MinHeld,
}

impl Code {
    /// For an Error, the reason that it gives `Ready`.
    pub fn failure(self) -> Option<Reason> {
        match self {
            Self::AutoscalerSpansClusters => Some(Reason::AutoscalerSpansClusters),
            Self::InvalidPolicy => Some(Reason::InvalidPolicy),
            Self::RecordTooNew => Some(Reason::RecordTooNew),
            Self::InvalidBounds => Some(Reason::InvalidBounds),
            Self::InvalidAnnotation => Some(Reason::InvalidAnnotation),
            Self::BoundsWithheld => Some(Reason::BoundsWithheld),
            Self::ReplicasPinned => Some(Reason::ReplicasPinned),
            Self::KubeletWouldRefuse => Some(Reason::KubeletWouldRefuse),
            _ => None,
        }
    }

    pub fn severity(self) -> Severity {
        match self {
            Self::LabelSkipped
            | Self::ForecastIncomplete
            | Self::CachedNodeShape
            | Self::DiskAssumed
            | Self::AcceleratorLabelMissing
            | Self::StartsAtOne
            | Self::MachinesReplaced
            | Self::EditedInPlace
            | Self::AnnotationsKept
            | Self::MinHeld => Severity::Info,
            _ if self.failure().is_some() => Severity::Error,
            _ => Severity::Warning,
        }
    }

    /// Whether the finding comes from an attempt to read a workload cluster.
    pub fn is_from_reading_nodes(self) -> bool {
        matches!(
            self,
            Self::KubeconfigRefused | Self::KubeconfigMissing | Self::NodesUnreadable
        )
    }
}

/// Why a condition does not hold.
pub type Problem = Diagnostic<Reason>;

/// A problem or a caveat in a group's status.
pub type Finding = Diagnostic<Code>;

impl Problem {
    pub fn over_limit(exceeded: Exceeded) -> Self {
        let what = format!("reading it {exceeded}");
        let remedy = "Make it smaller, for example by moving large files to a Secret";
        Self::new(Reason::Unreadable, what, remedy)
    }
}

impl Finding {
    pub fn reported(&self) -> ReportedFinding {
        let code: &str = self.code.into();
        ReportedFinding {
            code: code.to_owned(),
            severity: self.code.severity(),
            message: self.message(),
        }
    }
}

/// Only a complete, current list may answer `Missing`.
#[derive(Clone, Debug)]
pub enum Presence<T> {
    Found(T),
    Missing,
    Unknown(Problem),
}

impl<T> Presence<T> {
    pub fn found(&self) -> Option<&T> {
        match self {
            Self::Found(value) => Some(value),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::model::testing::released;

    /// What the tests demand to see. A name that a test only mentions, or forbids, does not count.
    fn demanded() -> (String, String) {
        let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests"))
            .into_iter()
            .flatten();
        let tests: String = files
            .filter_map(|file| std::fs::read_to_string(file.path()).ok())
            .collect();
        let all = |pattern: &str| {
            let found = regex::Regex::new(pattern)
                .unwrap()
                .find_iter(&tests)
                .map(|found| found.as_str())
                .collect::<Vec<_>>();
            found.join(" ")
        };
        (
            all(r"(True|False|Unknown)/\w+"),
            all(r#"\bfindings: \[[^\]]*\]|await_finding\([^"]*"\w+""#),
        )
    }

    #[test]
    fn every_reason_and_finding_is_raised_by_a_test() {
        let (reasons, findings) = demanded();
        let lacks = |text: &str, name: &str| {
            !text
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| word == name)
        };
        let reasons = Reason::iter()
            .map(<&str>::from)
            .filter(|name| lacks(&reasons, name));
        let findings = Code::iter()
            .map(<&str>::from)
            .filter(|name| lacks(&findings, name));
        assert_eq!(
            (reasons.collect::<Vec<_>>(), findings.collect::<Vec<_>>()),
            (vec![], vec![])
        );
    }

    #[test]
    fn no_released_reason_or_finding_is_gone() {
        released("reason")
            .into_iter()
            .for_each(|name| assert!(name.parse::<Reason>().is_ok(), "{name}"));
        released("finding")
            .into_iter()
            .for_each(|name| assert!(name.parse::<Code>().is_ok(), "{name}"));
    }

    #[test]
    fn the_manual_explains_every_reason_and_finding() {
        let manual = include_str!("../../docs/reference/codes.md");
        for name in Reason::iter()
            .map(<&str>::from)
            .chain(Code::iter().map(<&str>::from))
        {
            assert!(
                manual.contains(&format!("\n### {name}\n")),
                "docs/reference/codes.md lacks {name}"
            );
        }
    }
}
