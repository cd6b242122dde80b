//! Rules about references to providers' objects.

use super::Check;
use super::inventory::is_core;
use super::links::Link;
use super::releases::V1BETA1_REMOVED;
use crate::api::Severity;
use crate::model::GroupKind;
use crate::model::json::Json;
use crate::model::text::quoted;

pub fn malformed(check: &mut Check<'_>) {
    for link in check.inventory.links() {
        if &*link.object.version != "v1beta1" {
            continue;
        }
        let (group, version) = link.reference.group_version();
        if group.is_empty() || version.is_empty() || version.contains('/') {
            hit_malformed(check, &link, "apiVersion");
        }
        for field in ["kind", "name"] {
            if link.reference.text(field).is_empty() {
                hit_malformed(check, &link, field);
            }
        }
    }
}

fn hit_malformed(check: &mut Check<'_>, link: &Link<'_>, field: &str) {
    let what = format!(
        "{field} is {}, so the object cannot be converted to a valid v1beta2 one",
        quoted(link.reference.text(field))
    );
    check.hit(link.object, &format!("{}.{field}", link.path), what);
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
        let what = format!(
            "{kind} has no {lack}, so reconciling fails, and so does any list of the referring \
             Kind as v1beta1"
        );
        check.hit(link.object, &link.path, what);
    }
}

pub fn version_not_served(check: &mut Check<'_>) {
    for link in check.inventory.links().filter(Link::is_to_template) {
        let Some(kind) = link.kind() else { continue };
        let (_, version) = link.reference.group_version();
        if !is_served_on_target(check, &kind, version) {
            let what = format!(
                "{kind} is not served at {} on {}, and this reference is used as written",
                quoted(version),
                check.target
            );
            check.hit(link.object, &format!("{}.apiVersion", link.path), what);
        }
    }
}

fn is_served_on_target(check: &Check<'_>, kind: &GroupKind, version: &str) -> bool {
    if is_core(kind) {
        return match version {
            "v1beta1" => !V1BETA1_REMOVED.contains(check.target),
            _ => !version.starts_with("v1alpha"),
        };
    }
    match check.inventory.definitions.get(kind) {
        Some(definition) => definition.served.contains(version),
        // Files need not hold the CRD, so only a cluster shows that it is missing.
        None => !check.inventory.snapshot.is_live(),
    }
}
