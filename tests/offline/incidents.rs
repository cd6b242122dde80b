//! `why` on staged incidents.

use serde_json::{Value, json};

use crate::binary::{nodecast, on_dump};
use crate::support::api::{items, text};
use crate::support::objects::{annotating, autoscaler, config, object, with};
use crate::support::standins::CORE;
use crate::support::stories::*;
use crate::support::yaml;

/// Checks the verdict or cause of the pod `job`, the exit status, and the words for people.
#[track_caller]
pub fn expect(outcome: &str, words: &str, group: [Value; 2], fleet: &[Value], workload: &[Value]) {
    let fleet = [&group, fleet].concat();
    let workload = [
        &[but(node("control"), "metadata: {labels: {pool: control}}")],
        workload,
    ]
    .concat();
    let (report, told) = (
        on_dump("why job -o json", &fleet, &workload),
        on_dump("why default/job", &fleet, &workload),
    );
    let pod = &report.json()["pods"][0];
    assert_eq!(
        pod["cause"]["code"]
            .as_str()
            .unwrap_or(text(pod, "/verdict")),
        outcome,
        "{}",
        told.out
    );
    assert_eq!(
        (report.code, told.code),
        (i32::from(pod["verdict"] == "Stuck"), report.code)
    );
    assert!(told.out.contains(words), "{words} is not in {}", told.out);
}

pub fn job(minutes: i64) -> Value {
    pending("job", "3", minutes)
}

pub fn saying(object: Value, name: &str, status: &str, message: &str) -> Value {
    with(
        object,
        json!({"status": {"conditions": [{"type": name, "status": status, "message": message, "lastTransitionTime": ago(12)}]}}),
    )
}

#[test]
fn at_the_pod() {
    expect("WouldWake", "would wake md/work", work(0), &[], &[job(1)]);
    expect(
        "PodIgnored",
        "example.com/queue",
        work(0),
        &[],
        &[but(
            job(1),
            "{spec: {schedulingGates: [{name: example.com/queue}]}, status: null}",
        )],
    );
    let unseen = with(
        job(9),
        json!({"metadata": {"creationTimestamp": ago(9)}, "status": null}),
    );
    expect("PodIgnored", "kube-scheduler runs", work(0), &[], &[unseen]);
    expect(
        "PodIgnored",
        "cutoff=5",
        work(0),
        &[autoscaler(
            "v1.36.1",
            &["--expendable-pods-priority-cutoff=5"],
        )],
        &[but(job(1), "spec: {priority: 0}")],
    );
    let machines = [joined_machine("a")];
    expect(
        "Waiting",
        "fits the existing Node a",
        work(1),
        &machines,
        &[job(1), node("a")],
    );
    expect(
        "AutoscalerDisagrees",
        r#"scheduler says "no room""#,
        work(1),
        &machines,
        &[job(9), node("a")],
    );
}

#[test]
fn at_the_autoscaler() {
    let deployment = |status: &str| but(autoscaler("v1.36.1", &[]), &format!("status: {status}"));
    expect(
        "AutoscalerNotRunning",
        "no available replica",
        work(0),
        &[deployment("{replicas: 1}")],
        &[job(1)],
    );
    expect(
        "AutoscalerNotRunning",
        "in the workload cluster",
        work(0),
        &[],
        &[job(1), deployment("{replicas: 1}")],
    );
    expect(
        "WouldWake",
        "",
        work(0),
        &[deployment("{}")],
        &[job(1), status(4, "{}", "{}")],
    );
    expect(
        "AutoscalerNotRunning",
        "6 minutes ago",
        work(0),
        &[],
        &[job(1), status(7, "{}", "{}")],
    );
    expect(
        "WouldWake",
        "",
        work(0),
        &[autoscaler("v1.36.1", &["--write-status-configmap=false"])],
        &[job(1), status(7, "{}", "{}")],
    );

    let broken = |name: &str| {
        saying(
            but(node(name), "metadata: {labels: {pool: other}}"),
            "Ready",
            "Unknown",
            "gone",
        )
    };
    let nodes = [broken("a"), broken("b"), broken("c"), broken("d"), job(1)];
    expect("ClusterUnhealthy", "4 of 5 nodes", work(0), &[], &nodes);
    expect("WouldWake", "", work(0), &[], &nodes[1..]);
    expect(
        "WouldWake",
        "",
        work(0),
        &[],
        &[&nodes[..], &[status(0, "{}", "{}")]].concat(),
    );
    expect(
        "ClusterUnhealthy",
        "",
        work(0),
        &[],
        &[
            job(1),
            status(0, "clusterWide: {health: {status: Unhealthy}}", "{}"),
        ],
    );
}

