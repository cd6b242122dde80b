//! `why` for a workload, and for pods that no scheduler or autoscaler sees.

use serde_json::{Value, json};

use crate::binary::{nodecast, on_dump};
use crate::incidents::{expect, job};
use crate::support::api::{items, text};
use crate::support::objects::{object, with};
use crate::support::stories::*;

fn owned(object: Value, kind: &str, name: &str) -> Value {
    let group = if kind.ends_with("Job") {
        "batch"
    } else {
        "apps"
    };
    let owner = json!({"apiVersion": format!("{group}/v1"), "kind": kind, "name": name, "uid": "u", "controller": true});
    with(object, json!({"metadata": {"ownerReferences": [owner]}}))
}

fn of_web(pod: Value) -> Value {
    but(
        owned(pod, "ReplicaSet", "web-5d8f"),
        "metadata: {labels: {pod-template-hash: 5d8f}}",
    )
}

fn workload(kind: &str, name: &str, patch: &str) -> Value {
    let group = if kind.ends_with("Job") {
        "batch"
    } else {
        "apps"
    };
    let spec = json!({"selector": {}, "template": {"spec": {"containers": [{"name": "c"}]}}});
    but(object(&format!("{group}/v1"), kind, name, spec), patch)
}

fn refusal(kind: &str, name: &str, minutes: i64) -> Value {
    let event = event(name, "FailedCreate", "exceeded quota: team", minutes);
    with(
        event,
        json!({"involvedObject": {"kind": kind}, "source": {"component": "controller"}}),
    )
}

/// Lists each answer's Kind, name and outcome.
fn answers(name: &str, dump: &[Value]) -> Vec<String> {
    let dump = [
        &[but(node("control"), "metadata: {labels: {pool: control}}")],
        dump,
    ]
    .concat();
    let ran = on_dump(&format!("why {name} -o json"), &work(0), &dump);
    let report = ran.json();
    let pods = items(&report, "/pods");
    assert_eq!(
        ran.code,
        i32::from(pods.iter().any(|pod| pod["verdict"] == "Stuck"))
    );
    let lines = pods.iter().map(|pod| {
        let outcome = pod["cause"]["code"]
            .as_str()
            .unwrap_or(text(pod, "/verdict"));
        format!("{} {} {outcome}", text(pod, "/kind"), text(pod, "/name"))
    });
    lines.collect()
}

#[test]
fn a_workload_is_named_as_in_kubectl() {
    let dump = [
        of_web(pending("web-5d8f-a", "1", 1)),
        owned(pending("db-0", "1", 1), "StatefulSet", "db"),
        owned(pending("nightly-1-a", "1", 1), "Job", "nightly-1"),
        owned(workload("Job", "nightly-1", "{}"), "CronJob", "nightly"),
        pending("jobs/train", "1", 1),
        workload("Deployment", "calm", "status: {replicas: 1}"),
    ];
    for (names, pod) in [
        (
            "deploy/web deployments/web Deployment.v1.apps/web default/deploy/web rs/web-5d8f",
            "web-5d8f-a",
        ),
        (
            "sts/db statefulset.apps/db po/db-0 default/pod/db-0",
            "db-0",
        ),
        (
            "job/nightly-1 cj/nightly cronjobs.batch/nightly",
            "nightly-1-a",
        ),
        ("jobs/train", "train"),
    ] {
        for name in names.split(' ') {
            assert_eq!(
                answers(name, &dump),
                [format!("Pod {pod} WouldWake")],
                "{name}"
            );
        }
    }
    let calm = on_dump("why deploy/calm", &work(0), &dump);
    assert!(
        calm.code == 0 && calm.out.starts_with("No pod of Deployment default/calm"),
        "{calm:?}"
    );
    for (name, hint) in [
        ("web", "write default/deploy/web"),
        ("deploy/absent", "no Deployment absent was found"),
        ("a/service/b", "deploy/NAME"),
        ("db-0 -n shop", "write shop/db-0"),
        ("sts/db -n shop", "write shop/sts/db"),
    ] {
        let ran = on_dump(&format!("why {name}"), &work(0), &dump);
        assert!(ran.code == 2 && ran.err.contains(hint), "{ran:?}");
    }
}

