//! The one list of checks that a Cluster's autoscaler must pass.
//!
//! They go by how it is set up. `Liveness` then weighs them against what it is seen to do.

mod advice;
mod blocker;
mod discovery;
mod operation;
mod release;
mod rights;

use std::collections::BTreeMap;

pub use self::advice::{AdviceInputs, SHORT_MEMORY, SkewCure, SuitedRelease};
pub use self::blocker::{Blocker, BlockerCode, Impact};
pub use self::discovery::{label_fault, scope_fault, span_finding};
pub use self::operation::loop_time;
pub use self::release::{KubernetesVersion, skew_finding};
pub use self::rights::{Authorizer, MissingRights};
use super::{ClusterAutoscaler, Match, NodeGroup};
use crate::autoscaler::annotations::BoundsError;
use crate::model::{Certainty, GroupKey, GroupKind};

/// What a check found, which is nothing if it passes.
pub type CheckResult = Result<Vec<Blocker>, CannotTell>;

/// Why a check could not be made, as a sentence without its full stop.
#[derive(Clone, Debug)]
pub struct CannotTell(pub String);

type Check = fn(&Examination<'_>) -> CheckResult;

const CHECKS: [(BlockerCode, Check); 17] = [
    (BlockerCode::AutoscalerNotRunning, operation::not_running),
    (BlockerCode::AutoscalerSpansClusters, discovery::spans),
    (BlockerCode::OutsideDiscoveryScope, discovery::leaves_out),
    (BlockerCode::DiscoveryLabelMissing, discovery::misses_sets),
    (BlockerCode::AutoscalerLacksRights, rights::lacks_rights),
    (
        BlockerCode::AutoscalerMayNotReadTemplates,
        rights::may_not_read_templates,
    ),
    (BlockerCode::AutoscalerTooNew, release::too_new),
    (BlockerCode::AutoscalerHangs, release::hangs_on_skew),
    (BlockerCode::InvalidBounds, operation::has_invalid_bounds),
    (BlockerCode::AutoscalerSlow, operation::slow),
    (BlockerCode::ScaleDownOff, operation::scale_down_off),
    (BlockerCode::DiscoveryTooWide, advice::wide_filter),
    (BlockerCode::RightsTooWide, advice::wide_rights),
    (BlockerCode::ReleaseUnsuited, advice::unsuited_release),
    (BlockerCode::RequestRateLow, advice::low_rate),
    (BlockerCode::OldNodesRemembered, advice::long_memory),
    (BlockerCode::StartupTaintNotNamed, advice::unnamed_taints),
];

/// A group's min and max as the autoscaler reads them, or why it cannot.
pub type ReadBounds = Result<(i64, i64), BoundsError>;

/// One Cluster's autoscaler, and what the checks need to know of its surroundings.
pub struct Examination<'a> {
    pub autoscaler: &'a ClusterAutoscaler,
    /// The Cluster's own groups.
    pub groups: &'a [NodeGroup],
    /// The groups of other Clusters, which an unseen autoscaler may discover too.
    pub foreign_groups: &'a [NodeGroup],
    pub bounds: Box<dyn Fn(&NodeGroup) -> ReadBounds + 'a>,
    pub kubernetes: KubernetesVersion,
    /// For each Kind that its API group's preferred version does not serve, that version.
    pub skews: &'a BTreeMap<GroupKind, String>,
    /// That of the cluster in which the autoscaler runs.
    pub authorizer: Option<&'a dyn Authorizer>,
    /// Whether to judge as after an upgrade to v1beta2, when no reference has a version.
    pub ignores_versions: bool,
    pub for_advice: AdviceInputs,
}

impl Examination<'_> {
    pub fn outcomes(&self) -> impl Iterator<Item = (BlockerCode, CheckResult)> {
        CHECKS.iter().map(|(code, check)| (*code, check(self)))
    }

    /// What the checks found. Advice is left out, since it explains nothing that has gone wrong.
    pub fn blockers(&self) -> Vec<Blocker> {
        let checks = CHECKS.iter().filter(|(code, _)| !code.is_advice());
        let found = checks.filter_map(|(_, check)| check(self).ok());
        found.flatten().collect()
    }

    fn found(&self) -> Result<&Match, CannotTell> {
        self.autoscaler
            .found()
            .ok_or_else(|| CannotTell("No autoscaler of this Cluster is in sight".into()))
    }

    /// Whether the autoscaler counts it as a node group.
    pub fn has_bounds(&self, group: &NodeGroup) -> bool {
        (self.bounds)(group).is_ok_and(|(_, max)| max > 0)
    }

    /// A group's name has its namespace only if that is not the Cluster's.
    fn name(&self, key: &GroupKey) -> String {
        let namespace = &key.object.namespace;
        let own = self.groups.first();
        if own.is_some_and(|own| own.key.object.namespace == *namespace) {
            key.short()
        } else {
            key.to_string()
        }
    }
}

impl Match {
    /// A fault of this autoscaler is the Cluster's only as surely as the autoscaler is.
    fn blocker(
        &self,
        code: BlockerCode,
        impact: Impact,
        what: impl std::fmt::Display,
        remedy: impl std::fmt::Display,
    ) -> Blocker {
        let mut blocker = Blocker::new(code, impact, self.own.config().title(), what, remedy);
        if self.certainty == Certainty::Possible {
            blocker.diagnostic.add_detail(
                "nodecast cannot tell that this is the Cluster's autoscaler, and if not, this does not matter",
            );
            blocker.diagnostic.certainty = Certainty::Possible;
        }
        blocker
    }
}
