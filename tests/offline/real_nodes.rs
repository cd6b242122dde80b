//! The forecast against what real nodes reported. The last column of the table names each node's public source.

use serde_json::{Value, json};

use crate::binary::nodecast;
use crate::support::api::{items, text};
use crate::support::expect::size;
use crate::support::objects::{group, key, object, reference, template, with};
use crate::support::repository;
use crate::support::standins::{BOOTSTRAP, INFRASTRUCTURE};

const MEBIBYTE: f64 = 1024.0 * 1024.0;

#[derive(Debug, serde::Deserialize)]
struct RealNode {
    cloud: String,
    instance_type: String,
    nominal_memory_mib: u32,
    nominal_disk_gib: Option<u32>,
    /// `eks` and `gke` rows hold allocatable, and `linux` rows capacity.
    kind: String,
    max_pods_set: Option<u32>,
    cpu_milli: f64,
    memory_ki: f64,
    disk_bytes: Option<f64>,
    pods: Option<f64>,
}

impl RealNode {
    fn manifests(&self, name: &str) -> Vec<Value> {
        let (size, disk) = (&self.instance_type, self.nominal_disk_gib);
        let machine = |kind, version, spec: Value| template(kind, version, name, &spec.to_string());
        let machine = match (&*self.kind, &*self.cloud) {
            ("gke", _) => {
                let spec = json!({"machineType": size, "diskSizeGb": disk, "maxPodsPerNode": self.max_pods_set});
                let pool = object(
                    &format!("{INFRASTRUCTURE}/v1beta1"),
                    "GCPManagedMachinePool",
                    name,
                    spec,
                );
                return vec![group("MachinePool", name, &pool), pool];
            }
            (_, "aws") => machine(
                "AWSMachineTemplate",
                "v1beta2",
                json!({"instanceType": size, "rootVolume": {"size": disk}}),
            ),
            (_, "azure") => machine("AzureMachineTemplate", "v1beta1", json!({"vmSize": size})),
            (_, "gcp") => machine(
                "GCPMachineTemplate",
                "v1beta1",
                json!({"instanceType": size}),
            ),
            (_, "hetzner") => machine("HCloudMachineTemplate", "v1beta1", json!({"type": size})),
            _ => {
                let spec = json!({"numCPUs": self.cpu_milli / 1000.0, "memoryMiB": self.nominal_memory_mib});
                machine("VSphereMachineTemplate", "v1beta2", spec)
            }
        };
        let nodeadm = object(
            &format!("{BOOTSTRAP}/v1beta2"),
            "NodeadmConfigTemplate",
            name,
            json!({}),
        );
        let bootstrap = json!({"configRef": (self.kind == "eks").then(|| reference(&nodeadm))});
        let patch = json!({"spec": {"template": {"spec": {"bootstrap": bootstrap}}}});
        vec![
            with(group("MachineDeployment", name, &machine), patch),
            machine,
            nodeadm,
        ]
    }
}

/// `docs/guides/accuracy.md` states these figures.
#[test]
fn the_forecast_is_close_to_real_nodes_and_leans_high() {
    let table = csv::ReaderBuilder::new()
        .delimiter(b'\t')
        .from_path(repository("tests/fixtures/real-nodes.tsv"));
    let nodes: Vec<RealNode> = table.unwrap().deserialize().map(Result::unwrap).collect();
    let manifests: Vec<_> = nodes
        .iter()
        .enumerate()
        .flat_map(|(row, node)| node.manifests(&row.to_string()))
        .collect();
    let plan = nodecast("plan -o json -f -", json!(manifests).to_string()).json();

    let mut errors = Vec::new();
    for sizing in items(&plan, "/items") {
        let node = &nodes[text(sizing, "/spec/groupName").parse::<usize>().unwrap()];
        let forecast =
            |short| size(text(&sizing["status"]["annotations"][key(short)], "")).unwrap();
        let percent_off = |short, real: f64| (forecast(short) / real - 1.0) * 100.0;
        assert_eq!(
            (forecast("cpu") * 1000.0).round(),
            node.cpu_milli,
            "{node:?}"
        );
        assert!(
            node.pods.is_none_or(|pods| forecast("maxPods") == pods),
            "{node:?}"
        );
        assert!(
            node.disk_bytes
                .is_none_or(|disk| percent_off("ephemeral-disk", disk).abs() < 0.5),
            "{node:?}"
        );
        let eviction = if node.kind == "linux" {
            100.0 * MEBIBYTE
        } else {
            0.0
        };
        errors.push(percent_off("memory", node.memory_ki * 1024.0 - eviction));
    }
    assert_eq!(errors.len(), 74);
    assert!(
        errors.iter().all(|error| (-1.5..7.5).contains(error)),
        "{errors:.1?}"
    );
    errors.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    assert!(
        errors[69].abs() <= 3.0 && errors[62].abs() <= 1.0 && errors[37].abs() < 0.25,
        "{errors:.1?}"
    );
}
