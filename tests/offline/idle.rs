//! `idle`, beyond the recorded nodes.

use serde_json::{Value, json};

use crate::binary::on_dump;
use crate::support::api::{items, text};
use crate::support::objects::{annotating, autoscaler, object, with};
use crate::support::standins::CORE;
use crate::support::stories::*;

/// md/work has the one node `a`. Checks the exit status of `--check`, and the words for people.
#[track_caller]
fn expect(code: i32, words: &str, machine: Value, fleet: &[Value], workload: &[Value]) {
    let ran = on_dump(
        "idle --check",
        &[&work(1)[..], &[machine], fleet].concat(),
        workload,
    );
    assert!(
        ran.code == code && ran.out.contains(words),
        "{words} is not in {}{}",
        ran.out,
        ran.err
    );
}

#[test]
fn every_reason_is_given_at_once_with_the_fewest_changes() {
    let odd = "{metadata: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}}, spec: {volumes: [{name: v, emptyDir: {}}]}}";
    let workload = [node("a"), node("spare"), but(running("p", "1", "a"), odd)];
    let report = on_dump(
        "idle -o json",
        &[&work(1)[..], &[joined_machine("a")]].concat(),
        &workload,
    )
    .json();
    let codes: Vec<_> = items(&report, "/nodes/0/reasons")
        .iter()
        .map(|reason| text(reason, "/code"))
        .collect();
    assert_eq!(
        codes,
        [
            "NotReplicated",
            "NotSafeToEvictAnnotation",
            "LocalStorageRequested"
        ]
    );
    let changes = items(&report, "/groups/0/fewestChanges/changes");
    assert_eq!(
        (
            changes.len(),
            &changes[0]["losesData"],
            &report["nodes"][1]["group"]
        ),
        (1, &json!(true), &Value::Null)
    );
}

#[test]
fn the_check_fails_only_on_an_underused_node_that_stays_above_min() {
    let machine = || joined_machine("a");
    expect(0, "would go from 1 to 0", machine(), &[], &[node("a")]);
    expect(
        1,
        "NotReplicated",
        machine(),
        &[],
        &[node("a"), running("p", "1", "a")],
    );
    expect(
        0,
        "stays at 1, above its min of 0",
        machine(),
        &[],
        &[node("a"), running("p", "3", "a")],
    );
    let [group, _] = work(1);
    expect(
        0,
        "Its min of 1 keeps 1 idle node.",
        machine(),
        &[with(group, annotating("min: '1'"))],
        &[node("a")],
    );
    expect(
        1,
        "AutoscalerNotRunning",
        machine(),
        &[],
        &[node("a"), status(9, "{}", "{}")],
    );
}

#[test]
fn releases_differ() {
    let half = "metadata: {annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: 'true'}}";
    let half = [node("a"), but(running("p", "2", "a"), half)];
    let system = [
        node("a"),
        node("b"),
        but(
            running("kube-system/p", "1", "a"),
            "metadata: {creationTimestamp: '2020-01-01T00:00:00Z', ownerReferences: [{apiVersion: a, kind: Job, name: j, uid: u, controller: true}]}",
        ),
        object("batch/v1", "Job", "kube-system/j", json!({})),
    ];
    for (release, workload, words) in [
        ("v1.34.2", &half[..], "NotUnderutilized"),
        ("v1.34.3", &half, "from 1 to 0"),
        ("v1.32.7", &system, "UnmovableKubeSystemPod"),
        ("v1.33.1", &system, "from 1 to 0"),
        ("v1.33.0", &half[..1], "never removes a group's last node"),
    ] {
        let ran = on_dump(
            "idle",
            &[
                &work(1)[..],
                &[joined_machine("a"), autoscaler(release, &[])],
            ]
            .concat(),
            workload,
        );
        assert!(ran.out.contains(words), "{release}: {ran:?}");
    }
}

#[test]
fn cluster_api_can_hold_what_the_autoscaler_lets_go() {
    let paused = object(
        &format!("{CORE}/v1beta2"),
        "Cluster",
        "demo",
        json!({"paused": true}),
    );
    expect(
        1,
        "Cluster demo is paused, so no Machine is deleted.\n  It stays at 1,",
        joined_machine("a"),
        &[paused],
        &[node("a")],
    );
    let hooked = but(
        joined_machine("a"),
        "metadata: {annotations: {pre-drain.delete.hook.machine.cluster.x-k8s.io/backup: x}}",
    );
    expect(0, "DeletionHook", hooked, &[], &[node("a")]);
    let deleting = |minutes| {
        let conditions = json!([{"type": "Deleting", "status": "True", "message": "Drain not completed yet:\n* Pod db: budget"}]);
        with(
            joined_machine("a"),
            json!({"metadata": {"deletionTimestamp": ago(minutes)}, "status": {"conditions": conditions}}),
        )
    };
    let workload = [node("a"), running("db", "3", "a")];
    expect(0, "a goes now", deleting(2), &[], &workload);
    expect(
        1,
        r#"deleting for 30 minutes: Deleting says "Drain not completed yet: Pod db: budget""#,
        deleting(30),
        &[],
        &workload,
    );
}

