//! What a rule is, and how its hits become findings.

use super::releases::ReleaseRange;
use super::{Inventory, Release};
use crate::api::Severity;
use crate::model::text;
use crate::snapshot::files::Object;
use serde::Serialize;
use std::fmt::Display;

/// In the order that findings of one severity are listed in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
pub enum RuleCode {
    AlphaVersionNotServed,
    AutoscalerCannotScaleToZero,
    AutoscalerHangs,
    AutoscalerLacksRights,
    AutoscalerMayNotReadTemplates,
    AutoscalerOnV1beta1,
    AutoscalerScalesDownInRollout,
    AutoscalerSkipsTemplate,
    AutoscalerSpansClusters,
    AutoscalerStopsOnMachineWithoutNode,
    ClusterClassMissing,
    ContractLabelUnusable,
    ConversionBroken,
    FractionalDuration,
    IrregularCrdName,
    KubeadmOverrideDropped,
    MalformedReference,
    ManagedFieldsAtOldVersion,
    NoAutoscalerFound,
    NotChecked,
    OldProviderContract,
    PatchSelectsNothing,
    ReferenceToOtherNamespace,
    ReferencedKindUnusable,
    RemovedBuiltinVariable,
    RemovedField,
    RightsMissing,
    RolloutStrategyWithoutType,
    RuntimeExtension,
    StorageMigrationUnfinished,
    StoredVersionRemoved,
    TemplateVersionNotServed,
    TimeoutForControlPlane,
    UnsupportedUpgrade,
    V1beta1FieldInV1beta2,
    V1beta1NotServed,
    V1beta1PatchInV1beta2,
    V1beta1Writer,
    WorkerStrategyWithoutType,
}

pub struct Rule {
    pub code: RuleCode,
    pub find: fn(&mut Check<'_>),
    pub releases: ReleaseRange,
    /// When the target is among those releases.
    pub severity: Severity,
    /// When it is not.
    pub otherwise: Option<Severity>,
    /// Whether the harm is done on entering those releases, so that an upgrade within them adds none.
    pub is_once: bool,
    pub remedy: &'static str,
}

pub const fn rule(
    code: RuleCode,
    find: fn(&mut Check<'_>),
    severity: Severity,
    releases: ReleaseRange,
    remedy: &'static str,
) -> Rule {
    Rule {
        code,
        find,
        releases,
        severity,
        otherwise: None,
        is_once: false,
        remedy,
    }
}

impl Rule {
    pub const fn otherwise(self, severity: Severity) -> Self {
        Self {
            otherwise: Some(severity),
            ..self
        }
    }

    pub const fn once(self) -> Self {
        Self {
            is_once: true,
            ..self
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Hazard {
    pub severity: Severity,
    pub code: RuleCode,
    pub object: String,
    pub path: String,
    pub message: String,
}

/// One rule's run: what it may look at, and where its hits go.
pub struct Check<'a> {
    pub inventory: &'a Inventory,
    pub target: &'a Release,
    pub current: Option<&'a Release>,
    /// Empty for all.
    pub namespace: &'a str,
    pub rule: &'a Rule,
    pub findings: &'a mut Vec<Hazard>,
}

impl Check<'_> {
    pub fn hit(&mut self, object: &Object, path: &str, what: impl Display) {
        self.hit_at_most(Severity::Error, object, path, what);
    }

    /// For a hit that is less certain, or less harmful, than its rule's worst.
    pub fn hit_at_most(&mut self, most: Severity, object: &Object, path: &str, what: impl Display) {
        let is_in_scope =
            self.namespace.is_empty() || ["", self.namespace].contains(&&*object.key.namespace);
        if is_in_scope {
            self.report(most, &object.title(), path, what);
        }
    }

    pub fn report(&mut self, most: Severity, object: &str, path: &str, what: impl Display) {
        let rule = self.rule;
        // Harm that the running release already does is not the upgrade's.
        let is_new = rule.releases.contains(self.target)
            && !(rule.is_once && self.current.is_some_and(|now| rule.releases.contains(now)));
        let milder = if rule.releases.contains(self.target) {
            Some(Severity::Warning)
        } else {
            rule.otherwise
        };
        if let Some(severity) = if is_new { Some(rule.severity) } else { milder } {
            let reach = if rule.severity == Severity::Info {
                String::new()
            } else {
                format!(". Affects {}", rule.releases)
            };
            let message = text::with_remedy(format_args!("{what}{reach}"), rule.remedy);
            self.findings.push(Hazard {
                severity: severity.max(most),
                code: rule.code,
                object: text::plain(object),
                path: text::plain(path),
                message,
            });
        }
    }
}
