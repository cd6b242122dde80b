//! Living beside people and tools that write the same annotations.

use crate::prelude::*;
use crate::waits::{CAPACITY, backup, retype};
use crate::webhook::{Mood, Webhook};

#[test]
fn a_hand_set_key_is_kept_until_it_is_adopted_once() {
    let plane = Plane::with_policy(CAPACITY);
    let group = plane.add(&aws("a", "m5.large"));
    plane.patch(&group, "", annotating("cpu: '64'"));
    let controller = plane.run();
    let drift = plane.await_finding(&group, "AnnotationDrift");
    assert!(
        ["a-person", "\"64\"", "\"2\"", &key("cpu")]
            .iter()
            .all(|part| drift.contains(part)),
        "{drift}"
    );
    assert_eq!(plane.annotations(&group, "cpu memory"), "64 8Gi");

    plane.patch(&group, "", annotating("memory: null"));
    plane.await_annotations(&group, "cpu memory", "64 8Gi");

    plane.apply(&policy("adopt", "adopt: true"));
    plane.await_annotations(&group, "cpu", "2");
    plane.patch(&group, "", annotating("cpu: '32'"));
    plane.await_finding(&group, "AnnotationDrift");
    controller.stop();
    let _controller = plane.run();
    retype(&plane, "a", "m5.xlarge");
    plane.await_annotations(&group, "cpu memory", "32 16Gi");
}

#[test]
fn a_write_in_flight_loses_to_an_edit_a_deletion_and_a_namesake() {
    let plane = Plane::with_policy(CAPACITY);
    let controller = plane.run();
    // The webhook holds nodecast's write after the server has read the object and before it stores it.
    let race = |name: &str, interfere: &dyn Fn(&Value)| {
        let (group, gate) = (
            plane.add(&aws(name, "m5.large")),
            Webhook::start(Mood::Willing),
        );
        plane.await_verdict(&group, "Ready", "True/Ready");
        gate.admit(&plane, &group);
        let calls = gate.calls();
        gate.set(Mood::Hanging);
        retype(&plane, name, "m5.xlarge");
        eventually_eq(true, || gate.calls() > calls);
        interfere(&group);
        gate.set(Mood::Willing);
        plane.catch_up(&controller);
        group
    };

    let edited = race("edited", &|group| {
        drop(plane.patch(group, "", annotating("cpu: '99'")))
    });
    plane.await_annotations(&edited, "cpu memory", "99 16Gi");
    let deleted = race("deleted", &|group| plane.delete(group));
    assert_eq!(plane.get(&deleted), Value::Null);
    let replaced = race("replaced", &|group| {
        plane.delete(group);
        plane.apply(&with(group.clone(), annotating("cpu: '77'")));
    });
    plane.await_annotations(&replaced, "cpu memory", "77 16Gi");
    assert!(controller.metric("writes_total", "conflict") >= 2.0);
}

#[test]
fn after_a_restore_only_its_own_keys_are_changed_and_removed() {
    let plane = Plane::with_policy("{publish: Capacity, bounds: {min: 0, max: 5}}");
    let theirs = annotating("{maxPods: '30', example.com/owner: team}");
    let [restored, untouched] = ["restored", "untouched"]
        .map(|name| plane.add_with(&aws(name, "g5.xlarge"), theirs.clone()));
    let controller = plane.run();
    [&restored, &untouched]
        .into_iter()
        .for_each(|group| drop(plane.await_verdict(group, "Ready", "True/Ready")));
    controller.stop();

    let saved = backup(plane.get(&restored));
    plane.delete(&restored);
    plane
        .request("POST", &plane.collection(&restored), Some(&saved))
        .unwrap();
    plane.patch(&restored, "/status", json!({"status": saved["status"]}));
    let uid = plane.patch(&restored, "", json!({"metadata": {"managedFields": [{}]}}))["metadata"]
        ["uid"]
        .take();
    assert_eq!(
        plane.get(&restored)["metadata"]["managedFields"],
        Value::Null
    );

    retype(&plane, "restored", "m5.large");
    let _controller = plane.run();
    plane.await_annotations(
        &restored,
        "cpu gpu-count gpu-type maxPods max",
        "2 - - 30 5",
    );
    eventually_eq(uid, || {
        plane.sizing(&restored)["metadata"]["ownerReferences"][0]["uid"].clone()
    });
    assert!(!plane.annotations(&restored, RECORD).contains("gpu"));

    plane.apply(&policy("all", "mode: Remove"));
    plane.delete(&aws("untouched", "any"));
    for group in [&restored, &untouched] {
        plane.await_verdict(group, "Applied", "False/Removed");
        assert_eq!(
            plane.get(group)["metadata"]["annotations"],
            theirs["metadata"]["annotations"]
        );
        assert_eq!(verdict(&plane.get(group), "SizingReady"), "/");
    }
}

