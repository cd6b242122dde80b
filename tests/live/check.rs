//! `check`, with a management cluster and a workload cluster.

use std::net::TcpListener;

use crate::prelude::*;
use crate::support::stories::{NOW, but, kubeconfig_secret, status, work};

fn report(plane: &Plane, user: &str) -> Value {
    plane
        .cli(user, &format!("check -A -o json --at {NOW}"))
        .json()
}

/// The result and the message. Without a Cluster's name, it is one of the outer checks.
fn line(report: &Value, cluster: &str, code: &str) -> String {
    let mut clusters = items(report, "/clusters").iter();
    let owner = clusters.find(|it| it["name"] == cluster).unwrap_or(report);
    let lines = items(owner, "/checks")
        .iter()
        .filter(|it| it["code"] == code);
    lines
        .map(|it| format!("{} {}", text(it, "/result"), text(it, "/message")))
        .collect()
}

#[track_caller]
fn assert_line(report: &Value, cluster: &str, code: &str, result: &str, words: &str) {
    let line = line(report, cluster, code);
    assert!(
        line.starts_with(result) && line.contains(words),
        "{cluster} {code}: {line}\n{report:#}"
    );
}

#[test]
fn each_cluster_is_checked_before_the_install_and_a_dead_one_stops_no_other() {
    let (plane, workload) = (Plane::empty(true), Plane::empty(true));
    plane.install(standins::management_cluster());
    assert_line(
        &report(&plane, "cli"),
        "",
        "NoCluster",
        "Unknown",
        "No Cluster was found",
    );
    assert_line(
        &report(&plane, "limited"),
        "",
        "NoCluster",
        "Unknown",
        "could not be read",
    );

    let [group, template] = work(1);
    plane.apply_all([&group, &template]);
    let credentials = workload.credentials(&workload.token("cli"));
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut hanging = credentials.clone();
    hanging["clusters"][0]["cluster"]["server"] =
        format!("https://{}", silent.local_addr().unwrap()).into();
    plane.apply(&kubeconfig_secret("demo", &credentials));
    plane.apply(&kubeconfig_secret("dead", &hanging));
    plane.apply(&but(
        group,
        "{metadata: {name: dead}, spec: {clusterName: dead}}",
    ));
    plane.apply(&object(
        &format!("{CORE}/v1beta2"),
        "Cluster",
        "bare",
        json!({}),
    ));

    let before = report(&plane, "cli");
    assert_line(&before, "", "NotInstalled", "Warn", "");
    assert_line(&before, "demo", "AutoscalerNotRunning", "Warn", "-o values");
    assert_line(
        &before,
        "demo",
        "AutoscalerSpansClusters",
        "Unknown",
        "in sight",
    );
    assert_line(
        &before,
        "dead",
        "AutoscalerNotRunning",
        "Unknown",
        "cannot read the cluster",
    );
    assert_line(
        &before,
        "bare",
        "AutoscalerNotRunning",
        "Unknown",
        "does not exist",
    );
    assert_eq!(items(&before, "/clusters/0/checks").len(), 1);
    drop(silent);

    let available = "status: {replicas: 1, readyReplicas: 1, availableReplicas: 1}";
    let elsewhere = "--cloud-config=/management";
    let scoped = "--node-group-auto-discovery=clusterapi:namespace=default,clusterName=demo";
    workload.apply(&status(2, "{}", "{}"));
    workload.apply(&but(autoscaler("v1.34.5", &[elsewhere, scoped]), available));
    let after = report(&plane, "cli");
    assert_line(&after, "demo", "AutoscalerNotRunning", "Pass", "");
    assert_line(&after, "demo", "WrongWorkloadCluster", "Pass", "");
    assert_line(
        &after,
        "demo",
        "DiscoveryTooWide",
        "Pass",
        "autoscalersAreScoped",
    );
    assert_line(&after, "demo", "AutoscalerLacksRights", "Fail", "nodes");

    workload.apply(&but(autoscaler("v1.34.5", &[elsewhere]), available));
    let unscoped = report(&plane, "cli");
    for cluster in ["bare", "dead", "demo"] {
        assert_line(&unscoped, cluster, "AutoscalerSpansClusters", "Fail", "");
    }
    assert!(
        workload
            .requests()
            .iter()
            .all(|it| it.user != "cli" || it.resource != "pods")
    );
    for server in [&plane, &workload] {
        assert!(server.writes().iter().all(|write| write.user != "cli"));
    }
}

