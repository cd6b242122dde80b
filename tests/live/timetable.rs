//! Policies that come and go: by the clock, and by a Cluster's labels.

use k8s_openapi::jiff::Timestamp;

use crate::prelude::*;
use crate::waits::{CAPACITY, retype};

fn at(time: &str) -> Timestamp {
    format!("2027-01-04T{time}Z").parse().unwrap()
}

#[test]
fn a_window_opens_on_time_and_a_restart_within_it_writes_nothing() {
    let plane = Plane::with_policy("bounds: {min: 0, max: 9}");
    let group = plane.add(&aws("a", "m5.large"));
    let spec = "{priority: 1, bounds: {min: 3, enforce: Min}, activeDuring: [{from: '08:00', to: '09:00'}]}";
    let timed = plane.apply(&policy("timed", spec));
    let status =
        || ["active", "nextTransitionTime"].map(|field| plane.get(&timed)["status"][field].clone());
    let controller = plane.run_at(at("07:00:00"));
    plane.await_annotations(&group, "min", "0");
    eventually_eq([json!(false), json!(at("08:00:00"))], status);
    controller.stop();

    // Nothing but the timer can open it.
    let controller = plane.run_at(at("07:59:56"));
    eventually_eq(3, || plane.get(&group)["spec"]["replicas"].clone());
    let enforced = "get events.events.k8s.io --field-selector reason=ReplicasEnforced -o jsonpath={..eventTime}";
    let enforced_at: Timestamp =
        eventually("the Event is there", || plane.kubectl(enforced).parse());
    assert!(enforced_at >= at("08:00:00"), "{enforced_at}");
    eventually_eq([json!(true), json!(at("09:00:00"))], status);
    plane.patch(&group, "", json!({"spec": {"replicas": 1}}));
    plane.await_finding(&group, "ReplicasOutOfBounds");
    controller.wait_until_idle();
    controller.stop();
    let writes = plane.writes().len();
    plane.run_at(at("08:30:00")).wait_until_idle();
    assert_eq!(plane.writes().len(), writes);
}

#[test]
fn a_clusters_labels_are_followed_and_each_change_is_told_with_its_cause() {
    let plane = Plane::with_policy(CAPACITY);
    plane.apply(&policy(
        "canary",
        "{selector: {clusterSelector: {matchLabels: {env: staging}}}, bounds: {max: 7}}",
    ));
    let cluster = plane.apply(&object(
        &format!("{CORE}/v1beta2"),
        "Cluster",
        "demo",
        json!({}),
    ));
    let group = plane.add(&aws("a", "m5.large"));
    let controller = plane.run();
    plane.await_verdict(&group, "Ready", "True/Ready");
    assert_eq!(
        plane.sizing(&group)["metadata"]["labels"],
        json!({"cluster.x-k8s.io/cluster-name": "demo"})
    );
    plane.patch(
        &cluster,
        "",
        json!({"metadata": {"labels": {"env": "staging"}}}),
    );
    plane.await_annotations(&group, "max", "7");
    plane.patch(
        &cluster,
        "",
        json!({"metadata": {"labels": {"env": "production"}}}),
    );
    plane.await_finding(&group, "AnnotationsKept");
    assert_eq!(plane.annotations(&group, "max"), "7");
    plane.apply(&policy("canary", "{}"));
    plane.await_annotations(&group, "max", "-");
    retype(&plane, "a", "m5.xlarge");
    for told in [
        "max-size: 7 (added) (from ClusterSizingPolicy/canary)",
        "BoundsRemoved: ",
        "cpu: 2 -> 4 (from AWSMachineTemplate/a",
    ] {
        eventually(told, || {
            Some(plane.events("a").join("\n"))
                .filter(|events| !events.contains(told))
                .map_or(Ok(()), Err)
        });
    }
    assert!(
        controller
            .process()
            .log()
            .contains("cpu: 2 -> 4 (from AWSMachineTemplate/a")
    );

    plane.delete(&aws("a", "any"));
    let series = r#"namespace="default",kind="MachineDeployment",name="a",cluster="demo",reason="TemplateNotFound""#;
    eventually_eq(1.0, || controller.metric("group_problem", series));
}
