//! etcd is restored from a snapshot, and watches break or go blind.

use std::time::Duration;

use crate::prelude::*;
use crate::relay::Relay;
use crate::support::process::Signal;
use crate::waits::{CAPACITY, retype};

fn set_max(plane: &Plane, max: u32) {
    plane.apply(&policy(
        "all",
        &format!("{{publish: Capacity, bounds: {{min: 0, max: {max}}}}}"),
    ));
}

/// The snapshot holds one group, with 2 cpus and a max of 5.
fn with_snapshot() -> (Plane, Value) {
    let mut plane = Plane::with_policy(CAPACITY);
    set_max(&plane, 5);
    let group = plane.add(&aws("a", "m5.large"));
    let controller = plane.run();
    plane.await_verdict(&group, "Applied", "True/UpToDate");
    controller.stop();
    plane.restart_copying("etcd", "snapshot");
    (plane, group)
}

/// Stores the object again and again, until etcd has passed the revision. Returns the object.
fn advance_past(plane: &Plane, object: &Value, revision: u64) -> Value {
    loop {
        let before = revision_of(&plane.get(object));
        let stored = plane.patch(
            object,
            "",
            json!({"metadata": {"labels": {"touched": before.to_string()}}}),
        );
        if revision_of(&stored) > revision {
            return stored;
        }
    }
}

fn revision_of(object: &Value) -> u64 {
    text(object, "/metadata/resourceVersion").parse().unwrap()
}

/// Makes the changes that the restore will undo, far beyond the snapshot's revision. Returns the last revision.
fn raise(plane: &Plane, group: &Value) -> u64 {
    let marker = plane.apply(&namespace("marker"));
    advance_past(plane, &marker, revision_of(&marker) + 200);
    set_max(plane, 50);
    retype(plane, "a", "m5.4xlarge");
    plane.await_annotations(group, "cpu max", "16 50");
    revision_of(&plane.get(group))
}

/// Returns an object that was stored when the server's caches were running again.
fn restore(plane: &mut Plane, group: &Value) -> Value {
    plane.restart_copying("snapshot", "etcd");
    for object in [
        group,
        &sizing_of(group),
        &aws("a", ""),
        &policy("all", "{}"),
    ] {
        let watch = format!("{}?watch=true&timeoutSeconds=1", plane.collection(object));
        eventually("the cache is running", || plane.raw("GET", &watch, None));
    }
    plane.apply(&namespace("marker"))
}

/// Edits and new groups arrive, and the group has had no undone value since the restore.
fn assert_follows_the_restored_fleet(plane: &Plane, group: &Value, restored: &Value) {
    plane.patch(group, "", json!({"spec": {"replicas": 1}}));
    let new = plane.add(&aws("new", "m5.2xlarge"));
    plane.await_annotations(&new, "cpu", "8");
    assert_eq!(
        plane.annotations_since(restored, &new, "max"),
        ["-".to_owned(), "5".to_owned()].into()
    );
    retype(plane, "a", "m5.xlarge");
    plane.await_annotations(group, "cpu", "4");
    assert_eq!(
        plane.annotations_since(restored, group, "cpu max"),
        ["2 5".to_owned(), "4 5".to_owned()].into()
    );
}

#[test]
fn what_a_restore_undid_is_never_written_back() {
    let (mut plane, group) = with_snapshot();
    let _controller = plane.run();
    raise(&plane, &group);
    let restored = restore(&mut plane, &group);
    assert_follows_the_restored_fleet(&plane, &group, &restored);
}

#[test]
fn a_standby_notices_a_restore_whose_revision_has_passed_the_old_one() {
    let (mut plane, group) = with_snapshot();
    let leader = plane.run_as("nodecast", "--leader-elect");
    eventually_eq(1.0, || leader.metric("leader", ""));
    let standby = plane.run_as("standby", "--leader-elect");
    standby.wait_until_ready();
    let undone = raise(&plane, &group);
    standby.wait_until_idle();

    drop(leader);
    standby.process().signal(Signal::STOP);
    let restored = restore(&mut plane, &group);
    advance_past(&plane, &restored, undone + 100);
    standby.process().signal(Signal::CONT);
    assert_follows_the_restored_fleet(&plane, &group, &restored);
}

