//! Which nodes `idle` says would go, on small clusters that are each about one rule.

use serde_json::{Value, json};

use crate::binary::on_dump;
use crate::support::objects::{annotating, object, with};
use crate::support::process::Ran;
use crate::support::stories::*;

/// md/work has this min and a Machine for each of these nodes. ReplicaSet `app` exists.
pub fn idle(flags: &str, min: usize, nodes: &[&str], workload: &[Value]) -> Ran {
    let mut fleet = work(nodes.len() as _).to_vec();
    fleet[0] = with(fleet[0].clone(), annotating(&format!("min: '{min}'")));
    fleet.extend(nodes.iter().map(|name| joined_machine(name)));
    let mut objects: Vec<_> = nodes.iter().map(|name| node(name)).collect();
    objects.retain(|plain| {
        workload
            .iter()
            .all(|it| it["metadata"]["name"] != plain["metadata"]["name"])
    });
    objects.push(object("apps/v1", "ReplicaSet", "app", json!({})));
    objects.extend_from_slice(workload);
    on_dump(&format!("idle {flags}"), &fleet, &objects)
}

pub fn owned(pod: Value, api_version: &str, kind: &str, name: &str) -> Value {
    let owner = json!({"apiVersion": api_version, "kind": kind, "name": name, "uid": "u", "controller": true});
    with(pod, json!({"metadata": {"ownerReferences": [owner]}}))
}

/// A pod of ReplicaSet `app`.
pub fn replica(name: &str, cpu: &str, node: &str) -> Value {
    let pod = but(running(name, cpu, node), "metadata: {labels: {app: app}}");
    owned(pod, "apps/v1", "ReplicaSet", "app")
}

#[track_caller]
pub fn assert_says(ran: &Ran, words: &str) {
    assert!(
        ran.out.contains(words),
        "{words} is not in {}{}",
        ran.out,
        ran.err
    );
}

#[test]
fn a_pod_that_is_being_resized_counts_with_what_the_scheduler_counts() {
    for (wanted, held, reason, words) in [
        ("6", "500m", "Infeasible", "from 1 to 0"),
        ("3", "500m", "Deferred", "75% of its cpu"),
        ("500m", "3", "", "75% of its cpu"),
    ] {
        let status = json!({
            "conditions": [{"type": "PodResizePending", "status": "True", "reason": reason}],
            "containerStatuses": [{"name": "c", "resources": {"requests": {"cpu": held}}}],
        });
        let pod = with(replica("p", wanted, "a"), json!({"status": status}));
        assert_says(&idle("-o wide", 0, &["a"], &[node("spare"), pod]), words);
    }
}

#[test]
fn a_pod_whose_controller_is_of_another_api_group_is_no_orphan() {
    let others = [("apps/v1", "StatefulSet"), ("batch/v1", "Job")]
        .map(|(api_version, kind)| object(api_version, kind, "other", json!({})));
    for (api_version, kind, words) in [
        ("apps.kruise.io/v1beta1", "StatefulSet", "from 1 to 0"),
        ("apps.kruise.io/v1alpha1", "DaemonSet", "from 1 to 0"),
        (
            "batch.volcano.sh/v1alpha1",
            "Job",
            "--skip-nodes-with-custom-controller-pods=false",
        ),
        ("apps/v1", "StatefulSet", "Delete Pod default/p."),
    ] {
        let pod = owned(running("p", "1", "a"), api_version, kind, "db");
        let ran = idle(
            "",
            0,
            &["a"],
            &[&[node("spare"), pod], &others[..]].concat(),
        );
        assert_says(&ran, words);
        assert_eq!(ran.out.contains("Delete Pod"), api_version == "apps/v1");
        assert!(!ran.err.contains(kind), "{ran:?}");
    }
}

#[test]
fn the_node_that_is_emptied_is_no_domain_for_a_spread_that_honours_taints() {
    for (policy, words) in [("Honor", "from 2 to 1"), ("Ignore", "stays at 2")] {
        let spread = format!(
            "spec: {{topologySpreadConstraints: [{{maxSkew: 1, topologyKey: kubernetes.io/hostname,
             whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: {policy}, labelSelector: {{matchLabels: {{app: app}}}}}}]}}"
        );
        let pods =
            [("p", "a"), ("q", "b")].map(|(pod, node)| but(replica(pod, "1", node), &spread));
        assert_says(&idle("", 0, &["a", "b"], &pods), words);
    }
}

fn budget(status: &str) -> Value {
    let spec = json!({"selector": {"matchLabels": {"app": "app"}}});
    but(
        object("policy/v1", "PodDisruptionBudget", "app", spec),
        &format!("status: {status}"),
    )
}