#[test]
fn missing_rights_block_once_the_status_bears_them_out() {
    let rbac = |kind: &str, rest: &str| {
        but(
            object("rbac.authorization.k8s.io/v1", kind, "ca", Value::Null),
            rest,
        )
    };
    let groups = "['', apps, batch, policy, storage.k8s.io, cluster.x-k8s.io, infrastructure.cluster.x-k8s.io]";
    let role = rbac(
        "ClusterRole",
        &format!("rules: [{{apiGroups: {groups}, resources: ['*'], verbs: ['*']}}]"),
    );
    let binding = rbac(
        "ClusterRoleBinding",
        "{roleRef: {apiGroup: a, kind: ClusterRole, name: ca}, subjects: [{kind: ServiceAccount, name: default, namespace: default}]}",
    );
    let fleet =
        |release, flags: &[&str]| [autoscaler(release, flags), role.clone(), binding.clone()];
    let starting = [job(1), status(3, "autoscalerStatus: Initializing", "{}")];
    expect(
        "AutoscalerLacksRights",
        "resourceslices.resource.k8s.io",
        work(0),
        &fleet("v1.35.0", &[]),
        &starting,
    );
    expect(
        "WouldWake",
        "Check this (AutoscalerLacksRights",
        work(0),
        &fleet("v1.35.0", &[]),
        &[job(1)],
    );
    expect("WouldWake", "", work(0), &fleet("v1.34.1", &[]), &starting);
    expect(
        "WouldWake",
        "",
        work(0),
        &fleet(
            "v1.35.0",
            &["--kubeconfig=/k", "--clusterapi-cloud-config-authoritative"],
        ),
        &starting,
    );
    let preflight = nodecast(
        "preflight --target v1.13 -f -",
        json!([&work(0)[..], &fleet("v1.35.0", &[])].concat()).to_string(),
    );
    assert!(
        preflight.out.contains("AutoscalerLacksRights"),
        "{preflight:?}"
    );
}

#[test]
fn at_the_machine_and_the_node() {
    let refused = |minutes| {
        saying(
            machine("m", minutes),
            "InfrastructureReady",
            "False",
            "no \u{1b}[2J capacity",
        )
    };
    expect(
        "Waiting",
        "for 9 minutes",
        work(1),
        &[refused(9)],
        &[job(9)],
    );
    expect(
        "MachineNotReady",
        r"no \u{1b}[2J capacity",
        work(1),
        &[refused(10)],
        &[job(10)],
    );
    expect(
        "MachineNotReady",
        "Machine m",
        work(1),
        &[refused(600)],
        &[job(1)],
    );
    let busy = [job(1), node("a"), running("busy", "3", "a")];
    expect(
        "WouldWake",
        "",
        work(2),
        &[refused(600), joined_machine("a")],
        &busy,
    );
    expect(
        "NodeNeverJoined",
        "Machine m",
        work(1),
        &[but(machine("m", 11), "spec: {providerID: x}")],
        &[job(11)],
    );

    let unready = with(
        saying(node("a"), "Ready", "False", "no CNI"),
        json!({"metadata": {"creationTimestamp": ago(12)}}),
    );
    expect(
        "NodeNeverJoined",
        "no CNI",
        work(1),
        &[joined_machine("a")],
        &[job(13), unready],
    );

    let set = object(
        &format!("{CORE}/v1beta2"),
        "MachineSet",
        "work-1",
        json!({"clusterName": "demo", "replicas": 1}),
    );
    let set = saying(
        but(
            set,
            "metadata: {labels: {cluster.x-k8s.io/deployment-name: work}}",
        ),
        "ScalingUp",
        "True",
        "is blocked because: skew",
    );
    expect(
        "NoMachine",
        "blocked because: skew",
        work(1),
        &[set],
        &[job(1)],
    );
    // Without the Machines, the group's own conditions tell.
    let [group, template] = work(1);
    expect(
        "MachineNotReady",
        "quota",
        [saying(group, "MachinesReady", "False", "quota"), template],
        &[],
        &[job(12)],
    );
}