#[test]
fn an_install_needs_current_crds_and_a_leader() {
    let plane = Plane::with_policy("bounds: {max: 3}");
    let group = plane.add(&aws("a", "m5.large"));
    let before = report(&plane, "cli");
    assert_line(&before, "", "CrdsOutdated", "Pass", "");
    assert_line(&before, "", "NoLeader", "Warn", "");

    let controller = plane.run_as("nodecast", "--leader-elect");
    plane.await_verdict(&group, "Autoscalable", "True/FromZero");
    let running = report(&plane, "cli");
    assert_line(&running, "", "NoLeader", "Pass", "default/nodecast");
    assert_line(&running, "demo", "GroupNotAutoscalable", "Pass", "1 group");

    controller.stop();
    plane.add_with(&aws("b", "m5.large"), annotating("{min: '0', max: '3'}"));
    let mut deployment = autoscaler("unused", &[]);
    let container =
        json!({"name": "nodecast", "image": "i", "args": ["run", "--lease-name=nodecast"]});
    deployment["spec"]["template"]["spec"]["containers"] = json!([container]);
    plane.apply(&but(deployment, "metadata: {name: own}"));
    let mut old = documents(&repository("crds/nodegroupsizings.nodecast.dev.yaml")).remove(0);
    let fields = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties";
    old.pointer_mut(fields)
        .unwrap()
        .as_object_mut()
        .unwrap()
        .remove("findings");
    plane.apply(&old);
    let stopped = report(&plane, "cli");
    assert_line(&stopped, "", "NoLeader", "Fail", "deployment/own");
    assert_line(&stopped, "", "CrdsOutdated", "Fail", "nodegroupsizings");
    assert_line(&stopped, "demo", "GroupNotAutoscalable", "Fail", "md/b");
    assert_eq!(plane.cli("cli", "check").code, 1);
}

#[test]
fn what_may_not_be_read_is_unknown() {
    let (plane, workload) = (Plane::empty(false), Plane::empty(false));
    plane.install(standins::management_cluster());
    plane.apply_all(&work(0));
    plane.apply(&autoscaler("v1.34.5", &[]));
    let credentials = workload.credentials(&workload.token("limited"));
    plane.apply(&kubeconfig_secret("demo", &credentials));
    let rules = "[{apiGroups: [cluster.x-k8s.io, infrastructure.cluster.x-k8s.io, \
        apiextensions.k8s.io, apps], resources: ['*'], verbs: [get, list]}]";
    plane.grant("limited", rules);
    let limited = eventually("the grant holds", || {
        let report = report(&plane, "limited");
        match items(&report, "/clusters") {
            [] => Err(report),
            _ => Ok(report),
        }
    });
    assert_line(
        &limited,
        "demo",
        "AutoscalerNotRunning",
        "Fail",
        "no available replica",
    );
    assert_line(
        &limited,
        "demo",
        "AutoscalerLacksRights",
        "Unknown",
        "not in sight",
    );
    assert_line(
        &limited,
        "demo",
        "ClusterUnhealthy",
        "Unknown",
        "may not get Secret",
    );

    // Only the workload cluster's Deployments show that it is not the management cluster.
    assert_line(
        &report(&plane, "cli"),
        "demo",
        "WrongWorkloadCluster",
        "Unknown",
        "",
    );
    workload.grant("limited", rules);
    eventually_eq(true, || {
        line(&report(&plane, "cli"), "demo", "WrongWorkloadCluster").starts_with("Fail")
    });
}
