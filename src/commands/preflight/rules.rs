//! The table of rules.
//!
//! To add a rule, write its `find` beside the like ones, add a row here, and list it in
//! `docs/reference/preflight.md`.

use super::releases::{self, EVERY_RELEASE, V1BETA1_REMOVED, V1BETA2};
use super::rule::{Rule, RuleCode, rule};
use super::{
    Check, Hazard, Inventory, Release, autoscalers, classes, crds, fields, kubeadm, references,
    rewrites, writers,
};
use crate::api::Severity::{Error, Info, Warning};

#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    rule(RuleCode::UnsupportedUpgrade, upgrade_path, Error, EVERY_RELEASE,
        "Upgrade forward, at most three minor releases at a time"),
    rule(RuleCode::NotChecked, not_checked, Info, EVERY_RELEASE,
        "Check that by hand"),
    rule(RuleCode::RightsMissing, rights_missing, Warning, EVERY_RELEASE,
        "Run preflight with the right to list that across the cluster"),

    rule(RuleCode::RolloutStrategyWithoutType, kubeadm::strategy_without_type,
        Error, releases::STRATEGY_TYPE_NOT_FILLED_IN,
        "Add type: RollingUpdate").otherwise(Warning),
    rule(RuleCode::TimeoutForControlPlane, kubeadm::timeout_for_control_plane,
        Error, releases::TIMEOUT_ROLLS_CONTROL_PLANE,
        "Upgrade to v1.11.4 or later; in v1beta2, set \
         timeouts.controlPlaneComponentHealthCheckSeconds to the same value in the init and join \
         configurations").otherwise(Warning),
    rule(RuleCode::KubeadmOverrideDropped, kubeadm::override_dropped, Error, V1BETA2,
        "Put the value that the cluster really runs with on the Cluster or in spec.version, then \
         remove the override").once(),
    rule(RuleCode::WorkerStrategyWithoutType, fields::worker_strategy_without_type,
        Warning, V1BETA2,
        "Add type: RollingUpdate"),
    rule(RuleCode::FractionalDuration, fields::fractional_durations, Warning, V1BETA2,
        "Write whole seconds"),
    rule(RuleCode::RemovedField, fields::removed, Warning, V1BETA2,
        "Remove it from the manifest"),
    rule(RuleCode::V1beta1NotServed, fields::written_as_v1beta1, Error, V1BETA1_REMOVED,
        "Rewrite the manifest as v1beta2 first"),
    rule(RuleCode::AlphaVersionNotServed, fields::written_as_alpha, Error, V1BETA2,
        "Rewrite the manifest as v1beta2"),

    rule(RuleCode::V1beta1FieldInV1beta2, rewrites::old_fields, Error, EVERY_RELEASE,
        "Rewrite or remove it"),
    rule(RuleCode::V1beta1PatchInV1beta2, rewrites::old_patches, Error, EVERY_RELEASE,
        "Rewrite the patch's path and value"),

    rule(RuleCode::MalformedReference, references::malformed, Error, V1BETA2,
        "Give the reference an apiVersion of the form group/version, a kind and a name"),
    rule(RuleCode::ReferenceToOtherNamespace, references::other_namespace, Error, V1BETA2,
        "Put the referenced object in the same namespace, and remove the field").once(),
    rule(RuleCode::ReferencedKindUnusable, references::kind_unusable, Error, V1BETA2,
        "Install the provider from its release, whose CRDs carry the contract labels, or remove \
         the reference"),
    rule(RuleCode::TemplateVersionNotServed, references::version_not_served, Error, EVERY_RELEASE,
        "Change the apiVersion to a served one, here and in the patch selectors that name it"),

    rule(RuleCode::RemovedBuiltinVariable, classes::removed_builtins, Error, V1BETA2,
        "Use a variable of the ClusterClass's own for the IP family, and \
         builtin.cluster.topology.classRef for the class").once(),
    rule(RuleCode::PatchSelectsNothing, classes::patch_selects_nothing, Error, EVERY_RELEASE,
        "Make the selector's apiVersion and kind exactly those of the template's reference"),
    rule(RuleCode::ClusterClassMissing, classes::missing, Error, EVERY_RELEASE,
        "Create the ClusterClass there, or correct the class's name or namespace"),
    rule(RuleCode::RuntimeExtension, classes::extensions, Warning, releases::HOOKS_GET_V1BETA2,
        "Check that the extension is built against a release that decodes v1beta2"),

    rule(RuleCode::StoredVersionRemoved, crds::stored_version_removed,
        Error, releases::ALPHA_VERSIONS_REMOVED,
        "Run v1.10 to v1.12 until its storage migration has taken that version out of \
         storedVersions").otherwise(Warning),
    rule(RuleCode::StorageMigrationUnfinished, crds::migration_unfinished, Warning, V1BETA2,
        "Let the manager's CRD migration finish, and check that --skip-crd-migration-phases is \
         not set"),
    rule(RuleCode::OldProviderContract, crds::old_contract, Error, V1BETA1_REMOVED,
        "Upgrade the provider to a release that implements the v1beta2 contract").otherwise(Info),
    rule(RuleCode::ContractLabelUnusable, crds::contract_unusable, Error, EVERY_RELEASE,
        "Install the provider from its release, or correct the label so that its highest version \
         is served"),
    rule(RuleCode::IrregularCrdName, crds::irregular_name, Error, V1BETA2,
        "Ask the provider for a CRD whose plural is the regular one"),
    rule(RuleCode::ConversionBroken, crds::conversion_broken, Error, EVERY_RELEASE,
        "Repair the provider's conversion webhook and its CA injection before upgrading"),
    rule(RuleCode::ManagedFieldsAtOldVersion, writers::at_unserved_version,
        Error, releases::ALPHA_VERSIONS_REMOVED,
        "Remove that managedFields entry, or let the manager's CRD migration do so")
        .otherwise(Warning),
    rule(RuleCode::V1beta1Writer, writers::at_v1beta1, Error, V1BETA1_REMOVED,
        "Move that client to v1beta2; clients that only read do not show here").otherwise(Info),

    // The autoscaler's own checks bring their remedies.
    rule(RuleCode::AutoscalerSpansClusters, autoscalers::failed_check, Error, EVERY_RELEASE, ""),
    rule(RuleCode::DiscoveryLabelMissing, autoscalers::failed_check, Error, EVERY_RELEASE, ""),
    rule(RuleCode::AutoscalerTooNew, autoscalers::failed_check, Error, EVERY_RELEASE, ""),
    rule(RuleCode::AutoscalerHangs, autoscalers::failed_check, Error, V1BETA2, ""),
    rule(RuleCode::AutoscalerLacksRights, autoscalers::failed_check, Error, EVERY_RELEASE, ""),
    rule(RuleCode::AutoscalerMayNotReadTemplates, autoscalers::failed_check, Error, EVERY_RELEASE,
        "Check that it has get, list and watch on the infrastructure templates"),
    rule(RuleCode::AutoscalerSkipsTemplate, autoscalers::skips_template, Error, V1BETA2,
        "Let nodecast write the capacity annotations first, or, on Kubernetes 1.34 or later, \
         upgrade the autoscaler to 1.35.1 or later"),
    rule(RuleCode::AutoscalerCannotScaleToZero, autoscalers::cannot_scale_to_zero,
        Warning, EVERY_RELEASE,
        "Upgrade the autoscaler to 1.33.1, or a later patch of 1.33"),
    rule(RuleCode::AutoscalerOnV1beta1, autoscalers::on_v1beta1, Error, V1BETA1_REMOVED,
        "Bring the workload cluster to Kubernetes 1.34 or later, then the autoscaler to 1.35.1 or \
         later, and then unset CAPI_VERSION").otherwise(Warning),
    rule(RuleCode::AutoscalerScalesDownInRollout, autoscalers::scales_down_in_rollout,
        Warning, EVERY_RELEASE,
        "Keep each group's min at its replicas while it rolls out, as nodecast does with bounds \
         from a policy. If a new Machine gets no Node, neither a later release nor switching \
         scale-down off keeps the healthy ones"),
    rule(RuleCode::AutoscalerStopsOnMachineWithoutNode, autoscalers::stops_on_machine_without_node,
        Warning, EVERY_RELEASE,
        "Upgrade the autoscaler to 1.33.1 or later, but not to 1.35 before Kubernetes 1.34"),
    rule(RuleCode::NoAutoscalerFound, autoscalers::none_found, Info, EVERY_RELEASE,
        "If one runs elsewhere, pass its manifest with -f beside a dump of the CRDs and groups"),
];

