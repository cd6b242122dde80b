//! Rules about ClusterClasses and their extensions.

use std::collections::BTreeSet;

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
            for name in dotted_names(text.text("")) {
                let Some(builtin) = name.strip_prefix("builtin.cluster.") else {
                    continue;
                };
                match builtin.trim_start_matches("topology.") {
                    "network.ipFamily" => {
                        check.hit(object, &path, format!("The variable {name} is removed"));
                    }
                    "class" | "classNamespace" => {
                        let what = format!("The variable {name} is deprecated");
                        check.hit_at_most(Severity::Info, object, &path, what);
                    }
                    _ => {}
                }
            }
        }
    }
}

/// Splits a Go template into the words that could be variables, without their leading dots.
fn dotted_names(template: &str) -> impl Iterator<Item = &str> {
    template
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '.')
        .map(|name| name.trim_start_matches('.'))
}

pub fn patch_selects_nothing(check: &mut Check<'_>) {
    for (object, value) in check.inventory.core(&["ClusterClass"]) {
        let links = links::found_in(object, &value);
        for (path, selector) in select(&value, "spec.patches[].definitions[].selector") {
            let of_kind = links
                .iter()
                .filter(|link| link.reference["kind"] == selector["kind"]);
            let versions: BTreeSet<_> = of_kind
                .map(|link| link.reference.text("apiVersion"))
                .collect();
            if !versions.contains(selector.text("apiVersion")) {
                let actual = if versions.is_empty() {
                    "none".into()
                } else {
                    format!("it as {}", joined(versions, " and "))
                };
                let what = format!(
                    "The patch selects {} as {}, but the class refers to {actual}, so Cluster \
                     API refuses the class",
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
        let kind = GroupKind::new(CLUSTER_API, "ClusterClass");
        if inventory.snapshot.objects.get(&kind, &class).is_some() {
            continue;
        }
        let path = if value.has("spec.topology.classRef") {
            "spec.topology.classRef.name"
        } else {
            "spec.topology.class"
        };
        // Files may leave out a class that the cluster has.
        let is_live = inventory.snapshot.is_live();
        let most = if is_live {
            Severity::Error
        } else {
            Severity::Warning
        };
        let place = if is_live {
            "the cluster"
        } else {
            "the given files"
        };
        let what = format!(
            "ClusterClass {class} is not in {place}, and without it the topology is not reconciled"
        );
        check.hit_at_most(most, object, path, what);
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