#[test]
fn a_workload_whose_pods_are_refused_is_stuck_while_it_lacks_them() {
    let failure = "status: {conditions: [{type: ReplicaFailure, status: 'True', message: 'exceeded quota: team'}]}";
    let dump = [
        workload("Deployment", "web", failure),
        owned(
            workload("ReplicaSet", "web-5d8f", failure),
            "Deployment",
            "web",
        ),
        workload("StatefulSet", "db", "{}"),
        refusal("StatefulSet", "db", 5),
        workload("StatefulSet", "recovered", "status: {replicas: 1}"),
        refusal("StatefulSet", "recovered", 5),
        workload("Job", "done", "status: {succeeded: 1}"),
        refusal("Job", "done", 5),
        workload("Job", "queued", "spec: {suspend: true}"),
    ];
    assert_eq!(
        answers("", &dump),
        [
            "Deployment web PodNotCreated",
            "StatefulSet db PodNotCreated"
        ]
    );
    assert_eq!(
        answers("deploy/web", &dump),
        ["Deployment web PodNotCreated"]
    );
    assert_eq!(answers("job/queued", &dump), ["Job queued PodNotCreated"]);
    assert!(answers("job/done", &dump).is_empty());
    let told = on_dump("why sts/db", &work(0), &[&dump[..], &[node("a")]].concat()).out;
    assert!(told.contains("exceeded quota: team"), "{told}");
}

#[test]
fn a_bare_why_fails_for_a_pod_that_no_scheduler_has_judged() {
    let unseen = |minutes| {
        with(
            job(0),
            json!({"metadata": {"creationTimestamp": ago(minutes)}, "status": null}),
        )
    };
    assert_eq!(answers("", &[unseen(2)]), ["Pod job PodIgnored"]);
    assert!(answers("", &[unseen(0)]).is_empty());
    let error = "status: {conditions: [{type: PodScheduled, status: 'False', reason: SchedulerError, message: extender down}]}";
    expect(
        "PodIgnored",
        "extender down",
        work(0),
        &[],
        &[but(unseen(2), error)],
    );
}

#[test]
fn an_injected_container_is_blamed_only_if_the_pod_would_fit_without_it() {
    let with_proxy = |cpu| {
        let proxy = "spec: {initContainers: [{name: proxy, restartPolicy: Always, resources: {requests: {cpu: 500m}}}]}";
        [
            of_web(but(pending("job", cpu, 1), proxy)),
            workload("Deployment", "web", "{}"),
        ]
    };
    for (cpu, words) in [
        ("3500m", "With the injected proxy, it is too large"),
        ("3500m", "request at most 3400m in Deployment default/web"),
        ("9", "It needs more cpu than"),
    ] {
        expect("NoGroupFits", words, work(0), &[], &with_proxy(cpu));
    }
    expect(
        "NoGroupFits",
        "(3500m for c, 500m for proxy)",
        work(0),
        &[],
        &with_proxy("3500m")[..1],
    );
}

#[test]
fn the_running_pods_of_a_file_take_their_room() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let fleet = json!([&work(1)[..], &[joined_machine("a")]].concat()).to_string();
    for (cpu, words) in [
        ("1", "fits the existing Node a"),
        ("3", "would wake md/work"),
    ] {
        let objects = [
            but(job(1), "status: null"),
            node("a"),
            running("busy", cpu, "a"),
        ];
        std::fs::write(&file, json!(objects).to_string()).unwrap();
        let ran = nodecast(
            &format!("why -f - --pod {} --at {NOW}", file.path().display()),
            &fleet,
        );
        assert!(ran.out.contains(words), "{ran:?}");
    }
}

#[test]
fn a_claim_that_gets_no_volume_shows_its_warning() {
    let pod = but(
        job(9),
        "spec: {volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]}",
    );
    let claim = object("v1", "PersistentVolumeClaim", "data", json!({}));
    let about = "involvedObject: {kind: PersistentVolumeClaim}, source: null";
    let failed = but(
        event("data", "ProvisioningFailed", "disk quota", 5),
        &format!("{{{about}, type: Warning}}"),
    );
    let waiting = but(
        event("data", "ExternalProvisioning", "waiting", 1),
        &format!("{{{about}}}"),
    );
    let words =
        r#"PersistentVolumeClaim default/data: the Event ProvisioningFailed says "disk quota""#;
    expect(
        "NoGroupFits",
        words,
        work(0),
        &[],
        &[pod, claim, failed, waiting],
    );
}

