//! The min is held while a rollout has a Machine that is not ready.

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use crate::prelude::*;
use crate::support::stories::running_time;

const THREE: &str = "spec: {replicas: 3}";

/// Writes the status that Cluster API would. `since` is when the Machines last became ready or ceased to be.
fn report(plane: &Plane, group: &Value, rolling_out: &str, machines_ready: &str, since: Timestamp) {
    let conditions = [
        json!({"type": "RollingOut", "status": rolling_out, "lastTransitionTime": since}),
        json!({"type": "MachinesReady", "status": machines_ready, "lastTransitionTime": since}),
    ];
    let status = json!({"status": {"replicas": 3, "readyReplicas": 3, "conditions": conditions}});
    let body = with(
        status,
        json!({"apiVersion": group["apiVersion"], "kind": group["kind"]}),
    );
    plane
        .request(
            "APPLY",
            &format!("{}/status?fieldManager=capi-status", plane.path_of(group)),
            Some(&body),
        )
        .unwrap();
}

fn stall(plane: &Plane, group: &Value) {
    report(plane, group, "True", "False", running_time());
}

#[test]
fn the_min_is_held_through_a_rollout_and_then_released() {
    let plane = Plane::with_policy("bounds: {min: 0, max: 5, enforce: Min}");
    let group = plane.add_with(&aws("a", "m5.large"), yaml(THREE));
    let mut controller = plane.run_at(running_time());
    plane.await_annotations(&group, "min", "0");
    report(&plane, &group, "True", "True", running_time());
    plane.catch_up(&controller);
    assert_eq!(
        plane.annotations(&group, "min"),
        "0",
        "every Machine is ready"
    );

    stall(&plane, &group);
    plane.await_annotations(&group, "min max", "3 5");
    assert!(
        plane
            .await_finding(&group, "MinHeld")
            .contains("goes back to 0")
    );
    plane.catch_up(&controller);
    let writes = plane.writes_to("a");
    for machines_ready in ["True", "False", "True", "Unknown", "True"] {
        report(&plane, &group, "True", machines_ready, running_time());
        plane.catch_up(&controller);
    }
    controller.stop();
    controller = plane.run_at(running_time());
    plane.catch_up(&controller);
    assert_eq!(
        plane.writes_to("a"),
        writes,
        "neither a Machine nor a restart costs a write"
    );

    for (replicas, min) in [(4, "4"), (7, "5"), (2, "2"), (3, "3")] {
        plane.patch(&group, "", json!({"spec": {"replicas": replicas}}));
        plane.await_annotations(&group, "min", min);
    }
    // Nothing but the timer can end it.
    report(
        &plane,
        &group,
        "True",
        "True",
        running_time() - SignedDuration::from_secs(597),
    );
    plane.await_annotations(&group, "min", "0");

    stall(&plane, &group);
    plane.await_annotations(&group, "min", "3");
    report(&plane, &group, "False", "False", running_time());
    plane.await_annotations(&group, "min", "0");
    eventually_eq("", || finding(&plane.sizing(&group), "MinHeld"));
    assert!(
        !plane
            .writes_to("a")
            .contains(&"machinedeployments/scale".into())
    );
    assert!(
        plane
            .events("a")
            .iter()
            .any(|event| event.contains("min-size: 0 -> 3 (held during the rollout)"))
    );
}

#[test]
fn a_hold_outlasts_its_policy_and_still_ends() {
    let plane =
        Plane::with_policy("{bounds: {min: 1, max: 5}, selector: {names: [alone, covered]}}");
    plane.apply(&policy("plain", "selector: {names: [covered]}"));
    plane.apply(&policy(
        "only-max",
        "{bounds: {max: 5}, selector: {names: [minless]}}",
    ));
    let groups = ["alone", "covered", "minless"]
        .map(|name| plane.add_with(&aws(name, "m5.large"), yaml(THREE)));
    let _controller = plane.run_at(running_time());
    for group in &groups {
        stall(&plane, group);
        plane.await_annotations(group, "min", "3");
    }
    plane.delete(&policy("all", "{}"));
    plane.await_verdict(&groups[0], "Applied", "False/NoPolicy");
    plane.await_finding(&groups[1], "AnnotationsKept");
    for (group, released) in groups.iter().zip(["1 5", "1 5", "- 5"]) {
        assert_eq!(plane.annotations(group, "min max"), "3 5");
        report(&plane, group, "False", "True", running_time());
        plane.await_annotations(group, "min max", released);
    }
}

#[test]
fn someone_elses_min_is_not_held_and_the_remedy_ends_the_risk() {
    let plane = Plane::with_policy("bounds: {min: 0, max: 5}");
    let group = plane.add_with(
        &aws("a", "m5.large"),
        with(yaml(THREE), annotating("{min: '0', max: '5'}")),
    );
    let controller = plane.run_at(running_time());
    stall(&plane, &group);
    assert!(
        plane
            .await_finding(&group, "RolloutAtRisk")
            .contains("min-size to 3 until")
    );
    eventually_eq(1.0, || controller.metric("group_problem", "RolloutAtRisk"));
    assert_eq!(plane.annotations(&group, "min"), "0");

    plane.apply(&policy("adopt", "adopt: true"));
    plane.await_finding(&group, "MinHeld");
    assert_eq!(
        (
            plane.annotations(&group, "min"),
            finding(&plane.sizing(&group), "RolloutAtRisk")
        ),
        ("3".into(), "".into())
    );
}