#[test]
fn a_real_node_that_differs_is_shown_beside_the_annotations() {
    for (patch, words) in [
        (
            "status: {allocatable: {cpu: '2'}}",
            "they say 4 of cpu, and it has 2",
        ),
        (
            "metadata: {labels: {pool: other}}",
            "they say pool=work, and it has pool=other",
        ),
        (
            "spec: {taints: [{key: k, effect: NoSchedule}]}",
            "it has the taint k:NoSchedule",
        ),
    ] {
        let [group, template] = work(1);
        let at_max = [with(group, annotating("max: '1'")), template];
        expect(
            "NodeDiffers",
            words,
            at_max,
            &[joined_machine("a")],
            &[job(1), but(node("a"), patch)],
        );
    }
}

#[test]
fn limits_backoff_and_the_autoscalers_own_word() {
    for (flag, outcome) in [
        ("--max-nodes-total=1", "ClusterLimit"),
        ("--max-nodes-total=2", "WouldWake"),
        ("--cores-total=0:7", "ClusterLimit"),
        ("--cores-total=0:8", "WouldWake"),
        ("--memory-total=0:29", "ClusterLimit"),
    ] {
        expect(
            outcome,
            if outcome == "ClusterLimit" { flag } else { "" },
            work(0),
            &[autoscaler("v1.36.1", &[flag])],
            &[job(1)],
        );
    }
    let backoff = status(
        0,
        "{}",
        "scaleUp: {status: Backoff, backoffInfo: {errorMessage: timed out}}",
    );
    expect(
        "Backoff",
        "timed out",
        work(0),
        &[],
        &[job(1), backoff.clone()],
    );
    expect(
        "NoGroupFits",
        "needs 9 of cpu",
        work(0),
        &[],
        &[pending("job", "9", 1), backoff],
    );

    let refusal = |minutes| event("job", "NotTriggerScaleUp", "1 Insufficient gpu", minutes);
    expect(
        "AutoscalerDisagrees",
        "Insufficient gpu",
        work(0),
        &[],
        &[job(3), refusal(2)],
    );
    expect(
        "Waiting",
        "asked for a node",
        work(0),
        &[],
        &[
            job(3),
            event("job", "TriggeredScaleUp", "up", 1),
            refusal(2),
        ],
    );
    expect(
        "WouldWake",
        "",
        work(0),
        &[],
        &[
            with(job(1), json!({"metadata": {"creationTimestamp": ago(1)}})),
            refusal(2),
        ],
    );
    expect(
        "AutoscalerDisagrees",
        "check that one runs",
        work(0),
        &[],
        &[job(6)],
    );
    expect(
        "AutoscalerDisagrees",
        "does not list md/work",
        work(0),
        &[],
        &[job(6), status(0, "nodeGroups: []", "{}")],
    );
}