/// Runs every rule, and returns the hazards with the worst first.
pub fn check(
    inventory: &Inventory,
    target: &Release,
    current: Option<Release>,
    namespace: &str,
) -> Vec<Hazard> {
    let current = current.or_else(|| inventory.running_release());
    let mut findings = Vec::new();
    for rule in RULES {
        (rule.find)(&mut Check {
            inventory,
            target,
            current: current.as_ref(),
            namespace,
            rule,
            findings: &mut findings,
        });
    }
    findings.sort_by(|a: &Hazard, b| a.rank().cmp(&b.rank()));
    findings.dedup();
    findings
}

fn upgrade_path(check: &mut Check<'_>) {
    let target = check.target;
    let Some(current) = check.current else {
        return;
    };
    if target.minor() < current.minor() {
        let what = format!("{current} to {target} is a downgrade");
        check.report(Error, "Cluster API", "", what);
    } else if target < current {
        // A bare minor stands for a patch that may be older than the running one.
        let what = format!("{current} is newer than {target}");
        check.report(Warning, "Cluster API", "", what);
    } else if target.minor() - current.minor() > releases::MAX_MINORS_AT_ONCE {
        let what = format!("{current} to {target} skips too many minor releases");
        check.report(Error, "Cluster API", "", what);
    }
}

