//! Rules about the versions that `managedFields` show clients to have written at.

use std::collections::BTreeMap;

use super::Check;
use super::inventory::is_core;
use crate::api::Severity;
use crate::model::json::{Json, select};
use crate::model::text::quoted;

pub fn at_unserved_version(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for object in
        inventory.snapshot.objects.all().filter(|object| {
            is_core(&object.kind) || inventory.definitions.contains_key(&object.kind)
        })
    {
        for (path, entry) in select(&object.value(), "metadata.managedFields[]") {
            let version = entry.group_version().1;
            let is_removed = is_core(&object.kind) && ["v1alpha3", "v1alpha4"].contains(&version);
            if is_removed
                || inventory
                    .definitions
                    .get(&object.kind)
                    .is_some_and(|crd| !crd.served.contains(version))
            {
                let what = format!(
                    "{} wrote at {version}, and server-side apply fails once the CRD lacks that version",
                    quoted(entry.text("manager"))
                );
                check.hit_at_most(
                    if is_removed {
                        Severity::Error
                    } else {
                        Severity::Warning
                    },
                    object,
                    &format!("{path}.apiVersion"),
                    what,
                );
            }
        }
    }
}

/// One finding for each manager. Cluster API's own managers, and nodecast, move by themselves.
pub fn at_v1beta1(check: &mut Check<'_>) {
    let mut managers = BTreeMap::new();
    for (object, value) in check
        .inventory
        .core(&[])
        .filter(|(object, _)| ["", &*object.key.namespace].contains(&check.namespace))
    {
        for (path, entry) in select(&value, "metadata.managedFields[]") {
            let manager = entry.text("manager");
            if entry.group_version().1 == "v1beta1"
                && !manager.starts_with("capi-")
                && !["manager", "nodecast"].contains(&manager)
            {
                managers
                    .entry(manager.to_owned())
                    .or_insert((object, path, 0))
                    .2 += 1;
            }
        }
    }
    for (manager, (first, path, count)) in managers {
        let what = format!(
            "{} has written as v1beta1, which will not be served (entries: {count}; this is the first)",
            quoted(&manager)
        );
        check.hit(first, &format!("{path}.apiVersion"), what);
    }
}
