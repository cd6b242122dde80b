//! Small stand-ins for the CRDs of Cluster API and its providers: the real names and versions, and almost no schema.

use serde_json::{Value, json};

pub const CORE: &str = "cluster.x-k8s.io";
pub const INFRASTRUCTURE: &str = "infrastructure.cluster.x-k8s.io";
pub const BOOTSTRAP: &str = "bootstrap.cluster.x-k8s.io";

/// The first version is the storage version.
pub fn crd(group: &str, kind: &str, versions: &[&str]) -> Value {
    let open = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
    let mut status = open.clone();
    let mut subresources = json!({"status": {}});
    if group == CORE && kind != "Machine" {
        let condition = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "required": ["type"], "properties": {"type": {"type": "string"}}});
        let conditions = json!({"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"], "items": condition});
        status["properties"] = json!({"conditions": conditions});
        status["minProperties"] = 1.into();
        subresources["scale"] =
            json!({"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"});
    }
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": open, "status": status}}});
    let version = |name: &&str| json!({"name": name, "served": true, "storage": *name == versions[0], "schema": schema, "subresources": subresources});
    let plural = format!(
        "{}{}",
        kind.to_lowercase(),
        if kind.ends_with('s') { "es" } else { "s" }
    );
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions.iter().map(version).collect::<Vec<_>>()},
    })
}

pub fn with_contract(mut crd: Value, contract: &str, versions: &str) -> Value {
    crd["metadata"]["labels"][format!("{CORE}/{contract}")] = versions.into();
    crd
}

pub fn core(versions: &[&str]) -> Vec<Value> {
    [
        "Cluster",
        "Machine",
        "MachineDeployment",
        "MachineSet",
        "MachinePool",
    ]
    .map(|kind| crd(CORE, kind, versions))
    .into()
}

/// Cluster API at v1beta2, kubeadm, and five providers, of which two serve only v1beta1.
pub fn management_cluster() -> Vec<Value> {
    let providers = [
        (BOOTSTRAP, "KubeadmConfigTemplate", "v1beta2", "v1beta2"),
        (INFRASTRUCTURE, "AWSMachineTemplate", "v1beta1", "v1beta2"),
        (INFRASTRUCTURE, "AzureMachineTemplate", "v1beta1", "v1beta1"),
        (
            INFRASTRUCTURE,
            "NutanixMachineTemplate",
            "v1beta1",
            "v1beta1",
        ),
        (
            INFRASTRUCTURE,
            "VSphereMachineTemplate",
            "v1beta2",
            "v1beta2",
        ),
        (
            INFRASTRUCTURE,
            "Metal3MachineTemplate",
            "v1beta2",
            "v1beta2",
        ),
    ];
    let providers = providers.map(|(group, kind, contract, version)| {
        with_contract(crd(group, kind, &[version]), contract, version)
    });
    [core(&["v1beta2"]), providers.into()].concat()
}
