//! The annotations follow their sources, and nothing is written when those stand still.

use crate::prelude::*;
use crate::waits::{CAPACITY, repoint, retype};

#[test]
fn every_kind_of_group_follows_its_template_without_a_new_generation() {
    let plane = Plane::with_policy(CAPACITY);
    let gpu = with(
        sized("NutanixMachineTemplate", "v1beta1", "gpu", "8"),
        json!({"status": {"capacity": {"nvidia.com/gpu": 2}}}),
    );
    let groups =
        ["MachineDeployment", "MachinePool", "MachineSet"].map(|kind| group(kind, "a", &gpu));
    plane.apply_all([&gpu, &aws("plain", "m5.large")].into_iter().chain(&groups));
    let _controller = plane.run();
    groups.iter().for_each(|group| {
        plane.await_annotations(group, "cpu gpu-count gpu-type", "8 2 nvidia.com/gpu")
    });

    plane.patch(
        &gpu,
        "/status",
        json!({"status": {"capacity": {"cpu": "16"}}}),
    );
    for group in &groups {
        plane.await_annotations(group, "cpu", "16");
        eventually_eq("True/Ready", || verdict(&plane.get(group), "SizingReady"));
        assert_eq!(plane.get(group)["metadata"]["generation"], 1);
        repoint(&plane, group, &aws("plain", "m5.large"));
        plane.await_annotations(group, "cpu gpu-count gpu-type", "2 - -");
        assert_eq!(
            plane.get(group)["metadata"]["generation"],
            2,
            "only the test's own edit counts"
        );
    }

    plane.await_verdict(&groups[0], "Ready", "True/Ready");
    eventually_eq(
        "md-a demo 2 8Gi 0 True Ready UpToDate NoBounds AWSMachineTemplate v1beta2",
        || {
            plane
                .kubectl("get ngs md-a -o wide --no-headers")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        },
    );
    assert!(
        plane
            .kubectl("get nodecast")
            .contains("clustersizingpolicy.nodecast.dev/all")
    );

    let owner = json!({"apiVersion": format!("{CORE}/v1beta2"), "kind": "MachineDeployment", "name": "a", "uid": plane.get(&groups[0])["metadata"]["uid"]});
    plane.patch(
        &groups[2],
        "",
        json!({"metadata": {"ownerReferences": [owner]}}),
    );
    eventually_eq(Value::Null, || plane.sizing(&groups[2]));
}

#[test]
fn a_new_group_costs_four_writes_and_rest_or_a_restart_none() {
    let plane = Plane::with_policy("bounds: {min: 0, max: 9}");
    let groups: Vec<_> = (0..30)
        .map(|n| {
            plane.add_with(
                &aws(&format!("g{n}"), "m5.large"),
                json!({"spec": {"replicas": 1}}),
            )
        })
        .collect();
    let controller = plane.run();
    eventually_eq(30, || {
        plane.get(&policy("all", "{}"))["status"]["readyGroups"].clone()
    });
    let writes = plane.writes();
    assert_eq!(
        writes
            .iter()
            .filter(|write| !write.resource.contains("policies"))
            .count(),
        4 * 30,
        "{writes:#?}"
    );
    assert!(
        writes.len() <= 4 * 30 + 2,
        "the policy's status is not written for each group"
    );
    let is_for_discovery = |request: &&crate::support::audit::Request| {
        request.resource.is_empty() || request.resource == "customresourcedefinitions"
    };
    assert!(plane.requests().iter().filter(is_for_discovery).count() < 20);

    controller.stop();
    let controller = plane.run();
    controller.wait_until_idle();
    for (n, group) in groups.iter().enumerate() {
        plane.patch(group, "/status", json!({"status": {"replicas": n}}));
    }
    assert_eq!(plane.writes().len(), writes.len());
    plane.catch_up(&controller);
    let later: Vec<_> = plane
        .writes()
        .split_off(writes.len())
        .into_iter()
        .filter(|write| write.name.starts_with('g') || write.name.starts_with("md-g"))
        .collect();
    assert!(later.is_empty(), "{later:#?}");

    // Scaling costs one write, for status.replicas.
    let before = plane.writes_to("md-g0").len();
    plane.patch(&groups[0], "/scale", json!({"spec": {"replicas": 5}}));
    eventually_eq(5, || plane.sizing(&groups[0])["status"]["replicas"].clone());
    controller.wait_until_idle();
    eventually_eq(before + 1, || plane.writes_to("md-g0").len());
    assert!(
        plane
            .writes()
            .iter()
            .all(|write| write.resource != "events")
    );
    assert!(!controller.process().log().contains("WARN"));
}

