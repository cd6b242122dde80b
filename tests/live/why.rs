//! `why`, with a management cluster and a workload cluster.

use crate::prelude::*;
use crate::support::stories::*;

#[test]
fn why_finds_the_pending_pods_and_says_what_it_may_not_list() {
    let (plane, workload) = (
        Plane::with_policy("{publish: Capacity, bounds: {max: 3}}"),
        Plane::empty(true),
    );
    let zoned = |name: &str| {
        plane.add_with(
            &aws(name, "m5.large"),
            json!({"spec": {"template": {"spec": {"failureDomain": name}}}}),
        )
    };
    let groups = ["z1", "z2"].map(zoned);
    let controller = plane.run();
    groups
        .iter()
        .for_each(|group| plane.await_annotations(group, "max", "3"));
    controller.stop();

    let container =
        |cpu: &str| json!({"name": "c", "image": "i", "resources": {"requests": {"cpu": cpu}}});
    let labels = json!({"app": "cni"});
    let daemon = json!({"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": {"containers": [container("600m")]}}});
    let storage = "accessModes: [ReadWriteOnce]";
    let affinity = "{required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [z2]}]}]}}";
    workload.apply_all(&[
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}),
        object("apps/v1", "DaemonSet", "cilium", daemon),
        object("v1", "PersistentVolume", "disk", yaml(&format!("{{{storage}, capacity: {{storage: 1Gi}}, csi: {{driver: d.example, volumeHandle: h}}, nodeAffinity: {affinity}}}"))),
        object("v1", "PersistentVolumeClaim", "data", yaml(&format!("{{{storage}, volumeName: disk, resources: {{requests: {{storage: 1Gi}}}}}}"))),
        object("v1", "Pod", "just-made", json!({"containers": [container("1")]})),
    ]);
    let volumes = yaml("[{name: v, persistentVolumeClaim: {claimName: data}}]");
    for (name, spec) in [
        (
            "db",
            json!({"containers": [container("1")], "volumes": volumes}),
        ),
        ("large", json!({"containers": [container("1500m")]})),
    ] {
        let pod = workload.apply(&object("v1", "Pod", name, spec));
        workload.patch(
            &pod,
            "/status",
            yaml("status: {conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable}]}"),
        );
    }

    plane.grant(
        "reader",
        "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]",
    );
    let why = || {
        plane.cli(
            "reader",
            &format!(
                "why --cluster demo -o json --workload-kubeconfig {}",
                workload.kubeconfig("reader").display()
            ),
        )
    };
    let wakes = || -> Value {
        let report = serde_json::from_str(&why().out).unwrap_or_default();
        items(&report, "/pods")
            .iter()
            .map(|pod| (text(pod, "/name"), pod["wakes"].clone()))
            .collect()
    };
    workload.grant(
        "reader",
        "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]",
    );
    eventually_eq(json!({"db": ["md/z2"], "large": []}), wakes);
    assert_eq!(why().code, 1);

    workload.grant(
        "reader",
        "[{apiGroups: ['', storage.k8s.io], resources: ['*'], verbs: [list]}]",
    );
    eventually_eq(json!({"db": ["md/z2"], "large": ["md/z1", "md/z2"]}), wakes);
    assert!(
        items(&why().json(), "/notRead")
            .iter()
            .any(|unread| unread["what"] == "daemonsets")
    );

    for server in [&plane, &workload] {
        assert!(
            server
                .requests()
                .iter()
                .any(|request| request.user == "reader")
        );
        assert!(server.writes().iter().all(|write| write.user != "reader"));
    }
}

#[test]
fn files_laid_over_the_cluster_do_not_hide_an_autoscaler_that_hangs() {
    let plane = Plane::with_policy("bounds: {max: 3}");
    plane.add(&template(
        "AzureMachineTemplate",
        "v1beta1",
        "web",
        "vmSize: Standard_D4s_v3",
    ));
    plane.apply(&autoscaler("v1.35.0", &[]));
    for flags in ["", "--live -f examples/policy.yaml"] {
        let ran = plane.cli(
            "admin",
            &format!("why --cluster demo --pod examples/pod.yaml {flags}"),
        );
        assert!(
            ran.out
                .contains("The autoscaler is blocked (AutoscalerHangs"),
            "{ran:?}"
        );
    }
}

