//! `why` judges the pod's whole wait, and starts from the nodes that a group has.

use serde_json::{Value, json};

use crate::binary::on_dump;
use crate::incidents::{expect, job, saying};
use crate::support::objects::{annotating, autoscaler, object, policy, with};
use crate::support::standins::CORE;
use crate::support::stories::*;

/// md/work, with a patch.
pub fn group(replicas: i64, patch: Value) -> [Value; 2] {
    let [group, template] = work(replicas);
    [with(but(group, "metadata: {uid: u}"), patch), template]
}

pub fn at_max(replicas: i64) -> [Value; 2] {
    group(replicas, annotating(&format!("max: '{replicas}'")))
}

/// The autoscaler has raised md/work to one replica at each of these times, in minutes ago.
pub fn scaled_up(minutes: &[i64]) -> Value {
    let message = "pod triggered scale-up: [{MachineDeployment/default/work 0->1 (max: 5)}]";
    let last = event(
        "job",
        "TriggeredScaleUp",
        message,
        minutes[minutes.len() - 1],
    );
    with(
        last,
        json!({"count": minutes.len(), "firstTimestamp": ago(minutes[0])}),
    )
}

pub fn booting(name: &str, minutes: i64) -> Value {
    with(
        machine(name, minutes),
        json!({"spec": {"providerID": format!("test:///{name}")}}),
    )
}

fn failing(name: &str, minutes: i64) -> Value {
    let condition =
        "{type: InfrastructureReady, status: 'False', reason: LaunchFailed, message: no capacity}";
    but(
        machine(name, minutes),
        &format!("status: {{conditions: [{condition}]}}"),
    )
}

fn changed(condition: &str, minutes: i64) -> Value {
    json!({"status": {"conditions": [{"type": condition, "status": "False", "lastTransitionTime": ago(minutes)}]}})
}

fn warning(reason: &str, message: &str, minutes: i64) -> Value {
    but(
        event("status", reason, message, minutes),
        "{type: Warning, involvedObject: {kind: ConfigMap}}",
    )
}

fn deleting(machine: Value, minutes: i64) -> Value {
    with(
        machine,
        json!({"metadata": {"deletionTimestamp": ago(minutes)}}),
    )
}

#[test]
fn a_first_attempt_has_the_time_that_its_group_is_allowed() {
    let option = json!({"cluster.x-k8s.io/autoscaling-options-maxnodeprovisiontime": "40m"});
    let patient = || group(1, json!({"metadata": {"annotations": option}}));
    let waited = |minutes| [job(minutes), scaled_up(&[minutes])];
    expect(
        "Waiting",
        "is overdue after 40 minutes",
        patient(),
        &[booting("m", 39)],
        &waited(39),
    );
    expect(
        "NodeNeverJoined",
        "cannot tell",
        patient(),
        &[booting("m", 41)],
        &waited(41),
    );
    expect(
        "Waiting",
        "no capacity",
        patient(),
        &[failing("m", 9)],
        &waited(9),
    );
    expect(
        "MachineNotReady",
        "no capacity",
        patient(),
        &[failing("m", 11)],
        &waited(11),
    );

    expect(
        "Waiting",
        "is overdue after 10 minutes",
        work(1),
        &[booting("m", 2)],
        &waited(2),
    );
    let hint = "gives it up at 15 minutes";
    expect(
        "NodeNeverJoined",
        hint,
        work(1),
        &[booting("m", 12)],
        &waited(12),
    );
    let by_flag = [
        booting("m", 20),
        autoscaler("v1.36.1", &["--max-node-provision-time=30m"]),
    ];
    expect("Waiting", "30 minutes", work(1), &by_flag, &waited(20));
    let given_up = but(machine("m", 1), "status: {failureMessage: no such image}");
    expect(
        "MachineNotReady",
        "has failed",
        patient(),
        &[given_up],
        &waited(1),
    );
}

#[test]
fn a_young_machine_does_not_start_the_wait_again() {
    let young = [booting("m", 2)];
    expect(
        "NodeNeverJoined",
        "is trying again",
        work(1),
        &young,
        &[job(19), scaled_up(&[19, 2])],
    );
    expect(
        "NodeNeverJoined",
        "is allowed 15 minutes",
        work(1),
        &young,
        &[job(19), scaled_up(&[19])],
    );
    let beside_overdue = [booting("m", 2), failing("first", 12)];
    expect(
        "MachineNotReady",
        "Machine first",
        work(2),
        &beside_overdue,
        &[job(12), scaled_up(&[12])],
    );

    // Without Events, the group's own conditions date the wait.
    let short = || group(1, changed("Available", 30));
    expect(
        "NodeNeverJoined",
        "no node in 20 minutes",
        short(),
        &young,
        &[job(20)],
    );
    expect("Waiting", "", short(), &young, &[job(3)]);
}