#[test]
fn a_sick_object_is_named_keeps_its_annotations_and_delays_nobody() {
    let plane = Plane::with_policy(CAPACITY);
    let mut cluster_scoped = crd(INFRASTRUCTURE, "GlobalTemplate", &["v1beta2"]);
    cluster_scoped["spec"]["scope"] = "Cluster".into();
    plane.install([cluster_scoped]);
    let nested = (0..200).fold(json!(1), |inner, _| json!([inner]));
    let reference =
        |fields: Value| json!({"spec": {"template": {"spec": {"infrastructureRef": fields}}}});
    // Whether the template is patched, or else the group.
    let cases = [
        (
            "missing",
            false,
            reference(json!({"name": "gone"})),
            "TemplateNotFound",
            "AWSMachineTemplate/gone",
        ),
        (
            "nameless",
            false,
            reference(json!({"name": 7})),
            "InvalidReference",
            "infrastructureRef",
        ),
        (
            "secret",
            false,
            reference(json!({"apiGroup": null, "apiVersion": "v1", "kind": "Secret"})),
            "InvalidReference",
            "Secret",
        ),
        (
            "built-in",
            false,
            reference(json!({"apiGroup": "coordination.k8s.io", "kind": "Lease"})),
            "InvalidReference",
            "not a custom resource",
        ),
        (
            "global",
            false,
            reference(json!({"kind": "GlobalTemplate"})),
            "InvalidReference",
            "not namespaced",
        ),
        (
            "mistyped",
            false,
            json!({"spec": {"failureDomains": "a"}}),
            "Unreadable",
            "spec.failureDomains",
        ),
        (
            "deep-group",
            false,
            json!({"spec": {"extra": nested}}),
            "Unreadable",
            "cannot be decoded",
        ),
        (
            "deep",
            true,
            json!({"spec": {"extra": nested}}),
            "Unreadable",
            "cannot be decoded",
        ),
        (
            "garbled",
            true,
            json!({"status": {"capacity": {"cpu": "lots"}}}),
            "Unreadable",
            "status.capacity.cpu",
        ),
    ];
    let groups: Vec<_> = cases
        .iter()
        .map(|(name, ..)| plane.add(&aws(name, "m5.large")))
        .collect();
    let healthy = plane.add(&aws("healthy", "m5.large"));
    let mut controller = plane.run();
    for ((name, is_template, patch, ..), group) in cases.iter().zip(&groups) {
        plane.await_verdict(group, "Ready", "True/Ready");
        let subresource = if patch["status"].is_null() {
            ""
        } else {
            "/status"
        };
        plane.patch(
            &if *is_template {
                aws(name, "m5.large")
            } else {
                group.clone()
            },
            subresource,
            patch.clone(),
        );
    }

    // First as the watches deliver them, then as the lists do.
    for (instance_type, cpu) in [("m5.xlarge", "4"), ("m5.2xlarge", "8")] {
        retype(&plane, "healthy", instance_type);
        plane.await_annotations(&healthy, "cpu", cpu);
        controller.wait_until_idle();
        for ((name, _, _, reason, cause), group) in cases.iter().zip(&groups) {
            let message = plane.await_verdict(group, "Ready", &format!("False/{reason}"));
            assert!(message.contains(cause), "{name}: {message}");
            assert!(
                plane
                    .raw("GET", &plane.path_of(group), None)
                    .unwrap()
                    .contains(&format!("\"{}\":\"2\"", key("cpu"))),
                "{name}"
            );
        }
        controller.stop();
        controller = plane.run();
    }
    assert!(plane.requests().iter().all(|request| {
        !["secrets", "leases", "globaltemplates", "machines"].contains(&request.resource.as_str())
    }));
}

