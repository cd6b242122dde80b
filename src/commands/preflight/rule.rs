//! What a rule is, and how its hits become findings.

use std::fmt::Display;

use serde::Serialize;

use super::releases::ReleaseRange;
use super::{Hazard, Inventory, Release};
use crate::api::Severity;
use crate::model::Diagnostic;
use crate::snapshot::files::Object;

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
    AutoscalerTooNew,
    ClusterClassMissing,
    ContractLabelUnusable,
    ConversionBroken,
    DiscoveryLabelMissing,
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
    /// This is the severity when the target is among those releases.
    pub severity: Severity,
    /// This is the severity when it is not. With none, the rule then reports nothing.
    pub otherwise: Option<Severity>,
    /// Whether the harm is done on entering those releases, so that an upgrade within them adds
    /// none.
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

/// One rule's run: what it may look at, and where its hits go.
pub struct Check<'a> {
    pub inventory: &'a Inventory,
    pub target: &'a Release,
    pub current: Option<&'a Release>,
    /// It is empty if all namespaces are checked.
    pub namespace: &'a str,
    pub rule: &'a Rule,
    pub findings: &'a mut Vec<Hazard>,
}

impl Check<'_> {
    pub fn hit(&mut self, object: &Object, path: &str, what: impl Display) {
        self.hit_at_most(Severity::Error, object, path, what);
    }

    /// Records a hit that is less certain, or less harmful, than its rule's worst.
    pub fn hit_at_most(&mut self, most: Severity, object: &Object, path: &str, what: impl Display) {
        let is_in_scope =
            self.namespace.is_empty() || ["", self.namespace].contains(&&*object.key.namespace);
        if is_in_scope {
            self.report(most, &object.title(), path, what);
        }
    }

    pub fn report(&mut self, most: Severity, object: &str, path: &str, what: impl Display) {
        self.report_with_remedy(most, object, path, what, self.rule.remedy);
    }

    pub fn report_with_remedy(
        &mut self,
        most: Severity,
        object: &str,
        path: &str,
        what: impl Display,
        remedy: &str,
    ) {
        let Some(severity) = self.severity() else {
            return;
        };
        let rule = self.rule;
        let mut diagnostic = Diagnostic::new(rule.code, what, remedy).on(object);
        if rule.severity != Severity::Info {
            diagnostic.add_detail(format_args!("Affects {}", rule.releases));
        }
        self.findings.push(Hazard {
            // The worst severity sorts first, so this is the milder of the two.
            severity: severity.max(most),
            path: path.to_owned(),
            diagnostic,
        });
    }

    /// How much the rule's hits weigh in this upgrade, if they matter at all.
    fn severity(&self) -> Option<Severity> {
        let rule = self.rule;
        if !rule.releases.contains(self.target) {
            return rule.otherwise;
        }
        // Harm that the running release already does is not the upgrade's.
        if rule.is_once && self.current.is_some_and(|now| rule.releases.contains(now)) {
            return Some(Severity::Warning);
        }
        Some(rule.severity)
    }
}