#[test]
fn pods_count_together() {
    let [group, template] = work(2);
    let bounded = |bounds: &str| [with(group.clone(), annotating(bounds)), template.clone()];
    let others = |count: usize| {
        (0..count).map(|n| {
            with(
                pending(&format!("p{n}"), "3", 2),
                json!({"spec": {"priority": 9}}),
            )
        })
    };
    let with_others = |count| others(count).chain([job(1)]).collect::<Vec<_>>();
    expect(
        "NoGroupFits",
        "ends below its min of 5",
        bounded("min: '5'"),
        &[],
        &with_others(1),
    );
    expect("WouldWake", "", bounded("min: '5'"), &[], &with_others(2));
    let coming = [machine("a", 1), machine("b", 1)];
    expect("Waiting", "", bounded("max: '2'"), &coming, &with_others(1));
    expect(
        "NoGroupFits",
        "at its max of 2: raise the max",
        bounded("max: '2'"),
        &coming,
        &with_others(2),
    );
    expect(
        "NoGroupFits",
        "a higher one would not help",
        bounded("max: '2'"),
        &coming,
        &[pending("job", "9", 1)],
    );
}

#[test]
fn a_workloads_replicas_must_all_fit() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {}}]}}";
    for (replicas, patch, code, words) in [
        (15, "{}", 0, "would wake md/work"),
        (3, "{}", 0, "fits the existing Node a"),
        (
            40,
            "{}",
            1,
            "25 of its 40 replicas do not fit, since md/work stops at its max of 5.\n  Raise the max to 14",
        ),
        (6, apart, 1, "1 of its 6 replicas"),
        (5001, "{}", 2, "past the limit of 5000"),
    ] {
        let template = json!({"spec": with(pending("p", "1", 0)["spec"].take(), yaml(patch))});
        std::fs::write(
            &file,
            object(
                "apps/v1",
                "Deployment",
                "d",
                json!({"replicas": replicas, "template": template}),
            )
            .to_string(),
        )
        .unwrap();
        let fleet = [&work(1)[..], &[joined_machine("a")]].concat();
        let daemon = but(
            running("agent", "100m", "a"),
            "metadata: {namespace: other, annotations: {cluster-autoscaler.kubernetes.io/daemonset-pod: 'true'}}",
        );
        let ran = on_dump(
            &format!("why --pod {}", file.path().display()),
            &fleet,
            &[node("a"), daemon],
        );
        assert!(
            ran.code == code && format!("{}{}", ran.out, ran.err).contains(words),
            "{replicas}: {ran:?}"
        );
    }
}

#[test]
fn only_unschedulable_and_gated_pods_are_asked_about_and_a_name_must_be_clear() {
    let workload = [
        node("a"),
        running("old", "4", "a"),
        job(1),
        pending("other/job", "1", 1),
        but(pending("new", "1", 0), "status: null"),
    ];
    assert_eq!(
        items(&on_dump("why -o json", &work(0), &workload).json(), "/pods").len(),
        2
    );
    for (name, said) in [
        ("job", "default/job, other/job"),
        ("old", "already has the node a"),
        ("absent", "These are pending: default/job"),
    ] {
        let ran = on_dump(&format!("why {name}"), &work(0), &workload);
        assert!(ran.code == 2 && ran.err.contains(said), "{ran:?}");
    }
}

#[test]
fn a_later_event_disproves_an_old_status() {
    let left_behind = status(600, "{}", "{}");
    let alone = [job(1), left_behind.clone()];
    expect("AutoscalerNotRunning", "last wrote", work(0), &[], &alone);
    // An Event shows that an autoscaler has run since, however long it has had nothing to say.
    for minutes in [1, 120] {
        let later = event("other", "NotTriggerScaleUp", "no", minutes);
        let workload = [job(1), left_behind.clone(), later];
        expect("WouldWake", "would wake md/work", work(0), &[], &workload);
    }
}

