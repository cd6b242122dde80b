//! Rules about ClusterClasses and their extensions.

use super::{Check, links};
use crate::api::Severity;
use crate::model::json::{Json, select};
use crate::model::text::joined;
use crate::model::{CLUSTER_API, Cluster, GroupKind};

pub fn removed_builtins(check: &mut Check<'_>) {
    let places = [
        "spec.patches[].enabledIf",
        "spec.patches[].definitions[].jsonPatches[].valueFrom.variable",
        "spec.patches[].definitions[].jsonPatches[].valueFrom.template",
    ];
    for (object, value) in check.inventory.core(&["ClusterClass"]) {
        for (path, text) in places.iter().flat_map(|place| select(&value, place)) {
            for name in text
                .text("")
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
                .map(|name| name.trim_start_matches('.'))
            {
                match name
                    .strip_prefix("builtin.cluster.")
                    .map(|rest| rest.trim_start_matches("topology."))
                {
                    Some("network.ipFamily") => check.hit(
                        object,
                        &path,
                        format_args!("The variable {name} is removed"),
                    ),
                    Some("class" | "classNamespace") => check.hit_at_most(
                        Severity::Info,
                        object,
                        &path,
                        format_args!("The variable {name} is deprecated"),
                    ),
                    _ => {}
                }
            }
        }
    }
}

pub fn patch_selects_nothing(check: &mut Check<'_>) {
    for (object, value) in check.inventory.core(&["ClusterClass"]) {
        let links = links::of(object, &value);
        for (path, selector) in select(&value, "spec.patches[].definitions[].selector") {
            let of_kind = links
                .iter()
                .filter(|link| link.reference["kind"] == selector["kind"]);
            let versions: std::collections::BTreeSet<_> = of_kind
                .map(|link| link.reference.text("apiVersion"))
                .collect();
            if !versions.contains(selector.text("apiVersion")) {
                let actual = if versions.is_empty() {
                    "none".into()
                } else {
                    format!("it as {}", joined(versions, " and "))
                };
                let what = format!(
                    "The patch selects {} as {}, but the class refers to {actual}, so Cluster API refuses the class",
                    selector.text("kind"),
                    selector.text("apiVersion")
                );
                check.hit(object, &format!("{path}.apiVersion"), what);
            }
        }
    }
}

pub fn missing(check: &mut Check<'_>) {
    let inventory = check.inventory;
    for (object, value) in inventory.core(&["Cluster"]) {
        let Some(class) = Cluster::read(&value).class else {
            continue;
        };
        if inventory
            .snapshot
            .objects
            .get(&GroupKind::new(CLUSTER_API, "ClusterClass"), &class)
            .is_none()
        {
            let path = if value.has("spec.topology.classRef") {
                "spec.topology.classRef.name"
            } else {
                "spec.topology.class"
            };
            let (most, place) = if inventory.snapshot.is_live() {
                (Severity::Error, "the cluster")
            } else {
                (Severity::Warning, "the given files")
            };
            check.hit_at_most(
                most,
                object,
                path,
                format_args!("ClusterClass {class} is not in {place}, and without it the topology is not reconciled"),
            );
        }
    }
}

pub fn extensions(check: &mut Check<'_>) {
    for (object, _) in check.inventory.core(&["ExtensionConfig"]) {
        check.hit(
            object,
            "spec.clientConfig",
            "Hooks receive a v1beta2 Cluster, in which an older extension sees an empty class",
        );
    }
}
