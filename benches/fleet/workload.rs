//! The fleet: ten groups to a Cluster, each with templates of its own, over four providers.

use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use crate::support::api::text;
use crate::support::objects::{self, object, reference, template, with};
use crate::support::standins::{self, BOOTSTRAP, CORE, INFRASTRUCTURE};
use crate::support::{documents, repository, yaml};

pub const GROUPS: [&str; 2] = [
    "/apis/cluster.x-k8s.io/v1beta2/machinedeployments",
    "/apis/cluster.x-k8s.io/v1beta2/machinepools",
];
pub const SIZINGS: &str = "/apis/nodecast.dev/v1alpha1/nodegroupsizings";
pub const GROUPS_IN_A_NAMESPACE: usize = 200;
/// Groups that are this far apart have the same fields. One of them is a MachinePool.
pub const SHAPES: usize = 20;

pub fn definitions() -> Vec<Value> {
    let more = [
        (CORE, "ClusterClass"),
        (BOOTSTRAP, "KubeadmConfig"),
        (INFRASTRUCTURE, "AWSMachinePool"),
    ]
    .map(|(group, kind)| standins::crd(group, kind, &["v1beta2"]));
    [
        documents(&repository("crds")),
        standins::management_cluster(),
        more.into(),
    ]
    .concat()
}

/// All that nodecast lists.
pub fn collections() -> Vec<String> {
    let providers = [
        "v1beta2/aws",
        "v1beta1/azure",
        "v1beta2/vsphere",
        "v1beta1/nutanix",
    ]
    .map(|kind| format!("/apis/{INFRASTRUCTURE}/{kind}machinetemplates"));
    let others = [
        SIZINGS.into(),
        "/apis/apps/v1/deployments".into(),
        format!("/apis/{CORE}/v1beta2/clusters"),
        format!("/apis/{CORE}/v1beta2/machinesets"),
        format!("/apis/{INFRASTRUCTURE}/v1beta2/awsmachinepools"),
        format!("/apis/{BOOTSTRAP}/v1beta2/kubeadmconfigs"),
        format!("/apis/{BOOTSTRAP}/v1beta2/kubeadmconfigtemplates"),
        "/apis/nodecast.dev/v1alpha1/clustersizingpolicies".into(),
        "/apis/nodecast.dev/v1alpha1/sizingpolicies".into(),
    ];
    GROUPS
        .map(String::from)
        .into_iter()
        .chain(others)
        .chain(providers)
        .collect()
}

pub fn namespace(n: usize) -> String {
    format!("tenant-{:03}", n / GROUPS_IN_A_NAMESPACE)
}

pub fn cluster_name(n: usize) -> String {
    format!("production-{:04}", n / 10)
}

fn name(n: usize) -> String {
    format!("{}/{}-workers-{}", namespace(n), cluster_name(n), n % 10)
}