#[test]
fn a_budget_keeps_a_node_only_while_it_allows_no_disruption() {
    for (status, words) in [
        (
            "{disruptionsAllowed: 1, expectedPods: 3, desiredHealthy: 2, currentHealthy: 3}",
            "from 3 to 0",
        ),
        (
            "{disruptionsAllowed: 0, expectedPods: 3, desiredHealthy: 3, currentHealthy: 3}",
            "so that it allows one disruption",
        ),
        (
            "{disruptionsAllowed: 0, expectedPods: 3, desiredHealthy: 2, currentHealthy: 2}",
            "The budget needs no change",
        ),
    ] {
        let mut workload = vec![node("spare"), budget(status)];
        workload.extend(["a", "b", "c"].map(|node| replica(&format!("on-{node}"), "1", node)));
        assert_says(&idle("", 0, &["a", "b", "c"], &workload), words);
    }
}

/// A pod that is left to finish, and its Job.
fn job_on(node: &str) -> [Value; 2] {
    let annotation =
        "metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: on-completion}}";
    let pod = owned(
        but(running("job-1", "100m", node), annotation),
        "batch/v1",
        "Job",
        "job",
    );
    [pod, object("batch/v1", "Job", "job", json!({}))]
}

#[test]
fn a_node_that_waits_for_a_job_is_no_place_and_keeps_its_turn() {
    for (min, nodes, spare, words) in [
        (
            0,
            &["a", "b"][..],
            false,
            ["stays at 2", "finds Node a unneeded"],
        ),
        (
            0,
            &["a", "b"],
            true,
            ["from 2 to 1", "Wait for Pod default/job-1"],
        ),
        (
            1,
            &["a", "b"],
            true,
            ["stays at 2", "Node a is ahead of it"],
        ),
        (
            1,
            &["a", "b", "c"],
            true,
            ["from 3 to 2", "Node a is ahead of it"],
        ),
    ] {
        let mut workload = job_on("a").to_vec();
        workload.push(replica("p", "1", "b"));
        if spare {
            workload.push(node("spare"));
        }
        let ran = idle("", min, nodes, &workload);
        for words in words {
            assert_says(&ran, words);
        }
    }
}

#[test]
fn only_a_node_that_is_not_in_use_gets_advice() {
    let daemon =
        "metadata: {annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: 'true'}}";
    let busy = running("p", "3", "a");
    let report = idle("-o json", 0, &["a"], std::slice::from_ref(&busy)).json();
    assert_eq!(report["nodes"][0]["reasons"][0]["code"], "NotUnderutilized");
    assert_eq!(report["groups"][0]["fewestChanges"], Value::Null);
    assert_says(
        &idle("", 0, &["a"], &[but(busy, daemon)]),
        "scaledownutilizationthreshold=0.75",
    );
}

#[test]
fn nodes_among_which_chance_picks_are_not_certain() {
    let one_each = ["a", "b", "c"].map(|node| replica(&format!("on-{node}"), "1", node));
    let with_spare = [&one_each[..], &[node("spare")]].concat();
    for (min, workload, certain, words) in [
        // The min leaves one, or the pods need one.
        (1, &[][..], [false; 3], "Two of these three would go"),
        (0, &one_each, [false; 3], "Two of these three would go"),
        (2, &with_spare, [false; 3], "One of these three would go"),
        // An empty node always goes before one that has pods.
        (
            1,
            &with_spare[1..],
            [true, false, false],
            "One of these two would go, and chance picks which: b, c.",
        ),
        (1, &with_spare[2..], [true; 3], "from 3 to 1"),
        (0, &with_spare, [true; 3], "from 3 to 0"),
    ] {
        assert_says(&idle("", min, &["a", "b", "c"], workload), words);
        let report = idle("-o json", min, &["a", "b", "c"], workload).json();
        assert_eq!(
            [0, 1, 2].map(|n| report["nodes"][n]["certain"] == true),
            certain,
            "{words}"
        );
    }
}

fn tainted(name: &str, key: &str, minutes: i64) -> Value {
    let taint = json!({"key": key, "value": ago(minutes).as_second().to_string(), "effect": "PreferNoSchedule"});
    with(node(name), json!({"spec": {"taints": [taint]}}))
}

#[test]
fn a_candidate_that_is_long_overdue_stays_unless_it_only_waits_its_turn() {
    let scale_up = event("other", "TriggeredScaleUp", "pod triggered scale-up", 4);
    let going = tainted("b", "ToBeDeletedByClusterAutoscaler", 2);
    for (minutes, beside, code, words) in [
        (180, node("b"), 1, "nodecast cannot tell why"),
        (
            180,
            scale_up,
            1,
            "Run the autoscaler with --scale-down-delay-type-local=true",
        ),
        (180, going, 0, "from 1 to 0"),
        (20, node("b"), 0, "from 1 to 0"),
    ] {
        let candidate = tainted("a", "DeletionCandidateOfClusterAutoscaler", minutes);
        let ran = idle("--check", 0, &["a"], &[candidate, beside]);
        assert_says(&ran, words);
        assert_eq!(ran.code, code, "{words}");
    }
}

