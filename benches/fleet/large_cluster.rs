//! A large workload cluster of applications that Helm has installed, and its management cluster.

use serde_json::{Value, json};

use crate::support::objects::{annotating, aws, deployment, object, policy, with};
use crate::support::stories::{self, joined_machine};
use crate::support::yaml;

const GROUPS: usize = 20;
const DAEMON_SETS: usize = 4;
/// These are beside the DaemonSets' pods and the one of the large application.
const PODS_ON_A_NODE: usize = 24;
const REPLICAS: usize = 10;
const HOSTNAME: &str = "kubernetes.io/hostname";
const ZONE: &str = "topology.kubernetes.io/zone";
/// This application has a pod on every node.
const LARGE: &str = "gateway";

fn group_name(node: usize) -> String {
    format!("pool-{}", node % GROUPS)
}

pub fn management_cluster(nodes: usize) -> Value {
    let group = |n: usize| {
        let template = aws(&group_name(n), "m5.4xlarge");
        let group = with(
            deployment(&template),
            json!({"spec": {"replicas": nodes / GROUPS}}),
        );
        [
            with(
                group,
                annotating(&format!(
                    "{{labels: pool={}, min: '0', max: '500'}}",
                    group_name(n)
                )),
            ),
            template,
        ]
    };
    let machine = |n: usize| {
        with(
            joined_machine(&format!("node-{n}")),
            json!({"metadata": {"labels": {"cluster.x-k8s.io/deployment-name": group_name(n)}}}),
        )
    };
    let size = policy(
        "all",
        "node: {capacity: {memory: 62Gi}, reserved: {memory: 0}}",
    );
    (0..GROUPS)
        .flat_map(group)
        .chain((0..nodes).map(machine))
        .chain([size])
        .collect()
}

/// Thirty pods for each node, of which one is pending. The objects of 5,000 nodes take too much
/// memory to be held at once.
pub fn workload_cluster(nodes: usize) -> impl Iterator<Item = Value> {
    let class = json!({"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer"});
    let class = with(
        cluster_scoped("storage.k8s.io/v1", "StorageClass", "local", Value::Null),
        class,
    );
    let applications = 0..nodes * PODS_ON_A_NODE / REPLICAS;
    (0..nodes)
        .map(node)
        .chain([class])
        .chain((0..DAEMON_SETS).flat_map(move |n| daemon_set(n, nodes)))
        .chain(large_application(nodes))
        .chain(applications.flat_map(move |n| application(n, nodes)))
        .chain((0..nodes).flat_map(pending))
}

fn daemon_set(n: usize, nodes: usize) -> impl Iterator<Item = Value> {
    let name = format!("agent-{n}");
    let template = json!({"spec": pod("any", "any", 100)["spec"]});
    let spec = json!({"selector": {}, "template": template});
    let owner = object("apps/v1", "DaemonSet", &name, spec);
    let pods = (0..nodes).map(move |node| running(&name, "DaemonSet", node, 100));
    pods.chain([owner])
}

fn large_application(nodes: usize) -> impl Iterator<Item = Value> {
    let selector = json!({"matchLabels": helm_labels(LARGE)});
    let spreads = [HOSTNAME, ZONE].map(|key| spread(key, "DoNotSchedule", &selector));
    let rules = json!({"spec": {"topologySpreadConstraints": spreads}});
    (0..nodes)
        .map(move |node| with(running(LARGE, "ReplicaSet", node, 100), rules.clone()))
        .chain([replica_set(LARGE, nodes), budget(LARGE, &selector)])
}

fn application(n: usize, nodes: usize) -> Vec<Value> {
    let name = format!("app-{n}");
    let mut objects = vec![replica_set(&name, REPLICAS)];
    if is_strict(n) {
        objects.push(budget(&name, &selector(&name, n)));
    }
    for node in (0..REPLICAS).map(|replica| (n * REPLICAS + replica) % nodes) {
        // A quarter of the nodes are under the threshold.
        let millis = if (node / GROUPS + node).is_multiple_of(4) {
            100
        } else {
            400
        };
        let pod = running(&name, "ReplicaSet", node, millis);
        objects.push(with(pod, placement(&name, n)));
    }
    objects
}

