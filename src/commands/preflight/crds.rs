//! Rules about CustomResourceDefinitions.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde_json::Value;

use super::inventory::is_core;
use super::{Check, Inventory};
use crate::api::Severity;
use crate::model::json::Json;
use crate::model::resolve::{self, Crd};
use crate::model::{CLUSTER_API, GroupKind};
use crate::snapshot::files::Object;

struct InspectedCrd<'a> {
    object: &'a Object,
    value: Value,
    definition: Crd,
    /// Whether the Kind is Cluster API's own, or something refers to it.
    is_used: bool,
}

impl InspectedCrd<'_> {
    /// Records a hit, which can be an Error only if the Kind is used.
    fn hit(&self, check: &mut Check<'_>, path: &str, what: impl Display) {
        let most = if self.is_used {
            Severity::Error
        } else {
            Severity::Warning
        };
        check.hit_at_most(most, self.object, path, what);
    }
}

/// Lists the CRDs of the Kinds that are used or are in one of Cluster API's groups.
fn relevant(inventory: &Inventory) -> impl Iterator<Item = InspectedCrd<'_>> {
    let referenced: BTreeSet<GroupKind> =
        inventory.links().filter_map(|link| link.kind()).collect();
    let all = inventory.snapshot.objects.crds().map(move |object| {
        let value = object.value();
        let definition = Crd::read(&value);
        InspectedCrd {
            is_used: referenced.contains(&definition.kind) || is_core(&definition.kind),
            object,
            value,
            definition,
        }
    });
    all.filter(|crd| crd.is_used || crd.definition.kind.group().ends_with(CLUSTER_API))
}

fn core(inventory: &Inventory) -> impl Iterator<Item = InspectedCrd<'_>> {
    relevant(inventory).filter(|crd| is_core(&crd.definition.kind))
}

/// Lists the CRDs of the providers' Kinds that Cluster API refers to, or could.
fn providers(inventory: &Inventory) -> impl Iterator<Item = InspectedCrd<'_>> {
    relevant(inventory).filter(|crd| {
        let kind = &crd.definition.kind;
        let could_be_used = ["MachineTemplate", "MachinePool", "ConfigTemplate"]
            .iter()
            .any(|end| kind.kind().ends_with(end));
        !is_core(kind) && (crd.is_used || could_be_used)
    })
}

pub fn stored_version_removed(check: &mut Check<'_>) {
    for crd in core(check.inventory) {
        for version in ["v1alpha3", "v1alpha4"] {
            if crd.definition.stored.contains(version) {
                let what =
                    format!("It still names {version}, so a CRD without that version is refused");
                crd.hit(check, "status.storedVersions", what);
            }
        }
    }
}

pub fn migration_unfinished(check: &mut Check<'_>) {
    for crd in core(check.inventory) {
        if crd.definition.storage == "v1beta2" && crd.definition.stored.contains("v1beta1") {
            let what = "It still names v1beta1, which blocks that version's removal";
            crd.hit(check, "status.storedVersions", what);
        }
    }
}

pub fn old_contract(check: &mut Check<'_>) {
    for crd in providers(check.inventory) {
        if let Some(contract) = &crd.definition.contract
            && contract.name == "v1beta1"
        {
            let what = "It declares only the v1beta1 contract, which Cluster API will drop";
            crd.hit(check, "metadata.labels", what);
        }
    }
}

pub fn contract_unusable(check: &mut Check<'_>) {
    for crd in providers(check.inventory) {
        let Some(contract) = &crd.definition.contract else {
            let what = "It has no contract label, so Cluster API cannot choose a version";
            crd.hit(check, "metadata.labels", what);
            continue;
        };
        // Cluster API takes the highest version that the label names, served or not.
        if let Some(version) = resolve::highest(contract.versions.iter().map(String::as_str))
            && !crd.definition.served.contains(version)
        {
            let path = format!("metadata.labels[cluster.x-k8s.io/{}]", contract.name);
            let what = format!("The label makes Cluster API read {version}, which is not served");
            crd.hit(check, &path, what);
        }
    }
}

pub fn irregular_name(check: &mut Check<'_>) {
    for crd in providers(check.inventory) {
        let kind = &crd.definition.kind;
        let expected = kind.regular_crd_name();
        if format!("{}.{}", crd.definition.plural, kind.group()) != expected {
            let what = format!("Cluster API looks for {expected}, and cannot find this CRD");
            crd.hit(check, "metadata.name", what);
        }
    }
}

pub fn conversion_broken(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for crd in relevant(inventory) {
        let has_webhook = crd.definition.has_conversion_webhook;
        if !has_webhook && served_schemas_differ(&crd.value) {
            let what = "Its served versions have different schemas and no conversion, so objects \
                        are misread at all but one";
            check.hit_at_most(
                Severity::Warning,
                crd.object,
                "spec.conversion.strategy",
                what,
            );
        }
        let client = crd.value.at("spec.conversion.webhook.clientConfig");
        // In a manifest, the bundle is yet to be injected.
        let is_stored = crd.value.has("metadata.uid");
        if has_webhook && is_stored && client.has("service") && client.text("caBundle").is_empty() {
            let what = "The conversion webhook has no CA bundle";
            crd.hit(check, "spec.conversion.webhook.clientConfig.caBundle", what);
        }
        let service = format!(
            "{}/{}",
            client.text("service.namespace"),
            client.text("service.name")
        );
        if inventory.idle_services.contains(&service) {
            let what = format!("Service {service} has no ready endpoint");
            crd.hit(check, "spec.conversion.webhook.clientConfig.service", what);
        }
        for list in &inventory.failed_lists {
            if list.kind == crd.definition.kind {
                let what = format!("Listing at {} fails: {}", list.version, list.why);
                crd.hit(check, "spec.versions", what);
            }
        }
    }
}

fn served_schemas_differ(crd: &Value) -> bool {
    let schemas: Vec<_> = crd
        .list("spec.versions")
        .iter()
        .filter(|version| version["served"] == true)
        .map(|version| without_descriptions(&version["schema"]))
        .collect();
    schemas.windows(2).any(|pair| pair[0] != pair[1])
}

fn without_descriptions(schema: &Value) -> Value {
    match schema {
        Value::Object(fields) => {
            let kept = fields
                .iter()
                .filter(|(name, field)| !(*name == "description" && field.is_string()));
            kept.map(|(name, field)| (name.clone(), without_descriptions(field)))
                .collect()
        }
        other => other.clone(),
    }
}