#[test]
fn a_remedy_names_the_deployment_once_for_all_its_pods() {
    for (patch, words) in [
        (
            "spec: {volumes: [{name: v, emptyDir: {}}]}",
            "to the pod template of Deployment default/web,",
        ),
        (
            "spec: {nodeSelector: {kubernetes.io/hostname: a}}",
            "Scale Deployment default/web down",
        ),
    ] {
        let mut workload = vec![
            node("spare"),
            object("apps/v1", "ReplicaSet", "web-5d9", json!({})),
        ];
        for name in ["web-5d9-x", "web-5d9-y"] {
            let pod = but(
                running(name, "100m", "a"),
                "metadata: {labels: {pod-template-hash: 5d9}}",
            );
            workload.push(owned(but(pod, patch), "apps/v1", "ReplicaSet", "web-5d9"));
        }
        let ran = idle("", 0, &["a"], &workload);
        assert_eq!(ran.out.matches(words).count(), 1, "{}", ran.out);
    }
}

#[test]
fn what_stands_idle_comes_first_and_is_summed_at_the_end() {
    let gpus = |name| but(node(name), "status: {allocatable: {nvidia.com/gpu: '4'}}");
    let training = |name, count: &str, node| {
        let mut pod = replica(name, "1", node);
        pod["spec"]["containers"][0]["resources"]["requests"]["nvidia.com/gpu"] = count.into();
        pod
    };
    let workload = [
        gpus("a"),
        gpus("b"),
        gpus("c"),
        training("p", "1", "b"),
        training("q", "4", "c"),
    ];
    let ran = idle("--check", 3, &["a", "b", "c"], &workload);
    let amount = "2 idle nodes (7 GPUs, 7 cpu, 30Gi of memory)";
    assert_eq!(
        [
            ran.out.lines().next().unwrap(),
            ran.out.lines().last().unwrap()
        ],
        [
            format!("md/work has {amount}. Its min of 3 keeps 2 idle nodes."),
            format!("In all: {amount}. None of it would go."),
        ]
    );
    assert!(ran.code == 0 && !ran.out.contains("c stays"), "{ran:?}");

    let report = idle("-o json", 2, &["a", "b", "c"], &workload).json();
    assert_eq!(
        report["idle"],
        json!({"gpus": 7, "cpu": "7", "memory": "30Gi", "nodes": 2})
    );
    assert_eq!(
        report["kept"],
        json!({"gpus": 3, "cpu": "3", "memory": "15Gi", "nodes": 1})
    );
    assert_eq!(report["groups"][0]["kept"], report["kept"]);
}

#[test]
fn a_group_without_bounds_counts_towards_what_stands_idle() {
    let [group, template] = work(1);
    let fleet = [
        with(group, annotating("max: '0'")),
        template,
        joined_machine("a"),
    ];
    let ran = on_dump("idle", &fleet, &[node("a"), node("control-plane")]);
    assert_says(&ran, "). md/work has no max above 0.");
    assert_says(&ran, "In all: 1 idle node (4 cpu, 15Gi of memory).");
}

#[test]
fn a_named_group_narrows_the_answer_and_tells_its_cluster() {
    let like_work = |patch| but(work(0)[0].clone(), patch);
    let mut fleet = vec![
        like_work("metadata: {name: other}"),
        like_work("metadata: {name: md-0}"),
        like_work("{kind: MachinePool, metadata: {name: other}}"),
        like_work("{metadata: {name: far}, spec: {clusterName: elsewhere}}"),
        joined_machine("a"),
    ];
    fleet.extend(work(1));
    let workload = [node("a"), running("p", "1", "a")];
    for (arguments, code, words) in [
        ("md/work", 1, "NotReplicated"),
        ("md/other", 0, "No node stands idle."),
        ("work", 1, "NotReplicated"),
        ("md-work", 1, "NotReplicated"),
        ("md-0", 0, "No node stands idle."),
        ("other", 2, "Write one of: md/other, mp/other"),
        ("wrok", 2, "These are near: md/work"),
        ("md/wrok", 2, "These are near: md/work"),
        (
            "md/far --cluster demo",
            2,
            "md/far belongs to Cluster elsewhere",
        ),
    ] {
        let ran = on_dump(&format!("idle --check {arguments}"), &fleet, &workload);
        let said = format!("{}{}", ran.out, ran.err);
        assert!(
            ran.code == code && said.contains(words),
            "{arguments}: {said}"
        );
    }
}

#[test]
fn a_node_that_is_not_in_order_is_shown_even_if_it_is_in_use() {
    let workload = [
        but(node("a"), "spec: {unschedulable: true}"),
        running("p", "3", "a"),
    ];
    assert_says(
        &idle("", 0, &["a", "b"], &workload),
        "Not in order:\n    a   Cordoned",
    );
    let machines = &idle("-o json", 0, &["a", "b"], &workload).json()["groups"][0]["machines"];
    assert_eq!(
        (&machines[0]["state"], &machines[1]),
        (&json!("Cordoned"), &Value::Null)
    );
}

#[test]
fn a_total_is_not_certain_if_a_group_was_not_judged() {
    let mut unjoined = work(1).to_vec();
    unjoined.push(machine("m", 2));
    for flags in ["", "-A"] {
        let ran = on_dump(&format!("idle {flags}"), &unjoined, &[node("other")]);
        assert_says(&ran, "nodecast cannot tell whether any node stands idle.\n");
        assert_says(&idle(flags, 0, &["a"], &[]), "All of it would go.\n");
    }
}
