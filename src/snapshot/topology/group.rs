//! The MachineDeployment or MachinePool that Cluster API would make for a topology's entry.

use serde_json::{Map, Value, json};

use crate::model::annotation::Key;
use crate::model::json::{self, Json};
use crate::model::{NodeGroupKind, label};

const NOT_PASSED_DOWN: [&str; 2] = [
    "topology.cluster.x-k8s.io/defer-upgrade",
    "topology.cluster.x-k8s.io/hold-upgrade-sequence",
];

/// The Cluster's Kubernetes version, with its `v`.
pub fn version_of(cluster: &Value) -> String {
    let version = cluster.text("spec.topology.version");
    format!("v{}", version.trim_start_matches('v'))
}

/// The group's references to its templates are left empty.
pub fn build(
    cluster: &Value,
    kind: NodeGroupKind,
    entry: &Value,
    worker_class: &Value,
    name: &str,
) -> Value {
    let cluster_name = cluster.at("metadata.name");
    let layers = [&worker_class["template"], worker_class, entry];
    let mut labels = merged_metadata(&layers, "labels");
    let mut annotations = merged_metadata(&layers, "annotations");
    for key in NOT_PASSED_DOWN {
        labels.remove(key);
        annotations.remove(key);
    }
    labels.extend([
        (label::CLUSTER_NAME.into(), cluster_name.clone()),
        ("topology.cluster.x-k8s.io/owned".into(), "".into()),
        (kind.entry_label().into(), entry["name"].clone()),
    ]);
    let replicas = entry["replicas"]
        .as_i64()
        .unwrap_or_else(|| default_replicas(&annotations));
    let mut group = json!({
        "apiVersion": cluster["apiVersion"],
        "kind": kind.name(),
        "metadata": {
            "name": name,
            "namespace": cluster.at("metadata.namespace"),
            "labels": labels,
            "annotations": annotations,
        },
        "spec": {
            "clusterName": cluster_name,
            "replicas": replicas,
            "failureDomains": own_or_inherited(entry, worker_class, "failureDomains"),
            "template": {
                "metadata": {"labels": labels, "annotations": annotations},
                "spec": {
                    "clusterName": cluster_name,
                    "version": version_of(cluster),
                    "failureDomain": own_or_inherited(entry, worker_class, "failureDomain"),
                    "taints": own_or_inherited(entry, worker_class, "taints"),
                    "infrastructureRef": {},
                    "bootstrap": {"configRef": {}},
                },
            },
        },
    });
    json::drop_nulls(&mut group);
    group
}

/// Merges the labels or the annotations of the layers. A later layer wins.
pub fn merged_metadata(layers: &[&Value], field: &str) -> Map<String, Value> {
    let entries = layers
        .iter()
        .flat_map(|layer| layer["metadata"].entries(field));
    entries
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

fn own_or_inherited<'a>(entry: &'a Value, worker_class: &'a Value, field: &str) -> &'a Value {
    entry.get(field).unwrap_or(&worker_class[field])
}

/// A new group starts at the autoscaler's min if it has both bounds.
fn default_replicas(annotations: &Map<String, Value>) -> i64 {
    match (bound(annotations, Key::Min), bound(annotations, Key::Max)) {
        (Some(min), Some(_)) => min,
        _ => 1,
    }
}

fn bound(annotations: &Map<String, Value>, key: Key) -> Option<i64> {
    annotations.get(key.full_name())?.as_str()?.parse().ok()
}
