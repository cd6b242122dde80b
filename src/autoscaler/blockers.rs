//! What stops a Cluster's whole autoscaler, judged from discovery, flags and annotations.

use std::sync::Arc;

use serde::Serialize;

use super::annotations::{invalid_bounds, parse_bounds};
use super::hangs::{Hang, RIGHTS_REMEDY, SKEW_REMEDY, TEMPLATE_RIGHTS_REMEDY};
use super::{Autoscaler, Rbac, SeenAutoscalers};
use crate::autoscaler::Takes;
use crate::model::annotation::Annotations;
use crate::model::resolve::ServedKinds;
use crate::model::text::with_remedy;
use crate::model::{Finding, Group, GroupKey, GroupKind, ObjectKey};

/// In the order of the chain.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumIter,
)]
pub enum BlockerCode {
    AutoscalerSpansClusters,
    AutoscalerLacksRights,
    InvalidBounds,
    OutsideDiscoveryScope,
    AutoscalerHangs,
    AutoscalerMayNotReadTemplates,
    VersionSkew,
    AutoscalerNotRunning,
    ClusterUnhealthy,
    /// It stops only the removal of nodes.
    ScaleDownOff,
}

#[derive(Clone, Serialize)]
pub struct Blocker {
    pub code: BlockerCode,
    pub object: String,
    pub message: String,
    /// Whether nothing wakes.
    #[serde(rename = "certain")]
    pub is_certain: bool,
}

/// A node group of any Cluster, with the annotations that the autoscaler finds on it.
pub struct AnnotatedGroup {
    pub key: GroupKey,
    pub group: Arc<Group>,
    pub annotations: Annotations,
}

/// One Cluster, and what bears on its autoscaler in the management cluster.
pub struct Management<'a> {
    pub cluster: &'a ObjectKey,
    pub autoscalers: &'a SeenAutoscalers,
    pub groups: &'a [AnnotatedGroup],
    pub served: &'a ServedKinds,
    /// None if it cannot be seen.
    pub rbac: Option<&'a Rbac>,
    pub workload_rbac: &'a Rbac,
}

impl Management<'_> {
    pub fn blockers(&self) -> Vec<Blocker> {
        let mut blockers = Vec::new();
        for span in self
            .autoscalers
            .spans
            .iter()
            .filter(|span| span.includes(self.cluster))
        {
            let (object, message) = (span.autoscaler.title(), span.finding().message());
            blockers.push(Blocker {
                code: BlockerCode::AutoscalerSpansClusters,
                object,
                message,
                is_certain: true,
            });
        }
        blockers.extend(self.groups.iter().filter_map(|group| self.of_group(group)));
        for autoscaler in self.autoscalers.serving(self.cluster) {
            blockers.extend(self.hangs(autoscaler));
        }
        if self.autoscalers.is_empty() {
            blockers.extend(
                self.groups
                    .iter()
                    .filter(|group| self.is_own(group))
                    .find_map(|group| self.skew(group)),
            );
        }

        blockers
    }

    fn is_own(&self, AnnotatedGroup { key, group, .. }: &AnnotatedGroup) -> bool {
        key.object.beside(group.cluster_name.clone()) == *self.cluster
    }

    fn name(&self, key: &GroupKey) -> String {
        if key.object.namespace == self.cluster.namespace {
            key.short()
        } else {
            key.to_string()
        }
    }

    fn of_group(&self, group: &AnnotatedGroup) -> Option<Blocker> {
        let is_discovered =
            self.autoscalers
                .discover(self.cluster, &group.key.object, &group.group);
        let object = self.name(&group.key);
        if is_discovered == Some(false) {
            let message =
                "No autoscaler that nodecast can see discovers this group. Widen its --node-group-auto-discovery."
                    .into();
            return self.is_own(group).then_some(Blocker {
                code: BlockerCode::OutsideDiscoveryScope,
                object,
                message,
                is_certain: false,
            });
        }
        let why = parse_bounds(&group.annotations).err()?;
        let is_certain = self.is_own(group) || is_discovered == Some(true);
        let proviso = if is_certain {
            ""
        } else {
            "It is another Cluster's, and matters only if this autoscaler discovers it. "
        };
        let message = format!("{proviso}{}", invalid_bounds(&why).message());
        Some(Blocker {
            code: BlockerCode::InvalidBounds,
            object,
            message,
            is_certain,
        })
    }

    fn hangs(&self, autoscaler: &Autoscaler) -> Vec<Blocker> {
        let discovered = self
            .groups
            .iter()
            .filter(|it| autoscaler.config.discovery.takes(&it.key.object, &it.group) != Takes::No);
        let templates: Vec<_> = discovered
            .filter_map(|it| Some((&it.key.object, it.group.infrastructure.as_ref()?)))
            .collect();
        let unversioned: Vec<_> = templates
            .iter()
            .copied()
            .filter(|(_, reference)| !reference.is_versioned)
            .collect();
        let blocker = |code, Hang { what, is_certain }, remedy| Blocker {
            code,
            object: autoscaler.title(),
            message: with_remedy(what, remedy),
            is_certain,
        };

        let mut blockers = Vec::new();
        for hang in autoscaler.hangs_on_skew(&unversioned, self.served) {
            blockers.push(blocker(BlockerCode::AutoscalerHangs, hang, SKEW_REMEDY));
        }
        let rbac = if autoscaler.is_in_workload {
            Some(self.workload_rbac)
        } else {
            self.rbac
        };
        if let Some(hang) = rbac.and_then(|rbac| autoscaler.never_starts(rbac)) {
            blockers.push(blocker(
                BlockerCode::AutoscalerLacksRights,
                hang,
                RIGHTS_REMEDY,
            ));
        }
        for hang in rbac
            .iter()
            .flat_map(|rbac| autoscaler.hangs_without_rights(&templates, rbac))
        {
            blockers.push(blocker(
                BlockerCode::AutoscalerMayNotReadTemplates,
                hang,
                TEMPLATE_RIGHTS_REMEDY,
            ));
        }
        blockers
    }

    fn skew(&self, group: &AnnotatedGroup) -> Option<Blocker> {
        let kind = &group
            .group
            .infrastructure
            .as_ref()
            .filter(|reference| !reference.is_versioned)?
            .kind;
        let message = with_remedy(describe_skew(kind, self.served.skew(kind)?), SKEW_REMEDY);
        Some(Blocker {
            code: BlockerCode::VersionSkew,
            object: self.name(&group.key),
            message,
            is_certain: false,
        })
    }
}

fn describe_skew(kind: &GroupKind, preferred: &str) -> String {
    format!(
        "{} prefers {preferred}, which does not serve {}. Autoscalers from 1.30.6, 1.31.4, 1.32.3 and 1.33.1 up to \
         1.35.0 then hang, for every group, whatever the annotations say",
        kind.group(),
        kind.kind(),
    )
}

/// For the controller, which cannot see the autoscaler's release.
pub fn skew_finding(kind: &GroupKind, preferred: &str) -> Finding {
    let remedy = format!("{SKEW_REMEDY}; then add VersionSkew to a policy's ignoreFindings");
    Finding::new(
        crate::model::Code::VersionSkew,
        describe_skew(kind, preferred),
        remedy,
    )
}