/// Half of the pending pods have an unbound claim, beside as many free local volumes.
fn pending(n: usize) -> Vec<Value> {
    let has_claim = n.is_multiple_of(2);
    let name = format!("{}-{n}", if has_claim { "claiming" } else { "large" });
    let waiting = json!({"status": stories::pending("any", "1", 1)["status"], "spec": {"nodeSelector": {"pool": group_name(n)}}});
    let mut pod = with(pod(&name, &name, 14_000 + n % 1000), waiting);
    pod = with(pod, placement(&name, n));
    let mut objects = Vec::new();
    if has_claim {
        pod["spec"]["volumes"] =
            json!([{"name": "data", "persistentVolumeClaim": {"claimName": name}}]);
        objects.extend(claim_and_volume(&name, n));
    }
    objects.push(pod);
    objects
}

fn replica_set(name: &str, replicas: usize) -> Value {
    let spec = json!({"replicas": replicas, "selector": {}});
    object("apps/v1", "ReplicaSet", name, spec)
}

fn budget(name: &str, selector: &Value) -> Value {
    let spec = json!({"maxUnavailable": 1, "selector": selector});
    with(
        object("policy/v1", "PodDisruptionBudget", name, spec),
        json!({"status": {"disruptionsAllowed": 1}}),
    )
}

/// Only the instance tells one application from another, and it is not the first of the keys.
fn helm_labels(app: &str) -> Value {
    json!({"app.kubernetes.io/component": "server", "app.kubernetes.io/instance": app, "app.kubernetes.io/name": "service"})
}

fn cluster_scoped(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    with(
        object(api_version, kind, name, spec),
        json!({"metadata": {"namespace": null}}),
    )
}

fn node(n: usize) -> Value {
    let size = json!({"cpu": "16", "memory": "62Gi", "ephemeral-storage": "90Gi"});
    let labels = json!({
        "pool": group_name(n), "topology.kubernetes.io/zone": format!("z{}", n % 3), "kubernetes.io/os": "linux",
        "kubernetes.io/arch": "amd64", "node.kubernetes.io/instance-type": "m5.4xlarge",
    });
    let image = |n: usize| json!({"names": [format!("registry.example.com/app-{n}@sha256:{n:064}")], "sizeBytes": 100_000_000});
    let status = json!({"capacity": size, "allocatable": size, "images": (0..40).map(image).collect::<Value>()});
    with(
        stories::node(&format!("node-{n}")),
        json!({"metadata": {"labels": labels}, "status": status}),
    )
}