#[test]
fn a_slow_loop_is_allowed_for_but_not_a_far_longer_silence() {
    // At this rate, the one empty group makes a loop last 340 seconds.
    let slow = [autoscaler("v1.36.1", &["--kube-client-qps=0.2"])];
    let usual = [autoscaler("v1.36.1", &[])];
    let late = [job(1), status(12, "{}", "{}")];
    let silent = [job(1), status(30, "{}", "{}")];
    expect("WouldWake", "AutoscalerSlow", work(0), &slow, &late);
    expect("AutoscalerNotRunning", "last wrote", work(0), &usual, &late);
    expect(
        "AutoscalerNotRunning",
        "last wrote",
        work(0),
        &slow,
        &silent,
    );
}

#[test]
fn a_groups_own_startup_time_counts_from_1_35() {
    let [group, template] = work(4);
    let option = json!({"cluster.x-k8s.io/autoscaling-options-maxnodestartuptime": "2h"});
    let patient = [
        with(group, json!({"metadata": {"annotations": option}})),
        template,
    ];
    let mut machines = Vec::new();
    let mut workload = vec![job(1)];
    for name in ["a", "b", "c", "d"] {
        machines.push(joined_machine(name));
        workload.push(saying(node(name), "Ready", "False", "no driver"));
    }
    for (group, release, outcome, words) in [
        (work(4), "v1.35.2", "ClusterUnhealthy", "4 of 5 nodes"),
        (
            patient.clone(),
            "v1.34.1",
            "ClusterUnhealthy",
            "4 of 5 nodes",
        ),
        (patient, "v1.35.2", "NodeNeverJoined", "no driver"),
    ] {
        let fleet = [&machines[..], &[autoscaler(release, &[])]].concat();
        expect(outcome, words, group, &fleet, &workload);
    }
}

#[test]
fn an_autoscaler_that_writes_no_status_is_not_judged_by_an_old_one() {
    let fleet = [autoscaler("v1.36.1", &["--write-status-configmap=false"])];
    let workload = [job(9), status(600, "{}", "{}")];
    let words = "--write-status-configmap=false, so no status shows whether it has hung";
    expect("AutoscalerDisagrees", words, work(0), &fleet, &workload);
}

#[test]
fn an_exceeded_quota_is_a_limit_and_is_quoted_once() {
    let message = r#"pod didn't trigger scale-up: 1 exceeded quota: "team", resources: cpu"#;
    let fleet = [autoscaler("v1.36.1", &[])];
    let workload = [job(3), event("job", "NotTriggerScaleUp", message, 1)];
    expect("ClusterLimit", "CapacityQuota", work(0), &fleet, &workload);
    let ran = on_dump("why", &[&work(0)[..], &fleet].concat(), &workload);
    assert_eq!(ran.out.matches("exceeded quota").count(), 1, "{}", ran.out);
    assert!(!ran.out.contains("Restart"), "{}", ran.out);
}

#[test]
fn a_provisioning_requests_pod_is_ignored_only_under_the_flag() {
    let annotations = json!({"autoscaling.x-k8s.io/consume-provisioning-request": "batch"});
    let earlier = json!({"cluster-autoscaler.kubernetes.io/consume-provisioning-request": "batch"});
    let enabled = [autoscaler("v1.36.1", &["--enable-provisioning-requests"])];
    let usual = [autoscaler("v1.36.1", &[])];
    for annotations in [annotations, earlier] {
        let pod = [with(
            job(1),
            json!({"metadata": {"annotations": annotations}}),
        )];
        let words = "It consumes the ProvisioningRequest batch";
        expect("PodIgnored", words, work(0), &enabled, &pod);
        expect("WouldWake", "would wake md/work", work(0), &usual, &pod);
    }
}

#[test]
fn resource_claims_count_from_1_35_or_under_the_flag() {
    let pod = [but(
        job(1),
        "spec: {resourceClaims: [{name: gpu, resourceClaimName: gpu}]}",
    )];
    let before = [autoscaler("v1.34.1", &[])];
    let words = "its resource claims, which this autoscaler passes over";
    expect("WouldWake", words, work(0), &before, &pod);
    for heeding in [
        autoscaler("v1.34.1", &["--enable-dynamic-resource-allocation"]),
        autoscaler("v1.35.2", &[]),
    ] {
        expect("NoGroupFits", "gpu", work(0), &[heeding], &pod);
    }
}

