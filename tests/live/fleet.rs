//! `why -A` and `idle -A` on a fleet, under the chart's read-only roles.

use crate::chart::{helm, management_cluster};
use crate::prelude::*;
use crate::support::many_clusters::{CLUSTERS, add_cluster, add_fifty, bind};
use crate::support::stories::*;

#[test]
fn fifty_clusters_are_answered_for_although_ten_cannot_be_read() {
    let plane = management_cluster();
    helm(&plane, "install sizer charts/nodecast");
    let _servers = add_fifty(&plane);

    bind(&plane, "reader", "list machinedeployments");
    let granted = plane.kubectl("get clusterrole sizer-nodecast.ops.reader -o json");
    for rule in items(&yaml(&granted), "/rules") {
        let verbs = if rule["resources"] == json!(["events"]) {
            json!(["list"])
        } else {
            json!(["get", "list"])
        };
        assert_eq!(rule["verbs"], verbs, "{rule}");
    }
    let without_secrets = plane.cli("reader", "why -A");
    assert_eq!(without_secrets.code, 2);
    assert_eq!(
        without_secrets.out.matches("kubeconfig-reader").count(),
        CLUSTERS
    );

    bind(&plane, "kubeconfig-reader", "get secrets");
    let why = plane.cli("reader", "why -A -o json");
    let report = why.json();
    assert_eq!((why.code, &report["notRead"]), (1, &json!([])), "{why:?}");
    assert_eq!(items(&report, "/unreachable").len(), 10, "{why:?}");
    let lines = items(&report, "/groups");
    assert_eq!(lines[0]["group"], "md/c43");
    assert_eq!(lines[0]["answer"]["code"], "NoGroupFits");
    let states = Vec::from_iter(lines.iter().map(|line| text(line, "/answer/state")));
    assert_eq!(
        states,
        [vec!["Stuck"], vec![""; 10], vec!["Quiet"; 39]].concat()
    );

    let idle = plane.cli("reader", "idle -A");
    let lines = Vec::from_iter(idle.out.lines().filter(|line| line.starts_with("team-")));
    assert_eq!((idle.code, lines.len()), (2, CLUSTERS), "{idle:?}");
    assert!(lines[39].contains("md/c43"), "{idle:?}");
    for words in [
        "Secret team-1/c05-kubeconfig have expired",
        "In all: 39 idle nodes (156 cpu, 585Gi of memory)",
    ] {
        assert!(idle.out.contains(words), "{words}: {idle:?}");
    }

    // The roles are enough for the other commands too.
    for command in ["verify", "check", "plan"] {
        let ran = plane.cli("reader", &format!("{command} -n team-8 --cluster c41"));
        let printed = format!("{}{}", ran.out, ran.err);
        for refusal in ["could not read", "may not read", "forbidden"] {
            assert!(ran.code < 2 && !printed.contains(refusal), "{ran:?}");
        }
    }
    assert!(plane.writes().iter().all(|write| write.user != "reader"));
}

#[test]
fn an_autoscaler_in_one_workload_cluster_is_not_taken_for_the_next_ones() {
    let plane = management_cluster();
    let workloads = [0, 1].map(|_| Plane::empty(false));
    for (number, workload) in workloads.iter().enumerate() {
        workload.apply_story(&[node("a")]);
        add_cluster(
            &plane,
            number,
            &workload.credentials(&workload.token("cli")),
        );
    }
    let flags = ["--cloud-config=/management"];
    workloads[0].apply(&but(autoscaler("v1.36.1", &flags), "spec: {replicas: 0}"));

    let report = plane.cli("cli", "why -A -o json").json();
    let states: Value = items(&report, "/groups")
        .iter()
        .map(|line| (text(line, "/cluster"), line["answer"]["state"].clone()))
        .collect();
    assert_eq!(
        states,
        json!({"c00": "InDoubt", "c01": "Quiet"}),
        "{report}"
    );
}