fn not_checked(check: &mut Check<'_>) {
    if check.current.is_none() {
        let what = "The running release is not known (pass --from), so the size of the step is \
                    not checked";
        check.report(Info, "Cluster API", "", what);
    }
    if !check.target.is_known() {
        let what = "The target is newer than any release that nodecast knows, so only upstream's \
                    plans are checked";
        check.report(Info, "Cluster API", "", what);
    }
    if check.inventory.definitions.is_empty() {
        let what = "There are no CRDs in the input, so contracts, stored versions and version \
                    skew are not checked";
        check.report(Info, "Cluster API", "", what);
    }
}

fn rights_missing(check: &mut Check<'_>) {
    for kind in &check.inventory.snapshot.forbidden {
        check.report(
            Warning,
            &kind.to_string(),
            "",
            "It may not be listed, so the rules that need it were not checked",
        );
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_rule_is_in_the_manual_and_has_a_test() {
        for code in super::RULES.iter().map(|rule| <&str>::from(rule.code)) {
            let pages = [
                include_str!("../../../docs/reference/preflight.md"),
                include_str!("../../../docs/reference/codes.md"),
            ];
            assert!(
                pages.concat().contains(&format!("\n### {code}\n")),
                "docs/reference/preflight.md lacks {code}"
            );
            let tests = [
                include_str!("../../../tests/fixtures/preflight.yaml"),
                include_str!("../../../tests/offline/autoscalers.rs"),
                include_str!("../../../tests/offline/incidents.rs"),
                include_str!("../../../tests/live/commands.rs"),
            ];
            assert!(
                tests.iter().any(|text| text.contains(code)),
                "no test names {code}"
            );
        }
    }

    #[test]
    fn no_released_rule_is_gone() {
        for name in crate::model::testing::released("rule") {
            assert!(
                super::RULES
                    .iter()
                    .any(|rule| <&str>::from(rule.code) == name),
                "{name}"
            );
        }
    }
}