#[test]
fn a_wait_that_was_for_something_else_is_not_held_against_a_machine() {
    // The group was at its max until two minutes ago.
    expect(
        "Waiting",
        "",
        work(1),
        &[booting("m", 2)],
        &[job(600), scaled_up(&[2])],
    );

    // The first node came, and another pod took it.
    let came = with(
        node("a"),
        json!({"metadata": {"creationTimestamp": ago(15)}}),
    );
    let workload = [
        job(19),
        scaled_up(&[19, 2]),
        came,
        running("other", "3", "a"),
    ];
    expect(
        "Waiting",
        "",
        work(2),
        &[joined_machine("a"), booting("m", 2)],
        &workload,
    );
}

#[test]
fn an_error_that_an_earlier_attempt_had_is_no_wait_even_for_a_new_pod() {
    let timed_out = warning(
        "ScaleUpTimedOut",
        "Nodes added to group MachineDeployment/default/work failed to register",
        8,
    );
    expect(
        "MachineNotReady",
        "failed to register",
        work(1),
        &[failing("m", 1)],
        &[job(1), timed_out.clone()],
    );
    expect(
        "MachineNotReady",
        "attempt before it",
        work(2),
        &[failing("m", 1), failing("old", 20)],
        &[job(1)],
    );
    expect(
        "Waiting",
        "",
        work(1),
        &[machine("m", 1)],
        &[job(1), timed_out],
    );
}

#[test]
fn a_stall_counts_as_an_earlier_attempt_only_if_it_was_one_before_the_machine_was_made() {
    let short_for = |minutes| group(1, changed("Available", minutes));
    expect(
        "MachineNotReady",
        "attempt before it",
        short_for(30),
        &[failing("m", 2)],
        &[job(1)],
    );
    expect(
        "Waiting",
        "no capacity",
        short_for(10),
        &[failing("m", 9)],
        &[job(1)],
    );
}

#[test]
fn a_health_check_that_replaces_machines_is_named_at_either_version() {
    for (version, timeout, field) in [
        (
            "v1beta2",
            "checks: {nodeStartupTimeoutSeconds: 180}",
            "spec.checks.nodeStartupTimeoutSeconds",
        ),
        (
            "v1beta1",
            "nodeStartupTimeout: 3m0s",
            "spec.nodeStartupTimeout,",
        ),
    ] {
        let check = |selected: &str| {
            let selector = json!({"matchLabels": {"cluster.x-k8s.io/deployment-name": selected}});
            let spec = but(
                json!({"clusterName": "demo", "selector": selector}),
                timeout,
            );
            object(
                &format!("{CORE}/{version}"),
                "MachineHealthCheck",
                "quick",
                spec,
            )
        };
        let workload = [job(8), scaled_up(&[8])];
        expect(
            "MachinesRemediated",
            field,
            work(1),
            &[booting("m", 1), check("work")],
            &workload,
        );
        expect(
            "Waiting",
            "",
            work(1),
            &[booting("m", 1), check("other")],
            &workload,
        );

        // It is caught between one Machine and the next.
        let remediating = group(1, changed("Remediating", 0));
        let fleet = [deleting(booting("m", 3), 0), check("work")];
        expect(
            "MachinesRemediated",
            "MachineHealthCheck quick",
            remediating,
            &fleet,
            &[job(3), scaled_up(&[3])],
        );
    }
}

#[test]
fn replicas_that_are_put_back_are_blamed_only_on_who_wrote_them() {
    let written_by = |manager: &str, minutes| {
        let entry = json!({"manager": manager, "operation": "Apply", "time": ago(minutes), "fieldsV1": {"f:spec": {"f:replicas": {}}}});
        group(0, json!({"metadata": {"managedFields": [entry]}}))
    };
    let fleet = [but(joined_machine("control"), "metadata: {labels: null}")];
    let asked = |minutes| [job(minutes), scaled_up(&[minutes])];
    expect(
        "ReplicasReset",
        "argocd-controller puts back",
        written_by("argocd-controller", 1),
        &fleet,
        &asked(2),
    );
    expect(
        "WouldWake",
        "",
        written_by("argocd-controller", 3),
        &fleet,
        &asked(2),
    );
    expect(
        "AutoscalerDisagrees",
        "cannot tell",
        written_by("cluster-autoscaler", 1),
        &fleet,
        &asked(17),
    );
    expect(
        "ReplicasReset",
        "--show-managed-fields",
        group(0, json!({})),
        &fleet,
        &asked(7),
    );

    let flapping = [job(6), scaled_up(&[6, 4, 2, 0])];
    expect(
        "ReplicasReset",
        "at least 4 times",
        work(1),
        &[machine("m", 0)],
        &flapping,
    );
}