pub fn uid(object: &Value) -> String {
    let identity = ["/kind", "/metadata/namespace", "/metadata/name"]
        .map(|field| text(object, field))
        .join("/");
    digest(&SHA256, identity.as_bytes()).as_ref()[..18]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn is_pool(n: usize) -> bool {
    n.is_multiple_of(SHAPES)
}

fn has_class(n: usize) -> bool {
    n % SHAPES >= 10
}

/// The namespace's ClusterClass and its templates.
pub fn class(n: usize) -> Vec<Value> {
    let placed = |object| with(object, json!({"metadata": {"namespace": namespace(n)}}));
    let mut objects: Vec<_> = documents(&repository("examples/topology/class.yaml"))
        .into_iter()
        .map(placed)
        .collect();
    objects[2]["spec"]["template"]["spec"] = kubeadm_spec(n);
    objects
}

pub fn cluster(n: usize) -> Value {
    if has_class(n) {
        cluster_of_class(n)
    } else {
        with(cluster_of_class(n), json!({"spec": {"topology": null}}))
    }
}

pub fn cluster_of_class(n: usize) -> Value {
    let entry = |entry: usize| {
        let instance_type = ["m5.large", "m5.2xlarge", "g5.xlarge"][(n + entry) % 3];
        let overrides = json!([{"name": "instanceType", "value": instance_type}]);
        let metadata = json!({"labels": {"team": format!("team-{}", (n + entry) % 37)}});
        json!({"name": format!("workers-{entry}"), "class": "worker", "metadata": metadata, "variables": {"overrides": overrides}})
    };
    let workers = json!({"machineDeployments": (0..10).map(entry).collect::<Value>()});
    let spec = json!({"paused": false, "topology": {"classRef": {"name": "base"}, "version": "v1.34.1", "workers": workers}});
    let cluster = object(
        &format!("{CORE}/v1beta2"),
        "Cluster",
        &format!("{}/{}", namespace(n), cluster_name(n)),
        spec,
    );
    with(
        cluster,
        json!({"metadata": {"labels": {"region": format!("r{}", n / 10 % 12)}}}),
    )
}

/// A group whose template has `numCPUs`.
pub fn resizable(seed: usize, size: usize) -> usize {
    seed % (size / 4) * 4 + 2
}

pub fn infrastructure(n: usize) -> Value {
    let (variant, disk) = (n / 4 % 4, 40 + n % 7 * 20);
    if is_pool(n) {
        let spec = json!({"minSize": 0, "maxSize": 50, "awsLaunchTemplate": {"instanceType": "m5.2xlarge", "rootVolume": {"size": disk}}});
        let pool = object(
            &format!("{INFRASTRUCTURE}/v1beta2"),
            "AWSMachinePool",
            &name(n),
            spec,
        );
        // A pool that has no Machines cannot shrink, and gets no bounds.
        let status = json!({"infrastructureMachineKind": "AWSMachine"});
        return with(pool, json!({"status": status}));
    }
    let (kind, version, spec) = match n % 4 {
        0 => (
            "AWS",
            "v1beta2",
            format!(
                "instanceType: {}, rootVolume: {{size: {disk}, type: gp3}}, iamInstanceProfile: nodes",
                ["m7g.xlarge", "m5.2xlarge", "c6i.4xlarge", "g5.xlarge"][variant]
            ),
        ),
        1 => (
            "Azure",
            "v1beta1",
            format!(
                "vmSize: Standard_D{}s_v3, osDisk: {{osType: Linux, diskSizeGB: {disk}}}",
                4 << variant
            ),
        ),
        2 => (
            "VSphere",
            "v1beta2",
            format!(
                "numCPUs: {}, memoryMiB: {}, diskGiB: {disk}, cloneMode: fullClone, network: {{devices: [{{networkName: vm, dhcp4: true}}]}}",
                4 << variant,
                8192 << variant
            ),
        ),
        _ => (
            "Nutanix",
            "v1beta1",
            format!(
                "vcpuSockets: 2, vcpusPerSocket: {}, memorySize: {}Gi, systemDiskSize: {disk}Gi",
                1 << variant,
                8 << variant
            ),
        ),
    };
    template(
        &format!("{kind}MachineTemplate"),
        version,
        &name(n),
        &format!(
            "{{{spec}, image: node-image-v1.34.1, additionalTags: {{cluster: {}}}}}",
            cluster_name(n)
        ),
    )
}

pub fn bootstrap(n: usize) -> Value {
    let (kind, spec) = match kubeadm_spec(n) {
        spec if is_pool(n) => ("KubeadmConfig", spec),
        spec => ("KubeadmConfigTemplate", json!({"template": {"spec": spec}})),
    };
    object(&format!("{BOOTSTRAP}/v1beta2"), kind, &name(n), spec)
}

pub fn kubeadm_spec(n: usize) -> Value {
    let flags = [
        (
            "node-labels",
            format!("pool=workers-{n},team=team-{}", n % 37),
        ),
        ("kube-reserved", "cpu=200m,memory=512Mi".into()),
        ("cloud-provider", "external".into()),
    ];
    let script: String = (0..30)
        .map(|line| {
            format!("sysctl -w net.example.setting_{line}={n} # tuned for this pool of machines\n")
        })
        .collect();
    json!({
        "joinConfiguration": {"nodeRegistration": {
            "name": "{{ local_hostname }}",
            "kubeletExtraArgs": flags.map(|(name, value)| json!({"name": name, "value": value})),
            "taints": [{"key": "dedicated", "value": format!("team-{}", n % 37), "effect": "NoSchedule"}],
        }},
        "files": [{"path": "/usr/local/bin/tune.sh", "permissions": "0755", "content": script}],
        "preKubeadmCommands": ["/usr/local/bin/tune.sh", "swapoff -a", "systemctl restart containerd"],
    })
}

pub fn conditions(names: &str) -> Value {
    let condition = |name| json!({"type": name, "status": "True", "reason": name, "message": "", "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"});
    names.split(' ').map(condition).collect()
}

pub fn group(n: usize) -> Value {
    let (cluster, replicas, entry) = (cluster_name(n), 3, format!("workers-{}", n % 10));
    let mut labels = json!({"cluster.x-k8s.io/cluster-name": cluster, "cluster.x-k8s.io/deployment-name": format!("{cluster}-{entry}"), "node-role.kubernetes.io/worker": "", "team": format!("team-{}", n % 37)});
    if is_pool(n) {
        labels
            .as_object_mut()
            .unwrap()
            .remove("cluster.x-k8s.io/deployment-name");
    }
    if has_class(n) {
        labels["topology.cluster.x-k8s.io/owned"] = "".into();
        labels["topology.cluster.x-k8s.io/deployment-name"] = entry.into();
    }
    let conditions = conditions(
        "Available MachinesReady MachinesUpToDate RollingOut ScalingUp ScalingDown Remediating Paused Deleting",
    );
    let details = json!({
        "kind": if is_pool(n) { "MachinePool" } else { "MachineDeployment" },
        "metadata": {"labels": labels, "annotations": {"machinedeployment.clusters.x-k8s.io/revision": "3"}, "finalizers": ["cluster.x-k8s.io/machinedeployment"]},
        "spec": {
            "clusterName": cluster,
            "replicas": replicas,
            "selector": {"matchLabels": labels},
            "rollout": yaml("strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}"),
            "template": {
                "metadata": {"labels": labels},
                "spec": {"clusterName": cluster, "version": "v1.34.1", "failureDomain": format!("zone-{}", n % 3), "bootstrap": {"dataSecretName": null, "configRef": reference(&bootstrap(n))}},
            },
        },
        "status": {"phase": "Running", "observedGeneration": 1, "replicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas, "upToDateReplicas": replicas, "conditions": conditions},
    });
    with(objects::deployment(&infrastructure(n)), details)
}
