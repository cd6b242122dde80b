//! The way out that keeps the annotations.

use crate::chart::{helm, management_cluster, run_deployed};
use crate::prelude::*;
use crate::waits::backup;

fn has_condition(plane: &Plane, group: &Value) -> bool {
    !condition(&plane.get(group), "SizingReady").is_null()
}

#[test]
fn the_manuals_steps_take_the_condition_back_and_leave_all_else() {
    let plane = management_cluster();
    let template = aws("a", "m5.large");
    let available = yaml("status: {conditions: [{type: Available, status: 'True'}]}");
    let groups = [
        plane.add_with(&template, available),
        plane.add(&aws("paused", "m5.large")),
        plane.add(&aws("sizeless", "unknown")),
        plane.apply(&group("MachineSet", "lone", &template)),
    ];
    let policy = "policy.create=true,policy.spec.publish=Capacity,policy.spec.bounds.min=0,policy.spec.bounds.max=3";
    helm(
        &plane,
        &format!("install sizer charts/nodecast --set {policy}"),
    );
    let controller = run_deployed(&plane);
    for group in &groups {
        eventually_eq(true, || has_condition(&plane, group));
    }
    controller.wait_until_idle();
    controller.stop();
    let pause = yaml("metadata: {annotations: {cluster.x-k8s.io/paused: ''}}");
    plane.patch(&groups[1], "", pause);
    // After a restore, another manager holds the condition.
    let restored = with(backup(plane.get(&groups[0])), yaml("metadata: {name: b}"));
    let groups = [&groups[..], &[plane.apply(&restored)]].concat();
    let before: Vec<_> = groups.iter().map(|group| plane.get(group)).collect();

    helm(&plane, "uninstall sizer");
    plane.kubectl("delete -f crds");
    let manual = std::fs::read_to_string(repository("docs/guides/uninstalling.md")).unwrap();
    let step = manual
        .lines()
        .find_map(|line| line.strip_prefix("nodecast run "));
    let withdraw = format!("run {}", step.unwrap());
    plane.cli("cli", &withdraw).ok();

    for before in &before {
        let after = plane.get(before);
        assert!(!condition(before, "SizingReady").is_null());
        assert!(condition(&after, "SizingReady").is_null(), "{after}");
        for field in ["/metadata/annotations", "/spec"] {
            assert_eq!(after.pointer(field), before.pointer(field));
        }
        assert_eq!(verdict(&after, "Available"), verdict(before, "Available"));
    }
    assert_eq!(plane.annotations(&groups[0], "cpu min max"), "2 0 3");
    assert_eq!(verdict(&plane.get(&groups[0]), "Available"), "True/");
    let writes = plane.writes().len();
    plane.cli("cli", &withdraw).ok();
    assert_eq!(plane.writes().len(), writes);
}

#[test]
fn another_installs_groups_keep_the_condition_and_a_refusal_names_each_group() {
    let plane = Plane::with_policy("{}");
    plane.apply(&namespace("team"));
    let told = yaml("status: {conditions: [{type: SizingReady, status: 'True'}]}");
    let label = yaml("metadata: {labels: {cluster.x-k8s.io/watch-filter: blue}}");
    let blue = with(told.clone(), label);
    let groups = [
        plane.add_with(&aws("team/blue", "m5.large"), blue.clone()),
        plane.add_with(&aws("team/plain", "m5.large"), told),
        plane.add_with(&aws("blue", "m5.large"), blue),
    ];
    let kept = || groups.each_ref().map(|group| has_condition(&plane, group));

    plane.grant(
        "reader",
        "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]",
    );
    let refused = eventually("the right has arrived", || {
        let ran = plane.cli("reader", "run --withdraw-conditions");
        if ran.err.contains("is still on 3 groups") {
            return Ok(ran);
        }
        Err(ran)
    });
    assert!(
        refused.code == 2 && refused.err.contains("team/plain"),
        "{refused:?}"
    );

    let share = "run --withdraw-conditions -n team --watch-filter blue";
    plane.cli("cli", share).ok();
    assert_eq!(kept(), [false, true, true]);
}
