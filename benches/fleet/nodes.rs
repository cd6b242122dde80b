//! `why`, `idle` and `verify` on a large workload cluster, from a dump and from a server.

use serde_json::{Value, json};

use crate::binary;
use crate::measure::{Usage, in_parallel, report, usage_of};
use crate::support::objects::{annotating, aws, deployment, object, policy, with};
use crate::support::plane::Plane;
use crate::support::stories::{self, NOW, joined_machine};
use crate::support::yaml;

const GROUPS: usize = 20;
const DAEMON_SETS: usize = 4;
const PODS_ON_A_NODE: usize = 29;
const REPLICAS: usize = 10;
/// Each with its exit status, and words that show that it did its work.
const COMMANDS: [(&str, i32, &str); 3] = [
    ("why", 1, "claiming-"),
    ("idle", 0, "would go from"),
    ("verify", 0, "20 matching"),
];

pub fn run() {
    let [tenth, whole] = [100, 1000].map(measure);
    for ((what, small), (_, large)) in tenth.into_iter().zip(whole) {
        let ratio = large.cpu_seconds / small.cpu_seconds;
        report(
            &what,
            format!(
                "{:.2} CPU s, {:.0} MiB, {ratio:.1} x a tenth",
                large.cpu_seconds, large.peak_mib
            ),
        );
    }
}

fn measure(nodes: usize) -> Vec<(String, Usage)> {
    let (plane, objects) = (Plane::empty(false), workload_cluster(nodes));
    let [fleet, dump, output] = ["fleet.json", "dump.json", "output"].map(|name| plane.path(name));
    std::fs::write(&fleet, management_cluster(nodes).to_string()).unwrap();
    let text = serde_json::to_string_pretty(
        &json!({"apiVersion": "v1", "items": objects, "kind": "List"}),
    )
    .unwrap();
    report(
        &format!("the dump of {nodes} nodes"),
        format!("{} MiB", text.len() >> 20),
    );
    std::fs::write(&dump, text).unwrap();
    let batches: Vec<_> = objects.chunks(100).collect();
    in_parallel(batches.len(), |n| plane.store(batches[n].to_vec()));
    crate::support::eventually("the server has them", || {
        plane.raw("GET", "/api/v1/pods?limit=1", None)
    });

    let mut usages = Vec::new();
    for (source, flag, file) in [
        ("a dump", "--workload", dump),
        ("a server", "--workload-kubeconfig", plane.kubeconfig("cli")),
    ] {
        for (name, status, words) in COMMANDS {
            let mut command = binary::command(&format!(
                "{name} --at {NOW} -f {} {flag} {}",
                fleet.display(),
                file.display()
            ));
            usages.push((
                format!("{name}, from {source}"),
                usage_of(command.stderr(std::process::Stdio::null()), &output, status),
            ));
            assert!(
                std::fs::read_to_string(&output).unwrap().contains(words),
                "{name} from {source}"
            );
        }
    }
    usages
}

fn group_name(node: usize) -> String {
    format!("pool-{}", node % GROUPS)
}

fn management_cluster(nodes: usize) -> Value {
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
                    "{{labels: pool={}, min: '0', max: '200'}}",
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

/// Thirty pods for each node, of which one is pending. Half of those have an unbound claim, beside as many free local volumes.
fn workload_cluster(nodes: usize) -> Vec<Value> {
    let mut objects: Vec<_> = (0..nodes).map(node).collect();
    for n in 0..DAEMON_SETS {
        let template = json!({"spec": pod("any", "any", 100)["spec"]});
        objects.push(object(
            "apps/v1",
            "DaemonSet",
            &format!("agent-{n}"),
            json!({"selector": {}, "template": template}),
        ));
        objects
            .extend((0..nodes).map(|node| running(&format!("agent-{n}"), "DaemonSet", node, 100)));
    }
    for app in 0..nodes * (PODS_ON_A_NODE - DAEMON_SETS) / REPLICAS {
        let name = format!("app-{app}");
        objects.push(object(
            "apps/v1",
            "ReplicaSet",
            &name,
            json!({"replicas": REPLICAS, "selector": {}}),
        ));
        for node in (0..REPLICAS).map(|replica| (app * REPLICAS + replica) % nodes) {
            // A quarter of the nodes are under the threshold.
            let millis = if (node / GROUPS + node).is_multiple_of(4) {
                100
            } else {
                400
            };
            objects.push(with(
                running(&name, "ReplicaSet", node, millis),
                placement(app),
            ));
        }
    }

    let class = json!({"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer"});
    objects.push(with(
        cluster_scoped("storage.k8s.io/v1", "StorageClass", "local", Value::Null),
        class,
    ));
    for n in 0..nodes {
        let name = format!("{}-{n}", if n % 2 == 0 { "claiming" } else { "large" });
        let waiting = json!({"status": stories::pending("any", "1", 1)["status"], "spec": {"nodeSelector": {"pool": group_name(n)}}});
        let mut pending = with(pod(&name, &name, 14_000 + n), waiting);
        if n % 2 == 0 {
            pending["spec"]["volumes"] =
                json!([{"name": "data", "persistentVolumeClaim": {"claimName": name}}]);
            objects.extend(claim_and_volume(&name, n));
        }
        objects.push(pending);
    }
    objects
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
    let labels = json!({"app": app, "app.kubernetes.io/managed-by": "Helm", "pod-template-hash": "7d9c4b5f6"});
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

/// One application in ten spreads over zones, and one keeps to a node each.
fn placement(app: usize) -> Value {
    let selector = json!({"matchLabels": {"app": format!("app-{app}")}});
    let spread = json!({"maxSkew": 2, "topologyKey": "topology.kubernetes.io/zone", "whenUnsatisfiable": "DoNotSchedule", "labelSelector": selector});
    let apart = json!({"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "kubernetes.io/hostname", "labelSelector": selector}]});
    match app % 10 {
        0 => json!({"spec": {"topologySpreadConstraints": [spread]}}),
        1 => json!({"spec": {"affinity": {"podAntiAffinity": apart}}}),
        _ => json!({}),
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
