//! Several controllers: standbys, and installs that split a fleet.

use crate::prelude::*;
use crate::support::controller::Controller;
use crate::waits::{CAPACITY, retype};
use crate::webhook::{Mood, Webhook};

fn await_leading(controller: &Controller, is_leading: bool) {
    eventually_eq(f64::from(is_leading), || controller.metric("leader", ""));
}

#[test]
fn one_replica_writes_and_a_standby_takes_over_without_rewriting() {
    let mut plane = Plane::with_policy(CAPACITY);
    let [steady, changing] = ["steady", "changing"].map(|name| plane.add(&aws(name, "m5.large")));
    let first = plane.run_as("nodecast", "--leader-elect");
    await_leading(&first, true);
    let second = plane.run_as("standby", "--leader-elect");
    second.wait_until_idle();
    plane.await_verdict(&steady, "Ready", "True/Ready");
    eventually_eq(2, || {
        plane.get(&policy("all", "{}"))["status"]["readyGroups"].clone()
    });
    let steady_writes = plane.writes_to("steady");

    // SIGTERM arrives while a write is in flight, and that write still lands.
    let gate = Webhook::start(Mood::Willing);
    gate.admit(&plane, &changing);
    let calls = gate.calls();
    gate.set(Mood::Hanging);
    retype(&plane, "changing", "m5.xlarge");
    eventually_eq(true, || gate.calls() > calls);
    first
        .process()
        .signal(crate::support::process::Signal::TERM);
    eventually_eq(true, || first.process().log().contains("stopping"));
    gate.set(Mood::Willing);
    eventually_eq(true, || {
        first.process().log().contains("released the Lease")
    });
    first.stop();
    await_leading(&second, true);
    second.wait_until_idle();
    assert_eq!(plane.annotations(&changing, "cpu"), "4");
    assert!(plane.writes().iter().all(|write| write.user == "nodecast"));

    let third = plane.run_as("nodecast", "--leader-elect");
    third.wait_until_idle();
    drop(second);
    retype(&plane, "changing", "m5.2xlarge");
    await_leading(&third, true);
    plane.await_annotations(&changing, "cpu", "8");
    assert_eq!(plane.writes_to("steady"), steady_writes);

    plane.kill_server();
    await_leading(&third, false);
}

#[test]
fn installs_that_split_a_fleet_leave_each_other_alone() {
    let plane = Plane::with_policy(CAPACITY);
    plane.apply(&namespace("team"));
    let labelled =
        |value: &str| json!({"metadata": {"labels": {"cluster.x-k8s.io/watch-filter": value}}});
    let blue = plane.add_with(&aws("blue", "m5.large"), labelled("blue"));
    let (team, nobodys) = (
        plane.add(&aws("team/team", "m5.large")),
        plane.add_with(&aws("green", "m5.large"), labelled("green")),
    );
    let _installs = [
        plane.run_as("nodecast", "--leader-elect --watch-filter blue"),
        plane.run_as("standby", "--leader-elect --namespace team"),
    ];
    [&blue, &team]
        .into_iter()
        .for_each(|group| plane.await_annotations(group, "cpu", "2"));
    eventually_eq(2, || {
        plane.get(&policy("all", "{}"))["status"]["readyGroups"].clone()
    });

    assert_eq!(plane.sizing(&nobodys), Value::Null);
    for write in plane.writes().iter().filter(|write| write.name != "all") {
        assert_eq!(
            write.user == "standby",
            write.uri.contains("/namespaces/team/"),
            "{write:?}"
        );
    }
    plane.patch(&nobodys, "", labelled("blue"));
    eventually_eq(3, || {
        plane.get(&policy("all", "{}"))["status"]["readyGroups"].clone()
    });
    assert!(plane.writes_to("all").len() <= 8);
}

#[test]
fn installs_that_overlap_come_to_rest_and_say_so() {
    let plane = Plane::with_policy("{publish: Capacity, learnFromNodes: true}");
    let group = plane.add(&aws("a", "m5.large"));
    let whole = plane.run_as("nodecast", "--learn-from-nodes");
    let part = plane.run_as("standby", "--namespace default");
    assert!(
        plane
            .await_finding(&group, "InstallsOverlap")
            .contains("watchFilter")
    );
    eventually_eq(2, || {
        items(&plane.get(&policy("all", "{}")), "/status/installs").len()
    });
    [&whole, &part]
        .into_iter()
        .for_each(Controller::wait_until_idle);
    let writes = plane.writes_to("a").len();
    plane.patch(
        &group,
        "",
        json!({"metadata": {"labels": {"touched": "yes"}}}),
    );
    plane.await_finding(&plane.add(&aws("b", "m5.large")), "InstallsOverlap");
    assert_eq!(plane.writes_to("a").len(), writes);

    retype(&plane, "a", "m5.xlarge");
    plane.await_annotations(&group, "cpu", "4");
    drop((whole, part));
    let _alone = plane.run_as("nodecast", "--learn-from-nodes");
    eventually_eq("", || finding(&plane.sizing(&group), "InstallsOverlap"));
    eventually_eq(0, || {
        items(&plane.get(&policy("all", "{}")), "/status/installs").len()
    });
}

#[test]
fn the_install_that_outlives_an_overlap_repairs_and_removes() {
    let plane = Plane::with_policy("{publish: Capacity, learnFromNodes: true}");
    let groups = ["repaired", "removed"].map(|name| plane.add(&aws(name, "m5.large")));
    let survivor = plane.run_as("nodecast", "--learn-from-nodes");
    let other = plane.run_as("standby", "--namespace default");
    groups
        .iter()
        .for_each(|group| drop(plane.await_finding(group, "InstallsOverlap")));
    other.stop();
    survivor.wait_until_idle();

    let [repaired, removed] = &groups;
    plane.patch(repaired, "", annotating("cpu: null"));
    plane.await_annotations(repaired, "cpu", "2");
    eventually_eq("", || finding(&plane.sizing(repaired), "InstallsOverlap"));
    plane.apply(&policy(
        "out",
        "{mode: Remove, selector: {names: [removed]}}",
    ));
    plane.await_verdict(removed, "Applied", "False/Removed");
    assert_eq!(plane.annotations(removed, "cpu"), "-");
}
