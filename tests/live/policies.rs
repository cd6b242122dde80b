//! Modes, scope, pausing, bounds and Events.

use crate::prelude::*;
use crate::waits::{CAPACITY, retype};

#[test]
fn nothing_is_written_unless_a_policy_in_reach_says_so_and_the_cluster_runs() {
    let plane = Plane::start();
    plane.install(standins::management_cluster());
    plane.apply(&namespace("team"));
    let cluster = object(
        &format!("{CORE}/v1beta2"),
        "Cluster",
        "team/demo",
        json!({"paused": true}),
    );
    plane.apply(&cluster);
    let (outside, inside) = (
        plane.add(&aws("outside", "m5.large")),
        plane.add(&aws("team/inside", "m5.large")),
    );
    let _controller = plane.run();
    plane.await_verdict(&inside, "Applied", "False/NoPolicy");

    let reaching = policy(
        "team/reaching",
        "{selector: {namespaces: [default]}, bounds: {min: 0, max: 99}}",
    );
    let (own, freeze) = (
        policy("team/own", "{priority: 1000, mode: Apply}"),
        policy(
            "freeze",
            "{priority: -1, mode: Observe, selector: {namespaces: [team]}}",
        ),
    );
    plane.apply_all([&freeze, &reaching, &own]);
    eventually_eq(
        json!(["SizingPolicy/own", "ClusterSizingPolicy/freeze"]),
        || plane.sizing(&inside)["status"]["policies"].clone(),
    );
    plane.await_verdict(&inside, "Applied", "False/ObserveOnly");
    assert_eq!(
        plane.sizing(&inside)["status"]["settings"]["mode"],
        json!({"value": "Observe", "policy": "ClusterSizingPolicy/freeze"})
    );
    eventually_eq("True/NoGroupsSelected", || {
        verdict(&plane.get(&reaching), "Ready")
    });
    eventually_eq("own Apply 1 1 True Accepted", || {
        plane
            .kubectl("get sizingpolicy own -n team --no-headers")
            .split_whitespace()
            .take(6)
            .collect::<Vec<_>>()
            .join(" ")
    });

    plane.delete(&freeze);
    plane.await_verdict(&inside, "Applied", "False/Paused");
    assert!(
        plane
            .writes()
            .iter()
            .all(|write| !write.resource.starts_with("machinedeployments"))
    );
    plane.patch(&cluster, "", json!({"spec": {"paused": false}}));
    plane.await_annotations(&inside, "cpu max", "2 -");

    plane.delete(&own);
    plane.await_verdict(&inside, "Applied", "False/NoPolicy");
    assert_eq!(
        (
            plane.annotations(&inside, "cpu"),
            plane.annotations(&outside, "cpu max")
        ),
        ("2".into(), "- -".into())
    );
}

#[test]
fn only_enforce_moves_replicas_and_only_once_for_a_pair_of_bounds() {
    let plane = Plane::with_policy("bounds: {min: 3, max: 9}");
    let replicas = |count: u8| json!({"spec": {"replicas": count}});
    let low = plane.add_with(&aws("low", "m5.large"), replicas(1));
    let high = plane.add_with(&aws("high", "m5.large"), replicas(12));
    let managed = plane.add_with(
        &aws("managed", "m5.large"),
        annotating("cluster.x-k8s.io/replicas-managed-by: external"),
    );
    let counts = || {
        [&low, &high, &managed].map(|group| plane.get(group)["spec"]["replicas"].as_i64().unwrap())
    };
    let scalings = |name| {
        plane
            .writes_to(name)
            .iter()
            .filter(|resource| *resource == "machinedeployments/scale")
            .count()
    };
    let controller = plane.run();
    [&low, &high]
        .into_iter()
        .for_each(|group| drop(plane.await_finding(group, "ReplicasOutOfBounds")));
    plane.await_finding(&managed, "ReplicasPinned");
    assert_eq!(plane.annotations(&managed, "min max"), "- -");
    assert_eq!(counts(), [1, 12, 0]);

    plane.apply(&policy(
        "enforce",
        "{bounds: {enforce: Min}, selector: {names: [low, high, managed]}}",
    ));
    eventually_eq([3, 12, 0], counts);
    assert!(plane.annotations(&low, RECORD).contains("enforced"));
    controller.stop();
    plane.patch(&low, "/scale", replicas(2));
    let controller = plane.run();
    plane.catch_up(&controller);
    assert_eq!(
        (counts(), ["low", "high", "managed"].map(scalings)),
        ([2, 12, 0], [1, 0, 0])
    );

    plane.apply(&policy(
        "enforce",
        "{priority: 1, bounds: {min: 4, enforce: Both}, selector: {names: [low, high, managed]}}",
    ));
    eventually_eq([4, 9, 0], counts);
}

#[test]
fn events_tell_of_a_changed_value_a_new_problem_and_a_recovery() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add_with(&aws("a", "m5.large"), json!({"spec": {"replicas": 2}}));
    let _controller = plane.run();
    plane.await_verdict(&group, "Ready", "True/Ready");
    plane.patch(&group, "/scale", json!({"spec": {"replicas": 0}}));
    plane.delete(&aws("a", "any"));
    plane.await_verdict(&group, "Ready", "False/TemplateNotFound");
    retype(&plane, "a", "m5.xlarge");

    assert!(
        plane
            .await_finding(&group, "CachedNodeShape")
            .contains("--node-info-cache-expire-time")
    );
    eventually_eq(
        ["TemplateNotFound", "AnnotationsChanged", "Recovered"],
        || {
            plane
                .events("a")
                .iter()
                .map(|event| event.split(':').next().unwrap().to_owned())
                .collect::<Vec<_>>()
        },
    );
    assert!(
        ["cpu: 2 -> 4", "--node-info-cache-expire-time"]
            .iter()
            .all(|part| plane.events("a")[1].contains(part))
    );
}

#[test]
fn a_list_that_a_template_left_empty_or_blank_selects_nothing() {
    let plane = Plane::with_policy("{}");
    plane.apply(&object(
        &format!("{CORE}/v1beta2"),
        "Cluster",
        "demo",
        json!({}),
    ));
    let group = plane.add(&aws("a", "m5.large"));
    let lists = [
        "names",
        "namespaces",
        "clusterNames",
        "infrastructureKinds",
        "matchExpressions",
    ];
    let mut selectors = Vec::from(lists.map(|list| format!("{{{list}: LIST}}")));
    selectors.push("{clusterSelector: {matchExpressions: LIST}}".into());
    let mut policies = Vec::new();
    for selector in &selectors {
        for (list, code) in [("[]", 0), ("null", 2)] {
            let spec = format!(
                "{{bounds: {{max: 5}}, selector: {}}}",
                selector.replace("LIST", list)
            );
            let manifest = policy(&format!("p{}", policies.len()), &spec);
            let planned = crate::binary::nodecast("plan -f -", manifest.to_string());
            assert_eq!(
                (planned.code, planned.err.contains("the list is blank")),
                (code, code == 2),
                "{planned:?}"
            );
            plane.apply(&manifest);
            crate::binary::nodecast("plan -f -", plane.get(&manifest).to_string()).ok();
            policies.push(manifest);
        }
    }
    let _controller = plane.run();
    for policy in &policies {
        eventually_eq("True/NoGroupsSelected", || {
            verdict(&plane.get(policy), "Ready")
        });
    }
    plane.await_annotations(&group, "cpu max", "2 -");
}
