//! What groups keep when policies go, and when nodecast does.

use crate::prelude::*;

#[test]
fn remove_puts_back_what_was_adopted_and_leaves_what_people_have_set_too() {
    let plane = Plane::with_policy("{adopt: true, publish: Capacity, bounds: {min: 0, max: 5}}");
    let theirs = annotating("{cpu: '64', memory: 8Gi, min: '1', max: '5'}");
    let adopted = plane.add_with(&aws("adopted", "m5.large"), theirs.clone());
    let [server_side, client_side] =
        ["server-side", "client-side"].map(|name| plane.add(&aws(name, "m5.large")));
    // Release 0.2 noted only which keys it had adopted.
    let record = json!({"version": 1, "adopted": [key("cpu")], "annotations": {key("cpu"): "2", key("memory"): "8Gi"}});
    let earlier = with(
        annotating("{cpu: '2', memory: 8Gi}"),
        json!({"metadata": {"annotations": {RECORD: record.to_string()}}}),
    );
    let earlier = with(
        group("MachineDeployment", "earlier", &aws("adopted", "any")),
        earlier,
    );
    plane
        .request("POST", &plane.collection(&earlier), Some(&earlier))
        .unwrap();
    let controller = plane.run();
    for group in [&adopted, &server_side, &client_side, &earlier] {
        plane.await_annotations(group, "cpu min", "2 0");
    }

    let copied = annotating("{cpu: '2', min: '0', max: '5'}");
    plane.apply(&with(server_side.clone(), copied.clone()));
    plane
        .tool(
            "kubectl",
            "apply -f -",
            &with(client_side.clone(), copied).to_string(),
        )
        .ok();
    plane.apply(&policy(
        "all",
        "{publish: Capacity, bounds: {min: 0, max: 5}}",
    ));
    plane.catch_up(&controller);
    let planned = plane
        .cli(
            "admin",
            "plan --live -f examples/policies/remove-everything.yaml",
        )
        .ok();
    // Only the group that `catch_up` made loses its cpu.
    assert!(
        planned.contains("~ cpu: 2 -> 64") && planned.matches("- cpu").count() == 1,
        "{planned}"
    );

    plane.kubectl("apply -f examples/policies/remove-everything.yaml");
    plane.await_verdict(&adopted, "Applied", "False/Removed");
    assert_eq!(
        plane.get(&adopted)["metadata"]["annotations"],
        theirs["metadata"]["annotations"]
    );
    for (group, left) in [
        (&server_side, "2 - 0 5 - -"),
        (&client_side, "2 - 0 5 - -"),
        (&earlier, "2 - - - - -"),
    ] {
        plane.await_annotations(
            group,
            &format!("cpu memory min max {RECORD} nodecast.dev/adopted"),
            left,
        );
    }
    controller.wait_until_idle();
    controller.stop();
    let writes = plane.writes_to("adopted");
    plane.run().wait_until_idle();
    assert_eq!(plane.writes_to("adopted"), writes);
}

/// A pool of passed-through GPUs, of which the template knows only cpu and memory.
const BY_HAND: &str =
    "{cpu: '4', memory: 16Gi, ephemeral-disk: 200Gi, maxPods: '30', gpu-count: '1', gpu-type: nvidia.com/gpu,
    labels: 'kubernetes.io/arch=arm64,pool=gpu', taints: 'gpu=yes:NoSchedule', min: '0', max: '4',
    cluster.x-k8s.io/autoscaling-options-scaledownunneededtime: 30m}";
const VALUES: &str = "ephemeral-disk maxPods gpu-count gpu-type labels taints min max \
    cluster.x-k8s.io/autoscaling-options-scaledownunneededtime";
const MOVED_IN: &str = "200Gi 30 1 nvidia.com/gpu kubernetes.io/arch=arm64,kubernetes.io/os=linux,pool=gpu gpu=yes:NoSchedule 0 4 30m";