#[test]
fn a_pause_is_the_cause_at_once() {
    let cluster = object(
        &format!("{CORE}/v1beta2"),
        "Cluster",
        "demo",
        json!({"paused": true}),
    );
    let fleet = [cluster.clone()];
    expect("Paused", "spec.paused", work(0), &fleet, &[job(1)]);
    expect(
        "Paused",
        "spec.paused",
        work(1),
        &[cluster.clone(), machine("m", 1)],
        &[job(1)],
    );
    expect(
        "Waiting",
        "",
        work(1),
        &[cluster, booting("m", 1)],
        &[job(1)],
    );
    expect(
        "NoGroupFits",
        "needs 9 of cpu",
        work(0),
        &fleet,
        &[pending("job", "9", 1)],
    );
}

#[test]
fn a_node_that_would_take_the_pod_comes_before_the_max() {
    let removed = |minutes: i64| {
        let value = ago(minutes).as_second();
        format!(
            "spec: {{taints: [{{key: ToBeDeletedByClusterAutoscaler, value: '{value}', effect: NoSchedule}}]}}"
        )
    };
    let fleet = ["a", "b"].map(joined_machine);
    let with_b = |pod: Value, b: Value| [pod, node("a"), running("busy", "3", "a"), b];
    for (patch, outcome, words) in [
        (
            "spec: {unschedulable: true}",
            "NodeCordoned",
            "kubectl uncordon b ",
        ),
        (
            "spec: {taints: [{key: repair, effect: NoSchedule}]}",
            "NodeCordoned",
            "kubectl taint node b repair- ",
        ),
        (
            "status: {conditions: [{type: Ready, status: 'False', message: PLEG}]}",
            "NodeNotReady",
            "PLEG",
        ),
        (
            "spec: {taints: [{key: node.kubernetes.io/memory-pressure, effect: NoSchedule}]}",
            "NodeNotReady",
            "memory-pressure",
        ),
        (&removed(60), "DeletionStuck", "restart the autoscaler"),
    ] {
        let b = but(node("b"), patch);
        expect(
            outcome,
            words,
            at_max(2),
            &fleet,
            &with_b(job(1), b.clone()),
        );
        expect(
            "WouldWake",
            "Not in order in md/work",
            work(2),
            &fleet,
            &with_b(job(1), b.clone()),
        );
        expect(
            "NoGroupFits",
            "needs 9 of cpu",
            at_max(2),
            &fleet,
            &with_b(pending("job", "9", 1), b),
        );
    }
    expect(
        "Waiting",
        "on its way out",
        at_max(2),
        &fleet,
        &with_b(job(1), but(node("b"), &removed(1))),
    );

    let full = [
        job(1),
        but(node("a"), "spec: {unschedulable: true}"),
        running("busy", "3", "a"),
    ];
    expect(
        "NoGroupFits",
        "raise the max",
        at_max(1),
        &fleet[..1],
        &full,
    );
    expect(
        "NodeNotReady",
        "no longer exists",
        at_max(1),
        &fleet[..1],
        &[job(1)],
    );
}

#[test]
fn a_deletion_that_hangs_keeps_the_next_machine_from_being_made() {
    let draining = |minutes| {
        [deleting(
            saying(joined_machine("a"), "Deleting", "True", "a budget"),
            minutes,
        )]
    };
    let workload = [job(1), but(node("a"), "spec: {unschedulable: true}")];
    expect(
        "Waiting",
        "on its way out",
        at_max(1),
        &draining(2),
        &workload,
    );
    expect(
        "DeletionStuck",
        "a budget",
        at_max(1),
        &draining(30),
        &workload,
    );
    expect("WouldWake", "a budget", work(1), &draining(30), &workload);
    // The next replica would be taken by the Machine that a scale-down has left behind.
    expect(
        "DeletionStuck",
        "a budget",
        work(0),
        &draining(30),
        &workload,
    );
}

