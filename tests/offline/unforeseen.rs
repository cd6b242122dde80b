//! Incidents for which `why` has no rule of their own. It must still show the object that is broken.

use serde_json::{Value, json};

use crate::incidents::{expect, job};
use crate::support::objects::{annotating, object, with};
use crate::support::standins::CORE;
use crate::support::stories::*;
use crate::waits::{at_max, booting, group, scaled_up};

fn complaining(object: Value, name: &str, status: &str, reason: &str, message: &str) -> Value {
    let condition = json!({"type": name, "status": status, "reason": reason, "message": message, "lastTransitionTime": ago(12)});
    with(object, json!({"status": {"conditions": [condition]}}))
}

fn waited() -> [Value; 2] {
    [job(13), scaled_up(&[13])]
}

#[test]
fn an_address_pool_is_exhausted() {
    let reference = "spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachine, name: m}}";
    let waiting = "VSphereMachine status.initialization.provisioned is false";
    let machine = complaining(
        but(machine("m", 12), reference),
        "InfrastructureReady",
        "False",
        "NotReady",
        waiting,
    );
    let own = object(
        "infrastructure.cluster.x-k8s.io/v1beta1",
        "VSphereMachine",
        "m",
        json!({}),
    );
    let own = complaining(
        own,
        "IPAddressClaimed",
        "False",
        "WaitingForIPAddress",
        "pool lab has no free address",
    );
    expect(
        "MachineNotReady",
        "pool lab has no free address",
        work(1),
        &[machine, own],
        &waited(),
    );
}

#[test]
fn the_workload_clusters_certificate_has_expired() {
    let cluster = object(&format!("{CORE}/v1beta2"), "Cluster", "demo", json!({}));
    let cluster = complaining(
        cluster,
        "RemoteConnectionProbe",
        "False",
        "ProbeFailed",
        "x509: certificate has expired",
    );
    let words = r#"Cluster demo: RemoteConnectionProbe says "x509: certificate has expired""#;
    expect(
        "NodeNeverJoined",
        words,
        work(1),
        &[booting("m", 12), cluster],
        &waited(),
    );
}

#[test]
fn a_kernel_deadlock_has_had_a_node_fenced() {
    let conditions = "[{type: Ready, status: 'True'}, {type: KernelDeadlock, status: 'True', message: task blocked}]";
    let patch = format!(
        "{{spec: {{taints: [{{key: fence.example.com/on, effect: NoExecute}}]}}, status: {{conditions: {conditions}}}}}"
    );
    let workload = [
        job(13),
        node("a"),
        running("busy", "3", "a"),
        but(node("b"), &patch),
    ];
    let words = r#"its condition KernelDeadlock is True: "task blocked""#;
    expect(
        "NodeCordoned",
        words,
        at_max(2),
        &["a", "b"].map(joined_machine),
        &workload,
    );
}

#[test]
fn a_spot_instance_was_reclaimed_and_its_health_check_may_not_act() {
    let machine = complaining(
        joined_machine("a"),
        "InfrastructureReady",
        "False",
        "InstanceTerminated",
        "reclaimed",
    );
    let spec = json!({"clusterName": "demo", "selector": {}});
    let check = object(
        &format!("{CORE}/v1beta2"),
        "MachineHealthCheck",
        "all",
        spec,
    );
    let check = complaining(
        check,
        "RemediationAllowed",
        "False",
        "TooManyUnhealthy",
        "exceeds maxUnhealthy",
    );
    let fleet = [machine, check];
    for words in [
        "reclaimed",
        r#"MachineHealthCheck all: RemediationAllowed says "exceeds maxUnhealthy""#,
    ] {
        expect("NodeNotReady", words, at_max(1), &fleet, &[job(13)]);
    }
}

#[test]
fn a_registry_is_down_so_the_gpu_driver_never_starts() {
    let labelled = "metadata: {labels: {cluster-api/accelerator: a10}}";
    let node = with(
        but(node("a"), labelled),
        json!({"metadata": {"creationTimestamp": ago(11)}}),
    );
    let driver = but(
        running("gpu-operator/driver-x", "0", "a"),
        "{metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: driver, uid: u, controller: true}]},
          status: {phase: Pending, initContainerStatuses: [{name: pull, state: {waiting: {reason: ImagePullBackOff}}}]}}",
    );
    let container = "{name: c, resources: {limits: {nvidia.com/gpu: '1'}}}";
    let pod = but(job(13), &format!("spec: {{containers: [{container}]}}"));
    let workload = [pod, scaled_up(&[13]), node, driver];
    let with_gpu = group(1, annotating("{gpu-type: nvidia.com/gpu, gpu-count: '1'}"));
    let words = "in its Pod gpu-operator/driver-x, container pull is in ImagePullBackOff";
    expect(
        "NodeNeverJoined",
        words,
        with_gpu,
        &[joined_machine("a")],
        &workload,
    );
}

#[test]
fn a_webhook_refuses_the_autoscalers_write() {
    let message =
        "Scale-up failed for group MachineDeployment/default/work: change freeze until Monday";
    let warning = but(
        event("status", "FailedToScaleUpGroup", message, 2),
        "{type: Warning, involvedObject: {kind: ConfigMap}}",
    );
    expect(
        "Backoff",
        "change freeze until Monday",
        work(0),
        &[],
        &[job(13), warning],
    );
}

#[test]
fn a_controller_that_a_machine_hangs_on_is_down() {
    let manager = |provider: &str| {
        let deployment = object(
            "apps/v1",
            "Deployment",
            "capi-system/manager",
            json!({"replicas": 0, "selector": {}, "template": {}}),
        );
        with(
            deployment,
            json!({"metadata": {"labels": {"cluster.x-k8s.io/provider": provider}}}),
        )
    };
    let [group, template] = work(1);
    let unseen = [
        but(
            group,
            "{metadata: {uid: u, generation: 2}, status: {observedGeneration: 1, replicas: 0}}",
        ),
        template,
    ];
    expect(
        "NoMachine",
        "has not acted on the group's last change",
        unseen.clone(),
        &[],
        &waited(),
    );
    expect(
        "NoMachine",
        "Start Cluster API's manager",
        unseen,
        &[manager("cluster-api")],
        &waited(),
    );
    let fleet = [machine("m", 12), manager("infrastructure-aws")];
    expect(
        "MachineNotReady",
        "Deployment capi-system/manager: it has no available replica",
        work(1),
        &fleet,
        &waited(),
    );

    let unmatched = with(
        node("ip-10-0-0-1"),
        json!({"metadata": {"creationTimestamp": ago(10)}, "spec": {"providerID": null, "taints": [{"key": "node.cloudprovider.kubernetes.io/uninitialized", "effect": "NoSchedule"}]}}),
    );
    let workload = [&waited()[..], &[unmatched]].concat();
    expect(
        "NodeNeverJoined",
        "ip-10-0-0-1 has registered without a provider ID",
        work(1),
        &[booting("m", 12)],
        &workload,
    );
}

#[test]
fn a_healthy_condition_of_a_provider_is_no_suspect() {
    for condition in [
        "{type: ManagedClusterRunning, status: 'True', reason: Running}",
        "{type: EKSControlPlaneCreating, status: 'False', reason: created, severity: Info}",
    ] {
        let cluster = object(&format!("{CORE}/v1beta2"), "Cluster", "demo", json!({}));
        let cluster = but(cluster, &format!("status: {{conditions: [{condition}]}}"));
        expect(
            "NodeNeverJoined",
            "Nothing that nodecast has read says why",
            work(1),
            &[booting("m", 12), cluster],
            &waited(),
        );
    }
}
