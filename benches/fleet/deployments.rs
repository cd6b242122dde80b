//! A scoped autoscaler for each Cluster, with its own account and rights, among other Deployments.

use serde_json::{Value, json};

use crate::support::api::text;
use crate::support::objects::{object, with};
use crate::support::standins::{CORE, INFRASTRUCTURE};
use crate::support::yaml;
use crate::workload;

/// Where a tenth of the autoscalers run. The others are beside their Clusters.
pub const CENTRAL_NAMESPACE: &str = "autoscalers";
pub const OTHERS_FOR_A_CLUSTER: usize = 4;
const RBAC: &str = "rbac.authorization.k8s.io";

// In this file, `n` is the number of a Cluster's first group.

fn home(n: usize) -> String {
    if n % 100 == 90 {
        CENTRAL_NAMESPACE.to_owned()
    } else {
        workload::namespace(n)
    }
}

fn name(n: usize) -> String {
    format!("{}-autoscaler", workload::cluster_name(n))
}

/// The ServiceAccount, and a Role and its binding in the Cluster's namespace.
pub fn access(n: usize) -> Vec<Value> {
    let metadata = json!({"namespace": workload::namespace(n), "name": name(n)});
    let scaled = ["machinedeployments", "machinepools", "machinesets"];
    let rules = json!([
        {"apiGroups": [CORE], "resources": scaled, "verbs": ["get", "list", "watch"]},
        {"apiGroups": [CORE], "resources": ["machines"], "verbs": ["get", "list", "watch", "update"]},
        {
            "apiGroups": [CORE],
            "resources": scaled.map(|resource| format!("{resource}/scale")),
            "verbs": ["get", "patch", "update"],
        },
        {"apiGroups": [INFRASTRUCTURE], "resources": ["*"], "verbs": ["get", "list", "watch"]},
    ]);
    vec![
        json!({
            "apiVersion": "v1", "kind": "ServiceAccount",
            "metadata": {"namespace": home(n), "name": name(n)},
        }),
        json!({
            "apiVersion": format!("{RBAC}/v1"), "kind": "Role", "metadata": metadata,
            "rules": rules,
        }),
        json!({
            "apiVersion": format!("{RBAC}/v1"), "kind": "RoleBinding", "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": name(n)},
            "subjects": [{"kind": "ServiceAccount", "namespace": home(n), "name": name(n)}],
        }),
    ]
}

/// A review that is allowed once the server has taken in the Role and its binding.
pub fn review(n: usize) -> Value {
    json!({"spec": {
        "user": format!("system:serviceaccount:{}:{}", home(n), name(n)),
        "resourceAttributes": {
            "verb": "list", "group": CORE, "resource": "machines",
            "namespace": workload::namespace(n),
        },
    }})
}

/// The Cluster's autoscaler, and then the Deployments that are none.
pub fn all(n: usize) -> Vec<Value> {
    let mut all = vec![autoscaler(n)];
    all.extend((0..OTHERS_FOR_A_CLUSTER).map(|position| other(n, position)));
    all
}

fn autoscaler(n: usize) -> Value {
    let cluster = workload::cluster_name(n);
    let filter = format!("namespace={},clusterName={cluster}", workload::namespace(n));
    let container = json!({
        "name": "cluster-autoscaler",
        // Releases before 1.35.1 hang on this fleet, whose providers serve different versions.
        "image": "example.com/autoscaling/cluster-autoscaler:v1.36.1",
        "command": [
            "./cluster-autoscaler",
            "--cloud-provider=clusterapi",
            "--namespace=kube-system",
            format!("--node-group-auto-discovery=clusterapi:{filter}"),
            "--kubeconfig=/etc/kubernetes/value",
            "--clusterapi-cloud-config-authoritative",
            "--logtostderr=true",
            "--stderrthreshold=info",
            "--v=4",
        ],
    });
    deployment(&home(n), &name(n), &cluster, container)
}

fn other(n: usize, position: usize) -> Value {
    let cluster = workload::cluster_name(n);
    let program = ["cloud-controller", "csi-controller", "dns", "metrics"][position];
    let container = json!({
        "name": program,
        "image": format!("example.com/platform/{program}:v2.{position}.1"),
        "args": [
            "--kubeconfig=/etc/kubernetes/value",
            format!("--cluster-name={cluster}"),
            "--leader-elect=true",
            "--v=2",
        ],
    });
    let name = format!("{cluster}-{program}");
    deployment(&workload::namespace(n), &name, &cluster, container)
}

/// With what a Helm chart usually adds, and the status of one that runs.
fn deployment(namespace: &str, name: &str, cluster: &str, container: Value) -> Value {
    let selector = json!({
        "app.kubernetes.io/name": text(&container, "/name"),
        "app.kubernetes.io/instance": name,
    });
    let usual = yaml(
        "
        env:
          - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
          - {name: SERVICE_ACCOUNT, valueFrom: {fieldRef: {fieldPath: spec.serviceAccountName}}}
          - {name: GOMEMLIMIT, value: 500MiB}
        ports: [{name: http, containerPort: 8085}]
        livenessProbe: {httpGet: {path: /health-check, port: 8085}}
        resources: {requests: {cpu: 100m, memory: 300Mi}, limits: {memory: 600Mi}}
        securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
        volumeMounts: [{name: kubeconfig, mountPath: /etc/kubernetes, readOnly: true}]
        ",
    );
    let pod = json!({
        "serviceAccountName": name,
        "containers": [with(usual, container)],
        "tolerations": [{"key": "node-role.kubernetes.io/control-plane", "effect": "NoSchedule"}],
        "volumes": [{"name": "kubeconfig", "secret": {"secretName": format!("{cluster}-kubeconfig")}}],
    });
    let spec = json!({
        "replicas": 1,
        "selector": {"matchLabels": selector},
        "template": {"metadata": {"labels": selector}, "spec": pod},
    });
    let conditions = ["Available", "Progressing"].map(|condition| {
        json!({
            "type": condition, "status": "True", "reason": "NewReplicaSetAvailable",
            "message": format!("ReplicaSet \"{name}-5d8f7c9b6\" has successfully progressed."),
            "lastUpdateTime": "2026-01-01T00:00:00Z", "lastTransitionTime": "2026-01-01T00:00:00Z",
        })
    });
    let details = json!({
        "metadata": {
            "labels": with(selector, json!({"app.kubernetes.io/managed-by": "Helm"})),
            "annotations": {
                "deployment.kubernetes.io/revision": "1",
                "meta.helm.sh/release-name": name,
                "meta.helm.sh/release-namespace": namespace,
            },
        },
        "status": {
            "observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1,
            "availableReplicas": 1, "conditions": conditions,
        },
    });
    let key = format!("{namespace}/{name}");
    with(object("apps/v1", "Deployment", &key, spec), details)
}
