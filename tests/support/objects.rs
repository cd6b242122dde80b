//! Manifests to start from, and short ways to read the results.

use serde_json::{Value, json};

use super::api::{items, text};
use super::standins::{CORE, INFRASTRUCTURE};
use super::yaml;

pub const RECORD: &str = "nodecast.dev/managed";

pub fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    let (namespace, name) = name.split_once('/').unwrap_or(("default", name));
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec})
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

/// `name` may be `namespace/name`.
pub fn template(kind: &str, version: &str, name: &str, spec: &str) -> Value {
    object(
        &format!("{INFRASTRUCTURE}/{version}"),
        kind,
        name,
        json!({"template": {"spec": yaml(spec)}}),
    )
}

pub fn aws(name: &str, instance_type: &str) -> Value {
    template(
        "AWSMachineTemplate",
        "v1beta2",
        name,
        &format!("instanceType: {instance_type}"),
    )
}

/// A template whose status says how many CPUs it has.
pub fn sized(kind: &str, version: &str, name: &str, cpu: &str) -> Value {
    with(
        template(kind, version, name, "{}"),
        json!({"status": {"capacity": {"cpu": cpu, "memory": "8Gi"}}}),
    )
}

pub fn reference(target: &Value) -> Value {
    json!({"apiGroup": text(target, "/apiVersion").split('/').next(), "kind": target["kind"], "name": target["metadata"]["name"]})
}

/// An empty group of Cluster `demo`, beside its template.
pub fn group(kind: &str, name: &str, template: &Value) -> Value {
    let machine = json!({"clusterName": "demo", "infrastructureRef": reference(template), "bootstrap": {"dataSecretName": ""}});
    let name = format!("{}/{name}", text(template, "/metadata/namespace"));
    object(
        &format!("{CORE}/v1beta2"),
        kind,
        &name,
        json!({"clusterName": "demo", "replicas": 0, "template": {"spec": machine}}),
    )
}

/// A MachineDeployment with its template's name.
pub fn deployment(template: &Value) -> Value {
    group(
        "MachineDeployment",
        text(template, "/metadata/name"),
        template,
    )
}

pub fn config(kind: &str, name: &str, spec: &str) -> Value {
    let mut config = object("nodecast.dev/v1alpha1", kind, name, yaml(spec));
    if kind != "SizingPolicy" {
        config["metadata"]
            .as_object_mut()
            .unwrap()
            .remove("namespace");
    }
    config
}

pub fn policy(name: &str, spec: &str) -> Value {
    config(
        if name.contains('/') {
            "SizingPolicy"
        } else {
            "ClusterSizingPolicy"
        },
        name,
        spec,
    )
}

/// A Deployment in `default` that runs this release with these further flags.
pub fn autoscaler(release: &str, flags: &[&str]) -> Value {
    let args = [&["--cloud-provider=clusterapi"], flags].concat();
    let container = json!({"name": "autoscaler", "image": format!("example.com/autoscaler:{release}"), "args": args});
    let labels = json!({"app": "autoscaler"});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    object(
        "apps/v1",
        "Deployment",
        "autoscaler",
        json!({"selector": {"matchLabels": labels}, "template": template}),
    )
}

pub fn sizing_of(group: &Value) -> Value {
    let prefix = text(group, "/kind").replace("Machine", "m")[..2].to_lowercase();
    let name = format!(
        "{}/{prefix}-{}",
        group["metadata"]["namespace"].as_str().unwrap_or("default"),
        text(group, "/metadata/name")
    );
    object(
        "nodecast.dev/v1alpha1",
        "NodeGroupSizing",
        &name,
        Value::Null,
    )
}

/// The object with a merge patch applied.
pub fn with(mut object: Value, patch: Value) -> Value {
    let Value::Object(changes) = patch else {
        return patch;
    };
    if !object.is_object() {
        object = json!({});
    }
    for (name, change) in changes {
        match with(object[&name].take(), change) {
            Value::Null => drop(object.as_object_mut().unwrap().remove(&name)),
            merged => object[name] = merged,
        }
    }
    object
}

/// `cpu`, `min` and the like, by their full names.
pub fn key(short: &str) -> String {
    match short {
        "min" | "max" => format!("cluster.x-k8s.io/cluster-api-autoscaler-node-group-{short}-size"),
        _ if short.contains('/') => short.to_owned(),
        _ => format!("capacity.cluster-autoscaler.kubernetes.io/{short}"),
    }
}

/// A patch that sets annotations, given in YAML by their short names.
pub fn annotating(annotations: &str) -> Value {
    let annotations: Value = yaml(annotations)
        .as_object()
        .unwrap()
        .iter()
        .map(|(short, value)| (key(short), value.clone()))
        .collect();
    json!({"metadata": {"annotations": annotations}})
}

/// The named annotations' values, with `-` for one that is absent.
pub fn annotations(object: &Value, shorts: &str) -> String {
    shorts
        .split(' ')
        .map(|short| {
            object["metadata"]["annotations"][key(short)]
                .as_str()
                .unwrap_or("-")
        })
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn condition<'a>(object: &'a Value, name: &str) -> &'a Value {
    items(object, "/status/conditions")
        .iter()
        .find(|condition| condition["type"] == name)
        .unwrap_or(&Value::Null)
}

/// As `True/Ready`.
pub fn verdict(object: &Value, name: &str) -> String {
    format!(
        "{}/{}",
        text(condition(object, name), "/status"),
        text(condition(object, name), "/reason")
    )
}

/// The finding's message, or nothing.
pub fn finding(sizing: &Value, code: &str) -> String {
    items(sizing, "/status/findings")
        .iter()
        .filter(|finding| finding["code"] == code)
        .map(|finding| text(finding, "/message"))
        .collect()
}