#[test]
fn a_tool_that_keeps_replacing_the_object_causes_no_write_loop() {
    let plane = Plane::with_policy("bounds: {min: 1, max: 2, enforce: Min}");
    let group = plane.add(&aws("a", "m5.large"));
    let mut controller = plane.run();
    let replace = || {
        eventually("the replacement lands", || {
            let revision = json!({"metadata": {"resourceVersion": plane.get(&group)["metadata"]["resourceVersion"]}});
            plane.request(
                "PUT",
                &plane.path_of(&group),
                Some(&with(group.clone(), revision)),
            )
        })
    };
    for _ in 0..3 {
        eventually_eq(1, || plane.get(&group)["spec"]["replicas"].clone());
        plane.catch_up(&controller);
        replace();
    }
    plane.await_finding(&group, "Contested");
    for _ in 0..2 {
        replace();
        plane.catch_up(&controller);
        controller.stop();
        controller = plane.run();
    }
    plane.catch_up(&controller);
    assert_eq!(plane.annotations(&group, "cpu"), "-");
    plane.await_verdict(&group, "Applied", "False/Contested");
    let stored = plane
        .writes_to("a")
        .iter()
        .filter(|resource| *resource == "machinedeployments/scale")
        .count();
    assert_eq!(stored, 3);

    let remedy = plane.await_verdict(&group, "Ready", "False/Contested");
    assert!(plane.cli("admin", "explain md/a").ok().contains(&remedy));
    plane.kubectl(
        remedy
            .rsplit("kubectl ")
            .next()
            .unwrap()
            .trim_end_matches('.'),
    );
    plane.await_verdict(&group, "Ready", "True/Ready");
    assert_eq!(plane.annotations(&group, "cpu min max"), "2 1 2");
}

#[test]
fn a_contested_group_gets_a_new_max_and_remove_at_once() {
    let plane = Plane::with_policy("bounds: {min: 0, max: 2}");
    let group = plane.add(&aws("a", "m5.large"));
    let controller = plane.run();
    let contest = |max: &str| {
        for _ in 0..3 {
            plane.await_annotations(&group, "max", max);
            plane.catch_up(&controller);
            plane.patch(&group, "", annotating("max: null"));
        }
        plane.await_verdict(&group, "Ready", "False/Contested");
    };
    contest("2");
    plane.apply(&policy("all", "bounds: {min: 0, max: 7}"));
    contest("7");
    plane.apply(&policy("all", "mode: Remove"));
    plane.await_annotations(&group, &format!("cpu min {RECORD}"), "- - -");
}

#[test]
fn warming_a_pool_again_and_again_is_no_fight() {
    let plane = Plane::with_policy("bounds: {min: 0, max: 9}");
    let group = plane.add(&aws("a", "m5.large"));
    let _controller = plane.run();
    for _ in 0..6 {
        plane.apply(&policy("all", "bounds: {min: 3, max: 9, enforce: Min}"));
        eventually_eq(3, || plane.get(&group)["spec"]["replicas"].clone());
        plane.apply(&policy("all", "bounds: {min: 0, max: 9, enforce: Min}"));
        plane.await_annotations(&group, "min", "0");
        plane.patch(&group, "/scale", json!({"spec": {"replicas": 0}}));
    }
    plane.await_verdict(&group, "Applied", "True/UpToDate");
}
