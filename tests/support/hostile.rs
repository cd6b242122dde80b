//! Objects that the API server accepts, and that would cost the controller dearly if it read them whole.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::objects::{object, policy, reference, with};
use super::standins::{BOOTSTRAP, INFRASTRUCTURE, crd};

fn bootstrap(kind: &str, name: &str, spec: Value) -> Value {
    object(
        &format!("{BOOTSTRAP}/v1beta2"),
        kind,
        name,
        json!({"template": {"spec": spec}}),
    )
}

pub fn bootstrapped_by(template: &Value) -> Value {
    json!({"spec": {"template": {"spec": {"bootstrap": {"dataSecretName": null, "configRef": reference(template)}}}}})
}

fn gzipped(path: String, content: &str) -> Value {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(content.as_bytes()).unwrap();
    let content = base64::engine::general_purpose::STANDARD.encode(encoder.finish().unwrap());
    json!({"path": path, "encoding": "gzip+base64", "content": content})
}

/// 16 kubelet patches, each of 2,500 additions at new paths 21 levels deep.
pub fn deep_patches(name: &str) -> Value {
    let file = |n| {
        let add =
            |m| json!({"op": "add", "path": format!("/{n}-{m}{}", "/a".repeat(20)), "value": 1});
        gzipped(
            format!("/p/kubeletconfiguration{n}+json.json"),
            &(0..2500).map(add).collect::<Value>().to_string(),
        )
    };
    let files: Value = (0..16).map(file).collect();
    bootstrap(
        "KubeadmConfigTemplate",
        name,
        json!({"joinConfiguration": {"patches": {"directory": "/p"}}, "files": files}),
    )
}

/// 500 MB once it is unpacked.
pub fn packed_files(name: &str) -> Value {
    let files = vec![gzipped("/etc/large".into(), &" ".repeat(250_000)); 2000];
    bootstrap("KubeadmConfigTemplate", name, json!({"files": files}))
}

pub fn nodeadm_definition() -> Value {
    crd(BOOTSTRAP, "NodeadmConfigTemplate", &["v1beta2"])
}

/// A kubelet configuration of this many small maps, at eight bytes each.
pub fn many_maps(name: &str, count: usize) -> Value {
    bootstrap(
        "NodeadmConfigTemplate",
        name,
        json!({"kubelet": {"config": {"a": vec![json!({"a": 1}); count]}}}),
    )
}

/// 64 expressions of 1,000 values each.
pub fn wide_policy(name: &str) -> Value {
    let values: Vec<_> = (0..1000).map(|n| format!("v{n}")).collect();
    let expressions: Value = (0..64)
        .map(|n| json!({"key": format!("k{n}"), "operator": "NotIn", "values": values}))
        .collect();
    with(
        policy(name, "{}"),
        json!({"spec": {"selector": {"matchExpressions": expressions}}}),
    )
}

/// 64 labels and 64 taints.
pub fn laden_policy(name: &str) -> Value {
    let keys = || (0..64).map(|n| format!("{}-{n}", name.replace('/', ".")));
    let labels: Value = keys().map(|key| (key, "x")).collect();
    let taints: Value = keys()
        .map(|key| json!({"key": key, "effect": "NoSchedule"}))
        .collect();
    with(
        policy(name, "{}"),
        json!({"spec": {"node": {"labels": labels, "taints": taints}}}),
    )
}

/// `examples/topology`, with one more variable or patch in its class.
pub fn topology_with(list: &str, item: Value) -> Value {
    let mut objects = super::documents(&super::repository("examples/topology"));
    objects[0]["spec"][list].as_array_mut().unwrap().push(item);
    objects.into()
}

/// Topologies that would take minutes or gigabytes to expand, each with its name.
pub fn costly_topologies() -> Vec<(&'static str, Value)> {
    let patched = |template: &str| {
        let selector = json!({
            "apiVersion": format!("{INFRASTRUCTURE}/v1beta2"), "kind": "AWSMachineTemplate",
            "matchResources": {"machineDeploymentClass": {"names": ["worker"]}},
        });
        let operation = json!({"op": "add", "path": "/spec/template/spec/a", "valueFrom": {"template": template}});
        topology_with(
            "patches",
            json!({"name": "costly", "definitions": [{"selector": selector, "jsonPatches": [operation]}]}),
        )
    };
    let nested = (0..8).fold(json!({"type": "string"}), |inner, _| {
        json!({"type": "array", "default": vec![json!({}); 12], "items": {"type": "object", "properties": {"a": inner}}})
    });
    vec![
        (
            "printf",
            patched(r#"{{ printf (repeat 20000 "%250000[1]d") 1 }}"#),
        ),
        (
            "copies",
            patched(&format!(
                "{{{{ $a := until 99999 }}}}{}",
                "{{$b:=$a}}".repeat(900)
            )),
        ),
        (
            "else if",
            patched(&format!(
                "{{{{if 0}}}}{}{{{{end}}}}",
                "{{else if 0}}".repeat(3500)
            )),
        ),
        (
            "regexFindAll",
            patched(r#"{{ regexFindAll "(?s).*[^A-Z]|[A-Z]" (repeat 250000 "A") -1 | len }}"#),
        ),
        (
            "defaults",
            topology_with(
                "variables",
                json!({"name": "costly", "schema": {"openAPIV3Schema": nested}}),
            ),
        ),
    ]
}