#[test]
fn the_secret_a_kubeconfig_and_a_dump_give_one_answer() {
    let (plane, workload) = (Plane::empty(true), Plane::empty(true));
    plane.install(standins::management_cluster());
    let [group, template] = work(1).map(|object| but(object, "metadata: {namespace: team}"));
    plane.apply_all([
        &namespace("team"),
        &group,
        &template,
        &but(
            joined_machine("a"),
            "metadata: {namespace: team, creationTimestamp: null}",
        ),
    ]);
    workload.apply_story(&[
        but(node("a"), "status: {allocatable: {cpu: '2'}}"),
        pending("job", "3", 9),
        with(
            event("job", "NotTriggerScaleUp", "1 Insufficient cpu", 1),
            json!({"lastTimestamp": "9000-01-01T00:00:00Z"}),
        ),
        status(0, "{}", "{}"),
    ]);

    let refused = plane.cli("admin", "why");
    assert!(
        refused.code == 2
            && refused
                .err
                .contains("Secret team/demo-kubeconfig does not exist"),
        "{refused:?}"
    );
    plane.apply(&kubeconfig_secret(
        "team/demo",
        &workload.credentials(&workload.token("cli")),
    ));
    let why = |flags: &str| {
        plane
            .cli("cli", &format!("why --at {NOW} -o wide {flags}"))
            .out
    };
    let expected = why("");
    assert!(
        expected.contains("(NodeDiffers)")
            && expected.contains("1 Insufficient cpu")
            && expected.contains("its status"),
        "{expected}"
    );
    assert_eq!(
        why(&format!(
            "--workload-kubeconfig {}",
            workload.kubeconfig("cli").display()
        )),
        expected
    );
    assert_eq!(
        why(&format!("--workload {}", workload.dump().display())),
        expected
    );

    workload.grant(
        "reader",
        "[{apiGroups: [''], resources: [pods], verbs: [list]}]",
    );
    let partial = eventually("the right has arrived", || {
        Some(why(&format!(
            "--workload-kubeconfig {}",
            workload.kubeconfig("reader").display()
        )))
        .filter(|out| !out.is_empty())
        .ok_or(())
    });
    assert_eq!(
        partial
            .matches("could not read nodes, so nodecast cannot rule out that real nodes differ")
            .count(),
        1,
        "{partial}"
    );
    assert!(
        partial.contains("Pod default/job") && partial.contains("could not read events"),
        "{partial}"
    );
    for server in [&plane, &workload] {
        assert!(
            server
                .writes()
                .iter()
                .all(|write| !["cli", "reader"].contains(&write.user.as_str()))
        );
    }
}

#[test]
fn what_a_server_records_of_replicas_and_refused_pods_is_read() {
    let (plane, workload) = (Plane::empty(true), Plane::empty(true));
    plane.install(standins::management_cluster());
    plane.apply_all(&work(0));

    let labels = json!({"app": "db"});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "c", "image": "i"}]}});
    let spec = json!({"selector": {"matchLabels": labels}, "template": pod});
    let raised = "pod triggered scale-up: [{MachineDeployment/default/work 0->1 (max: 5)}]";
    workload.apply_story(&[
        object("apps/v1", "StatefulSet", "db", spec),
        but(
            event("db", "FailedCreate", "exceeded quota", 1),
            "{involvedObject: {kind: StatefulSet}, source: null}",
        ),
        pending("job", "3", 9),
    ]);
    // The scale-up comes after the pod was made, and no later than the replicas were put back.
    let made = workload.get(&pending("job", "3", 9))["metadata"]["creationTimestamp"].clone();
    workload.apply(&with(
        event("job", "TriggeredScaleUp", raised, 0),
        json!({"lastTimestamp": made}),
    ));
    plane.kubectl(r#"patch machinedeployment work --type=merge --field-manager=autoscaler -p '{"spec":{"replicas":1}}'"#);
    plane.kubectl(r#"patch machinedeployment work --type=merge --field-manager=nightly -p '{"spec":{"replicas":0}}'"#);

    let kubeconfig = workload.kubeconfig("admin");
    let ran = plane.cli(
        "admin",
        &format!(
            "why --at {NOW} --workload-kubeconfig {}",
            kubeconfig.display()
        ),
    );
    for line in [
        "StatefulSet default/db is stuck (PodNotCreated)",
        "Pod default/job is stuck (ReplicasReset): nightly puts back",
    ] {
        assert!(ran.out.contains(line), "{ran:?}");
    }
}
