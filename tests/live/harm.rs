//! Writes that would cost someone a node.

use crate::prelude::*;

#[test]
fn a_machine_set_that_a_restore_left_without_its_owner_is_not_scaled() {
    let plane = Plane::with_policy("bounds: {min: 2, max: 5, enforce: Min}");
    let template = aws("web", "m5.large");
    let of_deployment =
        json!({"metadata": {"labels": {"cluster.x-k8s.io/deployment-name": "web"}}});
    let restored = with(
        group("MachineSet", "restored", &template),
        of_deployment.clone(),
    );
    let lone = group("MachineSet", "lone", &template);
    plane.apply_all([&template, &restored, &lone]);
    let controller = plane.run();
    eventually_eq(2, || plane.get(&lone)["spec"]["replicas"].clone());
    plane.await_verdict(&lone, "Ready", "True/Ready");
    plane.catch_up(&controller);
    assert_eq!(
        (plane.writes_to("restored"), plane.sizing(&restored)),
        (vec![], Value::Null)
    );
    assert!(!plane.cli("admin", "plan").ok().contains("restored"));

    plane.patch(&lone, "", of_deployment);
    eventually_eq(Value::Null, || plane.sizing(&lone));
}

#[test]
fn every_command_sees_an_autoscaler_that_reaches_another_namespaces_cluster() {
    let plane = Plane::with_policy("bounds: {min: 0, max: 5}");
    plane.apply_all([&namespace("lab"), &autoscaler("v1.36.1", &[])]);
    crate::sight::grant(&plane, "default", "['*']");
    plane.add(&aws("web", "m5.large"));
    let lab = plane.add_with(
        &aws("lab/work", "m5.large"),
        json!({"spec": {"clusterName": "lab"}}),
    );
    let raises = |command: &str| {
        let ran = plane.cli("admin", command);
        ran.code == 1 && ran.out.contains("AutoscalerSpansClusters")
    };
    // No bounds have been written yet.
    assert_eq!(
        ["plan --check -A", "preflight --target v1.13"].map(raises),
        [true; 2]
    );
    plane.patch(&lab, "", annotating("max: '3'"));
    assert_eq!(
        ["plan --check", "why --cluster demo --pod examples/pod.yaml"].map(raises),
        [true; 2]
    );

    let narrowed = autoscaler(
        "v1.36.1",
        &["--node-group-auto-discovery=clusterapi:namespace=default"],
    );
    std::fs::write(plane.path("narrowed.json"), narrowed.to_string()).unwrap();
    let change = plane
        .cli(
            "admin",
            &format!(
                "plan --check --live -f {}",
                plane.path("narrowed.json").display()
            ),
        )
        .ok();
    assert!(
        change.contains("Ready: AutoscalerSpansClusters -> Ready"),
        "{change}"
    );
}

#[test]
fn adopt_leaves_what_the_topology_sets_until_the_topology_lets_it_go() {
    let plane = Plane::with_policy("{adopt: true, publish: Capacity}");
    let template = aws("a", "m5.large");
    let group = deployment(&template);
    let apply_as_topology = |object: Value| {
        let path = format!(
            "{}?fieldManager=capi-topology&force=true",
            plane.path_of(&group)
        );
        plane.request("APPLY", &path, Some(&object)).unwrap()
    };
    plane.apply(&template);
    apply_as_topology(with(group.clone(), annotating("cpu: '64'")));
    plane.patch(&group, "", annotating("memory: 1Gi"));
    let plan = plane.cli("admin", "plan").ok();
    assert!(
        plan.contains("~ memory: 1Gi -> 8Gi") && !plan.contains("~ cpu"),
        "{plan}"
    );

    let _controller = plane.run();
    assert!(
        plane
            .await_finding(&group, "AnnotationDrift")
            .contains("topology entry or its worker class")
    );
    assert_eq!(plane.annotations(&group, "cpu memory"), "64 8Gi");
    apply_as_topology(group.clone());
    plane.await_annotations(&group, "cpu", "2");
}