/// Follows the manual's steps for one group in a namespace of this name, and returns it with the policies of each step.
fn move_in(plane: &Plane, name: &str) -> (Value, [Vec<Value>; 3]) {
    plane.apply(&namespace(name));
    let machine = template(
        "VSphereMachineTemplate",
        "v1beta2",
        &format!("{name}/gpu"),
        "{numCPUs: 4, memoryMiB: 16384}",
    );
    let group = plane.add_with(&machine, annotating(BY_HAND));
    let printed = plane
        .cli("admin", &format!("import policies -n {name}"))
        .ok();
    let imported: Vec<Value> = serde_saphyr::from_multiple(&printed).unwrap();
    let adopt = policy(
        &format!("adopt-{name}"),
        &format!("{{adopt: true, selector: {{namespaces: [{name}]}}}}"),
    );
    let plain = policy(&format!("{name}/plain"), "{}");
    let steps = [imported, vec![adopt], vec![plain]];
    plane.apply_all(steps.iter().flatten());
    plane.await_annotations(&group, VALUES, MOVED_IN);
    (group, steps)
}

#[test]
fn deleting_policies_in_any_order_takes_no_bound_and_no_adopted_value() {
    let plane = Plane::start();
    plane.install(standins::management_cluster());
    let controller = plane.run();
    for order in ["012", "021", "102", "120", "201", "210"] {
        let (group, steps) = move_in(&plane, &format!("order-{order}"));
        for policy in order
            .bytes()
            .flat_map(|step| &steps[usize::from(step - b'0')])
        {
            let title = format!(
                "{}/{}",
                text(policy, "/kind"),
                text(policy, "/metadata/name")
            );
            let is_listed =
                || items(&plane.sizing(&group), "/status/policies").contains(&json!(title));
            eventually_eq(true, is_listed);
            plane.delete(policy);
            eventually_eq(false, is_listed);
            assert_eq!(
                plane.annotations(&group, VALUES),
                MOVED_IN,
                "{order}, after {title}"
            );
        }
    }

    // Several deletions at once, and a policy that comes back under its name with no content.
    let (group, [imported, adopt, _]) = move_in(&plane, "together");
    controller.wait_until_idle();
    controller.stop();
    imported
        .iter()
        .chain(&adopt)
        .for_each(|policy| plane.delete(policy));
    plane.apply(&policy(
        text(&imported[0], "/metadata/name"),
        "{selector: {namespaces: [together]}}",
    ));
    let _controller = plane.run();
    plane.await_finding(&group, "AnnotationsKept");
    assert_eq!(plane.annotations(&group, VALUES), MOVED_IN);

    // The finding's two remedies.
    plane.patch(&group, "", annotating("{labels: null}"));
    plane.await_annotations(
        &group,
        "labels",
        "kubernetes.io/arch=amd64,kubernetes.io/os=linux",
    );
    plane.apply(&policy("together/plain", "bounds: {min: 1, max: 9}"));
    plane.await_annotations(&group, "min max", "1 9");
    plane.apply(&policy("together/plain", "{}"));
    plane.await_annotations(&group, "min max", "- -");

    plane.apply(&policy("together/plain", "{mode: Remove}"));
    eventually_eq(
        annotating(BY_HAND)["metadata"]["annotations"].take(),
        || plane.get(&group)["metadata"]["annotations"].take(),
    );
}

