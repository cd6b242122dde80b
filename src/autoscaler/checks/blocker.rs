//! One fault of an autoscaler.

use std::fmt::Display;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::autoscaler::Activity;
use crate::model::text::plain;
use crate::model::{Certainty, Diagnostic, GroupKey};

/// The order is that in which a report lists them.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    strum::Display,
    strum::EnumIter,
)]
pub enum BlockerCode {
    AutoscalerSpansClusters,
    AutoscalerTooNew,
    AutoscalerLacksRights,
    InvalidBounds,
    OutsideDiscoveryScope,
    DiscoveryLabelMissing,
    AutoscalerHangs,
    AutoscalerMayNotReadTemplates,
    VersionSkew,
    AutoscalerNotRunning,
    ClusterUnhealthy,
    ScaleDownOff,
    AutoscalerSlow,
    DiscoveryTooWide,
    RightsTooWide,
    ReleaseUnsuited,
    RequestRateLow,
    OldNodesRemembered,
    StartupTaintNotNamed,
}

impl BlockerCode {
    /// Whether it tells how to set an autoscaler up better, and of nothing that is wrong just now.
    pub fn is_advice(self) -> bool {
        matches!(
            self,
            Self::DiscoveryTooWide
                | Self::RightsTooWide
                | Self::ReleaseUnsuited
                | Self::RequestRateLow
                | Self::OldNodesRemembered
                | Self::StartupTaintNotNamed
        )
    }
}

/// What a fault does to the autoscaler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Impact {
    /// It never begins its first loop, and its status stays at Initializing.
    NeverStarts,
    /// A loop never ends, so its status is written no more.
    Hangs,
    /// No group scales, and nothing in its status need show that.
    ScalesNothing,
    RemovesNothing,
    /// The groups that the fault names do not scale, and the rest do.
    MissesGroups,
    Delays,
    /// It works today, and invites trouble.
    Risks,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Blocker {
    pub diagnostic: Diagnostic<BlockerCode>,
    pub impact: Impact,
    /// The groups that it keeps from scaling, under `Impact::MissesGroups`.
    pub groups: Vec<GroupKey>,
}

impl Blocker {
    pub fn new(
        code: BlockerCode,
        impact: Impact,
        object: impl Display,
        what: impl Display,
        remedy: impl Display,
    ) -> Self {
        Self::with_impact(Diagnostic::new(code, what, remedy).on(object), impact)
    }

    pub fn with_impact(diagnostic: Diagnostic<BlockerCode>, impact: Impact) -> Self {
        Self {
            diagnostic,
            impact,
            groups: Vec::new(),
        }
    }

    /// Leaves it certain only if this holds too.
    pub fn certain_only_if(mut self, holds: bool) -> Self {
        if !holds {
            self.diagnostic.certainty = Certainty::Possible;
        }
        self
    }

    pub fn code(&self) -> BlockerCode {
        self.diagnostic.code
    }

    pub fn object(&self) -> &str {
        self.diagnostic.subject.name()
    }

    pub fn bears_on(&self, activity: Activity) -> bool {
        self.impact != Impact::RemovesNothing || activity != Activity::ScaleUp
    }

    /// Whether it surely keeps any group from growing.
    pub fn blocks_growth(&self) -> bool {
        self.diagnostic.is_certain()
            && !matches!(
                self.impact,
                Impact::RemovesNothing | Impact::Delays | Impact::Risks
            )
    }

    /// Whether it surely keeps this group from growing.
    pub fn blocks(&self, group: &GroupKey) -> bool {
        self.blocks_growth() && self.concerns(group)
    }

    pub fn concerns(&self, group: &GroupKey) -> bool {
        self.impact != Impact::MissesGroups || self.groups.contains(group)
    }

    /// Whether it surely stops the autoscaler for every group.
    pub fn blocks_all(&self) -> bool {
        self.diagnostic.is_certain()
            && !matches!(
                self.impact,
                Impact::MissesGroups | Impact::Delays | Impact::Risks
            )
    }
}

impl Serialize for Blocker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Blocker", 4)?;
        fields.serialize_field("code", &self.code())?;
        fields.serialize_field("object", &plain(self.object()))?;
        fields.serialize_field("message", &self.diagnostic.message())?;
        fields.serialize_field("certain", &self.blocks_all())?;
        fields.end()
    }
}
