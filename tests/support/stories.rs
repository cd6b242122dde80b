//! The objects of a running Cluster, to stage an incident from. Its one group is md/work.

use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::objects::{annotating, aws, deployment, object, with};
use super::plane::Plane;
use super::standins::CORE;
use super::{repository, yaml};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Instant;

/// The time at which stories in files are told.
pub const NOW: &str = "2027-01-04T12:00:00Z";

pub fn ago(minutes: i64) -> Timestamp {
    NOW.parse::<Timestamp>().unwrap() - SignedDuration::from_mins(minutes)
}

/// A clock that started at [`NOW`], for stories that a running controller follows.
pub fn running_time() -> Timestamp {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    ago(0) + STARTED.elapsed()
}

/// The object with a merge patch, given in YAML, applied.
pub fn but(object: Value, patch: &str) -> Value {
    with(object, yaml(patch))
}

/// Its template, and the group: 4 cpu and 15Gi, with the label pool=work and bounds of 0 to 5.
pub fn work(replicas: i64) -> [Value; 2] {
    let template = aws("work", "m5.xlarge");
    let annotations = annotating("{cpu: '4', memory: 15Gi, labels: pool=work, min: '0', max: '5'}");
    [
        with(
            with(deployment(&template), annotations),
            json!({"spec": {"replicas": replicas}}),
        ),
        template,
    ]
}

pub fn machine(name: &str, minutes_old: i64) -> Value {
    let machine = object(
        &format!("{CORE}/v1beta2"),
        "Machine",
        name,
        json!({"clusterName": "demo"}),
    );
    with(
        machine,
        json!({"metadata": {"labels": {"cluster.x-k8s.io/deployment-name": "work"}, "creationTimestamp": ago(minutes_old)}}),
    )
}

/// The Machine of the node of this name.
pub fn joined_machine(name: &str) -> Value {
    with(
        machine(name, 60),
        json!({"spec": {"providerID": format!("test:///{name}")}, "status": {"nodeRef": {"name": name}}}),
    )
}

/// As the annotations promise, and Ready for an hour.
pub fn node(name: &str) -> Value {
    let size = json!({"cpu": "4", "memory": "15Gi", "pods": "110"});
    json!({
        "apiVersion": "v1", "kind": "Node",
        "metadata": {"name": name, "labels": {"pool": "work", "kubernetes.io/hostname": name}, "creationTimestamp": ago(60)},
        "spec": {"providerID": format!("test:///{name}")},
        "status": {"capacity": size, "allocatable": size, "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": ago(60)}]},
    })
}

fn pod(name: &str, cpu: &str) -> Value {
    let container = json!({"name": "c", "image": "i", "resources": {"requests": {"cpu": cpu}}});
    object(
        "v1",
        "Pod",
        name,
        json!({"containers": [container], "nodeSelector": {"pool": "work"}}),
    )
}

pub fn pending(name: &str, cpu: &str, minutes: i64) -> Value {
    let refusal = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no room", "lastTransitionTime": ago(minutes)});
    with(pod(name, cpu), json!({"status": {"conditions": [refusal]}}))
}

/// It has no controller.
pub fn running(name: &str, cpu: &str, node: &str) -> Value {
    with(
        pod(name, cpu),
        json!({"spec": {"nodeName": node}, "status": {"phase": "Running"}}),
    )
}

pub fn event(pod: &str, reason: &str, message: &str, minutes_old: i64) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": format!("{pod}.{minutes_old}"), "namespace": "default"},
        "involvedObject": {"kind": "Pod", "namespace": "default", "name": pod}, "source": {"component": "cluster-autoscaler"},
        "reason": reason, "message": message, "lastTimestamp": ago(minutes_old),
    })
}

/// The autoscaler's, with a patch to all of it and one to md/work's part.
pub fn status(minutes_old: i64, patch: &str, of_group: &str) -> Value {
    let time = ago(minutes_old).strftime("%F %T.5 +0000 UTC").to_string();
    let group = but(json!({"name": "MachineDeployment/default/work"}), of_group);
    let status = json!({"time": time, "autoscalerStatus": "Running", "clusterWide": {"health": {"status": "Healthy"}}, "nodeGroups": [group]});
    json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "cluster-autoscaler-status", "namespace": "kube-system"},
        "data": {"status": serde_saphyr::to_string(&but(status, patch)).unwrap()},
    })
}

/// `cluster` may be `namespace/name`.
pub fn kubeconfig_secret(cluster: &str, kubeconfig: &Value) -> Value {
    with(
        object(
            "v1",
            "Secret",
            &format!("{cluster}-kubeconfig"),
            Value::Null,
        ),
        json!({"spec": null, "stringData": {"value": kubeconfig.to_string()}}),
    )
}

impl Plane {
    /// No controller runs, so this does what those would that a pod or a node needs.
    pub fn apply_story(&self, objects: &[Value]) {
        self.apply(
            &json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}),
        );
        for object in objects {
            self.apply(&but(object.clone(), "metadata: {creationTimestamp: null}"));
            if object["kind"] == "Node" {
                self.patch(
                    object,
                    "",
                    json!({"spec": {"taints": object["spec"]["taints"]}}),
                );
            }
        }
    }

    /// Made with the manual's own lines.
    pub fn dump(&self) -> PathBuf {
        let manual = std::fs::read_to_string(repository("docs/reference/input.md"))
            .unwrap()
            .replace("\\\n", "");
        let lines = manual.lines().filter_map(|line| {
            line.strip_prefix("kubectl ")?
                .strip_suffix("> workload.json")
        });
        let text: String = lines
            .map(|arguments| self.kubectl(arguments.trim_end_matches('>')))
            .collect();
        std::fs::write(self.path("workload.json"), text).unwrap();
        self.path("workload.json")
    }
}
