//! The fleet: ten groups to a Cluster, each with templates of its own, over four providers.

use serde_json::{Value, json};

use crate::measure::in_parallel;
use crate::support::objects::{self, object, reference, template, with};
use crate::support::plane::Plane;
use crate::support::standins::{BOOTSTRAP, CORE, INFRASTRUCTURE};
use crate::support::yaml;

pub const GROUPS: &str = "/apis/cluster.x-k8s.io/v1beta2/machinedeployments";
pub const SIZINGS: &str = "/apis/nodecast.dev/v1alpha1/nodegroupsizings";
const GROUPS_IN_A_NAMESPACE: usize = 200;

pub fn collections() -> Vec<String> {
    let providers = ["v1beta2/aws", "v1beta1/azure", "v1beta2/vsphere", "v1beta1/nutanix"]
        .map(|kind| format!("/apis/{INFRASTRUCTURE}/{kind}machinetemplates"));
    let others = [
        GROUPS.into(),
        SIZINGS.into(),
        format!("/apis/{CORE}/v1beta2/clusters"),
        format!("/apis/{BOOTSTRAP}/v1beta2/kubeadmconfigtemplates"),
        "/apis/nodecast.dev/v1alpha1/clustersizingpolicies".into(),
    ];
    others.into_iter().chain(providers).collect()
}

pub fn load(plane: &Plane, size: usize) {
    for n in (0..size).step_by(GROUPS_IN_A_NAMESPACE) {
        plane.apply(&objects::namespace(&namespace(n)));
    }
    in_parallel(size, |n| {
        let cluster = (n % 10 == 0).then(|| {
            object(
                &format!("{CORE}/v1beta2"),
                "Cluster",
                &format!("{}/{}", namespace(n), cluster(n)),
                json!({"paused": false}),
            )
        });
        plane.apply_all(cluster.iter().chain(&[infrastructure(n), bootstrap(n), group(n)]));
    });
}

fn namespace(n: usize) -> String {
    format!("tenant-{:03}", n / GROUPS_IN_A_NAMESPACE)
}

fn cluster(n: usize) -> String {
    format!("production-{:04}", n / 10)
}

fn name(n: usize) -> String {
    format!("{}/{}-workers-{}", namespace(n), cluster(n), n % 10)
}

/// A group whose template has `numCPUs`.
pub fn resizable(seed: usize, size: usize) -> usize {
    seed % (size / 4) * 4 + 2
}

pub fn infrastructure(n: usize) -> Value {
    let (variant, disk) = (n / 4 % 4, 40 + n % 7 * 20);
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
            format!("vmSize: Standard_D{}s_v3, osDisk: {{osType: Linux, diskSizeGB: {disk}}}", 4 << variant),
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
        &format!("{{{spec}, image: node-image-v1.34.1, additionalTags: {{cluster: {}}}}}", cluster(n)),
    )
}

pub fn bootstrap(n: usize) -> Value {
    let flags = [
        ("node-labels", format!("pool=workers-{n},team=team-{}", n % 37)),
        ("kube-reserved", "cpu=200m,memory=512Mi".into()),
        ("cloud-provider", "external".into()),
    ];
    let script: String = (0..30)
        .map(|line| format!("sysctl -w net.example.setting_{line}={n} # tuned for this pool of machines\n"))
        .collect();
    let spec = json!({
        "joinConfiguration": {"nodeRegistration": {
            "name": "{{ local_hostname }}",
            "kubeletExtraArgs": flags.map(|(name, value)| json!({"name": name, "value": value})),
            "taints": [{"key": "dedicated", "value": format!("team-{}", n % 37), "effect": "NoSchedule"}],
        }},
        "files": [{"path": "/usr/local/bin/tune.sh", "permissions": "0755", "content": script}],
        "preKubeadmCommands": ["/usr/local/bin/tune.sh", "swapoff -a", "systemctl restart containerd"],
    });
    object(&format!("{BOOTSTRAP}/v1beta2"), "KubeadmConfigTemplate", &name(n), json!({"template": {"spec": spec}}))
}

pub fn group(n: usize) -> Value {
    let (cluster, replicas) = (cluster(n), n % 3);
    let labels = json!({"cluster.x-k8s.io/cluster-name": cluster, "cluster.x-k8s.io/deployment-name": format!("{cluster}-workers-{}", n % 10), "node-role.kubernetes.io/worker": ""});
    let condition = |name| json!({"type": name, "status": "True", "reason": name, "message": "", "observedGeneration": 1, "lastTransitionTime": "2026-01-01T00:00:00Z"});
    let conditions = [
        "Available",
        "MachinesReady",
        "MachinesUpToDate",
        "RollingOut",
        "ScalingUp",
        "ScalingDown",
        "Remediating",
        "Paused",
        "Deleting",
    ]
    .map(condition);
    let details = json!({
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