fn pod(name: &str, app: &str, millis: usize) -> Value {
    let variable = |n: usize| json!({"name": format!("SETTING_{n}"), "value": format!("https://service-{n}.example.com/{app}")});
    let probe = yaml(
        "{httpGet: {path: /healthz, port: 8080, scheme: HTTP}, periodSeconds: 10, timeoutSeconds: 1, failureThreshold: 3}",
    );
    let container = json!({
        "name": "main", "image": format!("registry.example.com/{app}:1.2.3"), "env": (0..12).map(variable).collect::<Value>(),
        "resources": {"requests": {"cpu": format!("{millis}m"), "memory": "512Mi"}, "limits": {"memory": "1Gi"}},
        "livenessProbe": probe, "readinessProbe": probe, "ports": [{"containerPort": 8080, "protocol": "TCP"}],
        "volumeMounts": [{"name": "token", "mountPath": "/var/run/secrets/kubernetes.io/serviceaccount", "readOnly": true}],
    });
    let toleration = |key: &str| json!({"key": format!("node.kubernetes.io/{key}"), "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300});
    let token = yaml(
        "{name: token, projected: {sources: [{serviceAccountToken: {path: token}}, {configMap: {name: kube-root-ca.crt}}]}}",
    );
    let spec = json!({"containers": [container], "volumes": [token], "tolerations": [toleration("not-ready"), toleration("unreachable")]});
    let labels = with(helm_labels(app), json!({"pod-template-hash": "7d9c4b5f6"}));
    with(
        object("v1", "Pod", name, spec),
        json!({"metadata": {"labels": labels, "creationTimestamp": stories::ago(50)}}),
    )
}

fn running(app: &str, owner: &str, node: usize, millis: usize) -> Value {
    let condition =
        |name| json!({"type": name, "status": "True", "lastTransitionTime": stories::ago(50)});
    let conditions = [
        "PodReadyToStartContainers",
        "Initialized",
        "Ready",
        "ContainersReady",
        "PodScheduled",
    ]
    .map(condition);
    let container = json!({
        "name": "main", "ready": true, "restartCount": 0, "image": app, "imageID": format!("sha256:{node:064}"),
        "containerID": format!("containerd://{node:064}"), "state": {"running": {"startedAt": stories::ago(50)}},
    });
    let owner = json!({"apiVersion": "apps/v1", "kind": owner, "name": app, "uid": app, "controller": true});
    with(
        pod(&format!("{app}-{node}"), app, millis),
        json!({
            "metadata": {"ownerReferences": [owner]},
            "spec": {"nodeName": format!("node-{node}")},
            "status": {"phase": "Running", "podIP": "10.0.0.1", "conditions": conditions, "containerStatuses": [container]},
        }),
    )
}

fn is_strict(application: usize) -> bool {
    application.is_multiple_of(3)
}

/// Every second application writes its selector as expressions.
fn selector(name: &str, n: usize) -> Value {
    let labels = helm_labels(name);
    if n.is_multiple_of(2) {
        return json!({"matchLabels": labels});
    }
    let pairs = labels.as_object().unwrap().iter();
    let expressions =
        pairs.map(|(key, value)| json!({"key": key, "operator": "In", "values": [value]}));
    json!({"matchExpressions": expressions.collect::<Value>()})
}

fn spread(key: &str, when_unsatisfiable: &str, selector: &Value) -> Value {
    json!({"maxSkew": 2, "topologyKey": key, "whenUnsatisfiable": when_unsatisfiable, "labelSelector": selector})
}

/// A third of the applications have anti-affinity, and must spread over zones and over nodes.
/// Another third only prefer to spread.
fn placement(name: &str, n: usize) -> Value {
    let selector = selector(name, n);
    if is_strict(n) {
        let spreads = [ZONE, HOSTNAME].map(|key| spread(key, "DoNotSchedule", &selector));
        let term = json!({"topologyKey": HOSTNAME, "labelSelector": selector});
        let apart = json!({"requiredDuringSchedulingIgnoredDuringExecution": [term]});
        json!({"spec": {"topologySpreadConstraints": spreads, "affinity": {"podAntiAffinity": apart}}})
    } else if is_strict(n + 1) {
        let spreads = [ZONE, HOSTNAME].map(|key| spread(key, "ScheduleAnyway", &selector));
        json!({"spec": {"topologySpreadConstraints": spreads}})
    } else {
        json!({})
    }
}

fn claim_and_volume(name: &str, node: usize) -> [Value; 2] {
    let (common, size) = (
        json!({"storageClassName": "local", "accessModes": ["ReadWriteOnce"]}),
        json!({"storage": "10Gi"}),
    );
    let here = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": [format!("node-{node}")]});
    let local = json!({"capacity": size, "local": {"path": "/data"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}}});
    [
        object(
            "v1",
            "PersistentVolumeClaim",
            name,
            with(common.clone(), json!({"resources": {"requests": size}})),
        ),
        with(
            cluster_scoped("v1", "PersistentVolume", name, with(common, local)),
            json!({"status": {"phase": "Available"}}),
        ),
    ]
}