#[test]
fn the_autoscalers_own_marks_beat_the_model() {
    let marked = |minutes| {
        let taint = json!({"key": "DeletionCandidateOfClusterAutoscaler", "value": ago(minutes).as_second().to_string(), "effect": "PreferNoSchedule"});
        with(node("a"), json!({"spec": {"taints": [taint]}}))
    };
    let (one, none) = (
        status(0, "{}", "scaleDown: {candidates: 1}"),
        status(0, "{}", "{}"),
    );
    expect(
        0,
        "as a candidate for 3 minutes",
        joined_machine("a"),
        &[],
        &[marked(3), one.clone(), running("p", "1", "a")],
    );
    expect(
        1,
        "NotReplicated",
        joined_machine("a"),
        &[],
        &[marked(3), none.clone(), running("p", "1", "a")],
    );
    expect(
        1,
        "cannot tell",
        joined_machine("a"),
        &[],
        &[marked(90), one],
    );
    expect(
        0,
        "has no candidate in this group",
        joined_machine("a"),
        &[],
        &[node("a"), none],
    );
}

#[test]
fn daemon_sets_that_would_keep_every_node_are_foreseen() {
    let daemon = |cpu: &str| {
        let spec = json!({"containers": [{"name": "c", "resources": {"limits": {"cpu": cpu}}}]});
        object(
            "apps/v1",
            "DaemonSet",
            "agent",
            json!({"selector": {}, "template": {"spec": spec}}),
        )
    };
    for (cpu, flags, is_told) in [
        ("2100m", &[][..], true),
        ("2", &[], false),
        ("2100m", &["--ignore-daemonsets-utilization"], false),
    ] {
        let out = on_dump(
            "idle",
            &[&work(0)[..], &[autoscaler("v1.36.1", flags)]].concat(),
            &[node("control"), daemon(cpu)],
        )
        .out;
        assert_eq!(
            out.contains("DaemonSets alone would keep every node of it: they (agent) request 52.5% of its cpu"),
            is_told,
            "{out}"
        );
    }
}

#[test]
fn a_stalled_rollout_is_named_and_threatens_busy_nodes_above_the_min() {
    let rolling = but(
        work(1)[0].clone(),
        "status: {conditions: [{type: RollingOut, status: 'True'}]}",
    );
    let held = with(rolling.clone(), annotating("min: '1'"));
    let workload = [node("a"), running("p", "3", "a")];
    for (group, minutes, code, words) in [
        (&rolling, 13, 1, "md/work can fall from 1 to its min of 0"),
        (
            &rolling,
            13,
            1,
            "Machine next of its rollout has no Node after 13 minutes",
        ),
        (&rolling, 2, 0, "Once it is 15 minutes old"),
        (&held, 13, 0, "The min of 1 keeps the other Machines"),
        (&work(1)[0], 13, 0, "stays at 1"),
    ] {
        expect(
            code,
            words,
            joined_machine("a"),
            &[group.clone(), machine("next", minutes)],
            &workload,
        );
    }
}

#[test]
fn a_recent_failure_to_remove_keeps_the_node_and_an_old_one_is_only_quoted() {
    let fleet = [&work(1)[..], &[joined_machine("a")]].concat();
    for (minutes, told_at) in [(5, "/reasons/0/message"), (60, "/evidence/0")] {
        let failure = but(
            event("a", "ScaleDownFailed", "scale is forbidden", minutes),
            "involvedObject: {kind: Node, namespace: null}",
        );
        let ran = on_dump("idle --check -o json", &fleet, &[node("a"), failure]);
        let report = ran.json();
        let node = &report["nodes"][0];
        let is_recent = minutes == 5;
        assert_eq!(node["removable"], !is_recent, "{node}");
        assert_eq!(ran.code, i32::from(is_recent));
        assert!(text(node, told_at).contains("scale is forbidden"), "{node}");
    }
}

#[test]
fn a_group_whose_sets_are_not_discovered_keeps_its_node() {
    let by_label = autoscaler(
        "v1.36.1",
        &["--node-group-auto-discovery=clusterapi:tier=a"],
    );
    let [group, _] = work(1);
    let group = but(group, "metadata: {labels: {tier: a}}");
    let mended = but(
        group.clone(),
        "spec: {template: {metadata: {labels: {tier: a}}}}",
    );
    for (group, code, words) in [
        (
            group,
            1,
            "DiscoveryLabelMissing: md/work is discovered by tier=a",
        ),
        (mended, 0, "would go from 1 to 0"),
    ] {
        let fleet = [group, by_label.clone()];
        expect(code, words, joined_machine("a"), &fleet, &[node("a")]);
    }
}
