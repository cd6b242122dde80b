//! Rules about the versions that `managedFields` show clients to have written at.

use std::collections::BTreeMap;

use super::Check;
use super::inventory::is_core;
use crate::api::Severity;
use crate::model::json::{Json, select};
use crate::model::text::quoted;
use crate::snapshot::files::Object;

/// The `managedFields` entries that one manager has written as v1beta1.
struct OldWrites<'a> {
    first_object: &'a Object,
    first_path: String,
    count: usize,
}

pub fn at_unserved_version(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for object in inventory.snapshot.objects.all() {
        let crd = inventory.definitions.get(&object.kind);
        if !is_core(&object.kind) && crd.is_none() {
            continue;
        }
        for (path, entry) in select(&object.value(), "metadata.managedFields[]") {
            let (_, version) = entry.group_version();
            let most = if is_core(&object.kind) && ["v1alpha3", "v1alpha4"].contains(&version) {
                Severity::Error
            } else if crd.is_some_and(|crd| !crd.served.contains(version)) {
                Severity::Warning
            } else {
                continue;
            };
            let what = format!(
                "{} wrote at {version}, and server-side apply fails once the CRD lacks that \
                 version",
                quoted(entry.text("manager"))
            );
            check.hit_at_most(most, object, &format!("{path}.apiVersion"), what);
        }
    }
}

/// Reports each manager once, at the first object that it has written.
pub fn at_v1beta1(check: &mut Check<'_>) {
    let mut by_manager = BTreeMap::new();
    for (object, value) in check.inventory.core(&[]) {
        if !check.namespace.is_empty() && *check.namespace != *object.key.namespace {
            continue;
        }
        for (path, entry) in select(&value, "metadata.managedFields[]") {
            let manager = entry.text("manager");
            let (_, version) = entry.group_version();
            if version == "v1beta1" && !moves_by_itself(manager) {
                let writes = by_manager.entry(manager.to_owned()).or_insert(OldWrites {
                    first_object: object,
                    first_path: path,
                    count: 0,
                });
                writes.count += 1;
            }
        }
    }
    for (manager, writes) in by_manager {
        let what = format!(
            "{} has written as v1beta1, which will not be served (entries: {}; this is the first)",
            quoted(&manager),
            writes.count
        );
        let path = format!("{}.apiVersion", writes.first_path);
        check.hit(writes.first_object, &path, what);
    }
}

/// Cluster API's own managers, and nodecast, go over to v1beta2 without anyone's help.
fn moves_by_itself(manager: &str) -> bool {
    manager.starts_with("capi-") || ["manager", "nodecast"].contains(&manager)
}