#[test]
fn one_watch_that_ends_cleanly_on_a_restored_server_discredits_those_that_are_silent() {
    let (mut plane, group) = with_snapshot();
    let relay = Relay::start(&plane);
    let controller = relay.run(&plane);
    let undone = raise(&plane, &group);
    controller.wait_until_idle();

    // As behind a load balancer, no request fails.
    relay.silence_watches_of("");
    let restored = restore(&mut plane, &group);
    advance_past(&plane, &restored, undone + 100);
    relay.end_watches_of("/machinedeployments?");
    assert_follows_the_restored_fleet(&plane, &group, &restored);
}

fn lists_of(relay: &Relay, plural: &str) -> usize {
    relay
        .requests(|request| request.contains(&format!("/{plural}?")) && request.contains("limit="))
        .len()
}

#[test]
fn a_kind_whose_watch_keeps_breaking_has_the_others_listed_once_at_most() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add(&aws("a", "m5.large"));
    let relay = Relay::start(&plane);
    let controller = relay.run(&plane);
    plane.await_annotations(&group, "cpu", "2");
    for (plural, lists_of_groups) in [("awsmachinetemplates", 1), ("machinepools", 2)] {
        let before = lists_of(&relay, plural);
        eventually_eq(true, || {
            relay.end_watches_of(&format!("/{plural}?"));
            lists_of(&relay, plural) >= before + 3
        });
        plane.catch_up(&controller);
        assert_eq!(
            lists_of(&relay, "machinedeployments"),
            lists_of_groups,
            "{plural}"
        );
    }
}

#[test]
fn a_run_of_conflicts_is_logged_and_has_everything_listed_again() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add(&aws("a", "m5.large"));
    let relay = Relay::start(&plane);
    let controller = relay.run(&plane);
    plane.await_verdict(&group, "Applied", "True/UpToDate");
    controller.wait_until_idle();

    relay.silence_watches_of("/machinedeployments?");
    plane.patch(&group, "", json!({"spec": {"replicas": 1}}));
    retype(&plane, "a", "m5.xlarge");
    plane.await_annotations(&group, "cpu", "4");
    let log = controller.process().log();
    assert!(
        log.contains("writes keep conflicting") && !log.contains("a watch broke"),
        "{log}"
    );
    assert_eq!(lists_of(&relay, "clustersizingpolicies"), 2);
}

#[test]
fn watches_come_to_end_before_a_proxy_cuts_them_and_one_that_times_out_causes_no_list() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add(&aws("a", "m5.large"));
    let relay = Relay::start(&plane);
    relay.cut_watches_after(Duration::from_secs(11));
    let _controller = relay.run(&plane);
    eventually_eq(true, || {
        relay.requests(is_short_watch_of_templates).len() >= 3
    });
    let others = relay.requests(|request| !request.contains("watch=true"));
    eventually_eq(true, || {
        relay.requests(is_short_watch_of_templates).len() >= 5
    });
    assert_eq!(
        relay.requests(|request| !request.contains("watch=true")),
        others
    );
    retype(&plane, "a", "m5.xlarge");
    plane.await_annotations(&group, "cpu", "4");
}

fn is_short_watch_of_templates(request: &str) -> bool {
    request.contains("/awsmachinetemplates?")
        && request.contains("watch=true")
        && !request.contains("timeoutSeconds=55")
}

/// Behind a load balancer no watch need break, but the restored Lease is not the one that its holder wrote.
#[test]
fn a_lease_that_changes_under_its_holder_has_everything_listed_again() {
    let plane = Plane::with_policy("{}");
    let controller = plane.run_as("nodecast", "--leader-elect --lease-namespace default");
    controller.wait_until_idle();
    eventually_eq(1.0, || controller.metric("leader", ""));
    let lists = || {
        plane
            .requests()
            .iter()
            .filter(|it| it.verb == "list" && it.resource == "machinedeployments")
            .count()
    };
    let before = lists();
    let lease = object("coordination.k8s.io/v1", "Lease", "nodecast", Value::Null);
    plane.patch(
        &lease,
        "",
        json!({"metadata": {"labels": {"restored": "true"}}}),
    );
    eventually_eq(true, || lists() > before);
    plane.await_annotations(&plane.add(&aws("a", "m5.large")), "cpu", "2");
}