#[test]
fn a_backoff_is_explained_by_what_has_outlasted_the_machine() {
    let backoff = |code: &str| {
        let info = format!(
            "scaleUp: {{status: Backoff, backoffInfo: {{errorCode: {code}, errorMessage: failed}}}}"
        );
        [job(1), status(0, "{}", &info)]
    };
    expect(
        "Backoff",
        "cannot tell why",
        work(0),
        &[],
        &backoff("timeout"),
    );
    expect(
        "Backoff",
        "Mend what that names",
        work(0),
        &[],
        &backoff("cloudProviderError"),
    );
    let about = "{type: Warning, involvedObject: {kind: MachineDeployment}}";
    let left = but(
        event("work", "FailedCreate", "over the vCPU limit", 9),
        about,
    );
    expect(
        "Backoff",
        "over the vCPU limit",
        work(0),
        &[left],
        &backoff("timeout"),
    );
}

#[test]
fn the_cause_leads_and_the_background_is_for_a_wide_answer() {
    let fleet = [&at_max(1)[..], &[joined_machine("a")]].concat();
    let workload = [
        job(1),
        but(node("a"), "spec: {unschedulable: true}"),
        status(0, "{}", "{}"),
    ];
    let short = on_dump("why", &fleet, &workload).out;
    let wide = on_dump("why -o wide", &fleet, &workload).out;
    let first = "Pod default/job is stuck (NodeCordoned): It would fit Node a of md/work, but that is cordoned.\n";
    assert!(
        short.starts_with(first) && wide.starts_with(first),
        "{short}"
    );
    for background in ["It wrote its status", "with its default flags"] {
        assert!(
            wide.contains(background) && !short.contains(background),
            "{short}{wide}"
        );
    }
}

#[test]
fn many_pods_get_a_summary_and_those_of_one_stall_one_answer() {
    let mut fleet = work(3).to_vec();
    fleet.extend(["a", "b", "c"].map(|name| failing(name, 12)));
    let mut workload = Vec::from(["a", "b", "c"].map(|name| pending(name, "3", 12)));
    workload.extend(["7", "8", "9"].map(|cpu| pending(&format!("large-{cpu}"), cpu, 1)));
    let told = on_dump("why", &fleet, &workload).out;
    let lines: Vec<_> = told.lines().take(4).collect();
    assert_eq!(
        lines,
        [
            "6 pods: 6 stuck.",
            "  PODS   OUTCOME           GROUP     FIRST",
            "  3      MachineNotReady   md/work   Pod default/a",
            "  3      NoGroupFits       md/work   Pod default/large-7",
        ]
    );
    assert!(
        told.contains("Pod default/a and 2 more like it is stuck"),
        "{told}"
    );
}

#[test]
fn a_fleet_shows_a_machine_that_is_late_although_no_pod_waits() {
    for (machine, state) in [
        (booting("m", 5), "Quiet"),
        (booting("m", 180), "NotInOrder"),
        (deleting(machine("m", 200), 5), "Quiet"),
        (deleting(machine("m", 200), 180), "NotInOrder"),
    ] {
        let mut fleet = work(1).to_vec();
        fleet.push(machine);
        let report = on_dump("why -A -o json", &fleet, &[node("other")]).json();
        assert_eq!(report["groups"][0]["answer"]["state"], state, "{report}");
    }
}

#[test]
fn the_first_line_has_the_error_of_a_first_attempt() {
    let fleet = [&work(1)[..], &[failing("m", 1)]].concat();
    let control = but(node("control"), "metadata: {labels: {pool: control}}");
    let dump = [control, job(1), scaled_up(&[1])];
    let told = on_dump("why", &fleet, &dump).out;
    let first = told.lines().next().unwrap();
    assert!(
        first.contains("is waiting") && first.contains("no capacity"),
        "{told}"
    );
    for dump in [&dump[..], &dump[..1]] {
        let told = on_dump("why -A", &fleet, dump).out;
        assert_eq!(told.matches("no capacity").count(), 1, "{told}");
    }
}

#[test]
fn bounds_that_are_withheld_are_the_cause() {
    let by_day = "{bounds: {min: 1, max: 3}, activeDuring: [{from: '00:00', to: '23:59'}]}";
    let unbounded = group(0, annotating("{min: null, max: null}"));
    let fleet = [&unbounded[..], &[policy("p", by_day)]].concat();
    let control = but(node("control"), "metadata: {labels: {pool: control}}");
    let told = on_dump("why", &fleet, &[control.clone(), job(1)]).out;
    let line = told.lines().find(|line| line.starts_with("Pod")).unwrap();
    assert!(line.contains("bounds are not written"), "{told}");
    let told = on_dump("why -A", &fleet, &[control]).out;
    assert!(
        told.contains("Blocked") && told.contains("bounds are not written"),
        "{told}"
    );
}