#[test]
fn profiles_and_catalogs_take_effect_as_they_are_created_edited_broken_and_deleted() {
    let plane = Plane::with_policy(CAPACITY);
    let bootstrap = object(
        "bootstrap.cluster.x-k8s.io/v1beta2",
        "KubeadmConfigTemplate",
        "b",
        yaml("template: {spec: {files: [{content: hunter2}]}}"),
    );
    plane.apply(&bootstrap);
    let group = plane.add_with(
        &aws("a", "m5.large"),
        json!({"spec": {"template": {"spec": {"bootstrap": {"configRef": reference(&bootstrap)}}}}}),
    );
    let controller = plane.run();
    plane.await_annotations(&group, "cpu", "2");

    let catalog = |cpu: u8| {
        config(
            "InstanceCatalog",
            "own",
            &format!(
                "{{kinds: [AWSMachineTemplate], instanceTypes: {{m5.large: {{capacity: {{cpu: {cpu}, memory: 1Gi}}}}}}}}"
            ),
        )
    };
    let profile = |cpu: &str| {
        config(
            "ProviderProfile",
            "own",
            &format!(
                "{{apiGroup: {INFRASTRUCTURE}, kind: AWSMachineTemplate, node: {{cpu: '{cpu}', memory: '1024'}}}}"
            ),
        )
    };
    for (object, cpu) in [
        (catalog(3), "3"),
        (catalog(4), "4"),
        (profile("5"), "5"),
        (profile("2 * 3"), "6"),
    ] {
        plane.apply(&object);
        plane.await_annotations(&group, "cpu", cpu);
        eventually_eq("True/Accepted", || verdict(&plane.get(&object), "Ready"));
    }

    plane.apply(&profile("sepc.cpu"));
    assert!(
        plane
            .await_verdict(&group, "CapacityKnown", "False/ProfileFailed")
            .contains("unknown variable sepc")
    );
    eventually_eq("False/Invalid", || {
        verdict(&plane.get(&profile("")), "Ready")
    });
    assert_eq!(
        (
            plane.annotations(&group, "cpu"),
            &plane.get(&profile(""))["status"]["observedGeneration"]
        ),
        ("6".into(), &json!(3))
    );
    for (object, cpu) in [(profile(""), "4"), (catalog(0), "2")] {
        plane.delete(&object);
        plane.await_annotations(&group, "cpu", cpu);
    }
    assert!(!format!("{}{}", controller.process().log(), plane.sizing(&group)).contains("hunter2"));
}

#[test]
fn objects_too_large_for_one_page_are_still_listed() {
    let plane = Plane::with_policy(CAPACITY);
    let padded = |n| {
        with(
            aws(&format!("g{n}"), "m5.large"),
            json!({"spec": {"padding": "x".repeat(1 << 20)}}),
        )
    };
    plane.apply_all(&(0..20).map(padded).collect::<Vec<_>>());
    let group = plane.add(&aws("last", "m5.large"));
    let _controller = plane.run();
    plane.await_annotations(&group, "cpu", "2");
    assert!(
        plane
            .requests()
            .iter()
            .any(|request| request.uri.ends_with("limit=8"))
    );
}

#[test]
fn what_an_earlier_release_wrote_is_corrected_in_one_write() {
    let plane = Plane::with_policy("{}");
    plane.install([crd(standins::BOOTSTRAP, "EKSConfigTemplate", &["v1beta2"])]);
    let flags = json!({"kubeletExtraArgs": {"register-with-taints": "node.cilium.io/agent-not-ready=true:NoExecute"}});
    let eks = object(
        &format!("{}/v1beta2", standins::BOOTSTRAP),
        "EKSConfigTemplate",
        "a",
        json!({"template": {"spec": flags}}),
    );
    let mut written = annotating(
        "{cpu: '2', memory: 3996Mi, maxPods: '110', taints: 'node.cilium.io/agent-not-ready=true:NoExecute'}",
    );
    written["metadata"]["annotations"][RECORD] =
        json!({"version": 1, "annotations": written["metadata"]["annotations"]})
            .to_string()
            .into();
    plane.apply(&eks);
    let link =
        json!({"spec": {"template": {"spec": {"bootstrap": {"configRef": reference(&eks)}}}}});
    let group = plane.add_with(&aws("a", "t3.medium"), link);
    let as_nodecast = with(with(group.clone(), json!({"spec": null})), written);
    plane
        .request(
            "APPLY",
            &format!("{}?fieldManager=nodecast", plane.path_of(&group)),
            Some(&as_nodecast),
        )
        .unwrap();

    let controller = plane.run();
    plane.await_annotations(
        &group,
        "cpu memory maxPods taints ephemeral-disk",
        "1930m 3326Mi 17 - 4Gi",
    );
    plane.catch_up(&controller);
    assert_eq!(
        plane
            .writes_to("a")
            .iter()
            .filter(|resource| *resource == "machinedeployments")
            .count(),
        1
    );
}

#[test]
fn a_log_line_about_a_group_names_it() {
    let plane = Plane::with_policy(CAPACITY);
    for (format, name) in [("text", "a"), ("json", "b")] {
        let group = plane.add(&aws(name, "m5.large"));
        let key = format!(
            "MachineDeployment {}/{name}",
            text(&group, "/metadata/namespace")
        );
        let span = match format {
            "text" => format!("reconcile{{group={key}}}"),
            _ => format!(r#""span":{{"group":"{key}""#),
        };
        let controller = plane.run_as("nodecast", &format!("--log-format {format}"));
        eventually_eq(true, || {
            let log = controller.process().log();
            log.lines()
                .any(|line| line.contains("wrote annotations") && line.contains(&span))
        });
        controller.stop();
    }
}
