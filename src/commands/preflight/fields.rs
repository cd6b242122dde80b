//! Rules about fields that v1beta2 drops or reads differently.

use k8s_openapi::jiff::SignedDuration;
use serde_json::Value;

use super::{Check, links};
use crate::api::Severity;
use crate::model::GroupKind;
use crate::model::json::{Json, select};
use crate::model::text::quoted;

const REMOVED: [(&str, &str); 7] = [
    ("MachineDeployment", "spec.progressDeadlineSeconds"),
    ("MachineDeployment", "spec.revisionHistoryLimit"),
    ("Cluster", "spec.topology.rolloutAfter"),
    ("Cluster", "spec.topology.variables[].definitionFrom"),
    (
        "Cluster",
        "spec.topology.controlPlane.variables.overrides[].definitionFrom",
    ),
    (
        "Cluster",
        "spec.topology.workers.machineDeployments[].variables.overrides[].definitionFrom",
    ),
    (
        "Cluster",
        "spec.topology.workers.machinePools[].variables.overrides[].definitionFrom",
    ),
];
const REMOVED_FROM_KUBEADM: [&str; 10] = [
    "useExperimentalRetryJoin",
    "clusterConfiguration.apiVersion",
    "clusterConfiguration.kind",
    "clusterConfiguration.networking",
    "clusterConfiguration.clusterName",
    "clusterConfiguration.kubernetesVersion",
    "initConfiguration.apiVersion",
    "initConfiguration.kind",
    "joinConfiguration.apiVersion",
    "joinConfiguration.kind",
];
const DURATIONS: [&str; 9] = [
    "nodeDrainTimeout",
    "nodeVolumeDetachTimeout",
    "nodeDeletionTimeout",
    "nodeStartupTimeout",
    "timeout",
    "timeoutForControlPlane",
    "ttl",
    "retryPeriod",
    "minHealthyPeriod",
];

pub fn worker_strategy_without_type(check: &mut Check<'_>) {
    for (object, value) in check.inventory.v1beta1(&["Cluster", "ClusterClass"]) {
        for pattern in [
            "spec.topology.workers.machineDeployments[].strategy",
            "spec.workers.machineDeployments[].strategy",
        ] {
            for (path, strategy) in select(&value, pattern) {
                let has_limits = strategy.has("rollingUpdate.maxSurge")
                    || strategy.has("rollingUpdate.maxUnavailable");
                if has_limits && strategy.text("type").is_empty() {
                    let what = "The strategy has no type. Conversion does not fill it in, so a \
                                later write as v1beta2 can be refused";
                    check.hit(object, &format!("{path}.type"), what);
                }
            }
        }
    }
}

pub fn removed(check: &mut Check<'_>) {
    let what = "The field is no longer stored, so GitOps tools report drift for ever";
    for (object, value) in check.inventory.v1beta1(&[]) {
        // A cluster's own copies are full of defaults, and drift matters only against a manifest.
        if !is_manifest(&value) {
            continue;
        }
        for pattern in removed_patterns(&object.kind) {
            for (path, _) in select(&value, &pattern) {
                check.hit(object, &path, what);
            }
        }
        for link in links::found_in(object, &value) {
            for field in ["namespace", "uid", "resourceVersion", "fieldPath"] {
                if link.reference.has(field) {
                    let path = format!("{}.{field}", link.path);
                    check.hit_at_most(Severity::Info, object, &path, what);
                }
            }
        }
    }
}

fn removed_patterns(kind: &GroupKind) -> Vec<String> {
    let mut patterns = Vec::new();
    for (owner, pattern) in REMOVED {
        if owner == kind.kind() {
            patterns.push(pattern.to_owned());
        }
    }
    if kind.kind().starts_with("Kubeadm") {
        let mut root = kind.spec_path().to_owned();
        if kind.kind().starts_with("KubeadmControlPlane") {
            root += ".kubeadmConfigSpec";
        }
        patterns.extend(REMOVED_FROM_KUBEADM.map(|field| format!("{root}.{field}")));
    }
    patterns
}

/// Only an object that an API server has stored has a UID.
fn is_manifest(object: &Value) -> bool {
    !object.has("metadata.uid")
}

pub fn written_as_v1beta1(check: &mut Check<'_>) {
    for (object, value) in check.inventory.v1beta1(&[]) {
        if is_manifest(&value) {
            let what = "v1beta1 is no longer served, so the manifest cannot be applied";
            check.hit(object, "apiVersion", what);
        }
    }
}

pub fn written_as_alpha(check: &mut Check<'_>) {
    for (object, _) in check.inventory.core(&[]) {
        let version = &*object.version;
        if ["v1alpha3", "v1alpha4"].contains(&version) {
            let what = format!("{version} is not served, so the manifest cannot be applied");
            check.hit(object, "apiVersion", what);
        }
    }
}

pub fn fractional_durations(check: &mut Check<'_>) {
    for (object, value) in check.inventory.v1beta1(&[]) {
        for (path, text) in texts_in_spec(&value, |name| DURATIONS.contains(&name)) {
            if let Ok(duration) = text.parse::<SignedDuration>()
                && duration.subsec_nanos() != 0
            {
                let what = format!(
                    "{} is cut to {} s, and GitOps tools then report drift",
                    quoted(text),
                    duration.as_secs()
                );
                check.hit(object, &path, what);
            }
        }
    }
}

/// Finds each string, at any depth, whose field has a wanted name. Each comes with its path.
pub fn texts_in_spec(object: &Value, is_wanted: fn(&str) -> bool) -> Vec<(String, &str)> {
    let mut found = Vec::new();
    collect_texts(&object["spec"], "spec", is_wanted, &mut found);
    found
}

fn collect_texts<'a>(
    value: &'a Value,
    path: &str,
    is_wanted: fn(&str) -> bool,
    found: &mut Vec<(String, &'a str)>,
) {
    for (position, item) in value.list("").iter().enumerate() {
        collect_texts(item, &format!("{path}[{position}]"), is_wanted, found);
    }
    for (name, field) in value.entries("") {
        if holds_users_data(name) {
            continue;
        }
        match field {
            Value::String(text) if is_wanted(name) => found.push((format!("{path}.{name}"), text)),
            Value::Object(_) | Value::Array(_) => {
                collect_texts(field, &format!("{path}.{name}"), is_wanted, found)
            }
            _ => {}
        }
    }
}

/// The names below such a field are the user's own, and mean nothing to Cluster API.
fn holds_users_data(field: &str) -> bool {
    ["variables", "patches", "metadata", "matchLabels"].contains(&field) || field.ends_with("Args")
}
