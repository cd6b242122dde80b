//! Rules about references to providers' objects.

use super::Check;
use super::inventory::is_core;
use super::links::Link;
use super::releases::V1BETA1_REMOVED;
use crate::api::Severity;
use crate::model::json::Json;
use crate::model::text::quoted;

pub fn malformed(check: &mut Check<'_>) {
    for link in check
        .inventory
        .links()
        .filter(|link| &*link.object.version == "v1beta1")
    {
        let (group, version) = link.reference.group_version();
        let faults = [
            (
                "apiVersion",
                group.is_empty() || version.is_empty() || version.contains('/'),
            ),
            ("kind", link.reference.text("kind").is_empty()),
            ("name", link.reference.text("name").is_empty()),
        ];
        for (field, _) in faults.into_iter().filter(|(_, is_faulty)| *is_faulty) {
            let what = format!(
                "{field} is {}, so the object cannot be converted to a valid v1beta2 one",
                quoted(link.reference.text(field))
            );
            check.hit(link.object, &format!("{}.{field}", link.path), what);
        }
    }
}

pub fn other_namespace(check: &mut Check<'_>) {
    for link in check.inventory.links() {
        let namespace = link.reference.text("namespace");
        if !namespace.is_empty() && *namespace != *link.object.key.namespace {
            // A manifest without a namespace may well be applied to that one.
            let most = if link.object.is_namespace_assumed {
                Severity::Warning
            } else {
                Severity::Error
            };
            let what = format!(
                "The namespace {} is dropped, and the reference then resolves in the object's own",
                quoted(namespace)
            );
            check.hit_at_most(most, link.object, &format!("{}.namespace", link.path), what);
        }
    }
}

pub fn kind_unusable(check: &mut Check<'_>) {
    for link in check
        .inventory
        .links()
        .filter(|link| !link.is_to_template())
    {
        let Some(kind) = link.kind() else { continue };
        let lack = match check.inventory.definitions.get(&kind) {
            None if check.inventory.snapshot.is_live() => "CRD",
            Some(definition) if definition.contract.is_none() && !is_core(&kind) => {
                "contract label on its CRD"
            }
            _ => continue,
        };
        check.hit(
            link.object,
            &link.path,
            format_args!(
                "{kind} has no {lack}, so reconciling fails, and so does any list of the referring Kind as v1beta1"
            ),
        );
    }
}

pub fn version_not_served(check: &mut Check<'_>) {
    for link in check.inventory.links().filter(Link::is_to_template) {
        let (Some(kind), version) = (link.kind(), link.reference.group_version().1) else {
            continue;
        };
        let is_served = match (is_core(&kind), check.inventory.definitions.get(&kind)) {
            (true, _) => {
                !(version.starts_with("v1alpha")
                    || version == "v1beta1" && V1BETA1_REMOVED.contains(check.target))
            }
            (false, Some(definition)) => definition.served.contains(version),
            (false, None) => !check.inventory.snapshot.is_live(),
        };
        if !is_served {
            let what = format!(
                "{kind} is not served at {} on {}, and this reference is used as written",
                quoted(version),
                check.target
            );
            check.hit(link.object, &format!("{}.apiVersion", link.path), what);
        }
    }
}
