//! Rules about fields that v1beta2 drops or reads differently.

use serde_json::Value;

use super::{Check, links};
use crate::api::Severity;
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
                if strategy.text("type").is_empty()
                    && (strategy.has("rollingUpdate.maxSurge")
                        || strategy.has("rollingUpdate.maxUnavailable"))
                {
                    let what = "The strategy has no type. Conversion does not fill it in, so a later write as v1beta2 can be refused";
                    check.hit(object, &format!("{path}.type"), what);
                }
            }
        }
    }
}

/// A cluster's own copies are full of defaults, and drift only matters against a manifest.
pub fn removed(check: &mut Check<'_>) {
    let what = "The field is no longer stored, so GitOps tools report drift for ever";
    for (object, value) in check
        .inventory
        .v1beta1(&[])
        .filter(|(_, value)| !value.has("metadata.uid"))
    {
        let (kind, spec) = (object.kind.kind(), object.kind.spec_path());
        let own = REMOVED
            .iter()
            .filter(|(of, _)| *of == kind)
            .map(|(_, pattern)| (*pattern).to_owned());
        let root = if kind.starts_with("KubeadmControlPlane") {
            format!("{spec}.kubeadmConfigSpec")
        } else {
            spec.to_owned()
        };
        let kubeadm = REMOVED_FROM_KUBEADM
            .iter()
            .filter(|_| kind.starts_with("Kubeadm"))
            .map(|field| format!("{root}.{field}"));
        own.chain(kubeadm)
            .flat_map(|pattern| select(&value, &pattern))
            .for_each(|(path, _)| check.hit(object, &path, what));
        for link in links::of(object, &value) {
            for field in ["namespace", "uid", "resourceVersion", "fieldPath"]
                .into_iter()
                .filter(|field| link.reference.has(field))
            {
                check.hit_at_most(
                    Severity::Info,
                    object,
                    &format!("{}.{field}", link.path),
                    what,
                );
            }
        }
    }
}

pub fn written_as_v1beta1(check: &mut Check<'_>) {
    for (object, _) in check
        .inventory
        .v1beta1(&[])
        .filter(|(_, value)| !value.has("metadata.uid"))
    {
        check.hit(
            object,
            "apiVersion",
            "v1beta1 is no longer served, so the manifest cannot be applied",
        );
    }
}

pub fn written_as_alpha(check: &mut Check<'_>) {
    for (object, _) in check
        .inventory
        .core(&[])
        .filter(|(object, _)| ["v1alpha3", "v1alpha4"].contains(&&*object.version))
    {
        check.hit(
            object,
            "apiVersion",
            format_args!(
                "{} is not served, so the manifest cannot be applied",
                object.version
            ),
        );
    }
}

pub fn fractional_durations(check: &mut Check<'_>) {
    for (object, value) in check.inventory.v1beta1(&[]) {
        visit_texts(
            &value["spec"],
            "spec",
            |name| DURATIONS.contains(&name),
            &mut |path, text| {
                if let Some(duration) = text
                    .parse::<k8s_openapi::jiff::SignedDuration>()
                    .ok()
                    .filter(|duration| duration.subsec_nanos() != 0)
                {
                    check.hit(
                        object,
                        path,
                        format_args!(
                            "{} is cut to {} s, and GitOps tools then report drift",
                            quoted(text),
                            duration.as_secs()
                        ),
                    );
                }
            },
        );
    }
}

/// Each string, at any depth, whose field has a wanted name.
pub fn visit_texts(
    value: &Value,
    path: &str,
    is_wanted: fn(&str) -> bool,
    found: &mut impl FnMut(&str, &str),
) {
    for (at, item) in value.list("").iter().enumerate() {
        visit_texts(item, &format!("{path}[{at}]"), is_wanted, found);
    }
    let is_users_data = |name: &str| {
        ["variables", "patches", "metadata", "matchLabels"].contains(&name)
            || name.ends_with("Args")
    };
    for (name, field) in value.entries("").filter(|(name, _)| !is_users_data(name)) {
        match field {
            Value::String(text) if is_wanted(name) => found(&format!("{path}.{name}"), text),
            Value::Object(_) | Value::Array(_) => {
                visit_texts(field, &format!("{path}.{name}"), is_wanted, found)
            }
            _ => {}
        }
    }
}