#[test]
fn a_group_whose_sets_are_not_discovered_gets_only_its_first_node() {
    let by_label = autoscaler(
        "v1.36.1",
        &["--node-group-auto-discovery=clusterapi:tier=a"],
    );
    let fleet = [by_label, joined_machine("a")];
    let full = [job(1), node("a"), running("busy", "3", "a")];
    let on_group = "metadata: {labels: {tier: a}}";
    let on_sets = "spec: {template: {metadata: {labels: {tier: a}}}}";

    let [empty, template] = work(0);
    let empty = [but(empty, on_group), template.clone()];
    expect(
        "WouldWake",
        "would wake md/work",
        empty,
        &fleet[..1],
        &[job(1)],
    );
    let [group, _] = work(1);
    let group = but(group, on_group);
    let words = "md/work is discovered by tier=a, which its MachineSets lack";
    expect(
        "NoGroupFits",
        words,
        [group.clone(), template.clone()],
        &fleet,
        &full,
    );
    let mended = [but(group, on_sets), template];
    expect("WouldWake", "would wake md/work", mended, &fleet, &full);
}

#[test]
fn an_obstacle_becomes_a_sentence_with_the_right_subject() {
    let [group, template] = work(0);
    let paused = but(
        group.clone(),
        "metadata: {annotations: {cluster.x-k8s.io/paused: ''}}",
    );
    let pod = job(1);
    for (group, pod, opening) in [
        (
            paused,
            pod.clone(),
            "md/work is paused, so no Machine is made. Remove its",
        ),
        (group.clone(), pending("job", "9", 1), "It needs 9 of cpu"),
        (
            group,
            but(pod, "spec: {priority: -99}"),
            "Its priority is -99",
        ),
    ] {
        let report = on_dump("why -o json", &[group, template.clone()], &[pod]).json();
        let message = text(&report, "/pods/0/cause/message");
        assert!(message.starts_with(opening), "{message}");
    }
}

#[test]
fn what_the_forecast_would_take_away_is_told_with_its_own_subject() {
    let [group, template] = work(1);
    let group = with(group, annotating("max: '2'"));
    let policy = config(
        "SizingPolicy",
        "p",
        "{mode: Observe, adopt: true, bounds: {min: 0, max: 1}}",
    );
    let fleet = [policy, joined_machine("a")];
    let full = [job(1), node("a"), running("busy", "3", "a")];
    let words = "it would not wake md/work. md/work is at its max of 1";
    expect("WouldWake", words, [group, template], &fleet, &full);
}

#[test]
fn the_groups_machines_that_are_not_in_order_are_listed_with_the_worst_first() {
    let fleet = [
        &work(4)[..],
        &["fine", "off", "gone"].map(joined_machine),
        &[saying(
            machine("new", 2),
            "DiskAttached",
            "False",
            "no disk",
        )],
    ]
    .concat();
    let workload = [
        job(1),
        node("fine"),
        running("busy", "3", "fine"),
        but(node("off"), "spec: {unschedulable: true}"),
    ];
    let report = on_dump("why -o json", &fleet, &workload).json();
    let no_disk = r#"DiskAttached says "no disk""#;
    assert_eq!(
        report["pods"][0]["machines"],
        json!([
            {"name": "gone", "node": "gone", "state": "NodeGone", "since": null, "message": ""},
            {"name": "new", "node": null, "state": "Provisioning", "since": ago(2), "message": no_disk},
            {"name": "off", "node": "off", "state": "Cordoned", "since": null, "message": "it is cordoned"},
        ])
    );
    let told = on_dump("why", &fleet, &workload).out;
    let line = format!("new    Provisioning   2 minutes   {no_disk}");
    assert!(told.contains(&line), "{told}");
}