#[test]
fn a_pod_that_waits_for_an_eviction_is_told_which_pod_does_not_go() {
    let victim = with(
        running("victim", "3", "a"),
        json!({"metadata": {"deletionTimestamp": ago(20)}}),
    );
    let dump = [
        but(job(21), "status: {nominatedNodeName: a}"),
        node("a"),
        victim,
    ];
    expect(
        "PodIgnored",
        "holds them: default/victim",
        work(1),
        &[joined_machine("a")],
        &dump,
    );
}

#[test]
fn the_pending_pods_of_one_workload_are_counted_against_the_max() {
    let pods = |count: usize| (0..count).map(|n| pending(&format!("p{n}"), "3", 1));
    let stuck = |dump: &[Value]| {
        let all = answers("", dump);
        all.iter().filter(|it| it.ends_with("NoGroupFits")).count()
    };
    assert_eq!(stuck(&Vec::from_iter(pods(5).map(of_web))), 0);
    assert_eq!(stuck(&Vec::from_iter(pods(8))), 0);
    let mut dump = Vec::from_iter(pods(8).map(of_web));
    assert_eq!(stuck(&dump), 3);
    dump.push(but(node("control"), "metadata: {labels: {pool: control}}"));
    let ran = on_dump("why deploy/web", &work(0), &dump);
    let words =
        "3 pods of Deployment default/web would get no node, since md/work stops at its max of 5";
    assert!(ran.out.lines().next().unwrap().contains(words), "{ran:?}");
    assert!(ran.out.contains("Raise the max to 8"), "{ran:?}");
}

#[test]
fn a_dump_without_pods_gives_no_all_clear() {
    let nodes = [but(node("a"), "metadata: {resourceVersion: '1'}")];
    let told = on_dump("why", &work(0), &nodes).out;
    assert!(told.starts_with("nodecast cannot tell"), "{told}");
    for (name, lacking) in [
        ("deploy/web", "Deployments, Pods, which the dump lacks"),
        ("sts/db", "StatefulSets"),
        ("db-0", "Pods, which the dump lacks"),
    ] {
        let ran = on_dump(&format!("why {name}"), &work(0), &nodes);
        assert!(ran.code == 2 && ran.err.contains(lacking), "{ran:?}");
        assert!(!ran.err.contains("No pod is pending"), "{ran:?}");
    }
}

#[test]
fn a_shortage_of_pods_is_stuck_only_by_a_refusal_that_still_holds() {
    let db = workload(
        "StatefulSet",
        "db",
        "{spec: {replicas: 3}, status: {replicas: 1}}",
    );
    let refused = |minutes| refusal("StatefulSet", "db", minutes);
    let made_since = with(
        owned(running("db-0", "1", "control"), "StatefulSet", "db"),
        json!({"metadata": {"creationTimestamp": ago(10)}}),
    );
    for (beside, outcome) in [
        (vec![], "Waiting"),
        (vec![refused(50)], "Waiting"),
        (vec![refused(20), made_since], "Waiting"),
        (vec![refused(20)], "PodNotCreated"),
    ] {
        let dump = [vec![db.clone()], beside].concat();
        assert_eq!(
            answers("sts/db", &dump),
            [format!("StatefulSet db {outcome}")]
        );
    }
    for (message, remedy) in [
        ("exceeded quota: team", "Raise that ResourceQuota"),
        (
            "error looking up service account a/b",
            "Create that ServiceAccount",
        ),
        ("violates PodSecurity", "Mend what that names"),
    ] {
        let event = with(refused(1), json!({"message": message}));
        let told = on_dump("why sts/db", &work(0), &[db.clone(), event, node("a")]).out;
        assert!(told.contains(remedy), "{told}");
    }
}