#[test]
fn a_group_that_left_its_policy_is_reported_once_its_size_is_outdated() {
    let plane = Plane::with_policy(
        "{publish: Capacity, bounds: {min: 0, max: 5}, selector: {matchLabels: {autoscale: 'true'}}}",
    );
    let labelled = |value: Value| json!({"metadata": {"labels": {"autoscale": value}}});
    let group = plane.add_with(&aws("a", "m5.2xlarge"), labelled("true".into()));
    let controller = plane.run();
    plane.await_annotations(&group, "cpu max", "8 5");
    plane.patch(&group, "", labelled(Value::Null));
    plane.await_verdict(&group, "Applied", "False/NoPolicy");
    assert_eq!(finding(&plane.sizing(&group), "StaleAnnotations"), "");

    plane.apply(&aws("a", "m5.large"));
    assert!(
        plane
            .await_finding(&group, "StaleAnnotations")
            .contains("cpu is 8, not 2")
    );
    eventually_eq(1.0, || {
        controller.metric("group_problem", "StaleAnnotations")
    });
    assert_eq!(plane.annotations(&group, "cpu max"), "8 5");

    plane.kubectl("apply -f examples/policies/apply-everywhere.yaml");
    plane.await_annotations(&group, "cpu min max", "2 0 5");
    eventually_eq(0.0, || controller.metric("group_problem", ""));
}

/// Cluster API's webhook keeps the replicas only if the object that an apply leaves has them, or has both bounds.
#[test]
fn a_live_plan_knows_which_apply_resets_the_replicas() {
    let plane = Plane::with_policy("{adopt: true, bounds: {min: 2, max: 6}}");
    let by_hand = with(
        yaml("spec: {replicas: 3}"),
        annotating("{min: '2', max: '6'}"),
    );
    let (no_replicas, no_bounds) = (
        yaml("spec: {replicas: null}"),
        json!({"metadata": {"annotations": null}}),
    );
    let mut controller = plane.run();
    for (name, apply, steps) in [
        ("together", "apply", vec![(no_bounds.clone(), true)]),
        (
            "in-turn",
            "apply",
            vec![(json!({}), false), (no_bounds.clone(), false)],
        ),
        (
            "server-side",
            "apply --server-side",
            vec![(no_bounds.clone(), false)],
        ),
    ] {
        plane.apply(&aws(name, "m5.large"));
        let mut manifest = with(deployment(&aws(name, "any")), by_hand.clone());
        plane
            .tool("kubectl", &format!("{apply} -f -"), &manifest.to_string())
            .ok();
        plane.await_verdict(&manifest, "Applied", "True/UpToDate");
        controller.stop();
        for (change, resets) in steps {
            manifest = with(with(manifest, no_replicas.clone()), change);
            let file = plane.path("group.json");
            std::fs::write(&file, manifest.to_string()).unwrap();
            let planned = plane.cli(
                "admin",
                &format!("plan --live --fail-on Warning -f {}", file.display()),
            );
            assert_eq!(
                (
                    planned.code == 1,
                    planned.out.contains("ReplicasWouldReset")
                ),
                (resets, resets),
                "{planned:?}"
            );

            plane.kubectl(&format!("{apply} -f {}", file.display()));
            let stored = plane.get(&manifest);
            assert_eq!(
                stored["spec"]["replicas"].is_null() && annotations(&stored, "min max") != "2 6",
                resets,
                "{name}"
            );
            plane.patch(&manifest, "", json!({"spec": {"replicas": 3}}));
        }
        controller = plane.run();
        plane.await_annotations(&manifest, "min max", "2 6");
    }
}

#[test]
fn the_manuals_way_out_leaves_todays_values_and_nothing_of_nodecasts() {
    let plane = Plane::start();
    plane.install(standins::management_cluster());
    let controller = plane.run();
    let (group, _) = move_in(&plane, "out");
    controller.stop();
    let manual = std::fs::read_to_string(repository("docs/guides/uninstalling.md")).unwrap();
    plane.kubectl(
        manual
            .lines()
            .find_map(|line| {
                line.strip_prefix("kubectl ")
                    .filter(|it| it.starts_with("annotate"))
            })
            .unwrap(),
    );
    let left = plane.get(&group);
    assert_eq!(annotations(&left, VALUES), MOVED_IN);
    assert!(
        !left["metadata"]["annotations"]
            .to_string()
            .contains("nodecast"),
        "{left}"
    );
}
