//! What Cluster API leaves around each group, and no forecast needs.

use serde_json::{Value, json};

use crate::support::api::text;
use crate::support::objects::{object, reference, with};
use crate::support::standins::{BOOTSTRAP, CORE};
use crate::workload::{self, conditions};

/// Two stale templates, a MachineSet of them and a current one, and three Machines with their KubeadmConfigs.
pub fn of(n: usize) -> Vec<Value> {
    let group = workload::group(n);
    let stale = [workload::infrastructure(n), workload::bootstrap(n)]
        .map(|template| renamed(template, "old"));
    let sets = if group["kind"] == "MachinePool" {
        Vec::new()
    } else {
        let references = json!({"infrastructureRef": reference(&stale[0]), "bootstrap": {"configRef": reference(&stale[1])}});
        let old = with(
            machine_set(&group, "5f6b8"),
            json!({"spec": {"replicas": 0, "template": {"spec": references}}}),
        );
        vec![machine_set(&group, "7d9c4"), old]
    };
    let machines = ["x2k4q", "b8zrm", "p5wlt"]
        .map(|suffix| machine(sets.first().unwrap_or(&group), suffix, n));
    [&stale[..], &sets, machines.as_flattened()].concat()
}

pub fn renamed(mut object: Value, suffix: &str) -> Value {
    object["metadata"]["name"] = format!("{}-{suffix}", text(&object, "/metadata/name")).into();
    object
}

fn owned_by(owner: &Value, api_group: &str, kind: &str, suffix: &str, spec: Value) -> Value {
    let (namespace, name) = (
        text(owner, "/metadata/namespace"),
        text(owner, "/metadata/name"),
    );
    let owners = json!([{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": workload::uid(owner), "controller": true}]);
    let owned = object(
        &format!("{api_group}/v1beta2"),
        kind,
        &format!("{namespace}/{name}{suffix}"),
        spec,
    );
    with(
        owned,
        json!({"metadata": {"labels": owner["metadata"]["labels"], "ownerReferences": owners}}),
    )
}

fn machine_set(group: &Value, suffix: &str) -> Value {
    let spec = with(group["spec"].clone(), json!({"rollout": null}));
    let status = json!({"replicas": 3, "conditions": conditions("MachinesReady MachinesUpToDate ScalingUp ScalingDown Paused")});
    with(
        owned_by(group, CORE, "MachineSet", &format!("-{suffix}"), spec),
        json!({"status": status}),
    )
}

fn machine(owner: &Value, suffix: &str, n: usize) -> [Value; 2] {
    let mut machine = owned_by(
        owner,
        CORE,
        "Machine",
        &format!("-{suffix}"),
        owner["spec"]["template"]["spec"].clone(),
    );
    // A pool's Machines share its one config, but the fleet also has control planes, for which these stand.
    let (key, value) = if owner["kind"] == "MachineSet" {
        ("set-name", text(owner, "/metadata/name"))
    } else {
        ("control-plane", "")
    };
    machine["metadata"]["labels"][format!("cluster.x-k8s.io/{key}")] = value.into();
    let name = text(&machine, "/metadata/name").to_owned();
    let config = owned_by(
        &machine,
        BOOTSTRAP,
        "KubeadmConfig",
        "",
        workload::kubeadm_spec(n),
    );
    let status = json!({"phase": "Running", "nodeRef": {"name": name}, "conditions": conditions("Available Ready UpToDate NodeHealthy")});
    [
        with(
            machine,
            json!({"spec": {"bootstrap": {"configRef": reference(&config)}}, "status": status}),
        ),
        with(
            config,
            json!({"status": {"dataSecretName": name, "conditions": conditions("Ready DataSecretAvailable")}}),
        ),
    ]
}
