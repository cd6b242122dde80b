//! Rules about CustomResourceDefinitions.

use std::collections::BTreeSet;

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
    /// An Error only where something refers to the Kind.
    most: Severity,
}

fn all(inventory: &Inventory) -> impl Iterator<Item = InspectedCrd<'_>> {
    let referenced: BTreeSet<GroupKind> =
        inventory.links().filter_map(|link| link.kind()).collect();
    inventory.snapshot.objects.crds().filter_map(move |object| {
        let value = object.value();
        let definition = Crd::read(&value);
        let is_used = referenced.contains(&definition.kind) || is_core(&definition.kind);
        let most = if is_used {
            Severity::Error
        } else {
            Severity::Warning
        };
        (is_used || definition.kind.group().ends_with(CLUSTER_API)).then_some(InspectedCrd {
            object,
            value,
            definition,
            most,
        })
    })
}

/// Those of providers' Kinds that Cluster API refers to, or could.
fn providers(inventory: &Inventory) -> impl Iterator<Item = InspectedCrd<'_>> {
    all(inventory).filter(|crd| {
        let kind = &crd.definition.kind;
        !is_core(kind)
            && (crd.most == Severity::Error
                || ["MachineTemplate", "MachinePool", "ConfigTemplate"]
                    .iter()
                    .any(|end| kind.kind().ends_with(end)))
    })
}

pub fn stored_version_removed(check: &mut Check<'_>) {
    for crd in all(check.inventory).filter(|crd| is_core(&crd.definition.kind)) {
        for version in ["v1alpha3", "v1alpha4"]
            .into_iter()
            .filter(|version| crd.definition.stored.contains(*version))
        {
            check.hit(
                crd.object,
                "status.storedVersions",
                format_args!("It still names {version}, so a CRD without that version is refused"),
            );
        }
    }
}

pub fn migration_unfinished(check: &mut Check<'_>) {
    for InspectedCrd {
        object, definition, ..
    } in all(check.inventory)
    {
        if is_core(&definition.kind)
            && definition.storage == "v1beta2"
            && definition.stored.contains("v1beta1")
        {
            check.hit(
                object,
                "status.storedVersions",
                "It still names v1beta1, which blocks that version's removal",
            );
        }
    }
}

pub fn old_contract(check: &mut Check<'_>) {
    for crd in providers(check.inventory).filter(|crd| {
        crd.definition
            .contract
            .as_ref()
            .is_some_and(|contract| contract.name == "v1beta1")
    }) {
        check.hit_at_most(
            crd.most,
            crd.object,
            "metadata.labels",
            "It declares only the v1beta1 contract, which Cluster API will drop",
        );
    }
}

pub fn contract_unusable(check: &mut Check<'_>) {
    for InspectedCrd {
        object,
        definition,
        most,
        ..
    } in providers(check.inventory)
    {
        let Some(contract) = &definition.contract else {
            check.hit_at_most(
                most,
                object,
                "metadata.labels",
                "It has no contract label, so Cluster API cannot choose a version",
            );
            continue;
        };
        // Cluster API takes the highest that is named, served or not.
        if let Some(version) = resolve::highest(contract.versions.iter().map(String::as_str))
            .filter(|v| !definition.served.contains(*v))
        {
            let path = format!("metadata.labels[cluster.x-k8s.io/{}]", contract.name);
            check.hit_at_most(
                most,
                object,
                &path,
                format_args!("The label makes Cluster API read {version}, which is not served"),
            );
        }
    }
}

pub fn irregular_name(check: &mut Check<'_>) {
    for InspectedCrd {
        object,
        definition,
        most,
        ..
    } in providers(check.inventory)
    {
        let expected = definition.kind.regular_crd_name();
        if format!("{}.{}", definition.plural, definition.kind.group()) != expected {
            check.hit_at_most(
                most,
                object,
                "metadata.name",
                format_args!("Cluster API looks for {expected}, and cannot find this CRD"),
            );
        }
    }
}

pub fn conversion_broken(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for InspectedCrd {
        object,
        value,
        definition,
        most,
    } in all(inventory)
    {
        let client = value.at("spec.conversion.webhook.clientConfig");
        let service = format!(
            "{}/{}",
            client.text("service.namespace"),
            client.text("service.name")
        );
        let served = value
            .list("spec.versions")
            .iter()
            .filter(|version| version["served"] == true);
        let schemas: Vec<_> = served
            .map(|version| without_descriptions(&version["schema"]))
            .collect();
        if !definition.has_conversion_webhook && schemas.windows(2).any(|pair| pair[0] != pair[1]) {
            let what = "Its served versions have different schemas and no conversion, so objects are misread at all but one";
            check.hit_at_most(Severity::Warning, object, "spec.conversion.strategy", what);
        }
        // In a manifest the bundle is yet to be injected.
        if definition.has_conversion_webhook
            && client.text("caBundle").is_empty()
            && client.has("service")
            && value.has("metadata.uid")
        {
            check.hit_at_most(
                most,
                object,
                "spec.conversion.webhook.clientConfig.caBundle",
                "The conversion webhook has no CA bundle",
            );
        }
        if inventory.idle_services.contains(&service) {
            check.hit_at_most(
                most,
                object,
                "spec.conversion.webhook.clientConfig.service",
                format_args!("Service {service} has no ready endpoint"),
            );
        }
        for (_, version, why) in inventory
            .unlistable
            .iter()
            .filter(|(kind, ..)| *kind == definition.kind)
        {
            check.hit_at_most(
                most,
                object,
                "spec.versions",
                format_args!("Listing at {version} fails: {why}"),
            );
        }
    }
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
